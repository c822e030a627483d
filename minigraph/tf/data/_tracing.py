"""Traces a dataset's function, such as the one given to `map`.

To trace a function is to call it once, on placeholders. The iterator then runs the ops that the
function built, for each element.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any
from zlib import crc32

from minigraph.engine.graph.graph import get_default_graph
from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.graph.structure import Part
from minigraph.engine.ops.datasets import Call
from minigraph.engine.ops.op_def import Role
from minigraph.engine.ops.random import RandomStream
from minigraph.engine.runtime.executor import Execution
from minigraph.engine.runtime.plan import Plan
from minigraph.engine.values import nest
from minigraph.engine.values.errors import UnimplementedError
from minigraph.engine.values.permanent import Permanent
from minigraph.engine.values.streams import Element
from minigraph.tf._control_flow.program_order import order_effects, private_collections
from minigraph.tf._core.sources import placeholder


class Subgraph(Permanent):
    """A part of a graph that is called like a function, from `inputs` to `outputs`."""

    def __init__(
        self, inputs: Sequence[Tensor], outputs: Sequence[Tensor], effects: Sequence[Operation] = ()
    ) -> None:
        self.inputs, self.outputs, self.effects = inputs, outputs, effects

    @cached_property
    def _plan(self) -> Plan:
        return Plan([*self.outputs, *self.effects], self.inputs)

    @cached_property
    def _random_ops(self) -> list[Operation]:
        return [op for op in self._plan.ops if op.kind.role is Role.RANDOM]

    def __call__(self, context: Any, call: Call, inputs: Sequence[Any]) -> Element:
        state = context.state
        # A random value depends on its stream's position and the call's number. With a seed, each
        # caller starts from the same position. Without one, each caller has its own.
        for op in self._random_ops:
            position = 0 if op.attrs["seed"] else crc32(call[0].encode())
            state.open(op.name, RandomStream).restore((position, context.run))
        runs_begun, feeds = state.runs_begun, dict(zip(self.inputs, inputs, strict=True))
        execution = Execution(self._plan, feeds, state, context.environment)
        execution.number, execution.root.tag, state.runs_begun = context.run, (call,), runs_begun
        while execution.ready:
            execution.step()
        if execution.blocked:
            what = "minigraph cannot wait on a queue inside a dataset's function."
            execution.abort(UnimplementedError.saying(what, "Fill the queue first."))
        if execution.error:
            raise execution.error
        return tuple(execution.fetched[self._plan.fetches[x]] for x in self.outputs)


def trace(
    body: Callable[[Any], Any], specs: Any, leaves_of: Callable[[Any], list[Tensor]]
) -> tuple[Subgraph, list[Tensor], Any]:
    """Trace a function. Return its Subgraph, the outside tensors that it uses, and its result."""
    graph = get_default_graph()
    before = graph.version
    with graph.inside(None, ()), graph.name_scope("function"):
        arguments = nest.map_leaves(lambda spec: placeholder(spec.dtype, spec.shape), specs)
        with private_collections(graph):
            result = body(arguments)
        outputs = leaves_of(result)
        effects = order_effects(graph.built_since(before), None)
    ops = graph.built_since(before)
    for op in ops:
        op.part = op.part or Part.TEMPLATE
    used = [*outputs, *(tensor for op in ops for tensor in op.inputs)]
    captured = list(dict.fromkeys(x for x in used if x.op.number < before))
    return Subgraph([*nest.flatten(arguments), *captured], outputs, effects), captured, result
