"""Draws a picture's legend, which lists only what the picture contains."""

from collections.abc import Collection
from functools import cache

from minigraph.pictures.view_models.outline import EdgeKind, NodeRole, Outline, OutlineNode
from minigraph.pictures.view_models.trace import OpState
from minigraph.pictures.views.markup import shifted, tag, text, text_width
from minigraph.pictures.views.panel import Panel
from minigraph.pictures.views.panels.dot import EDGE_STYLES, NODE_STYLES, to_dot
from minigraph.pictures.views.panels.graph_film import SIGNS, badge
from minigraph.pictures.views.panels.layout import lay_out

HEIGHT = 22
_SAMPLE_WIDTH = 30
_ARROWHEADS: dict[EdgeKind, str] = {
    "data": "M19 7L28 11L19 15Z",
    "reference": "M17 11L22 8L27 11L22 14Z",
    "control": "M20 11a3.5 3.5 0 1 0 0 -.1Z",
}


def legend_entries(outlines: Collection[Outline], states: Collection[OpState] = ()) -> list[Panel]:
    nodes: list[OutlineNode] = []
    kinds: set[EdgeKind] = set()
    for outline in outlines:
        nodes += outline.nodes
        kinds.update(edge.kind for edge in outline.edges)
    roles = {node.role for node in nodes}
    samples = [(_node_sample(role), str(role)) for role in NODE_STYLES if role in roles]
    samples += [(_edge_sample(kind), f"{kind} edge") for kind in EDGE_STYLES if kind in kinds]
    samples += [(shifted(19, 11, badge(state)), state) for state in SIGNS if state in states]
    if not all(node.needed for node in nodes):
        samples.append((tag("g", _node_sample("op"), class_="unneeded"), "not needed"))
    if any(edge.differs for outline in outlines for edge in outline.edges):
        samples.append((_edge_sample("data", "differs"), "only on this side"))
    return [_entry(sample, words) for sample, words in samples]


def _entry(sample: str, words: str) -> Panel:
    start = _SAMPLE_WIDTH + 4
    markup = tag("g", sample, text(words, start, HEIGHT / 2, "caption"), class_="key")
    return Panel(markup, start + text_width(words, 13) + 10, HEIGHT)


@cache
def _node_sample(role: NodeRole) -> str:
    """Draw a real node at half size."""
    layout = lay_out(to_dot(Outline((OutlineNode(("",), "000", "", role),), ())))
    fill = NODE_STYLES[role]["fillcolor"]
    shape = tag("path", d=layout.nodes[0].path, fill=fill, class_="shape", transform="scale(.5)")
    return shifted(3, (HEIGHT - layout.height / 2) / 2, shape)


def _edge_sample(kind: EdgeKind, style: str = "") -> str:
    head = tag("path", d=_ARROWHEADS[kind], class_="head")
    return tag("g", tag("path", d="M2 11H19"), head, class_=f"edge {kind} {style}".strip())
