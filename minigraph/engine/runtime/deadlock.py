"""Telling a run that has to wait from a run that would wait for ever.

Only another thread can serve a blocked run. So look at what each thread is doing.
"""

import gc
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from minigraph.engine.graph.origin import is_library
from minigraph.engine.runtime.executor import Execution
from minigraph.engine.values.errors import DeadlockError, OpError

_WAITS = ("wait", "join", "_wait_for_tstate_lock", "_shutdown")

# The threads whose runs are blocked, with no timeout to free them.
_blocked: set[threading.Thread] = set()
# Those that a pasted program left running when it ended. They serve no later program's queue.
abandoned: set[threading.Thread] = set()


@contextmanager
def blocked_for_good() -> Iterator[None]:
    _blocked.add(threading.current_thread())
    try:
        yield
    finally:
        _blocked.discard(threading.current_thread())


def nobody_can_help() -> bool:
    """Is every other thread of the program waiting too?"""
    me, main = threading.current_thread(), threading.main_thread()
    if me is not main and main in _blocked:
        return False  # the main thread will give up first, and may then serve this one
    return not possible_helpers()


def possible_helpers() -> list[threading.Thread]:
    stacks, no_hope = _top_frames(), {threading.current_thread(), *_blocked, *abandoned}
    others = [x for x in threading.enumerate() if x not in no_hope and x.ident in stacks]
    return [thread for thread in others if _may_act(thread, stacks[thread.ident or 0])]


def _top_frames() -> dict[int, FrameType]:
    """Python 3.11 can hang for good if it collects garbage while it lists them."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        return sys._current_frames()
    finally:
        if was_collecting:
            gc.enable()


def _may_act(thread: threading.Thread, top: FrameType) -> bool:
    import traceback  # slow to load, and few runs block

    waits = top.f_globals.get("__name__") == "threading" and top.f_code.co_name in _WAITS
    if waits and top.f_locals.get("timeout") in (None, -1):  # a lock spells "for ever" as -1
        return False
    if thread is threading.main_thread() or isinstance(thread, threading.Timer):
        return True
    # Jupyter has threads of its own, which run library code only and never touch a queue.
    return any(_is_the_program(frame) for frame, _ in traceback.walk_stack(top))


def _is_the_program(frame: FrameType) -> bool:
    is_ours: bool = frame.f_globals.get("__name__", "").startswith("minigraph.")
    return is_ours or not is_library(frame.f_code.co_filename)


def why_blocked(execution: Execution) -> str:
    return "; ".join(
        dict.fromkeys(
            f"'{task.node.name}' waits on the queue '{queue.name}', "
            f"which {queue.why_waiting(execution.ticket(task))}"
            for task, queue in execution.blocked.items()
        )
    )


def how_to_serve(execution: Execution) -> str:
    advice = "Serve the queue in an earlier run or from another thread."
    graph = next(iter(execution.blocked)).node.op.graph.original
    if graph.get_collection("queue_runners"):
        advice += " An input pipeline needs tf.train.start_queue_runners."
    return advice


def say_why_it_waits(execution: Execution, seconds: float) -> None:
    names = ", ".join(repr(thread.name) for thread in possible_helpers())
    print(
        f"minigraph: for {seconds:g} s, {why_blocked(execution)}. It goes on waiting, since "
        f"another thread is alive ({names}). If that will never serve the queue, interrupt.",
        file=sys.stderr,
    )


def deadlock(execution: Execution) -> OpError:
    return DeadlockError.saying(
        f"This run can never finish: {why_blocked(execution)}.",
        f"TensorFlow would hang here for ever. {how_to_serve(execution)}",
        next(iter(execution.blocked)).node.op,
    )
