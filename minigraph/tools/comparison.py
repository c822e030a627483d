"""`mg.compare`: two recordings, drawings or costs side by side."""

from collections.abc import Sequence
from functools import cached_property
from textwrap import indent
from typing import Any

from minigraph.pictures.views.panel import Panel
from minigraph.pictures.views.still import caption, stack
from minigraph.tools.cost import CostComparison, ShownCost
from minigraph.tools.drawing import Drawing
from minigraph.tools.recording import Playback
from minigraph.tools.showing import Picture


class Comparison(Picture):
    """Two pictures in one view. Each marks the nodes and edges that the other's graph lacks."""

    def __init__(self, sides: Sequence[tuple[str, Playback | Drawing]]) -> None:
        self._sides = sides

    def __repr__(self) -> str:
        return "\n".join(f"{title}:\n{indent(repr(side), '  ')}" for title, side in self._sides)

    def _live(self) -> list[dict[str, Any]]:
        return [side._live()[0] | {"title": title} for title, side in self._marked_sides]

    def _still(self) -> Panel:
        """Stack the two pictures, because side by side their text would be too small."""
        stills = [(title, side._still()) for title, side in self._marked_sides]
        return stack(*(stack(caption(title, x.width, "sentence"), x) for title, x in stills))

    @cached_property
    def _marked_sides(self) -> list[tuple[str, Playback | Drawing]]:
        pairs = zip(self._sides, reversed(self._sides), strict=True)
        return [(title, side._beside(other._diagram)) for (title, side), (_, other) in pairs]


def compare(
    bug: Playback | Drawing | ShownCost,
    fix: Playback | Drawing | ShownCost,
    titles: tuple[str, str] = ("The bug", "The fix"),
) -> Comparison | CostComparison:
    """Show two recordings or drawings side by side under one set of controls, or two costs."""
    for side in (bug, fix):
        if not isinstance(side, Playback | Drawing | ShownCost):
            given = type(side).__name__
            raise TypeError(f"mg.compare takes recordings or drawings, or costs, not {given}.")
    if isinstance(titles, str) or len(titles) != 2:
        raise ValueError('mg.compare takes two titles, as in titles=("Before", "After").')
    if isinstance(bug, ShownCost) and isinstance(fix, ShownCost):
        return CostComparison([(str(titles[0]), bug), (str(titles[1]), fix)])
    if isinstance(bug, ShownCost) or isinstance(fix, ShownCost):
        raise TypeError("mg.compare can compare a cost only with another cost.")
    return Comparison([(str(titles[0]), bug), (str(titles[1]), fix)])
