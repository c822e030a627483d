"""`mg.memory`: a picture of the memory that live arrays share."""

from collections.abc import Mapping
from typing import Any

from minigraph.engine.graph.tracebacks import filter_traceback
from minigraph.pictures.presenters.memory.live_memory import live_memory
from minigraph.pictures.views.film import Film
from minigraph.pictures.views.page import image
from minigraph.pictures.views.panel import Panel
from minigraph.pictures.views.panels.memory_picture import draw_memory
from minigraph.pictures.views.plain_text import memory_text
from minigraph.pictures.views.still import caption, stack
from minigraph.tools.showing import Picture


class MemoryPicture(Picture):
    """The arrays and their buffers at the moment of the call. `save` writes .svg or .html."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self._memory, self._summary = live_memory(values)

    def __repr__(self) -> str:
        return f"{memory_text(self._memory)}\n{self._summary}".strip()

    def _repr_html_(self) -> str:
        return image(self._svg(), repr(self))

    def _live(self) -> list[dict[str, Any]]:
        return []

    def _still(self) -> Panel:
        film = Film()
        panel = draw_memory(film, [self._memory])
        filled = Panel(film.fill(panel.markup, 0), panel.width, panel.height)
        return stack(filled, caption(self._summary, max(panel.width, 480), "heading"))


@filter_traceback
def memory(*unnamed: Any, **values: Any) -> MemoryPicture:
    """Draw which NumPy arrays, PyTorch tensors and JAX arrays share a buffer.

    Call it as `mg.memory(kept=kept, model=model)`. It looks inside containers, attributes, PyTorch
    modules, gradients and optimizers, and names anything that it could not look into. An outline
    shows the part of a buffer that a view covers.
    """
    if unnamed or not values:
        raise TypeError("Give each value the name to draw it by, as in mg.memory(a=a, b=b).")
    return MemoryPicture(values)
