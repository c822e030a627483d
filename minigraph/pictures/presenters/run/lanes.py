"""Each step's place in its loop or its thread, and the reads that came too early."""

from collections import deque
from dataclasses import replace

from minigraph.analysis.causes.lost_updates import LostUpdates
from minigraph.analysis.recording import Recording
from minigraph.analysis.replay import Fired
from minigraph.analysis.search.accesses import Access
from minigraph.engine.runtime.frames import Tag
from minigraph.engine.runtime.recorder import Run
from minigraph.pictures.presenters.graph.labels import Labels
from minigraph.pictures.presenters.run.access import element_of
from minigraph.pictures.view_models.trace import LaneMark, Step

READS_REMEMBERED = 200
_DEFAULT_NAMES = ("Thread-", "ThreadPoolExecutor-", "QueueRunnerThread-")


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


class ThreadLanes:
    """Gives each thread a lane, and marks each read that another thread's write made stale."""

    def __init__(self, recording: Recording) -> None:
        self.updates = LostUpdates(recording)
        self._names: dict[object, str] = {}
        for run in recording.runs:
            if run.thread not in self._names:
                self._names[run.thread] = self._new_name(run)

    def _new_name(self, run: Run) -> str:
        if not run.in_a_thread and run.thread:
            return "main thread"
        # A default name counts all the threads of the process, so it changes from run to run.
        name = run.thread.name if run.thread else ""
        number = len([x for x in self._names.values() if x != "main thread"]) + 1
        is_default = not name or name.startswith(_DEFAULT_NAMES) or name in self._names.values()
        return f"thread {number}" if is_default else name

    def name_of(self, run: Run) -> str:
        return self._names[run.thread]

    def mark(self, fired: Fired, access: Access | None) -> LaneMark:
        name = self.name_of(fired.run)
        if access:
            return LaneMark(name, (), "write" if access.writes else "read", element_of(access))
        if fired.step in self.updates.fetched_variables:
            return LaneMark(name, (), "read")
        return LaneMark(name, (), "write" if fired.task.node.kind.effect.writes else "other")

    def mark_stale_reads(self, steps: list[Step]) -> None:
        for race in self.updates.races:
            step = steps[race.read.step]
            if race.has_happened and not (step.lane and step.lane.too_early_for):
                warning = (
                    f"Stale: {self.name_of(race.other.run)} writes it at step {race.other.step}, "
                    f"before this thread writes it at step {race.write.step}."
                )
                element = step.lane.element if step.lane else ""
                steps[race.read.step] = replace(
                    step,
                    sentence=f"{step.sentence} {warning}",
                    lane=LaneMark(
                        self.name_of(race.read.run), (), "read", element, race.other.step
                    ),
                    plumbing=False,
                )


def _is_later(tag: Tag, other: Tag) -> bool:
    for (loop, iteration), (other_loop, other_iteration) in zip(tag, other, strict=False):
        if loop != other_loop or iteration != other_iteration:
            return loop == other_loop and iteration > other_iteration
    return False
