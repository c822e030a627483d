"""Each step's place in its loop, and the reads that came too early."""

from collections import deque
from dataclasses import replace

from minigraph.analysis.search.accesses import Access
from minigraph.engine.runtime.frames import Tag
from minigraph.pictures.presenters.graph.labels import Labels
from minigraph.pictures.presenters.run.access import element_of
from minigraph.pictures.view_models.trace import LaneMark, Step

READS_REMEMBERED = 200


class EarlyReads:
    """Finds each read of an element that an earlier iteration writes only afterwards."""

    def __init__(self) -> None:
        self._reads: deque[tuple[int, Tag, Access]] = deque(maxlen=READS_REMEMBERED)

    def note(self, steps: list[Step], tag: Tag, access: Access) -> None:
        """Record the last step's access. If it is a write, mark the reads that missed it."""
        now = len(steps) - 1
        if not access.writes:
            self._reads.append((now, tag, access))
            return
        warning = f"Too early: iteration {tag[-1][1]} writes it only at step {now}."
        for number, read_tag, read in self._reads:
            step = steps[number]
            if step.lane is None or step.lane.too_early_for is not None:
                continue
            if _is_later(read_tag, tag) and read.conflicts_with(access):
                lane = replace(step.lane, too_early_for=now)
                steps[number] = replace(step, sentence=f"{step.sentence} {warning}", lane=lane)


def lane_mark(tag: Tag, access: Access | None, labels: Labels) -> LaneMark | None:
    if not tag:
        return None
    loop, iteration = labels.loop(tag[-1][0]), tuple(number for _, number in tag)
    if access is None:
        return LaneMark(loop, iteration)
    return LaneMark(loop, iteration, "write" if access.writes else "read", element_of(access))


def _is_later(tag: Tag, other: Tag) -> bool:
    for (loop, iteration), (other_loop, other_iteration) in zip(tag, other, strict=False):
        if loop != other_loop or iteration != other_iteration:
            return loop == other_loop and iteration > other_iteration
    return False
