"""`mg.optimize`: the rewrites that TensorFlow's optimizer, or a student's pass, makes."""

from collections.abc import Iterable, Iterator
from functools import wraps
from typing import Any, cast

from minigraph.engine.graph.graph import graph_of
from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.graph.rewriting import Change
from minigraph.engine.graph.tracebacks import filter_traceback
from minigraph.engine.graph.traversal import ancestors
from minigraph.engine.ops.sources import PLACEHOLDER
from minigraph.engine.optimizer import grappler
from minigraph.engine.optimizer.rewriter import Rewriter, Rule, even_if_fetched, rewriter_of
from minigraph.engine.values import nest
from minigraph.pictures.presenters.rewrites import rewrites_of
from minigraph.pictures.views.panel import Panel
from minigraph.pictures.views.rewrites import rewrites_data, rewrites_still, rewrites_text
from minigraph.tools.showing import Picture


class Optimization(Picture):
    """A graph before and after its rewrites.

    `fetches` belong to the new graph, which the old graph's sessions can run and explore. Each of
    `rewrites` has the `rule` that made it, and a `sentence`.
    """

    def __init__(self, graph: Rewriter, changes: Iterable[Change], fetches: Any) -> None:
        self._shown = rewrites_of(graph, changes)
        self.rewrites = list(self._shown.rewrites)
        self.fetches = nest.map_leaves(graph.fetched, fetches)

    def __repr__(self) -> str:
        return rewrites_text(self._shown)

    def _live(self) -> list[dict[str, Any]]:
        return [rewrites_data(self._shown)]

    def _still(self) -> Panel:
        return rewrites_still(self._shown)


@filter_traceback
def optimize(
    fetches: Any, passes: Iterable[str | Rule] | None = None, *, feeds: Iterable[Any] | None = None
) -> Optimization:
    """Show what a default TensorFlow Session makes of the graph that the fetches need.

    With `passes`, only those run, each once over every op. A pass is the name of a built-in rule,
    or a function that takes an op and returns a tensor to replace its result, or None to keep it.
    `feeds` are the tensors that will be fed. By default they are all the placeholders.
    """
    source = graph_of(fetches)
    fetches = nest.map_leaves(source.as_graph_element, fetches)
    elements = nest.flatten(fetches)
    if feeds is None:
        feeds = [op.outputs[0] for op in ancestors(elements) if op.kind is PLACEHOLDER]
    fed = [cast(Tensor, source.as_graph_element(x, allow_operation=False)) for x in feeds]
    graph = Rewriter(source, elements, fed)
    if passes is None:
        return Optimization(graph, grappler.optimize(graph), fetches)
    if isinstance(passes, str) or not isinstance(passes, Iterable):
        raise TypeError("`passes` is a list, as in mg.optimize(fetches, [my_pass]).")
    return Optimization(graph, _each_once(graph, list(map(_rule_for, passes))), fetches)


def _each_once(graph: Rewriter, rules: list[Rule]) -> Iterator[Change]:
    for rule in rules:
        graph.has_ref_ops = any(op.kind.takes_ref for op in graph.get_operations())
        yield from graph.sweep([rule])


def _rule_for(given: str | Rule) -> Rule:
    if callable(given):
        return _checked(given)
    if given not in grappler.RULES:
        raise ValueError(f"There is no pass {given!r}. Ours are: {', '.join(grappler.RULES)}.")
    return grappler.RULES[given]


def _checked(student_pass: Rule) -> Rule:
    """Wrap a student's pass, so that it raises a clear error for an invalid replacement."""

    @wraps(student_pass)
    def rule(op: Operation) -> Tensor | None:
        graph = rewriter_of(op)
        with graph.control_dependencies(op.control_inputs):  # new ops keep the op's control edges
            result = student_pass(op)
        if result is None or result in op.outputs:
            return None
        gave = f"For '{op.name}', the pass {rule.__name__} gave {result!r}"
        if not isinstance(result, Tensor) or result.graph is not graph:
            raise TypeError(f"{gave}. Give None, or a tensor made from the op's inputs.")
        if len(op.outputs) != 1 or result.dtype.base_dtype is not op.outputs[0].dtype.base_dtype:
            raise TypeError(f"{gave}, which cannot stand for {op.outputs}.")
        if any(user in ancestors([result]) for user in graph.users[op]):
            raise ValueError(f"{gave}, which is itself computed from a use of that op.")
        return result

    return even_if_fetched(rule)
