"""A graph's way through some rewrites, ready to be stepped through."""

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
    """The diagrams are of the start, of what each drawn rewrite leaves, and of the end."""

    rewrites: tuple[Rewrite, ...]
    diagrams: tuple[Diagram, ...]
    drawn: int
