"""Finds the ops behind the arguments of `mg.draw`: a graph, tensors, variables or queues."""

from typing import Any, NamedTuple

from minigraph.engine.graph.graph import Graph, get_default_graph, graph_of
from minigraph.engine.graph.nodes import Operation
from minigraph.engine.graph.operators import Operand
from minigraph.engine.graph.structure import Part
from minigraph.engine.graph.traversal import ancestors
from minigraph.engine.runtime.session import Session
from minigraph.engine.values import nest


class Selection(NamedTuple):
    ops: list[Operation]  # in the order built
    named: list[Operation]
    fetched: list[Operation]


def select(graph_or_tensors: Any, fetches: Any = None) -> Selection:
    """Select a whole graph, or the ops that the tensors depend on.

    A selected variable also brings its initializer and its read op.
    """
    fetches = [] if fetches is None else nest.flatten(fetches)
    if graph_or_tensors is None:
        graph_or_tensors = graph_of(fetches) if fetches else get_default_graph()
    if isinstance(graph_or_tensors, Session):
        graph_or_tensors = graph_or_tensors.graph
    if isinstance(graph := graph_or_tensors, Graph):
        return Selection(graph.get_operations(), [], _fetched(graph, fetches))
    named = [op_named_by(thing) for thing in nest.flatten(graph_or_tensors)]
    graph = graph_of(named)
    fetched = _fetched(graph, fetches)
    chosen = ancestors(named + fetched)
    own = [op for op in graph.get_operations() if op.part in (Part.INITIALIZER, Part.READ)]
    chosen |= ancestors(op for op in own if op.inputs[0].op in chosen)
    return Selection(sorted(chosen, key=lambda op: op.number), named, fetched)


def op_named_by(thing: Any) -> Operation:
    if isinstance(thing, str):
        thing = get_default_graph().as_graph_element(thing)
    thing = getattr(thing, "queue_ref", getattr(thing, "flow", thing))  # a queue, a TensorArray
    if not isinstance(thing, Operand | Operation):
        raise TypeError(
            f"Expected a tensor, a variable, a queue or an op, but got {type(thing).__name__}. "
            "Has a run's result taken the tensor's Python name?"
        )
    graph: Graph = thing.graph
    return graph.op_behind(thing)


def _fetched(graph: Graph, fetches: list[Any]) -> list[Operation]:
    return [op_named_by(graph.as_graph_element(fetch)) for fetch in fetches]
