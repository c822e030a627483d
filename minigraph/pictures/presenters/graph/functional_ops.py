"""Sorts the ops of a map_fn, a scan or a fold into those to show and those to hide.

The student wrote only the function that is applied to each row. So the picture shows that
function's parameters and results, and hides the loop's other ops.
"""

from collections.abc import Collection

from minigraph.analysis.resources import target_of
from minigraph.engine.graph.nodes import Operation
from minigraph.engine.graph.structure import Loop
from minigraph.engine.ops.op_def import Role
from minigraph.engine.ops.tensor_arrays import GATHER, READ, WRITE


class FunctionalParts:
    def __init__(self, loop: Loop, shown: Collection[Operation]) -> None:
        assert loop.functional_op
        self.loop, self.scope = loop, loop.functional_op.scope
        self.accumulators = loop.functional_op.accumulators
        own = [op for op in loop.functional_op.ops if op in shown]
        self.rows = [op for op in own if op.kind is READ and op.context is loop]
        self.results = [op for op in own if op.kind is GATHER]
        self.writes = [op for op in own if op.kind is WRITE]
        known = {*self.rows, *self.accumulators, *self.results}
        self.machinery = [op for op in own if op not in known and op.kind.role is not Role.CONSTANT]

    def result_of(self, write: Operation) -> Operation | None:
        """Return the op that gathers what `write` stores, or None if the picture leaves it out."""
        return next((op for op in self.results if target_of(op) is target_of(write)), None)
