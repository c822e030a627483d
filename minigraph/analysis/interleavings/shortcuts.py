"""Replacements that only the search uses: a clock, barriers, timers and pools of threads.

Python builds barriers and pools from locks, and the orders of those locks would multiply the
search without changing any result. These versions pause only where the order can matter.
"""

import concurrent.futures
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, _base
from typing import Any

from minigraph.analysis.interleavings.traced import TracedWorker
from minigraph.analysis.threads.frames import discards_result, program_frames
from minigraph.analysis.threads.patching import Patches
from minigraph.analysis.threads.primitives import Original, seconds_to_wait
from minigraph.analysis.threads.scheduler import Guard, running, unscheduled

SHORTCUTS = Patches(running)
replaces = SHORTCUTS.replaces
_EPOCH = time.time()


@replaces(time, "monotonic", "perf_counter")
@replaces(threading, "_time")
def _seconds(worker: TracedWorker, original: Original) -> float:
    return worker.read_clock()


@replaces(time, "time")
def _time(worker: TracedWorker, original: Original) -> float:
    return _EPOCH + worker.read_clock()


@replaces(threading, "main_thread")
def _main_thread(worker: TracedWorker, original: Original) -> threading.Thread:
    return next(iter(worker.trial.workers))


@replaces(threading, "enumerate")
def _enumerate(worker: TracedWorker, original: Original) -> list[threading.Thread]:
    return [thread for thread in list(worker.trial.workers) if thread.is_alive()]


@replaces(threading, "active_count")
def _active_count(worker: TracedWorker, original: Original) -> int:
    return len(threading.enumerate())


@replaces(threading, "_counter")
def _thread_number(worker: TracedWorker, original: Original) -> int:
    """Number the threads, for their default names, from 1 in every trial."""
    worker.trial.threads_named += 1
    return worker.trial.threads_named


@replaces(threading.Timer, "run")
def _run_timer(worker: TracedWorker, original: Original, timer: Any) -> None:
    worker.sleep(timer.interval)
    if not timer.finished.is_set():
        timer.function(*timer.args, **timer.kwargs)
    timer.finished.set()


# Barriers


class _Round:
    """The threads that meet at a barrier at one time."""

    def __init__(self) -> None:
        self.histories: set[int] = set()
        self.state = "filling"


def _round_at(barrier: threading.Barrier) -> _Round:
    found: _Round = vars(barrier).setdefault("_round", _Round())
    return found


def _note_round(worker: TracedWorker, barrier: threading.Barrier, now: _Round) -> None:
    """Record the barrier's state in its place, without the order in which threads arrived."""
    worker.trial.write(barrier, (frozenset(now.histories), now.state))
    worker.made_progress()
    if now.state == "passed":
        del vars(barrier)["_round"]


@replaces(threading.Barrier, "wait")
def _meet(worker: TracedWorker, original: Original, barrier: Any, timeout: Any = None) -> int:
    worker.wait(Guard(things=[barrier]))
    now = _round_at(barrier)
    index = len(now.histories)
    if now.state == "filling":
        now.histories.add(worker.history)
        _note_round(worker, barrier, now)
        if len(now.histories) == barrier.parties:
            _open(worker, barrier, now)
    seconds = seconds_to_wait(barrier._timeout if timeout is None else timeout)
    if not worker.wait(Guard(lambda: now.state != "filling", [barrier]), seconds):
        barrier.abort()
    worker.learn((frozenset(now.histories), now.state))
    if now.state == "broken":
        raise threading.BrokenBarrierError
    if not all(map(discards_result, list(program_frames())[:1])):
        worker.learn(index)
    return index


def _open(worker: TracedWorker, barrier: Any, now: _Round) -> None:
    try:
        if barrier._action:
            worker.learn(frozenset(now.histories))
            barrier._action()
            now.histories.add(worker.history)
    except Exception:
        barrier.abort()
        raise
    now.state = "passed"
    _note_round(worker, barrier, now)


@replaces(threading.Barrier, "abort", "reset")
def _break(worker: TracedWorker, original: Original, barrier: threading.Barrier) -> None:
    worker.wait(Guard(things=[barrier]))
    unscheduled(original, barrier)
    now = _round_at(barrier)
    now.state = "broken"
    if not barrier.broken:  # it was reset
        del vars(barrier)["_round"]
    worker.send(barrier)


# Pools. Each task gets a thread of its own, and begins when the pool would have a thread for it.


class _Future(Future[Any]):
    def __init__(self, number: int) -> None:
        super().__init__()
        self._number = number

    def __hash__(self) -> int:
        return self._number  # so that a set of futures has the same order in every trial

    def result(self, timeout: float | None = None) -> Any:
        _wait_for([self], all, timeout)
        return super().result(0)

    def exception(self, timeout: float | None = None) -> BaseException | None:
        _wait_for([self], all, timeout)
        return super().exception(0)

    def is_done_now(self) -> bool:
        return self._state not in (_base.PENDING, _base.RUNNING)


def _wait_for(futures: list[_Future], how_many: Callable[..., bool], timeout: float | None) -> bool:
    """Pause until `any` or `all` of the futures are done, and return False after a timeout."""
    locks = [vars(future._condition)["_lock"]._block for future in futures]
    guard = Guard(lambda: how_many(future.is_done_now() for future in futures), locks)
    worker = running()
    return worker is None or worker.wait(guard, seconds_to_wait(timeout))


@replaces(concurrent.futures, "wait")
def _wait_for_futures(
    worker: TracedWorker,
    original: Original,
    fs: Any,
    timeout: float | None = None,
    return_when: str = concurrent.futures.ALL_COMPLETED,
) -> Any:
    futures = list(fs)
    are_ours = all(isinstance(future, _Future) for future in futures)
    if are_ours and return_when == concurrent.futures.ALL_COMPLETED:
        timeout = timeout if _wait_for(futures, all, timeout) else 0
    return original(futures, timeout, return_when)


@replaces(concurrent.futures, "as_completed")
def _as_completed(
    worker: TracedWorker, original: Original, fs: Any, timeout: float | None = None
) -> Iterator[Any]:
    pending = list(dict.fromkeys(fs))
    if timeout is not None or not all(isinstance(future, _Future) for future in pending):
        yield from original(pending, timeout)
        return
    while pending:
        _wait_for(pending, any, None)
        place = [future.is_done_now() for future in pending].index(True)
        worker.learn(place)
        yield pending.pop(place)


class _Tasks:
    """The tasks of one pool."""

    def __init__(self) -> None:
        self.threads: dict[Future[Any], threading.Thread] = {}
        self.finished: set[int] = set()  # the history of each task that has finished


@replaces(ThreadPoolExecutor, "__init__")
def _new_pool(
    worker: TracedWorker, original: Original, pool: Any, *more: Any, **named: Any
) -> None:
    original(pool, *more, **named)
    worker.made(pool)
    if not any([*more[2:3], named.get("initializer")]):  # an initializer needs real threads
        pool._tasks = _Tasks()
        worker.made(pool._tasks)


@replaces(ThreadPoolExecutor, "submit")
def _submit(
    worker: TracedWorker,
    original: Original,
    pool: Any,
    function: Callable[..., Any],
    /,
    *arguments: Any,
    **options: Any,
) -> Any:
    if not hasattr(pool, "_tasks"):
        return original(pool, function, *arguments, **options)
    _use_pool(worker, pool)
    if pool._shutdown:
        raise RuntimeError("cannot schedule new futures after shutdown")
    tasks: _Tasks = pool._tasks
    number = len(tasks.threads)
    future = _Future(number)

    def run_task() -> None:
        own = worker.trial.workers[threading.current_thread()]
        if number >= pool._max_workers:
            own.wait(Guard(lambda: len(tasks.finished) > number - pool._max_workers, [tasks]))
            own.receive(tasks)
        if future.set_running_or_notify_cancel():
            try:
                result = function(*arguments, **options)
            except (Exception, SystemExit) as error:
                future.set_exception(error)
            else:
                future.set_result(result)
        tasks.finished.add(own.history)
        own.trial.write(tasks, frozenset(tasks.finished))

    tasks.threads[future] = threading.Thread(None, run_task, f"task {number}", daemon=False)
    tasks.threads[future].start()
    return future


@replaces(ThreadPoolExecutor, "shutdown")
def _shut_down(
    worker: TracedWorker,
    original: Original,
    pool: Any,
    wait: bool = True,
    *,
    cancel_futures: bool = False,
) -> None:
    if not hasattr(pool, "_tasks"):
        pool._threads = sorted(pool._threads, key=lambda thread: thread.name)
        original(pool, wait, cancel_futures=cancel_futures)
        return
    _use_pool(worker, pool)
    pool._shutdown = True
    for future in pool._tasks.threads if cancel_futures else ():
        future.cancel()
    for thread in pool._tasks.threads.values() if wait else ():
        thread.join()


def _use_pool(worker: TracedWorker, pool: ThreadPoolExecutor) -> None:
    worker.touch(("use of", worker.trial.name_of(pool)), "write")
    worker.receive(pool)
    worker.send(pool)


@replaces(vars(_base)["_AcquireFutures"], "__init__")
def _order_locks(worker: TracedWorker, original: Original, locks: Any, futures: Any) -> None:
    locks.futures = sorted(futures, key=hash)  # Python sorts them by address
