"""Running one pasted program as if it had a process to itself, and recording it."""

import gc
import os
import random
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, chdir, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from traceback import walk_tb
from types import ModuleType
from typing import Any

import numpy as np

import minigraph
from minigraph import tf
from minigraph.engine.graph.defaults import fresh_defaults
from minigraph.engine.graph.graph import Graph, get_default_graph
from minigraph.engine.graph.nodes import Tensor
from minigraph.engine.runtime import deadlock
from minigraph.engine.runtime.session import Session
from minigraph.tools.drawing import draw
from minigraph.tools.pasted.dialects import uses_only_arrays
from minigraph.tools.pasted.failures import list_missing_names, make_readable
from minigraph.tools.pasted.imports import minigraph_as_tensorflow
from minigraph.tools.pasted.source import compile_pasted
from minigraph.tools.recording import Playback
from minigraph.tools.showing import Picture
from minigraph.watching.watcher import Watcher

THREAD_GRACE_SECONDS = 2.0  # how long threads that the program did not join are waited for

RandomStates = tuple[Any, Any]  # of Python's and of NumPy's global generator


@dataclass
class Ending:
    """The state of a program after it ended. `error` is a SystemExit if it called `sys.exit`."""

    recording: Playback
    error: BaseException | None
    threads: list[threading.Thread]  # its own, still running
    graph: Graph | None  # the graph that the program was building, if any
    seconds: float  # how long it ran
    random_states: RandomStates  # as they were when it began

    @property
    def has_picture(self) -> bool:
        return self.recording._has_steps or self.graph is not None

    @property
    def picture(self) -> Picture:
        """The stepper or, if nothing ran, the graph so far."""
        if self.graph is None or self.recording.runs or self.graph in self.recording.graphs:
            return self.recording
        return draw(self.graph)


def run_program(
    text: str,
    argv: Sequence[str],
    echo_last: bool = False,
    optimize: bool = False,
    show: Callable[[object], None] = print,
    filename: str | None = None,
) -> Ending:
    """Run `text` as `__main__`, on a fresh default graph.

    Tracebacks and ops quote it under `filename`, which is `argv[0]` unless it is given.
    """
    earlier_threads, filename = threading.enumerate(), filename or argv[0]
    error, states, started = None, _random_states(), time.monotonic()

    def own_threads() -> list[threading.Thread]:
        return [thread for thread in threading.enumerate() if thread not in earlier_threads]

    recording = Playback(optimize=optimize)
    with fresh_defaults(), _as_plain_main(argv, show) as main, ExitStack() as setting:
        try:
            with recording:
                pieces = compile_pasted(text, filename, echo_last)
                if uses_only_arrays(filename):
                    recording._arrays = Watcher()
                else:
                    setting.enter_context(minigraph_as_tensorflow())
                    setting.enter_context(_as_in_tensorflow_1(main))
                with recording._arrays or nullcontext():
                    for piece in pieces:
                        exec(piece, vars(main))
                wait_for([thread for thread in own_threads() if not thread.daemon])
        except BaseException as raised:
            make_readable(raised)
            list_missing_names(raised, filename)
            error = raised
        graph, seconds = _graph_so_far(main, error), time.monotonic() - started
        return Ending(recording, error, own_threads(), graph, seconds, states)


@contextmanager
def random_states_set(states: RandomStates) -> Iterator[None]:
    """Draw the same random numbers as an earlier program did, and then put the generators back."""
    current = _random_states()
    random.setstate(states[0])
    np.random.set_state(states[1])
    try:
        yield
    finally:
        random.setstate(current[0])
        np.random.set_state(current[1])


def _random_states() -> RandomStates:
    return random.getstate(), np.random.get_state()


def stop_threads(ending: Ending) -> None:
    """End the threads that the program left running, by closing the sessions that they use."""
    if not ending.threads:
        return
    graphs = {run.request.as_written.graph for run in ending.recording.runs}
    report_as_usual = threading.excepthook
    threading.excepthook = lambda _: None  # they end in errors that are not the program's fault
    try:
        for thing in gc.get_objects():
            if issubclass(type(thing), Session) and thing.graph in graphs:
                thing.close()
        wait_for(ending.threads)
    finally:
        threading.excepthook = report_as_usual
        deadlock.abandoned.update(ending.threads)


def wait_for(threads: list[threading.Thread]) -> None:
    deadline = time.monotonic() + THREAD_GRACE_SECONDS
    for thread in threads:
        with suppress(RuntimeError):  # one that is only just starting cannot be joined yet
            thread.join(max(0, deadline - time.monotonic()))


def _graph_so_far(main: ModuleType, error: BaseException | None) -> Graph | None:
    """Return the graph that was being built. After an error, only a variable may still hold it."""
    frames = [frame for frame, _ in walk_tb(error.__traceback__ if error else None)]
    scopes = [vars(main), *(frame.f_locals for frame in frames)]
    held = [get_default_graph(), *(value for scope in scopes for value in scope.values())]
    graphs = [value.graph if isinstance(value, Tensor) else value for value in held]
    return next((g for g in reversed(graphs) if isinstance(g, Graph) and g.version), None)


@contextmanager
def as_main(argv: Sequence[str], show: Callable[[object], None]) -> Iterator[ModuleType]:
    """Yield a new `__main__` module for a TensorFlow program."""
    with _as_plain_main(argv, show) as main, _as_in_tensorflow_1(main):
        yield main


@contextmanager
def _as_plain_main(argv: Sequence[str], show: Callable[[object], None]) -> Iterator[ModuleType]:
    """Yield a new `__main__` module, with the interpreter set up as for a script."""
    main = ModuleType("__main__")
    # Snippets often leave out their imports. IPython's own `exit` would end the kernel.
    vars(main).update(__file__=argv[0], np=np, mg=minigraph, exit=sys.exit, quit=sys.exit)

    def echo(value: object) -> None:
        if value is not None:
            vars(main)["_"] = value
            is_picture = hasattr(value, "_repr_html_") or hasattr(value, "_repr_mimebundle_")
            show(value) if is_picture else print(repr(value))

    def report(failure: threading.ExceptHookArgs) -> None:
        if error := failure.exc_value:
            make_readable(error)
            details = type(error), error, error.__traceback__, failure.thread
            failure = threading.ExceptHookArgs(details)
        report_as_usual(failure)

    report_as_usual = threading.excepthook
    saved = sys.modules["__main__"], sys.argv, sys.path, sys.displayhook
    sys.modules["__main__"], sys.argv, sys.displayhook = main, list(argv), echo
    sys.path = [os.path.dirname(os.path.abspath(argv[0])), *sys.path]
    threading.excepthook = report
    try:
        with chdir(os.curdir):
            yield main
    finally:
        sys.modules["__main__"], sys.argv, sys.path, sys.displayhook = saved
        threading.excepthook = report_as_usual


@contextmanager
def _as_in_tensorflow_1(main: ModuleType) -> Iterator[None]:
    """Define `tf`, give NumPy its old aliases, and make it print scalars as [42, 3.1415927]."""
    vars(main)["tf"] = tf
    aliases = {
        "float": float,
        "int": int,
        "object": object,
        "float_": np.float64,
        "NaN": np.nan,
        "Inf": np.inf,
    }
    added = aliases.keys() - vars(np).keys()
    vars(np).update(aliases)
    try:
        with np.printoptions(legacy="1.25"):
            yield
    finally:
        for name in added:
            delattr(np, name)
