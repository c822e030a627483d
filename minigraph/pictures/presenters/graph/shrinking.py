"""Makes a big outline small enough to read, and to lay out quickly."""

from collections import Counter, defaultdict
from dataclasses import replace

from minigraph.pictures.view_models.outline import Outline

MAX_NODES = 300
MAX_EDGE_LENGTH = 1500  # in rows, of all edges together; Graphviz's time grows with this


def tidied(outline: Outline) -> Outline:
    """Remove empty boxes, inner name scopes around a single node, and edges to absent nodes."""
    around = enclosing(outline)
    sizes = Counter(name for node in outline.nodes for name in around[node.box])
    boxes = {
        box.name: box
        for box in outline.boxes
        if sizes[box.name] > (1 if box.is_name_scope and box.outer else 0)
    }

    def innermost(name: str | None) -> str | None:
        return next((box for box in reversed(around[name]) if box in boxes), None)

    names = {node.name for node in outline.nodes}
    return Outline(
        tuple(replace(node, box=innermost(node.box)) for node in outline.nodes),
        tuple(edge for edge in outline.edges if edge.tail in names and edge.head in names),
        tuple(replace(box, outer=innermost(box.outer)) for box in boxes.values()),
        outline.note,
    )


def cut_short(outline: Outline) -> Outline:
    """Keep only as many nodes as can be drawn, needed nodes first."""
    nodes = sorted(outline.nodes, key=lambda node: not node.needed)[:MAX_NODES]
    while True:
        names = {node.name for node in nodes}
        part = tidied(replace(outline, nodes=tuple(n for n in outline.nodes if n.name in names)))
        if _edge_length(part) <= MAX_EDGE_LENGTH:
            break
        nodes = nodes[: len(nodes) * 3 // 4]
    if len(nodes) == len(outline.nodes):
        return outline
    note = f"Too big to draw whole: showing {len(nodes):,} of {len(outline.nodes):,} nodes."
    return replace(part, note=note)


def enclosing(outline: Outline) -> dict[str | None, list[str]]:
    """For each box, list the boxes around it, outermost first, and then the box itself."""
    around: dict[str | None, list[str]] = {None: []}
    for box in outline.boxes:  # an outer box comes before its inner ones
        around[box.name] = [*around[box.outer], box.name]
    return around


def _edge_length(outline: Outline) -> int:
    """Estimate the edges' total length, with all nodes as high or as low as they can go."""
    forward = [(edge.tail, edge.head) for edge in outline.edges if not edge.loops_back]
    backward = [(head, tail) for tail, head in reversed(forward)]
    return min(_length_when_packed(forward), _length_when_packed(backward))


def _length_when_packed(edges: list[tuple[str, str]]) -> int:
    row: dict[str, int] = defaultdict(int)
    for start, end in edges:
        row[end] = max(row[end], row[start] + 1)
    return sum(abs(row[end] - row[start]) for start, end in edges)
