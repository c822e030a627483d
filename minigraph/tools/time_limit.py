"""Stopping a user's code that runs for too long.

Where it can, this module uses SIGALRM, which also wakes code that sleeps or waits. Windows has no
such signal, and only the main thread receives it. In those cases the code runs in a new thread, and
the caller stops waiting for it.
"""

import ctypes
import math
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from contextvars import ContextVar, copy_context
from types import FrameType
from typing import Any, NoReturn, TypeVar

from minigraph.engine.runtime import deadlock

REPEAT_SECONDS = 0.05  # between alarms, since a bare `except:` may catch the first TimeUp
CLEANUP_SECONDS = 2.0  # between alarms, while none of the user's code is running
POLL_SECONDS = 0.1  # Windows notices Ctrl-C only between two waits
GRACE_SECONDS = 0.5  # for a thread to end after an exception was raised in it

Result = TypeVar("Result")

_deadline = ContextVar("deadline", default=math.inf)


class TimeUp(BaseException):
    """The time limit has passed. It is a BaseException, so `except Exception` does not catch it."""


def seconds_left() -> float:
    return _deadline.get() - time.monotonic()


def call_within(seconds: float, function: Callable[[], Result]) -> Result:
    """Return what the function returns, or raise TimeUp once the time has passed."""
    earlier = _deadline.set(time.monotonic() + seconds)
    try:
        if hasattr(signal, "SIGALRM") and threading.current_thread() is threading.main_thread():
            return _call_with_alarm(seconds, function)
        return _call_in_thread(function)
    finally:
        _deadline.reset(earlier)


def _call_with_alarm(seconds: float, function: Callable[[], Result]) -> Result:
    outside, tracer = _users_frames(sys._getframe()), sys.gettrace()
    has_rung = False

    def ring(_: int, top: FrameType | None) -> NoReturn:
        nonlocal has_rung
        inside = _users_frames(top) - outside
        # Our own code lets TimeUp through, but Python drops it in a garbage collector's callback.
        signal.setitimer(signal.ITIMER_REAL, REPEAT_SECONDS if inside else CLEANUP_SECONDS)
        if has_rung:
            _raise_at_next_line(inside)
        has_rung = True
        raise TimeUp

    earlier = signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        return function()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, earlier)
        if has_rung:
            sys.settrace(tracer)


def _call_in_thread(function: Callable[[], Result]) -> Result:
    outcome: Future[Result] = Future()

    def work() -> None:
        with suppress(TimeUp):  # it may arrive just after the function has ended
            try:
                outcome.set_result(function())
            except BaseException as error:
                outcome.set_exception(error)

    worker = threading.Thread(
        target=copy_context().run, args=[work], name="time limit", daemon=True
    )
    deadlock.abandoned.add(threading.current_thread())  # while it waits, it serves no queue
    try:
        worker.start()
        while not outcome.done() and seconds_left() > 0:
            wait([outcome], POLL_SECONDS)
    finally:
        deadlock.abandoned.discard(threading.current_thread())
        _stop(worker, outcome)
    if not outcome.done():
        raise TimeUp
    return outcome.result()


def _stop(worker: threading.Thread, outcome: Future[Any]) -> None:
    """End the thread. A blocked thread cannot be ended, so it is frozen when it wakes up."""
    for exception in TimeUp, _TimeUpAgain, _Freeze:
        if outcome.done() or not worker.ident:
            return
        ctypes.pythonapi.PyThreadState_SetAsyncExc(
            ctypes.c_ulong(worker.ident), ctypes.py_object(exception)
        )
        if exception is not _Freeze:
            wait([outcome], GRACE_SECONDS)
    deadlock.abandoned.add(worker)


# Python calls the `__init__` of these two in the thread in which they are raised.


class _TimeUpAgain(TimeUp):
    def __init__(self) -> None:
        _raise_at_next_line(_users_frames(sys._getframe()))


class _Freeze(TimeUp):
    def __init__(self) -> None:
        # Wait for ever. Otherwise the thread's cleanup would reset the engine's settings too late.
        threading.Event().wait()


def _raise_at_next_line(frames: set[FrameType]) -> None:
    """Raise TimeUp at the next line that any of these frames runs, even in an `except:` block."""

    class Repeated(TimeUp):
        def __del__(self) -> None:  # if the frames still run, an outer `except:` has caught it
            _raise_at_next_line(frames)

    def trace(frame: FrameType, event: str, argument: object) -> Any:
        if event == "line":
            raise Repeated
        return trace

    if running := frames & _users_frames(sys._getframe()):
        sys.settrace(lambda *_: None)
        for frame in running:
            frame.f_trace = trace


def is_in_a_cell(frame: FrameType) -> bool:
    """Return whether the frame runs the user's own code, and not a library's."""
    return frame.f_globals.get("__name__") == "__main__"


def _users_frames(top: FrameType | None) -> set[FrameType]:
    return {frame for frame, _ in traceback.walk_stack(top) if is_in_a_cell(frame)}
