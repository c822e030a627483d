"""Two graphs or two traces, made ready to stand side by side."""

from collections import defaultdict
from dataclasses import replace
from operator import attrgetter

from minigraph.pictures.view_models.outline import Diagram, Outline
from minigraph.pictures.view_models.trace import Memory, Trace


def against(diagram: Diagram, other: Diagram) -> Diagram:
    """With a mark on each node and edge that `other` lacks, in the views that both have."""
    theirs = {view.scope: view.outline for view in other.toggled}
    toggled = tuple(
        replace(view, outline=_marked(view.outline, theirs.get(view.scope, view.outline)))
        for view in diagram.toggled
    )
    as_written = _marked(diagram.as_written, other.as_written)
    return Diagram(as_written, _marked(diagram.every_node, other.every_node), toggled)


def with_state_only(trace: Trace) -> Trace:
    """Beside lanes, half a screen has room only for what lasts. The edges show other values."""
    steps = tuple(replace(step, memory=_lasting(step.memory)) for step in trace.steps)
    has_state = any(step.memory.shelves for step in steps)
    return replace(trace, steps=steps) if has_state and any(x.lane for x in steps) else trace


def _marked(outline: Outline, other: Outline) -> Outline:
    """Graphs that have little in common get no marks, since all would be marked."""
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
    """Nodes are paired by what they say, and the rest by name: a new op shifts the numbering."""
    pairs: dict[str, str] = {}
    for likeness in (attrgetter("role", "label"), attrgetter("role", "name")):
        unpaired, taken = defaultdict(list), set(pairs.values())
        for node in other.nodes:
            if node.name not in taken:
                unpaired[likeness(node)].append(node.name)
        for node in outline.nodes:
            if node.name not in pairs and unpaired[likeness(node)]:
                pairs[node.name] = unpaired[likeness(node)].pop(0)
    return pairs


def _lasting(memory: Memory) -> Memory:
    shelves = tuple(shelf for shelf in memory.shelves if shelf.role in ("variable", "queue"))
    held = {holder.buffer for shelf in shelves for holder in shelf.holders}
    return Memory(shelves, {key: x for key, x in memory.buffers.items() if key in held})
