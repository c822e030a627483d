"""A recording of a program with no graph. Its source is shown instead."""

from dataclasses import dataclass

from minigraph.pictures.view_models.trace import Trace


@dataclass(frozen=True)
class ListedLine:
    """A line of source. A step's `op` is the line's `key`, which is empty if no step is there."""

    key: str
    number: int
    text: str


@dataclass(frozen=True)
class SourceTrace(Trace):
    """A trace with no diagrams, and with one run that stands for the whole program."""

    listing: tuple[ListedLine, ...] = ()
