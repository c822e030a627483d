"""The two graph walks that the other algorithms use: reachability and topological sort.

With the edges a -> b, a -> c, b -> c and c -> d, what can be reached from b is {b, c, d}, and the
one topological order is [a, b, c, d]. Both walks keep their own stack, since a graph can be far
deeper than Python's.
"""

from collections.abc import Callable, Container, Iterable
from typing import TypeVar

from minigraph.engine.graph.nodes import Element, Operation, op_of
from minigraph.engine.ops.op_def import Flow

Vertex = TypeVar("Vertex")
Neighbours = Callable[[Vertex], Iterable[Vertex]]


def reachable(starts: Iterable[Vertex], successors: Neighbours[Vertex]) -> set[Vertex]:
    """The starts, their successors, the successors of those, and so on."""
    found: set[Vertex] = set()
    frontier = list(starts)
    while frontier:
        if (node := frontier.pop()) not in found:
            found.add(node)
            frontier += successors(node)
    return found


def topological_order(ends: Iterable[Vertex], predecessors: Neighbours[Vertex]) -> list[Vertex]:
    """The ends and their ancestors, each after its predecessors (a depth-first postorder)."""
    order: list[Vertex] = []
    seen: set[Vertex] = set()
    path: list[Vertex] = []
    unvisited = [iter(ends)]  # what is left to do, at each depth of the path
    while unvisited:
        for node in unvisited[-1]:
            if node not in seen:
                seen.add(node)
                path.append(node)
                unvisited.append(iter(predecessors(node)))
                break
        else:
            unvisited.pop()
            if path:
                order.append(path.pop())
    return order


def ancestors(elements: Iterable[Element], but_not: Container[Element] = ()) -> set[Operation]:
    """The ops of these elements, and every op that they wait for."""

    def ops_behind(some: Iterable[Element]) -> list[Operation]:
        return [op_of(element) for element in some if element not in but_not]

    return reachable(ops_behind(elements), lambda op: ops_behind(op.inputs + op.control_inputs))


def producers_first(ops: Iterable[Operation]) -> list[Operation]:
    """The ops and their ancestors in topological order, ignoring the back edges of loops."""
    return topological_order(
        ops, lambda op: [x for x in op.sources if x.kind.flow is not Flow.NEXT]
    )
