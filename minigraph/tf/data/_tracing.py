"""A dataset's function is traced once, into ops that the iterator runs apart for each element."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from minigraph.engine.graph.graph import get_default_graph
from minigraph.engine.graph.nodes import Tensor
from minigraph.engine.graph.structure import Part
from minigraph.engine.runtime.executor import Execution
from minigraph.engine.runtime.plan import Plan
from minigraph.engine.values import nest
from minigraph.engine.values.errors import UnimplementedError
from minigraph.engine.values.iterators import Recipe
from minigraph.engine.values.permanent import Permanent
from minigraph.engine.values.resources import Resource
from minigraph.engine.values.streams import Element
from minigraph.tf._core.sources import placeholder


class Subgraph(Permanent):
    """Some tensors as a function of others, which the one executor computes."""

    def __init__(self, inputs: Sequence[Tensor], outputs: Sequence[Tensor]) -> None:
        self.inputs, self.outputs = inputs, outputs

    @cached_property
    def _plan(self) -> Plan:
        return Plan(self.outputs, self.inputs)

    def __call__(self, context: Any, call: Any, inputs: Sequence[Any]) -> Element:
        state = context.state
        # A recipe outlives forks of the session, so it finds each resource again by its name.
        tokens = [state.resources[x.name] if _is_state(x) else x for x in inputs]
        runs_begun, feeds = state.runs_begun, dict(zip(self.inputs, tokens, strict=True))
        execution = Execution(self._plan, feeds, state, context.environment)
        execution.number, execution.root.tag, state.runs_begun = context.run, call, runs_begun
        while execution.ready:
            execution.step()
        if execution.blocked:
            what = "minigraph cannot wait on a queue inside a dataset's function."
            execution.abort(UnimplementedError.saying(what, "Fill the queue first."))
        if execution.error:
            raise execution.error
        return tuple(execution.fetched[self._plan.fetches[x]] for x in self.outputs)


def _is_state(token: Any) -> bool:
    return isinstance(token, Resource) and not isinstance(token, Recipe)


def trace(
    body: Callable[[Any], Any], specs: Any, leaves_of: Callable[[Any], list[Tensor]]
) -> tuple[Subgraph, list[Tensor], Any]:
    """Gives the function, the outside tensors that it takes after its arguments, and its result."""
    graph = get_default_graph()
    before = graph.version
    with graph.inside(None, ()), graph.name_scope("function"):
        arguments = nest.map_leaves(lambda spec: placeholder(spec.dtype, spec.shape), specs)
        result = body(arguments)
        outputs = leaves_of(result)
    ops = graph.built_since(before)
    for op in ops:
        op.part = op.part or Part.TEMPLATE
    used = [*outputs, *(tensor for op in ops for tensor in op.inputs)]
    captured = list(dict.fromkeys(x for x in used if x.op.number < before))
    return Subgraph([*nest.flatten(arguments), *captured], outputs), captured, result
