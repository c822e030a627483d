"""A Coordinator is a stop flag that threads share. It remembers the error that raised it.

Its waits have no timeout unless one is due, so that the engine can tell a deadlock.
"""

import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from minigraph.engine.runtime.deadlock import nobody_can_help
from minigraph.engine.runtime.session import LOOK_AROUND_SECONDS, LOOKS_BEFORE_DEADLOCK
from minigraph.engine.runtime.turns import current
from minigraph.engine.values.errors import OutOfRangeError, teaching
from minigraph.tf._core.logger import get_logger


class Coordinator:
    def __init__(self, clean_stop_exception_types: Iterable[type] | None = None) -> None:
        given = clean_stop_exception_types
        self._clean_stops = (OutOfRangeError,) if given is None else tuple(given)
        self._news = threading.Condition()
        self._stop = threading.Event()
        self._error: BaseException | None = None
        self._threads: list[threading.Thread] = []
        self.joined = False

    def should_stop(self) -> bool:
        return self._stop.is_set()

    def request_stop(self, ex: Any = None) -> None:
        """`ex` is an error or a `sys.exc_info()`. The first is kept for `join` to raise."""
        error = ex[1] if isinstance(ex, tuple) else ex
        if isinstance(error, self._clean_stops):
            error = None
        if error is not None and not isinstance(error, BaseException):
            what = f"ex must be a tuple or sys.exc_info must return the current exception: {ex!r}"
            error = ValueError(teaching(what, "Pass request_stop the error that was caught."))
        with self._news:
            if self.joined and error:
                raise error  # nobody is left to raise it later
            if not self._stop.is_set():
                self._error = error
                self._stop.set()
            self._news.notify_all()

    def clear_stop(self) -> None:
        with self._news:
            self._error, self.joined = None, False
            self._stop.clear()

    def wait_for_stop(self, timeout: float | None = None) -> bool:
        return self._stop.wait(timeout)

    @contextmanager
    def stop_on_exception(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self.request_stop(error)

    def register_thread(self, thread: threading.Thread) -> None:
        self._threads.append(thread)

    def raise_requested_exception(self) -> None:
        if self._stop.is_set() and self._error:
            raise self._error

    def join(
        self,
        threads: Iterable[threading.Thread] | None = None,
        stop_grace_period_secs: float = 120,
        ignore_live_threads: bool = False,
    ) -> None:
        """Wait for these threads and the registered ones, then raise what stopped them."""
        listed = dict.fromkeys([*self._threads, *(threads or ())])
        awaited = [thread for thread in listed if thread.ident is not None]
        if awaited:
            self._wait_for_stop_or(awaited)
        stragglers = _outstaying(awaited, stop_grace_period_secs)
        self.joined, self._threads = True, []
        self.raise_requested_exception()
        if not stragglers:
            return
        complaint = teaching(
            "Coordinator stopped with threads still running: "
            + " ".join(thread.name for thread in stragglers),
            "request_stop only raises a flag, which a thread that waits on a queue never sees. "
            "Run queue.close(cancel_pending_enqueues=True) before join.",
        )
        if not ignore_live_threads:
            raise RuntimeError(complaint)
        get_logger().info(complaint)

    def _wait_for_stop_or(self, others: Sequence[threading.Thread | threading.Event]) -> None:
        """Return once a stop is requested, or once these threads have ended and events are set."""
        if current.scheduled and current.scheduled.wait_for_either(self._stop, others):
            return
        over = threading.Event()

        def watch() -> None:
            for other in others:
                other.wait() if isinstance(other, threading.Event) else other.join()
            with self._news:
                over.set()
                self._news.notify_all()

        if not self.should_stop():
            threading.Thread(target=watch, name="Coordinator-watch", daemon=True).start()
        with self._news:
            self._news.wait_for(lambda: self.should_stop() or over.is_set())

    def __repr__(self) -> str:
        return (
            "<tf.train.Coordinator (stopping)>" if self.should_stop() else "<tf.train.Coordinator>"
        )


def _alive(threads: Iterable[threading.Thread]) -> list[threading.Thread]:
    return [thread for thread in threads if thread.is_alive()]


def _outstaying(threads: list[threading.Thread], seconds: float) -> list[threading.Thread]:
    """The threads still alive when the time is up, or as soon as it is clear that they will be."""
    if current.scheduled:  # the scheduler itself knows when no thread can help
        for thread in threads:
            thread.join(seconds)
        return _alive(threads)
    deadline = time.monotonic() + seconds
    looks = 0
    while (threads := _alive(threads)) and looks < LOOKS_BEFORE_DEADLOCK:
        threads[0].join(LOOK_AROUND_SECONDS)
        if time.monotonic() >= deadline:
            break
        looks = looks + 1 if threads[0].is_alive() and nobody_can_help() else 0
    return _alive(threads)


class LooperThread(threading.Thread):
    """Calls a function again and again, at an interval, until the coordinator says stop."""

    def __init__(
        self,
        coord: Coordinator,
        timer_interval_secs: float | None,
        target: Any = None,
        args: Any = None,
        kwargs: Any = None,
    ) -> None:
        if not isinstance(coord, Coordinator):
            raise ValueError(
                teaching(f"'coord' argument must be a Coordinator: {coord}", "It goes first.")
            )
        if not target and (args or kwargs):
            what = "'args' and 'kwargs' argument require that you also pass 'target'"
            raise ValueError(teaching(what, "A subclass overrides run_loop instead."))
        super().__init__(daemon=True)
        self._coord, self._interval = coord, timer_interval_secs
        self._turn = target and partial(target, *(args or ()), **(kwargs or {}))
        coord.register_thread(self)

    @staticmethod
    def loop(
        coord: Coordinator,
        timer_interval_secs: float | None,
        target: Any,
        args: Any = None,
        kwargs: Any = None,
    ) -> "LooperThread":
        looper = LooperThread(coord, timer_interval_secs, target, args, kwargs)
        looper.start()
        return looper

    def run(self) -> None:
        with self._coord.stop_on_exception():
            self.start_loop()
            due = time.monotonic()
            while not self._coord.wait_for_stop(max(0, due - time.monotonic())):
                due += self._interval or 0
                self.run_loop()
            self.stop_loop()

    def start_loop(self) -> None:
        """Called before the first turn."""

    def run_loop(self) -> None:
        if self._turn:
            self._turn()

    def stop_loop(self) -> None:
        """Called after the last turn."""
