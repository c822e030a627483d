"""What all the tools' pictures have in common: they show themselves, and they can be saved."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any

from minigraph.engine.values.files import write_whole
from minigraph.pictures.views.page import embed, standalone_page
from minigraph.pictures.views.panel import Panel
from minigraph.pictures.views.still import standalone_svg


class Picture(ABC):
    """Live where a page may run scripts, a still picture where it may not, and else its `repr`."""

    @abstractmethod
    def _live(self) -> list[dict[str, Any]]:
        """The data of each live picture, from left to right."""

    @abstractmethod
    def _still(self) -> Panel: ...

    def save(self, path: str | PathLike[str]) -> None:
        """Write a file of the kind that its name ends in. An .html file needs nothing else."""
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
        """What a widget leaves in a notebook for those who only read it."""
        return {"text/plain": repr(self), "text/html": self._repr_html_()}
