"""`mg.draw`: a picture of a graph."""

from collections.abc import Callable, Iterable
from typing import Any

from minigraph.engine.graph.tracebacks import filter_traceback
from minigraph.engine.graph.traversal import ancestors
from minigraph.pictures.presenters.comparison import against
from minigraph.pictures.presenters.graph.outline import Outliner
from minigraph.pictures.presenters.graph.selection import select
from minigraph.pictures.view_models.outline import Diagram
from minigraph.pictures.views.drawing import drawing_data, drawing_still
from minigraph.pictures.views.panel import Panel
from minigraph.pictures.views.panels.dot import to_dot
from minigraph.pictures.views.panels.layout import render
from minigraph.pictures.views.plain_text import outline_text
from minigraph.tools.showing import Picture


class Drawing(Picture):
    """A picture of a graph. `save` writes .svg, .png, .dot or .html."""

    def __init__(self, diagram: Diagram, every_node: bool = False) -> None:
        self._diagram, self._every_node = diagram, every_node
        self._outline = diagram.every_node if every_node else diagram.as_written

    def __repr__(self) -> str:
        return outline_text(self._outline)

    def _repr_svg_(self) -> str:
        """Return the picture for exports that have no HTML, such as Markdown."""
        return self._svg()

    def _live(self) -> list[dict[str, Any]]:
        return [drawing_data(self._diagram, self._every_node)]

    def _still(self) -> Panel:
        return drawing_still(self._outline)

    def _beside(self, other: Diagram) -> "Drawing":
        return Drawing(against(self._diagram, other), self._every_node)

    def _formats(self) -> dict[str, Callable[[], str | bytes]]:
        return super()._formats() | {
            ".png": lambda: render(to_dot(self._outline), "png"),
            ".dot": lambda: to_dot(self._outline),
        }


@filter_traceback
def draw(
    graph_or_tensors: Any = None,
    *,
    fetches: Any = None,
    every_node: bool = False,
    expand: str | Iterable[str] = (),
) -> Drawing:
    """Draw a graph, or the part of one that some tensors, variables, queues or ops depend on.

    With no argument, it draws the default graph. What `fetches` do not need is faded.
    `every_node` starts on the view that hides nothing. A big graph's name scopes are collapsed,
    except those named in `expand`; a click opens one.
    """
    if not isinstance(expand, Iterable):
        raise TypeError("`expand` names the scopes to keep open. To see all, use every_node=True.")
    selection = select(graph_or_tensors, fetches)
    needed = None if fetches is None else ancestors(selection.fetched)
    outliner = Outliner(selection.ops, keep={*selection.named, *selection.fetched})
    scopes = [expand] if isinstance(expand, str) else list(expand)
    return Drawing(outliner.diagram(needed, scopes), every_node)
