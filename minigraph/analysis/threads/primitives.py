"""Python's locks, events, queues and threads, as a scheduler sees them.

Each replacement first pauses until its operation cannot block, and then calls the original.
Conditions and reentrant locks need no replacement, because Python builds them from locks.
"""

import _thread
import math
import queue
import threading
import time
from collections.abc import Callable
from typing import Any

from minigraph.analysis.threads.patching import Patches
from minigraph.analysis.threads.scheduler import Guard, Worker, running, unscheduled

Original = Callable[..., Any]

PRIMITIVES = Patches(running)
replaces = PRIMITIVES.replaces


def seconds_to_wait(timeout: float | None, blocking: bool = True) -> float:
    if not blocking:
        return 0
    return math.inf if timeout is None else max(timeout, 0)


class Lock:
    """A lock that waits by pausing. In a thread with no scheduler, it is an ordinary lock."""

    def __init__(self) -> None:
        self._real = _thread.allocate_lock()

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        if worker := running():
            seconds = seconds_to_wait(None if timeout == -1 else timeout, blocking)
            if not worker.wait(Guard(lambda: not self.locked_now(), [self]), seconds):
                return False
            worker.acquired(self)
        return self._real.acquire(blocking, timeout)

    def release(self) -> None:
        if worker := running():
            worker.releasing(self)
        self._real.release()

    def locked(self) -> bool:
        if worker := running():
            worker.wait(Guard(self.locked_now, [self]), timeout=0)
        return self.locked_now()

    def locked_now(self) -> bool:
        return self._real.locked()

    def __enter__(self) -> bool:
        self.acquire()
        if worker := running():
            worker.locks_held += 1
        return True

    def __exit__(self, *_: object) -> None:
        if worker := running():
            worker.locks_held -= 1
        self.release()

    def _at_fork_reinit(self) -> None:
        self._real = _thread.allocate_lock()


@replaces(threading, "Lock", "_allocate_lock")
def _new_lock(worker: Worker, original: Original) -> Lock:
    lock = Lock()
    worker.made(lock)
    return lock


@replaces(threading, "RLock")
def _new_reentrant_lock(worker: Worker, original: Original) -> Any:
    return vars(threading)["_PyRLock"]()  # the version in Python, which is built from a Lock


@replaces(queue, "SimpleQueue")
def _new_simple_queue(worker: Worker, original: Original) -> queue.Queue[Any]:
    return queue.Queue()


@replaces(threading.Event, "__init__")
@replaces(threading.Semaphore, "__init__")
@replaces(threading.Barrier, "__init__")
@replaces(queue.Queue, "__init__")
def _initialize(worker: Worker, original: Original, thing: Any, *more: Any, **options: Any) -> None:
    worker.made(thing)
    original(thing, *more, **options)


# Threads


@replaces(threading.Thread, "start")
def _start(worker: Worker, original: Original, thread: threading.Thread) -> None:
    if getattr(thread, "_initialized", False) and thread.ident is None:
        worker.start(worker.new_worker(thread), original)
    else:
        unscheduled(original, thread)  # it raises the usual error


@replaces(threading.Thread, "join")
def _join(
    worker: Worker, original: Original, thread: threading.Thread, timeout: float | None = None
) -> None:
    other = worker.scheduler.workers.get(thread)
    if other and other is not worker:
        if not worker.wait(Guard(lambda: other.has_ended, [thread]), seconds_to_wait(timeout)):
            return
        worker.joined(other)
    unscheduled(original, thread, None if other and other.has_ended else timeout)


@replaces(threading.Thread, "is_alive")
def _is_alive(worker: Worker, original: Original, thread: threading.Thread) -> bool:
    if thread not in worker.scheduler.workers:
        return bool(original(thread))
    if thread is not worker.thread and not worker.has_joined(thread):
        thread.join(0)
    return not worker.scheduler.workers[thread].has_ended


@replaces(time, "sleep")
def _sleep(worker: Worker, original: Original, seconds: float) -> None:
    worker.sleep(seconds)


# Events and semaphores


@replaces(threading.Event, "wait")
def _wait(worker: Worker, original: Original, event: Any, timeout: float | None = None) -> bool:
    if not worker.wait(Guard(lambda: event._flag, [event]), seconds_to_wait(timeout)):
        return False
    worker.receive(event)
    return bool(unscheduled(original, event, timeout))


@replaces(threading.Event, "is_set")
def _is_set(worker: Worker, original: Original, event: threading.Event) -> bool:
    return event.wait(0)


@replaces(threading.Event, "set", "clear")
@replaces(threading.Semaphore, "release")
@replaces(threading.BoundedSemaphore, "release")
def _change(worker: Worker, original: Original, thing: Any, *more: Any, **options: Any) -> None:
    worker.wait(Guard(things=[thing]))
    worker.send(thing)
    unscheduled(original, thing, *more, **options)


@replaces(threading.Semaphore, "acquire", "__enter__")
def _acquire(
    worker: Worker,
    original: Original,
    semaphore: Any,
    blocking: bool = True,
    timeout: float | None = None,
) -> bool:
    guard = Guard(lambda: semaphore._value, [semaphore])
    if not worker.wait(guard, seconds_to_wait(timeout, blocking)):
        return False
    worker.receive(semaphore)
    worker.send(semaphore)
    return bool(unscheduled(original, semaphore, blocking, timeout))


# Queues


@replaces(queue.Queue, "put")
def _put(
    worker: Worker,
    original: Original,
    line: queue.Queue[Any],
    item: object,
    block: bool = True,
    timeout: float | None = None,
) -> None:
    guard = Guard(lambda: not 0 < line.maxsize <= line._qsize(), [line])
    if not worker.wait(guard, seconds_to_wait(timeout, block)):
        raise queue.Full
    unscheduled(original, line, item, block, timeout)
    worker.put(line, item)


@replaces(queue.Queue, "get")
def _get(
    worker: Worker,
    original: Original,
    line: queue.Queue[Any],
    block: bool = True,
    timeout: float | None = None,
) -> Any:
    if not worker.wait(Guard(line._qsize, [line]), seconds_to_wait(timeout, block)):
        raise queue.Empty
    item = unscheduled(original, line, block, timeout)
    worker.got(line, item)
    return item


@replaces(queue.Queue, "qsize", "empty", "full")
def _look(worker: Worker, original: Original, line: queue.Queue[Any]) -> Any:
    worker.wait(Guard(things=[line]), timeout=0)
    answer = unscheduled(original, line)
    worker.learn(answer)
    return answer


@replaces(queue.Queue, "task_done")
def _task_done(worker: Worker, original: Original, line: queue.Queue[Any]) -> None:
    worker.wait(Guard(things=[line, line.mutex]))
    worker.send(line.mutex)  # the queue itself stands for its items, and its lock for the rest
    unscheduled(original, line)


@replaces(queue.Queue, "join")
def _join_queue(worker: Worker, original: Original, line: queue.Queue[Any]) -> None:
    worker.wait(Guard(lambda: not line.unfinished_tasks, [line, line.mutex]))
    worker.receive(line.mutex)
    unscheduled(original, line)
