"""A template is a private copy of some ops, which can be pasted into any loop or branch.

The copy is needed because the first ops go on changing. For example, a gradient adds to a loop.
"""

from typing import Any

from minigraph.engine.graph.copying import Copier, paste
from minigraph.engine.graph.graph import Graph
from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.graph.structure import Context, Part, loop_of, outward
from minigraph.engine.ops.op_def import Role
from minigraph.tf._control_flow.carried import originals_in


class OpTemplate:
    """The ops that were built after `gate`, which they wait for, in the name scope `scope`."""

    def __init__(
        self, gate: Operation, scope: str, arguments: list[Tensor], results: list[Any]
    ) -> None:
        graph, self._gate, self._scope = gate.graph, gate, scope
        around = list(outward(gate.context))
        originals = originals_in(gate.context)
        plumbing = {tensor.op for tensor in originals}
        ops = [
            op
            for op in graph.built_since(gate.number + 1)
            if op not in plumbing and not _belongs_to_table(op)
        ]
        copier = Copier(graph, graph)
        copier.copies |= _unchanged(graph, but_not=set(ops))
        self._ops: list[Operation] = copier(ops)
        self._arguments, self._results = copier([arguments, results])

        # Detach the copy from the loops and branches that are around this first use.
        own, pivots = {gate, *self._ops}, {context.pivot for context in around}
        for op in self._ops:
            op.inputs = [copier(originals[x]) if x in originals else x for x in op.inputs]
            op.control_inputs = [other for other in op.control_inputs if other not in pivots]
            if own.isdisjoint(op.sources):
                op.control_inputs.append(gate)
        _move(self._ops, around, None)
        argument_ops = {tensor.op for tensor in self._arguments}
        used = [x for op in self._ops if op not in argument_ops for x in op.inputs]
        self._captured = list(dict.fromkeys(x for x in used if x.op not in own))

    def paste(self, gate: Operation, scope: str, arguments: list[Tensor]) -> list[Any]:
        """Add the ops after another gate, with other arguments. Returns their results."""
        graph = gate.graph
        captured = {x: graph.capture(x, gate.context) for x in self._captured}
        arguments = [graph.capture(x, gate.context) for x in arguments]
        copier = paste(self._ops, graph, scope, _unchanged(graph) | {self._gate: gate}, self._scope)
        ops = copier(self._ops)
        for op in ops:
            op.inputs = [captured.get(tensor, tensor) for tensor in op.inputs]
        for old, new in zip(self._arguments, arguments, strict=True):
            copier(old.op).inputs = [new]
        _move(ops, [], gate.context)
        results: list[Any] = copier(self._results)
        return results


def _belongs_to_table(op: Operation) -> bool:
    """Whether the op is a table or its initializer. All uses of a template share those."""
    store = op.inputs[0].op if op.part is Part.INITIALIZER else op
    return store.kind.role is Role.TABLE


def _unchanged(graph: Graph, but_not: Any = ()) -> dict[Any, Any]:
    """Map the graph's ops, tensors and contexts to themselves, so that a Copier keeps them."""
    ops = [op for op in graph.get_operations() if op not in but_not]
    return {x: x for op in ops for x in (op, *op.outputs, *outward(op.context))}


def _move(ops: list[Operation], old: list[Context], new: Context | None) -> None:
    """Move the ops, with their loops and branches, out of the `old` contexts and into `new`."""
    outside = {None, *old}
    for context in {x for op in ops for x in outward(op.context)} - outside:
        assert context
        if context.outer in outside:
            context.outer = new
        if context.loop in outside:
            context.loop = loop_of(new)
    for op in ops:
        if op.context in outside:
            op.context = new
