"""A partial run: several calls that share feeds and results, so that no op runs twice."""

from typing import Any

from minigraph.engine.graph.graph import Graph
from minigraph.engine.graph.nodes import Element, Tensor, op_of
from minigraph.engine.graph.traversal import ancestors
from minigraph.engine.values import dtypes, nest
from minigraph.engine.values.errors import InvalidArgumentError


class PartialRun:
    """The feeds and results that the calls of one partial run share.

    Each call is an ordinary run. It also fetches the values that later calls will need, and those
    calls get them as feeds.
    """

    def __init__(self, graph: Graph, fetches: Any, feeds: Any) -> None:
        self._graph = graph
        self._unfetched = set(map(graph.as_graph_element, nest.flatten(fetches)))
        self._feeds = set(map(graph.as_graph_element, nest.flatten([] if feeds is None else feeds)))
        self._unfed = set(self._feeds)
        self._known: dict[Element, Any] = {}

    def next_run(self, fetches: Any, feed_dict: Any) -> tuple[list[Tensor], dict[Element, Any]]:
        """The extra tensors that this call must fetch, and all the feeds that it needs."""
        fed = {self._graph.as_graph_element(key): x for key, x in (feed_dict or {}).items()}
        wanted = set(map(self._graph.as_graph_element, nest.flatten(fetches)))
        for role, asked, allowed in ("feed", fed, self._unfed), ("fetch", wanted, self._unfetched):
            for element in (x for x in asked if x not in allowed):
                done = "fed" if role == "feed" else "fetched"
                what = f"The {role} {element.name} was not specified in partial_run_setup"
                what += f", or has already been {done}."
                raise InvalidArgumentError.saying(what, "Each is declared first, and used once.")
        self._known |= fed
        self._unfed -= fed.keys()
        needed = ancestors(wanted, but_not=self._known)
        for element in (x for x in self._unfed if op_of(x) in needed):
            what = f"Fetch can't be computed from the feeds so far: {element.name}"
            raise InvalidArgumentError.saying(what, "Feed it in this call, or an earlier one.")
        self._unfetched -= wanted
        later = ancestors(self._unfetched, but_not=self._known) - needed
        used_later = [*self._unfetched, *(tensor for op in later for tensor in op.inputs)]
        shared = [
            x for x in used_later if isinstance(x, Tensor) and x.op in needed and _is_a_value(x)
        ]
        return shared, dict(self._known)

    def keep(self, tensors: list[Tensor], values: list[Any]) -> None:
        self._known.update(zip(tensors, values, strict=True))


def _is_a_value(tensor: Tensor) -> bool:
    return (
        tensor.op.context is None
        and tensor.dtype is not dtypes.resource
        and not tensor.dtype.is_ref
    )
