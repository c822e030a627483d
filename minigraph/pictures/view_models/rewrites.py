"""The rewrites of a graph, ready to be stepped through."""

from dataclasses import dataclass

from minigraph.pictures.view_models.outline import Diagram


@dataclass(frozen=True)
class Rewrite:
    rule: str
    subject: str
    sentence: str
    op: str


@dataclass(frozen=True)
class Rewrites:
    """The diagrams show the start, the graph after each of `drawn` rewrites, and the end."""

    rewrites: tuple[Rewrite, ...]
    diagrams: tuple[Diagram, ...]
    drawn: int
