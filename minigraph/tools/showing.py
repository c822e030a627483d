"""The base classes of what the tools return."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any, Generic, TypeVar

from minigraph.engine.values.files import write_whole
from minigraph.pictures.views.page import embed, standalone_page
from minigraph.pictures.views.panel import Panel
from minigraph.pictures.views.still import standalone_svg

T = TypeVar("T")


class Wrapper(Generic[T]):
    """A result of `analysis` that can display itself. It has all the attributes of that result."""

    def __init__(self, found: T) -> None:
        self._found = found

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return getattr(self._found, name)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *(x for x in dir(self._found) if x[0] != "_")})


class Picture(ABC):
    """An object that displays as a live picture, as a still one without scripts, or as text."""

    @abstractmethod
    def _live(self) -> list[dict[str, Any]]:
        """Return the data of each live picture, from left to right."""

    @abstractmethod
    def _still(self) -> Panel: ...

    def save(self, path: str | PathLike[str]) -> None:
        """Save the picture in the format of the path's suffix. An .html file is self-contained."""
        path, formats = Path(path).expanduser(), self._formats()
        if path.suffix.lower() not in formats:
            raise ValueError(f"Cannot save {path.name!r}: end the name in {' or '.join(formats)}.")
        write_whole(path, formats[path.suffix.lower()]())

    def _formats(self) -> dict[str, Callable[[], str | bytes]]:
        return {
            ".html": lambda: standalone_page(self._repr_html_(), "minigraph"),
            ".svg": self._svg,
        }

    def _repr_html_(self) -> str:
        return embed(self._live(), self._svg(), repr(self))

    def _svg(self) -> str:
        return standalone_svg(self._still(), repr(self))

    def _without_kernel(self) -> dict[str, str]:
        """Return the output that a saved notebook shows in place of a widget."""
        return {"text/plain": repr(self), "text/html": self._repr_html_()}
