"""Draws a graph by itself, with no run."""

from collections.abc import Collection, Iterable
from typing import Any

from minigraph.pictures.view_models.outline import Diagram, Outline
from minigraph.pictures.view_models.trace import OpState
from minigraph.pictures.views.panel import Panel
from minigraph.pictures.views.panels.graph_picture import draw_graph
from minigraph.pictures.views.panels.legend import legend_entries
from minigraph.pictures.views.still import caption, flow, stack


def drawing_data(diagram: Diagram, every_node: bool) -> dict[str, Any]:
    """Return the data that web/viewer/sides.js shows."""
    panels = map(draw_graph, diagram.outlines)
    return {"kind": "drawing", "graphs": [graph_views(diagram, panels)], "everyNode": every_node}


def drawing_still(outline: Outline) -> Panel:
    graph = draw_graph(outline)
    width = max(graph.width, 560)
    legend = flow(legend_entries([outline]), width)
    return stack(graph, legend, caption(outline.note, width, "heading"))


def graph_views(
    diagram: Diagram, panels: Iterable[Panel], states: Collection[OpState] = ()
) -> list[dict[str, Any]]:
    """Return the pictures of a diagram's outlines, in the form that web/viewer/graph.js takes."""
    clicks = [{}, {}, *({"scope": x.scope, "within": x.within} for x in diagram.toggled)]
    return [
        {
            "svg": panel.svg("the graph"),
            "legend": [entry.svg("legend") for entry in legend_entries([outline], states)],
            "note": outline.note,
            "ops": {node.name: node.ops for node in outline.nodes if len(node.ops) > 1},
        }
        | click
        for outline, panel, click in zip(diagram.outlines, panels, clicks, strict=True)
    ]
