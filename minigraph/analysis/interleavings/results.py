"""Running a program once in a trial, as if it had a process to itself, and keeping how it ended."""

import io
import random
import re
import sys
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TextIO, cast

import numpy as np

from minigraph.analysis.interleavings.shortcuts import SHORTCUTS
from minigraph.analysis.interleavings.traced import TracedWorker
from minigraph.analysis.interleavings.trial import Stopped, Trial
from minigraph.analysis.recording import Recording
from minigraph.analysis.threads.primitives import PRIMITIVES
from minigraph.analysis.threads.scheduler import running
from minigraph.engine.graph.defaults import fresh_defaults
from minigraph.engine.runtime.turns import current

# A function that takes the scheduler's replacements, each under the `id` of what it replaces. It
# returns a context manager, which prepares one trial and gives the main thread's function.
Program = Callable[[dict[int, Any]], AbstractContextManager[Callable[[], Any]]]

_SECONDS_BETWEEN_LOOKS = 0.2
_ADDRESS = re.compile(r" at 0x[0-9a-f]+")


@dataclass(frozen=True, repr=False)
class Result:
    """One way in which a program can end."""

    stdout: str
    value: Any  # what its function returned
    error: BaseException | None  # uncaught in the main thread
    deadlock: bool
    waiting: list[str]  # in a deadlock, the names of the threads that had not ended
    thread_errors: dict[str, BaseException]  # uncaught in other threads, by the thread's name
    recording: Recording

    @cached_property
    def value_text(self) -> str:
        with np.printoptions(threshold=sys.maxsize, floatmode="unique", legacy="1.25"):
            return _ADDRESS.sub("", repr(self.value))

    @property
    def key(self) -> Hashable:
        """A key that is equal for results that count as one. Errors are compared by class."""
        others = frozenset(map(type, self.thread_errors.values()))
        error = type(self.error).__name__
        return (
            self.stdout,
            self.value_text,
            error,
            self.deadlock,
            *sorted(x.__name__ for x in others),
        )

    def in_order(self) -> Any:
        """Return a key that sorts results by their text, with its numbers in numerical order."""
        pieces = re.split(r"(-?\d+\.?\d*)", f"{self.stdout} {self.value_text}")
        text = [float(x) if place % 2 else x for place, x in enumerate(pieces)]
        return self.deadlock, self.error is not None, len(self.thread_errors), text

    def __repr__(self) -> str:
        if self.deadlock or self.error:
            return f"<result: {'deadlock' if self.deadlock else type(self.error).__name__}>"
        return (
            f"<result: {self.stdout!r}>" if self.value is None else f"<result: {self.value_text}>"
        )


class _Output(io.TextIOBase):
    """Captures what a trial prints. Other threads print as usual."""

    def __init__(self, usual: TextIO, is_kept: bool) -> None:
        self._usual, self._is_kept = usual, is_kept

    def write(self, text: str) -> int:
        worker = running()
        if not isinstance(worker, TracedWorker):
            return self._usual.write(text)
        if self._is_kept:
            worker.print(text)
        return len(text)

    def flush(self) -> None:
        if not running():
            self._usual.flush()

    def isatty(self) -> bool:
        return not running() and self._usual.isatty()

    @property
    def encoding(self) -> str:  # type: ignore[override]
        return "utf-8"

    def close(self) -> None:
        """Do nothing, because the real stdout or stderr is needed after the trial."""


class Runner:
    def __init__(self, program: Program, optimize: bool) -> None:
        self._program, self._optimize = program, optimize
        self._replacements: dict[int, Any] = {}
        self._random_states = random.getstate(), np.random.get_state()

    @contextmanager
    def installed(self) -> Iterator[None]:
        """Put the scheduler's replacements in place of Python's own, for many trials."""
        usual = sys.stdout, sys.stderr
        sys.stdout = cast(TextIO, _Output(usual[0], is_kept=True))
        sys.stderr = cast(TextIO, _Output(usual[1], is_kept=False))
        try:
            with PRIMITIVES.applied() as primitives, SHORTCUTS.applied() as shortcuts:
                self._replacements = primitives | shortcuts
                yield
        finally:
            sys.stdout, sys.stderr = usual
            self._reset_random_states()

    def _reset_random_states(self) -> None:
        random.setstate(self._random_states[0])
        np.random.set_state(self._random_states[1])

    def run(self, trial: Trial, while_waiting: Callable[[], None]) -> Result | None:
        """Run the program once, and return its result, or None if it did not end."""
        self._reset_random_states()
        recording = Recording(optimize=self._optimize, follows_threads=False)
        observing, ending = ExitStack(), dict[str, Any](value=None, error=None)

        def live_as_main_thread() -> None:
            vars(thread)["_daemonic"] = False  # the threads that it makes inherit this
            current.scheduled = main
            observing.enter_context(recording)
            with suppress(Stopped):
                try:
                    ending["value"] = function()
                except Stopped:
                    raise
                except BaseException as error:
                    is_success = isinstance(error, SystemExit) and not error.code
                    ending["error"] = None if is_success else error
                    main.learn(type(error).__name__)
                main.exit()

        thread = threading.Thread(target=live_as_main_thread, name="MainThread", daemon=True)
        main = TracedWorker(trial, thread)
        with fresh_defaults(), self._program(self._replacements) as function:
            try:
                with observing:
                    thread.start()
                    while not trial.ended.acquire(timeout=_SECONDS_BETWEEN_LOOKS):
                        while_waiting()
                recording.error = ending["error"]
                return None if trial.is_too_long else _result(trial, main, recording, **ending)
            finally:
                trial.stop_threads()


def _result(
    trial: Trial, main: TracedWorker, recording: Recording, value: Any, error: BaseException | None
) -> Result:
    is_deadlock = trial.is_deadlocked and error is None
    waiting = [thread.name for thread, x in trial.workers.items() if is_deadlock and x.moves]
    # Whether a daemon has failed by the time that the program exits is not part of its result.
    ended = [x for x in trial.workers.values() if is_deadlock or x in main.seen_to_end]
    errors = {worker.thread.name: worker.error for worker in ended if worker.error}
    return Result("".join(trial.printed), value, error, is_deadlock, waiting, errors, recording)
