"""The part of pygraphviz that minigraph uses, on the Graphviz that `start.js` loads."""

from dataclasses import dataclass
from importlib import import_module


@dataclass
class AGraph:
    string: str

    def draw(self, format: str, prog: str) -> bytes:
        if format == "png":
            raise ValueError("A browser cannot draw a .png. Save a .svg.")
        drawn: str = import_module("js").graphviz(self.string, format, prog)
        return drawn.encode()
