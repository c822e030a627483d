"""Hides the later cells of a notebook until the student answers, since they give the answer."""

import ipywidgets
from IPython.core.getipython import get_ipython

from minigraph.pictures.views.markup import tag

_NOTE = "The text below is hidden until you choose, or run another cell."
# A widget is marked as disconnected when its kernel restarts. Hosts without Jupyter's class names
# hide nothing, so they show no note.
_LIVE = ".widget-html:not(.jupyter-widgets-disconnected) .mg-cover"
_STYLE = (
    f".jp-Cell:has({_LIVE}) ~ .jp-Cell :is(.jp-MarkdownOutput, .jp-OutputArea){{visibility:hidden}}"
    f".mg-cover{{display:none}}.jp-Cell {_LIVE}{{display:block}}"
)


class Cover(ipywidgets.HTML):  # type: ignore[misc]
    """A widget that hides the text and the outputs of all later cells, but not their code."""

    value: str

    def hide_later_cells(self) -> None:
        """Hide the later cells until `remove` is called, or any cell is run."""
        shell = get_ipython()
        if shell and not self.value:
            self.value = tag("style", _STYLE) + tag("small", _NOTE, class_="mg-cover")
            shell.events.register("pre_run_cell", self.remove)

    def remove(self, _cell: object = None) -> None:
        shell = get_ipython()
        if shell and self.value:
            self.value = ""
            shell.events.unregister("pre_run_cell", self.remove)
