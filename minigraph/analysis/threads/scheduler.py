"""Running real threads one at a time, in an order that a scheduler chooses.

Each thread of the program has a `Worker`. A worker pauses before it touches anything shared, and
lists the moves that it could make next. The scheduler picks one move of one worker, and wakes that
worker. So the order of threads is a list of choices, and the same choices give the same run.

A move has a guard, which is the condition for making the move. An open guard is one that is true.
"""

# ruff: noqa: B027 (a Worker's empty methods are optional)

import _thread
import math
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from types import FrameType
from typing import Any, NamedTuple, cast

from minigraph.engine.runtime.executor import Execution
from minigraph.engine.runtime.session import Session
from minigraph.engine.runtime.turns import current

GO_ON = "go on"  # the move of a worker that has only one


class Guard(NamedTuple):
    """The condition for a move, and the shared things on which that condition depends."""

    is_open: Callable[[], object] = lambda: True
    things: Sequence[object] = ()


def running() -> "Worker | None":
    """Return the current thread's worker, or None if the thread is not under a scheduler."""
    return cast(Worker | None, current.scheduled)


def unscheduled(function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    """Call a function with no pause inside it, as if the thread had no scheduler."""
    worker, current.scheduled = current.scheduled, None
    try:
        return function(*arguments, **options)
    finally:
        current.scheduled = worker


class Scheduler(ABC):
    def __init__(self) -> None:
        self.workers: dict[threading.Thread, Any] = {}

    @abstractmethod
    def next_worker(self, last: Any) -> "Worker | None":
        """Choose a move, set it as its worker's `chosen`, and return that worker."""

    def open_moves(self) -> list[tuple[Any, Hashable]]:
        return [
            (worker, move)
            for worker in self.workers.values()
            for move, guard in worker.moves.items()
            if guard.is_open()
        ]


class Worker(ABC):
    """One thread of a program. A subclass may override the methods that do nothing here."""

    def __init__(self, scheduler: Scheduler, thread: threading.Thread) -> None:
        self.scheduler, self.thread = scheduler, thread
        self.moves: dict[Hashable, Guard] = {}  # empty while it runs, and after it has ended
        self.chosen: Hashable = None
        self.has_ended = False
        self.locks_held = 0
        self.baton = _thread.allocate_lock()  # releasing it wakes the thread
        self.baton.acquire()
        scheduler.workers[thread] = self

    @property
    def is_released(self) -> bool:
        """Whether the scheduler has stopped controlling the thread, which then runs freely."""
        return current.scheduled is not self

    def pause(self, moves: dict[Hashable, Guard]) -> Hashable:
        """Let the scheduler choose who goes next, and return the move chosen for this worker."""
        self.moves = moves
        following = self.scheduler.next_worker(self)
        if following is not self:
            if following:
                following.wake()
            self.sleep_until_chosen()
        self.moves = {}
        return self.chosen

    def wake(self) -> None:
        with suppress(RuntimeError):  # it has been woken already
            self.baton.release()

    def start(self, child: "Worker", start_thread: Callable[[threading.Thread], None]) -> None:
        """Start another worker's thread. It does nothing until the scheduler chooses it."""
        thread, run = child.thread, child.thread.run
        child.moves = {GO_ON: Guard()}
        thread.run = lambda: child.live(run)  # type: ignore[method-assign]
        unscheduled(start_thread, thread)

    def live(self, run: Callable[[], object]) -> None:
        """Run the thread's code under the scheduler, and then pass the turn on."""
        current.scheduled = self
        try:
            self.sleep_until_chosen()
            self.moves = {}
            run()
        finally:
            self.has_ended, self.moves = True, {}
            if not self.is_released and (following := self.scheduler.next_worker(self)):
                following.wake()
            current.scheduled = None

    def wait_for_either(self, event: threading.Event, others: Sequence[Any]) -> bool:
        workers = self.scheduler.workers

        def is_over(other: Any) -> bool:
            if isinstance(other, threading.Event):
                return bool(vars(other)["_flag"])
            return bool(workers[other].has_ended) if other in workers else not other.is_alive()

        guard = Guard(lambda: is_over(event) or all(map(is_over, others)), [event, *others])
        self.wait(guard)
        return bool(guard.is_open())

    @abstractmethod
    def new_worker(self, thread: threading.Thread) -> "Worker":
        """Return a worker for a thread that this one is about to start."""

    @abstractmethod
    def sleep_until_chosen(self) -> None: ...

    @abstractmethod
    def wait(self, guard: Guard, timeout: float = math.inf) -> bool:
        """Pause until the guard is open, and return False if the timeout came first."""

    @abstractmethod
    def sleep(self, seconds: float) -> None:
        """Replace `time.sleep`."""

    @abstractmethod
    def drive(self, session: Session, execution: Execution, deadline: float) -> None: ...

    def begin_run(self, session: Session, caller: FrameType) -> None:
        """Note that the thread has called `Session.run`."""

    def begin_close(self, session: Session) -> None:
        """Note that the thread is about to close a session."""

    def made(self, thing: object) -> None:
        """Note that the thread has made a lock, an event or the like."""

    def learn(self, fact: Hashable) -> None:
        """Note something on which the thread's later work may depend."""

    def receive(self, thing: object) -> None:
        """Note that the thread now sees what other threads did before they changed `thing`."""

    def send(self, thing: object) -> None:
        """Note that the thread has changed `thing`, a shared object."""

    def acquired(self, lock: object) -> None:
        """Note that the thread has taken a lock."""

    def releasing(self, lock: object) -> None:
        """Note that the thread is about to release a lock."""

    def joined(self, other: Any) -> None:
        """Note that the thread has seen another worker's end."""

    def has_joined(self, thread: threading.Thread) -> bool:
        return False

    def put(self, queue: object, item: object) -> None:
        """Note that the thread has put an item in a `queue.Queue`."""

    def got(self, queue: object, item: object) -> None:
        """Note that the thread has taken an item from a `queue.Queue`."""


def is_answered(session: Session, execution: Execution) -> bool:
    """Return whether a blocked run has something to wake up for."""
    blocked = execution.blocked.items()
    return session._closed or any(execution.ticket(task) in x.answers for task, x in blocked)
