"""A random order of threads, which is the same each time for the same seed.

The program is otherwise left alone. So wherever this scheduler cannot tell what a thread waits
for, it stops controlling the threads, and they all run freely from then on.
"""

import math
import random
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from minigraph.analysis.threads.primitives import PRIMITIVES
from minigraph.analysis.threads.reach import is_unseen_lock, reachable_things
from minigraph.analysis.threads.scheduler import (
    GO_ON,
    Guard,
    Scheduler,
    Worker,
    is_answered,
    unscheduled,
)
from minigraph.engine.runtime.executor import Execution
from minigraph.engine.runtime.session import Session
from minigraph.engine.runtime.turns import current

CHANCE_OF_A_SWITCH = 0.5
SECONDS_WITHOUT_A_PAUSE = 5.0  # then the running thread may be waiting for one that is paused


@contextmanager
def threads_at_random(seed: int) -> Iterator[None]:
    """Put this thread, and those that it starts, under a scheduler that chooses at random."""
    if current.scheduled:
        yield
        return
    scheduler = _RandomScheduler(seed)
    current.scheduled = _RandomWorker(scheduler, threading.current_thread())
    try:
        with PRIMITIVES.applied():
            yield
    finally:
        current.scheduled = None
        scheduler.let_go()


class _RandomScheduler(Scheduler):
    def __init__(self, seed: int) -> None:
        super().__init__()
        self._rng = random.Random(seed)
        self.has_let_go = False
        self.pauses = 0

    def next_worker(self, last: Worker) -> Worker | None:
        self.pauses += 1
        workers: list[Worker] = [] if self.has_let_go else [x for x, _ in self.open_moves()]
        if not workers:
            self.let_go()
            return None
        if last in workers and self._rng.random() >= CHANCE_OF_A_SWITCH:
            return last
        return self._rng.choice(workers)

    def let_go(self) -> None:
        self.has_let_go = True
        for worker in list(self.workers.values()):
            worker.wake()


class _RandomWorker(Worker):
    scheduler: _RandomScheduler

    @property
    def _is_alone(self) -> bool:
        return all(x is self or x.has_ended for x in self.scheduler.workers.values())

    def new_worker(self, thread: threading.Thread) -> Worker:
        worker = _RandomWorker(self.scheduler, thread)
        if self.scheduler.has_let_go or any(map(is_unseen_lock, reachable_things(thread))):
            self.scheduler.let_go()
            current.scheduled = None
        return worker

    def sleep_until_chosen(self) -> None:
        pauses = self.scheduler.pauses
        while not self.baton.acquire(timeout=SECONDS_WITHOUT_A_PAUSE):
            if pauses == self.scheduler.pauses:
                self.scheduler.let_go()
            pauses = self.scheduler.pauses
        if self.scheduler.has_let_go:
            current.scheduled = None

    def wait(self, guard: Guard, timeout: float = math.inf) -> bool:
        deadline = time.monotonic() + timeout
        if not self._is_alone and not self.is_released:
            self.pause({GO_ON: Guard(lambda: guard.is_open() or time.monotonic() >= deadline)})
        # If the guard is closed and there is time left, Python's own function does the waiting.
        return bool(guard.is_open()) or time.monotonic() < deadline

    def sleep(self, seconds: float) -> None:
        if self._is_alone:
            unscheduled(time.sleep, seconds)
        else:
            self.wait(Guard())

    def drive(self, session: Session, execution: Execution, deadline: float) -> None:
        def can_go_on() -> Any:
            return execution.ready or is_answered(session, execution)

        while not (execution.finished or self.is_released or self._is_alone):
            session._without_turn(self.wait, Guard(can_go_on), deadline - time.monotonic())
            execution.wake()
            if not execution.ready or time.monotonic() >= deadline:
                return  # the session knows what to do about it
            session._take_turn(execution, most_steps=1)
