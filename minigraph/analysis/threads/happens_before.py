"""Seeing which runs of different threads are ordered, with vector clocks, while threads run freely.

Each thread counts its runs, and its clock holds the latest count that it knows for each thread.
Releasing a lock stores the thread's clock on the lock. Acquiring the lock merges the stored clock
into the thread's own. Events, queues, barriers and futures are built from locks, so they pass
clocks on too. One run happens before another if the second run's clock counts the first run.
A channel is anything that passes clocks on in this way, such as a session's queue or variable.
"""

import queue
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from minigraph.analysis.resources import resource_name, target_of
from minigraph.analysis.threads.frames import is_in_while_loop, program_frames, while_loops
from minigraph.analysis.threads.patching import Patches
from minigraph.analysis.threads.reach import is_unseen_lock, reachable_things
from minigraph.engine.ops.op_def import Role
from minigraph.engine.runtime import events
from minigraph.engine.runtime.executor import Execution
from minigraph.engine.runtime.recorder import Run, Tape
from minigraph.engine.runtime.request import Request

Clock = dict[object, int]  # for each thread or task, how many of its runs are known
Original = Callable[..., Any]


class Stamp(NamedTuple):
    """The thread or task that made a run, and its clock when the run ended."""

    maker: object
    clock: Clock

    def is_before(self, other: "Stamp") -> bool:
        return self.clock[self.maker] <= other.clock.get(self.maker, 0)


class _Order:
    """What the threads of one program have in common."""

    def __init__(self) -> None:
        self.is_followed, self.has_threads = True, False
        self.has_unseen_locks = False
        self.channels: dict[Hashable, Clock] = defaultdict(dict)  # for the sessions' resources
        self.code_checked: set[object] = set()

    def check(self, root: object) -> None:
        """Note whether a thread or a task can wait for another in a way that we cannot see."""
        self.has_threads = True
        if not self.has_unseen_locks:
            things = reachable_things(root)
            self.has_unseen_locks = any(is_unseen_lock(x) or _may_poll(x) for x in things)


class _Follower:
    """The clock of one thread."""

    def __init__(self, order: _Order, clock: Clock) -> None:
        self.order = order
        self.earlier_tasks: Clock = {}  # if the thread belongs to a pool
        self.begin_task(clock)

    def begin_task(self, clock: Clock) -> None:
        self.maker, self.clock = object(), clock

    def send(self, channel: Clock) -> None:
        _merge(channel, self.clock)

    def receive(self, channel: Clock) -> None:
        _merge(self.clock, channel)


def _merge(clock: Clock, news: Clock) -> None:
    for maker, count in news.copy().items():
        clock[maker] = max(count, clock.get(maker, 0))


def _follower_of(thread: object) -> _Follower | None:
    follower: _Follower | None = getattr(thread, "_follower", None)
    return follower if follower and follower.order.is_followed else None


def _current() -> _Follower | None:
    # `current_thread` would make a lock for a thread that Python does not know yet.
    return _follower_of(vars(threading)["_active"].get(threading.get_ident()))


def _may_poll(thing: object) -> bool:
    """Return whether this is a function that may wait for a Python variable to change."""
    code = thing.__code__ if isinstance(thing, FunctionType) else None
    return bool(code and "sleep" in code.co_names and while_loops(code))


class HappensBefore:
    """The order of a tape's runs, as far as locks, joins and queues determine it."""

    def __init__(self, tape: Tape) -> None:
        self._tape = tape
        self._order = _Order()
        self._under_way: dict[Execution, Run] = {}
        self._stamps: dict[Run, Stamp] = {}

    def stamp_of(self, run: Run) -> Stamp | None:
        """Return the run's stamp, or None if a lock that we cannot see may have ordered the run."""
        return None if self._order.has_unseen_locks else self._stamps.get(run)

    def observe(self, until: ExitStack) -> None:
        """Follow this thread, and those that it starts, until the stack is closed."""
        follower = _current() or until.enter_context(_following())
        self._order = follower.order
        until.enter_context(events.run_began.observed_by(self._begin))
        until.enter_context(events.run_ended.observed_by(self._end))

    def _begin(self, execution: Execution, request: Request) -> None:
        if not self._order.has_threads or not (follower := _current()):
            return
        if not self._tape.stopped and (run := self._tape.run_of(execution)):
            self._under_way[execution] = run
        follower.clock[follower.maker] = follower.clock.get(follower.maker, 0) + 1
        for name in _channels(execution)[0]:
            follower.send(self._order.channels[name])

    def _end(self, execution: Execution, value: Any, error: BaseException | None) -> None:
        if not self._order.has_threads or not (follower := _current()):
            return
        _, queues, variables = _channels(execution)
        for name in queues + (variables if variables and _may_be_a_flag(value) else []):
            follower.receive(self._order.channels[name])
        if run := self._under_way.pop(execution, None):
            self._stamps[run] = Stamp(follower.maker, follower.clock.copy())


def _channels(execution: Execution) -> tuple[list[Hashable], list[Hashable], list[Hashable]]:
    """Return a run's channels: those it sends on, queues it waits for, variables it only reads."""
    sent: list[Hashable] = []
    awaited: list[Hashable] = []
    plan, session = execution.plan, execution.state.default_seed
    for op in plan.ops:
        if op.kind.effect.on_resource:
            target = target_of(op)
            name, is_taking = resource_name(target), bool(op.outputs)
            if target.kind.role is Role.QUEUE:
                sent.append((session, name, is_taking))
                if is_taking or target.attrs.get("capacity") == 1:  # then it can serve as a lock
                    awaited.append((session, name, not is_taking))
            elif op.kind.effect.writes:
                sent.append((session, name))
    variables = [] if sent else [op for op in plan.ops if op.kind.role is Role.VARIABLE]
    return sent, awaited, [(session, resource_name(op)) for op in variables]


def _may_be_a_flag(value: Any) -> bool:
    """Return whether a run's result may be what a `while` loop is waiting for."""
    return isinstance(value, np.integer | np.bool_) and any(map(is_in_while_loop, program_frames()))


@contextmanager
def _following() -> Iterator[_Follower]:
    follower = vars(threading.current_thread())["_follower"] = _Follower(_Order(), {})
    try:
        with _PATCHES.applied():
            yield follower
    finally:
        follower.order.is_followed = False


_PATCHES = Patches(_current)
replaces = _PATCHES.replaces


class _Lock:
    """Any lock, with the clock of the thread that last released it."""

    def __init__(self, lock: Any) -> None:
        self._lock = lock
        self.clock: Clock = {}

    def acquire(self, *arguments: Any, **options: Any) -> Any:
        return self._after(self._lock.acquire(*arguments, **options))

    def __enter__(self) -> Any:
        return self._after(self._lock.__enter__())

    def release(self) -> None:
        self._before()
        self._lock.release()

    def __exit__(self, *details: object) -> None:
        self._before()
        self._lock.__exit__(*details)

    def _after(self, is_acquired: Any) -> Any:
        if is_acquired and (follower := _current()):
            follower.receive(self.clock)
        return is_acquired

    def _before(self) -> None:
        if follower := _current():
            follower.send(self.clock)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_lock"), name)


class _ReentrantLock(_Lock):
    """A reentrant lock, with the two methods that a Condition calls around its wait."""

    def _release_save(self) -> Any:
        self._before()
        return self._lock._release_save()

    def _acquire_restore(self, saved: Any) -> None:
        self._lock._acquire_restore(saved)
        self._after(True)


def _calling_package() -> str:
    frame: Any = sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    return str(frame.f_globals.get("__name__", "")).partition(".")[0]


@replaces(threading, "Lock")
def _new_lock(follower: _Follower, original: Original) -> _Lock:
    return _Lock(original())


@replaces(threading, "RLock")
def _new_reentrant_lock(follower: _Follower, original: Original) -> Any:
    # A log orders threads only by accident, and would hide their races.
    return original() if _calling_package() == "logging" else _ReentrantLock(original())


@replaces(queue, "SimpleQueue")
def _new_simple_queue(follower: _Follower, original: Original) -> Any:
    return original() if _calling_package() == "concurrent" else queue.Queue()


@replaces(threading.Event, "is_set")
def _is_set(follower: _Follower, original: Original, event: Any) -> Any:
    is_set = original(event)
    if is_set and isinstance(event._cond._lock, _Lock):
        follower.receive(event._cond._lock.clock)
    return is_set


@replaces(threading.Thread, "start")
def _start(follower: _Follower, original: Original, thread: threading.Thread) -> None:
    if thread.ident is None:
        is_a_pools = _calling_package() == "concurrent"  # its tasks are checked one by one
        follower.order.check(None if is_a_pools else thread)
        vars(thread)["_follower"] = _Follower(follower.order, follower.clock.copy())
    original(thread)


@replaces(threading.Thread, "join", "is_alive")
def _join(follower: _Follower, original: Original, thread: Any, *more: Any, **options: Any) -> Any:
    answer = original(thread, *more, **options)
    other = _follower_of(thread)
    if other and thread.ident and vars(threading)["_active"].get(thread.ident) is not thread:
        follower.receive(other.clock)
        follower.receive(other.earlier_tasks)
    return answer


@replaces(ThreadPoolExecutor, "submit")
def _submit(
    follower: _Follower, original: Original, pool: Any, task: Any, /, *more: Any, **options: Any
) -> Any:
    """Give each task a clock of its own, because any thread of the pool could have run it."""
    if (code := getattr(task, "__code__", task)) not in follower.order.code_checked:
        follower.order.code_checked.add(code)
        follower.order.check((task, more, options))
    clock = follower.clock.copy()

    def run_task() -> Any:
        if own := _current():
            own.send(own.earlier_tasks)
            if pool._max_workers == 1:
                own.receive(clock)
            else:
                own.begin_task(clock)
        return task(*more, **options)

    return original(pool, run_task)
