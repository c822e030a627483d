"""Telling a run that has to wait from a run that would wait for ever.

Only another thread can serve a blocked run, directly or by waking a thread that does. So a wait is
a deadlock only if every other thread is waiting too, or is known to take no part in the program.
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
# The threads of these packages only keep a notebook, a progress bar or a log going.
_BACKGROUND_PACKAGES = {"IPython", "ipykernel", "jupyter_client", "tensorboard", "tqdm", "zmq"}
_POOL_PACKAGES = {"concurrent", "multiprocessing"}

# The threads that were there before minigraph. Some belong to the host, such as a debugger's.
_earlier_threads = set(threading.enumerate())
# The threads whose runs are blocked, with no timeout to free them.
_blocked: set[threading.Thread] = set()
# The threads that an earlier program left running. They serve no later program's queue.
abandoned: set[threading.Thread] = set()


@contextmanager
def blocked_for_good() -> Iterator[None]:
    """Mark the current thread as one whose run is blocked, with no timeout."""
    _blocked.add(threading.current_thread())
    try:
        yield
    finally:
        _blocked.discard(threading.current_thread())


def nobody_can_help() -> bool:
    """Return whether every other thread of the program is waiting too."""
    me, main = threading.current_thread(), threading.main_thread()
    if me is not main and main in _blocked:
        return False  # the main thread will give up first, and may then serve this one
    return not possible_helpers()


def possible_helpers() -> list[threading.Thread]:
    """Return the other threads that could still serve a queue, or wake a thread that does."""
    tops, excluded = _top_frames(), {threading.current_thread(), *_blocked, *abandoned}
    others = [x for x in threading.enumerate() if x not in excluded and x.ident in tops]
    return [thread for thread in others if _may_act(thread, tops[thread.ident or 0])]


def _top_frames() -> dict[int, FrameType]:
    """Return each thread's current frame. Python 3.11 can hang if it collects garbage meanwhile."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        return sys._current_frames()
    finally:
        if was_collecting:
            gc.enable()


def _may_act(thread: threading.Thread, top: FrameType) -> bool:
    import traceback  # slow to load, and few runs block

    if _waits_for_another_thread(top):
        return False
    if thread is threading.main_thread() or isinstance(thread, threading.Timer):
        return True
    frames = [frame for frame, _ in traceback.walk_stack(top)]
    packages = {_module_of(frame).partition(".")[0] for frame in frames}
    if "minigraph" in packages or not all(is_library(x.f_code.co_filename) for x in frames):
        return True
    # A library's thread may finish a job that the program waits for, or call the program back.
    if thread in _earlier_threads:
        return not packages.isdisjoint(_POOL_PACKAGES)
    return packages.isdisjoint(_BACKGROUND_PACKAGES)


def _waits_for_another_thread(top: FrameType) -> bool:
    module, function = _module_of(top), top.f_code.co_name
    if (module, function) == ("concurrent.futures.thread", "_worker"):
        return True  # it has no job
    if module != "threading" or function not in _WAITS:
        return False
    waiter = top.f_locals.get("waiter")  # a Condition releases this lock to wake the thread
    is_waking = waiter is not None and not waiter.locked()
    return top.f_locals.get("timeout") in (None, -1) and not is_waking  # to a lock, -1 is no limit


def _module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__", ""))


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
