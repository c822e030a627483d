"""The default graph and the default session. Each thread has its own."""

import itertools
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from minigraph.engine.values.errors import teaching


class _Stacks(threading.local):
    def __init__(self) -> None:
        self.graph: Any = None  # the default while `graphs` is empty; made when needed
        self.graphs: list[Any] = []
        self.sessions: list[Any] = []


class _Process:
    """The settings that all threads share."""

    def __init__(self) -> None:
        self.resource_variables = False  # the default kind of tf.Variable
        self.flags: dict[str, Any] = {}  # how each command-line flag is parsed
        self.flag_values: dict[str, Any] = {}
        # Seeds the random ops that have no seed. They differ from session to session, but a whole
        # program gives the same numbers each time.
        self.session_numbers = itertools.count()


stacks = _Stacks()
process = _Process()


@contextmanager
def pushed(stack: list[Any], entry: Any) -> Iterator[Any]:
    """Keep the entry on the stack during a `with` block."""
    stack.append(entry)
    try:
        yield entry
    finally:
        # The entry may not be on top: InteractiveSessions can be closed in any order.
        del stack[len(stack) - 1 - stack[::-1].index(entry)]


@contextmanager
def fresh_defaults() -> Iterator[None]:
    """Run a `with` block with the defaults of a new process: an empty graph and no session."""
    saved = vars(stacks).copy(), vars(process).copy()
    vars(stacks).update(vars(_Stacks()))
    vars(process).update(vars(_Process()))
    try:
        yield
    finally:
        vars(stacks).update(saved[0])
        vars(process).update(saved[1])


def advice_for_a_thread() -> str:
    """Extra advice for an error about the wrong graph. It is empty in the main thread."""
    if threading.current_thread() is threading.main_thread():
        return ""
    return (
        " This is not the main thread, and each thread has a default graph of its own. Keep "
        "`graph = tf.get_default_graph()` from the main thread, and here work inside "
        "`with graph.as_default():`."
    )


def get_default_session() -> Any:
    return stacks.sessions[-1] if stacks.sessions else None


def session_for(graph: Any, session: Any, action: str) -> Any:
    """The session in which `tensor.eval()` or `op.run()` runs."""
    which = "given" if session else "default"
    session = session or get_default_session()
    if session is None:
        advice = "Put the call inside `with tf.Session():`, or use session.run(...)."
        raise ValueError(teaching(f"Cannot {action}: No default session is registered.", advice))
    if session.graph.original is not graph.original:
        what = (
            f"Cannot use the {which} session to {action}: "
            "its graph is different from the session's graph."
        )
        raise ValueError(teaching(what, "A session runs one graph. Open one with graph=x.graph."))
    return session
