"""Prepares two graphs or two traces to be shown side by side."""

from collections import defaultdict
from dataclasses import replace
from operator import attrgetter

from minigraph.pictures.view_models.outline import Diagram, Outline
from minigraph.pictures.view_models.trace import Memory, Trace


def against(diagram: Diagram, other: Diagram) -> Diagram:
    """Return the diagram with a mark on each node and edge that `other` lacks."""
    theirs = {view.scope: view.outline for view in other.toggled}
    toggled = tuple(
        replace(view, outline=_marked(view.outline, theirs.get(view.scope, view.outline)))
        for view in diagram.toggled
    )
    as_written = _marked(diagram.as_written, other.as_written)
    return Diagram(as_written, _marked(diagram.every_node, other.every_node), toggled)


def with_state_only(trace: Trace) -> Trace:
    """Return the trace with only variables and queues in its memory panel, to save room.

    The trace is unchanged unless it has lanes (the picture of a loop's iterations) and such state.
    """
    steps = tuple(replace(step, memory=_only_state(step.memory)) for step in trace.steps)
    has_state = any(step.memory.shelves for step in steps)
    return replace(trace, steps=steps) if has_state and any(x.lane for x in steps) else trace


def _marked(outline: Outline, other: Outline) -> Outline:
    """Mark the differences, unless the graphs share less than half of their nodes."""
    counterpart = _counterparts(outline, other)
    if 2 * len(counterpart) < len(outline.nodes):
        return outline
    theirs = {(edge.tail, edge.head, edge.kind) for edge in other.edges}
    nodes = (replace(node, differs=node.name not in counterpart) for node in outline.nodes)
    edges = (
        replace(x, differs=(counterpart.get(x.tail), counterpart.get(x.head), x.kind) not in theirs)
        for x in outline.edges
    )
    return replace(outline, nodes=tuple(nodes), edges=tuple(edges))


def _counterparts(outline: Outline, other: Outline) -> dict[str, str]:
    """Pair nodes by label first and by name second, because a new op changes later names."""
    pairs: dict[str, str] = {}
    for key_of in (attrgetter("role", "label"), attrgetter("role", "name")):
        unpaired, taken = defaultdict(list), set(pairs.values())
        for node in other.nodes:
            if node.name not in taken:
                unpaired[key_of(node)].append(node.name)
        for node in outline.nodes:
            if node.name not in pairs and unpaired[key_of(node)]:
                pairs[node.name] = unpaired[key_of(node)].pop(0)
    return pairs


def _only_state(memory: Memory) -> Memory:
    shelves = tuple(shelf for shelf in memory.shelves if shelf.role in ("variable", "queue"))
    held = {holder.buffer for shelf in shelves for holder in shelf.holders}
    return Memory(shelves, {key: x for key, x in memory.buffers.items() if key in held})
