"""`mg.cost`: the ops, the critical path, the time and the memory of one run."""

import math
from collections.abc import Sequence
from numbers import Integral
from typing import Any

from minigraph.analysis.cost import Cost, cost_of
from minigraph.analysis.explore import setting_for
from minigraph.engine.graph.tracebacks import filter_traceback
from minigraph.engine.runtime.session import Session
from minigraph.pictures.view_models.timeline import Box, Timeline
from minigraph.pictures.view_models.words import counted
from minigraph.pictures.views.page import image
from minigraph.pictures.views.panel import Panel
from minigraph.pictures.views.still import caption, stack
from minigraph.pictures.views.timeline import WIDTH, draw_timeline
from minigraph.tools.showing import Picture, Wrapper


class _StillPicture(Picture):
    def _live(self) -> list[dict[str, Any]]:
        return []

    def _repr_html_(self) -> str:
        return image(self._svg(), repr(self))


class ShownCost(Wrapper[Cost], _StillPicture):
    """The cost of a run: `ops`, `critical_path`, `time` and `peak_bytes`. It shows a timeline."""

    def __repr__(self) -> str:
        found = self._found
        is_limited = found.workers < math.inf
        workers = counted(int(found.workers), "worker") if is_limited else "unlimited workers"
        return (
            f"{counted(found.ops, 'op')}, critical path {found.critical_path:,}. "
            f"{counted(found.time, 'tick')} on {workers}. Peak {counted(found.peak_bytes, 'byte')}."
        )

    def _still(self, title: str = "", ticks_across: int = 0) -> Panel:
        critical = set(self._found.critical)
        ticks = [
            [Box(node.name.rpartition("/")[2], (node, tag) in critical) for node, tag in tick]
            for tick in self._found.ticks
        ]
        timeline = Timeline(f"{title}: {self!r}" if title else repr(self), ticks)
        return draw_timeline(timeline, ticks_across or len(ticks))


class CostComparison(_StillPicture):
    """Two timelines on one scale, and how the second cost differs from the first."""

    def __init__(self, sides: Sequence[tuple[str, ShownCost]]) -> None:
        self._sides = sides

    def __repr__(self) -> str:
        return "\n".join([*(f"{title}: {cost!r}" for title, cost in self._sides), self._change()])

    def _change(self) -> str:
        (_, first), (_, second) = self._sides
        names = {"ops": "ops", "critical_path": "critical path", "time": "ticks"}
        changes = [
            f"{words} {getattr(second, name) - getattr(first, name):+,}"
            for name, words in (names | {"peak_bytes": "peak bytes"}).items()
        ]
        return f"Change: {', '.join(changes)}."

    def _still(self) -> Panel:
        longest = max(cost.time for _, cost in self._sides)
        timelines = [cost._still(title, longest) for title, cost in self._sides]
        return stack(*timelines, caption(self._change(), WIDTH, "sentence"))


@filter_traceback
def cost(session: Session, fetches: Any, feed_dict: Any = None, *, workers: float = 2) -> ShownCost:
    """Measure `session.run(fetches, feed_dict)` on that many workers, at one tick for each op.

    Feeds, constants, variables, groups and the ops that route a loop or a branch take no tick.
    `workers=math.inf` sets no limit. The session is left as it was.
    """
    if workers != math.inf and not (isinstance(workers, Integral) and workers >= 1):
        raise ValueError("workers is a whole number from 1, or math.inf.")
    return ShownCost(cost_of(setting_for(session, fetches, feed_dict), workers))
