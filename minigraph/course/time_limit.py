"""Stopping Python code that has gone on for too long."""

import ctypes
import math
import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import FrameType
from typing import Any, NoReturn

from minigraph.course.cells import is_in_a_cell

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
    outside, tracer = _learners_frames(sys._getframe()), sys.gettrace()
    rung = False

    def ring(_: int, top: FrameType | None) -> NoReturn:
        nonlocal rung
        inside = _learners_frames(top) - outside
        if inside:  # elsewhere a second alarm could only break into the cleaning up
            signal.setitimer(signal.ITIMER_REAL, AGAIN_SECONDS)
        if inside and rung:  # a bare `except:` swallowed the last, so raise from there too
            sys.settrace(lambda *_: None)
            for frame in inside:
                frame.f_trace = _raise_at_the_next_line
        rung = True
        raise TimeUp

    earlier = signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, earlier)
        if rung:
            sys.settrace(tracer)


def _learners_frames(top: FrameType | None) -> set[FrameType]:
    return {frame for frame, _ in traceback.walk_stack(top) if is_in_a_cell(frame)}


def _raise_at_the_next_line(frame: FrameType, event: str, argument: object) -> Any:
    if event == "line":
        raise TimeUp
    return _raise_at_the_next_line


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
