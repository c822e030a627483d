"""Draws an outline as SVG, in the layout that Graphviz gives."""

from collections.abc import Callable

from minigraph.pictures.view_models.outline import Box, Edge, Outline, OutlineNode
from minigraph.pictures.views.film import slot
from minigraph.pictures.views.markup import classes, escape, shifted, tag, text, text_width
from minigraph.pictures.views.panel import Panel
from minigraph.pictures.views.panels.dot import (
    NODE_STYLES,
    VALUE_SIZE,
    box_label,
    to_dot,
    value_width,
)
from minigraph.pictures.views.panels.layout import Shape, lay_out

MARGIN = 10

TrackOf = Callable[[OutlineNode | Edge | Box], str]


def draw_graph(outline: Outline, track_of: TrackOf | None = None) -> Panel:
    """Draw the graph. With `track_of`, leave empty slots that a film fills at each step.

    The slots are for the ops' states, the edges' values and the loops' iteration numbers.
    """
    layout = lay_out(to_dot(outline, room_for_values=track_of is not None))
    needed = {node.name for node in outline.nodes if node.needed}

    def slot_for(part: OutlineNode | Edge | Box) -> str:
        return slot(track_of(part)) if track_of else ""

    parts = [tag("path", d=shape.path, class_="box") for shape in layout.boxes.values()]
    for place, edge in enumerate(outline.edges):
        value = slot_for(edge) if edge.value_length else ""
        parts.append(_edge(edge, layout.edges[place], value, edge.head in needed))
    for place, shape in layout.boxes.items():
        box = outline.boxes[place]
        parts.append(_box_label(box, shape, slot_for(box) if box.loop else ""))
    for place, node in enumerate(outline.nodes):
        parts.append(_node(node, layout.nodes[place], slot_for(node)))
    markup = shifted(MARGIN, MARGIN, *parts)
    return Panel(markup, layout.width + 2 * MARGIN, layout.height + 2 * MARGIN)


def _box_label(box: Box, shape: Shape, iteration: str) -> str:
    x, y = shape.label_at
    left = x - text_width(box_label(box, bool(iteration)), VALUE_SIZE) / 2
    after = left + text_width(f"{box.label} ", VALUE_SIZE)
    label = text(box.label, left, y, "box-label")
    return tag("g", label, iteration and shifted(after, y, iteration), data_scope=box.name)


def _edge(edge: Edge, shape: Shape, value: str, needed: bool) -> str:
    x, y = shape.label_at
    return tag(
        "g",
        tag("path", d=shape.path),
        tag("path", d=shape.trim, class_="head"),
        value and shifted(x - value_width(edge) / 2 + 4, y, value),
        class_=classes("edge", edge.kind, unneeded=not needed, differs=edge.differs),
        data_head=edge.head,
    )


def _node(node: OutlineNode, shape: Shape, state: str) -> str:
    x, y = shape.label_at
    middle = y + {"variable": 3, "placeholder": -3, "queue": 2}.get(node.role, 0)
    return tag(
        "g",
        tag("title", escape(node.tooltip)),
        tag("path", d=shape.path, fill=NODE_STYLES[node.role]["fillcolor"], class_="shape"),
        shape.trim and tag("path", d=shape.trim, class_="trim"),
        text(node.label, x, middle - (7 if node.detail else 0), "label"),
        node.detail and text(node.detail, x, middle + 9, "detail"),
        state and shifted(x - shape.width / 2, y - shape.height / 2 + 3, state),
        class_=classes("node", node.role, unneeded=not node.needed, differs=node.differs),
        data_op=node.name,
        data_scope=node.scope or None,
    )
