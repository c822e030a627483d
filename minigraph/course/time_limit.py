"""Stopping Python code that has gone on for too long."""

import ctypes
import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NoReturn

AGAIN_SECONDS = 0.05  # a bare `except:` may swallow the first TimeUp, so more follow

_deadline = ContextVar("deadline", default=math.inf)


class TimeUp(BaseException):
    """Not an Exception, so that `except Exception` in an answer lets it through."""


def seconds_left() -> float:
    return _deadline.get() - time.monotonic()


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise TimeUp inside the block once the time has passed."""
    has_alarm = hasattr(signal, "SIGALRM") and threading.current_thread() is threading.main_thread()
    earlier = _deadline.set(time.monotonic() + seconds)
    try:
        with _alarm(seconds) if has_alarm else _watchdog(seconds):
            yield
    finally:
        _deadline.reset(earlier)


@contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    """A signal also wakes code that sleeps or waits for a thread."""

    def ring(*_: object) -> NoReturn:
        raise TimeUp

    earlier = signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, seconds, AGAIN_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, earlier)


@contextmanager
def _watchdog(seconds: float) -> Iterator[None]:
    """For Windows, and threads other than the main one. It stops only code that is running."""
    watched, done = ctypes.c_ulong(threading.get_ident()), threading.Event()

    def watch() -> None:
        wait = seconds
        while not done.wait(wait):
            ctypes.pythonapi.PyThreadState_SetAsyncExc(watched, ctypes.py_object(TimeUp))
            wait = AGAIN_SECONDS

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()
