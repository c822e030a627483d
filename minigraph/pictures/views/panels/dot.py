"""Writes an outline in Graphviz's DOT language, choosing the shapes and colours."""

import graphviz

from minigraph.pictures.view_models.outline import (
    Box,
    Edge,
    EdgeKind,
    NodeRole,
    Outline,
    OutlineNode,
)
from minigraph.pictures.views.markup import printable, text_width

LABEL_SIZE = 15
DETAIL_SIZE = 13
VALUE_SIZE = 14
POINTS_PER_INCH = 72

# The fills are translucent, so that they suit a light page and a dark one.
NODE_STYLES: dict[NodeRole, dict[str, str]] = {
    "op": {"shape": "box", "style": "filled,rounded", "fillcolor": "#88888818"},
    "constant": {"shape": "note", "style": "filled", "fillcolor": "#88888840"},
    "placeholder": {"shape": "invhouse", "style": "filled", "fillcolor": "#00b38640"},
    "variable": {"shape": "cylinder", "style": "filled", "fillcolor": "#f08c0048"},
    "queue": {"shape": "box3d", "style": "filled", "fillcolor": "#b060e048"},
    "plumbing": {"shape": "octagon", "style": "filled", "fillcolor": "#88888808"},
    "initializer": {"shape": "tab", "style": "filled", "fillcolor": "#88888808"},
    "scope": {"shape": "folder", "style": "filled", "fillcolor": "#3c8cf038"},
}
EDGE_STYLES: dict[EdgeKind, dict[str, str]] = {
    "data": {"arrowhead": "normal", "arrowtail": "normal"},
    "reference": {
        "arrowhead": "diamond",
        "arrowtail": "diamond",
        "color": "#d97400",
        "penwidth": "3",
    },
    "control": {"arrowhead": "odot", "arrowtail": "odot", "style": "dashed"},
}
_EXTRA_HEIGHT: dict[NodeRole, int] = {"variable": 12, "placeholder": 14, "queue": 4}


def to_dot(outline: Outline, room_for_values: bool = False) -> str:
    """Return the DOT. The `id` of each node, edge and box is its index in the outline."""
    dot = graphviz.Digraph(
        graph_attr={"ranksep": "0.14" if room_for_values else "0.36", "nodesep": "0.2"},
        node_attr={"fontname": "Courier", "fontsize": str(LABEL_SIZE), "fixedsize": "true"},
        edge_attr={"arrowsize": "0.8"},
    )
    dot.attr(fontname="Courier", fontsize=str(VALUE_SIZE), labeljust="l", newrank="true")
    _fill_box(dot, outline, None, room_for_values)
    places = {node.name: place for place, node in enumerate(outline.nodes)}
    for place, edge in enumerate(outline.edges):
        tail, head = places[edge.tail], places[edge.head]
        style = EDGE_STYLES[edge.kind] | {"id": str(place)}
        if room_for_values:
            style["label"] = _room_for_value(edge)
        if not outline.nodes[head].needed:
            style["color"] = "#cccccc"
        if edge.loops_back:  # laid out forwards, so that a loop's body reads from the top
            tail, head, style["dir"] = head, tail, "back"
        dot.edge(f"n{tail}", f"n{head}", **style)
    return str(dot.source)


def box_label(box: Box, room_for_iteration: bool) -> str:
    return f"{box.label} iteration 000" if room_for_iteration else box.label


def value_width(edge: Edge) -> float:
    return text_width("0" * edge.value_length, VALUE_SIZE) + 1


def _fill_box(dot: graphviz.Digraph, outline: Outline, name: str | None, is_filmed: bool) -> None:
    for place, node in enumerate(outline.nodes):
        if node.box == name:
            dot.node(f"n{place}", id=str(place), **_node_style(node))
    for place, box in enumerate(outline.boxes):
        if box.outer == name:
            with dot.subgraph(name=f"cluster{place}") as inner:
                label = box_label(box, is_filmed and bool(box.loop))
                inner.attr(id=str(place), label=_literal(label), style="rounded")
                _fill_box(inner, outline, box.name, is_filmed)


def _node_style(node: OutlineNode) -> dict[str, str]:
    width = max(text_width(node.label, LABEL_SIZE), text_width(node.detail, DETAIL_SIZE), 27) + 24
    height = (38 if node.detail else 28) + _EXTRA_HEIGHT.get(node.role, 0)
    style = NODE_STYLES[node.role] | {
        "label": _literal(node.label),
        "tooltip": _literal(node.tooltip),
        "width": f"{width / POINTS_PER_INCH:.2f}",
        "height": f"{height / POINTS_PER_INCH:.2f}",
    }
    if not node.needed:
        style |= {"color": "#cccccc", "fontcolor": "#aaaaaa", "fillcolor": "#88888808"}
    return style


def _room_for_value(edge: Edge) -> str:
    size = f'width="{value_width(edge):.0f}" height="16"'
    return f'<<table border="0" fixedsize="true" {size}><tr><td></td></tr></table>>'


def _literal(words: str) -> str:
    """Escape a label, in which Graphviz would interpret backslashes, `<...>` and `&lt;`."""
    literal: str = graphviz.escape(printable(words).replace("&", "&amp;"))
    return literal
