"""The `race` finding between threads: a thread writes a value computed from a stale read.

An update is a read of a variable, and a later write of it that may depend on that read. Both are in
one run, or the value goes out to Python and comes back in a feed, or an `if` tests the value before
the write. The update is in a race if another thread's write did fall between the two, or if nothing
ordered that write and the update.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from minigraph.analysis.causes.finding import Finding, finding, resource_named
from minigraph.analysis.recording import Recording
from minigraph.analysis.replay import Fired, Moment, Upcoming
from minigraph.analysis.search.accesses import (
    CONTENTS,
    READ,
    Access,
    Footprint,
    Owners,
    touching_state,
)
from minigraph.analysis.search.search import MOST_CELLS
from minigraph.analysis.threads.frames import decides
from minigraph.engine.graph.traversal import reachable
from minigraph.engine.ops.sources import FEED, FETCH
from minigraph.engine.ops.variables import ASSIGN, ASSIGN_VARIABLE
from minigraph.engine.runtime.plan import PlanNode
from minigraph.engine.runtime.recorder import Run
from minigraph.engine.values.slots import Slot

_MOST_WRITES_KEPT = 32  # for each variable
LESSON = "19-many-workers"
_HOW_TO_LIST = "To list every result, use `minigraph run --explore` or `%%minigraph --explore`."
_LOCK_IT = (
    "Hold one `threading.Lock` from the read to the write, in every thread that writes the "
    "variable. `use_locking=True` is not enough, because it covers only the write."
)


class Touch(NamedTuple):
    """One read or write of a variable."""

    step: int
    run: Run
    node: PlanNode
    access: Access


class Race(NamedTuple):
    read: Touch
    write: Touch
    other: Touch  # another thread's write

    @property
    def has_happened(self) -> bool:
        return self.read.step < self.other.step < self.write.step


class LostUpdates:
    """Watches a replay for updates of a variable that another thread also writes."""

    def __init__(self, recording: Recording) -> None:
        self._recording, self._has_threads = recording, recording.has_threads
        self.races: list[Race] = []
        self.fetched_variables: set[int] = set()  # the steps that fetch a variable's own buffer
        self._touching, self._sources = cache(touching_state), cache(_value_sources)
        self._footprint: Footprint | None = None
        # The keys of these tables include the session and the variable's name, except in `_reads`.
        self._reads: dict[object, list[Touch]] = defaultdict(list)  # by run; not yet overwritten
        self._fetched: dict[object, Touch] = {}  # the key includes the thread
        # The keys of the next two also include the call that fetches the variable.
        self._fetchers: dict[object, dict[object, Run]] = defaultdict(dict)  # each thread's latest
        self._decided: dict[object, tuple[Touch, Touch]] = {}  # a tested read, and its write
        # The latest write of some elements by each thread or task, with its read if it has one.
        self._writes: dict[object, dict[object, tuple[Touch | None, Touch]]] = defaultdict(dict)

    def see(self, moment: Moment) -> None:
        if not self._has_threads:
            return
        if isinstance(moment, Upcoming):
            task, self._footprint = moment.task, None
            if task.node in self._touching(moment.run.request.plan) and not task.dead:
                self._footprint = Footprint(task, Owners(moment.execution.state), MOST_CELLS)
        elif isinstance(moment, Fired) and isinstance(moment.result, list | tuple):
            for access in self._footprint.finish(moment.result) if self._footprint else ():
                if isinstance(access.resource, Slot):
                    self._note(Touch(moment.step, moment.run, moment.task.node, access))
            if moment.task.node.kind is FETCH:
                self._note_fetch(moment)

    def _note(self, touch: Touch) -> None:
        run, variable = touch.run, (touch.run.session, touch.access.place[0])
        if not touch.access.writes:
            self._reads[run].append(touch)
            return
        read = self._read_behind(touch)
        self._reads[run] = [
            x for x in self._reads[run] if not x.access.conflicts_with(touch.access)
        ]
        self._fetched.pop((run.thread, *variable), None)
        if read and read.run is not run and decides(read.run.origin, run.origin):
            self._decided[variable, read.run.origin] = read, touch
        writes = self._writes[variable]
        for other_read, other in writes.values():
            if other.access.conflicts_with(touch.access) or other.access.mode == touch.access.mode:
                self._compare(read, touch, other)
                self._compare(other_read, other, touch)
        stamp = self._recording.order.stamp_of(run)
        key = stamp.maker if stamp else run.thread, touch.access.cells, read is None
        writes.pop(key, None)
        writes[key] = read, touch
        if len(writes) > _MOST_WRITES_KEPT:
            del writes[next(iter(writes))]

    def _read_behind(self, write: Touch) -> Touch | None:
        """Return the first read of the variable from which this write may have been computed."""
        sources = self._sources(write.node)
        for read in self._reads[write.run]:
            if read.node in sources and read.access.conflicts_with(write.access):
                return read
        fetched = self._fetched.get((write.run.thread, write.run.session, write.access.place[0]))
        if fetched is None or fetched.run is write.run:
            return None
        is_built_since = write.node.op.number >= fetched.run.graph_size
        is_from_python = is_built_since or any(node.kind is FEED for node in sources)
        is_written_back = is_from_python and write.node.kind in (ASSIGN, ASSIGN_VARIABLE)
        return fetched if is_written_back or decides(fetched.run.origin, write.run.origin) else None

    def _note_fetch(self, moment: Fired) -> None:
        run, node = moment.run, moment.task.node
        reads = [x for x in self._reads[run] if x.node in self._sources(node)]
        owner = Owners(moment.execution.state).of(moment.task.inputs[0])
        if owner and not any(x.kind.effect.writes for x in self._sources(node)):
            self.fetched_variables.add(moment.step)
            reads.append(Touch(moment.step, run, node, Access((owner.name, CONTENTS), READ)))
        for read in reads:
            self._fetched[run.thread, run.session, read.access.place[0]] = read
            self._fetchers[(run.session, read.access.place[0]), run.origin][run.thread] = run

    def _compare(self, read: Touch | None, write: Touch, other: Touch) -> None:
        if read is None or not read.access.conflicts_with(other.access):
            return
        race = Race(read, write, other)
        is_stale = race.has_happened and other.run.thread is not write.run.thread
        if is_stale or self._are_unordered(write.run, other.run):
            self.races.append(race)

    def _are_unordered(self, run: Run, other: Run) -> bool:
        one, two = map(self._recording.order.stamp_of, (run, other))
        return bool(one and two and not one.is_before(two) and not two.is_before(one))

    def _races_to_one_write(self) -> Iterator[Race]:
        """Yield a race for each write that another thread, with the same test, could have made."""
        for key, (read, write) in self._decided.items():
            for run in self._fetchers[key].values():
                if self._are_unordered(write.run, run):
                    yield Race(read, write, other=write)

    def findings(self) -> Iterator[Finding]:
        """Yield one finding for each line that updates, with a race that happened if any did."""
        by_line: dict[object, Race] = {}
        for race in sorted(
            [*self.races, *self._races_to_one_write()], key=lambda race: not race.has_happened
        ):
            by_line.setdefault(race.write.node.op.origin[:2], race)
        yield from map(_describe, by_line.values())


def _value_sources(node: PlanNode) -> set[PlanNode]:
    """Return the nodes from which a write or a fetch takes its values, directly or not."""

    def data_sources(node: PlanNode) -> Iterable[PlanNode]:
        return node.sources[: node.arity]

    variables = node.kind.written if node.kind.effect.writes else 0
    return reachable(node.sources[variables : node.arity], data_sources)


def _describe(race: Race) -> Finding:
    read, write, other = race
    op = write.node.op
    variable = resource_named(write.access.place[0], op)
    if read.run is write.run:
        what = f"A thread reads {variable}, and writes back something computed from it."
    elif decides(read.run.origin, write.run.origin):
        what = f"A thread fetches {variable}, and tests the value to decide whether to write it."
    else:
        what = f"A thread fetches {variable}, and later writes a value from Python to it."
    if race.has_happened:
        what += f" Another thread wrote it in between, at step {other.step}."
    else:
        what += (
            " Nothing keeps another thread's write from falling in between, though none did here."
        )
    advice = _LOCK_IT
    if op.is_training:
        what += " The gradient is then stale: it belongs to an older value."
    elif decides(read.run.origin, write.run.origin):
        what += " The test can then be out of date when the write happens."
    else:
        what += " The update then uses a stale value, and can undo the other write."
        advice += " If the update only adds, `assign_add` does it in one op."
    lines = read.run.origin, write.run.origin, other.run.origin
    ops = [op, other.node.op]
    found = finding("race", f"{what} {_HOW_TO_LIST}", advice, ops, read.step, *lines)
    return replace(found, lesson=LESSON)
