"""As much of pygraphviz as minigraph uses, on the Graphviz that `start.mjs` loads."""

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
