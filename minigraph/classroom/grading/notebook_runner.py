"""Running one notebook in a scratch copy of its folder, and marking its answers."""

import json
import re
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from minigraph.classroom.grading.kernel import GRACE_SECONDS, Kernel, KernelLost, Stopped
from minigraph.classroom.grading.submissions import Notebook, is_litter, is_notebook
from minigraph.classroom.refusal import Refusal
from minigraph.course.cells import defines, times_defined

CELL_SHARE = 0.25  # of a notebook's time, so that a cell that hangs leaves time for the others
START_SECONDS = 120.0
DRAW_SECONDS = 60.0
MAX_ERROR = 300  # characters of a cell's error

_CELL_FILE = re.compile(r"\(\d+\.py, ")  # how a SyntaxError names a cell
_IMPORT = re.compile(r"^(import|from) ", re.MULTILINE)
_IN_KERNEL_CHECKS = (
    "__import__('importlib').import_module('minigraph.classroom.grading.in_kernel_checks')"
)


class Mark(NamedTuple):
    passed: bool
    message: str
    is_attempted: bool = False
    stepper: str = ""  # the HTML of a schedule on which it fails


class _Step(NamedTuple):
    subject: str  # of a sentence about what went wrong
    code: str
    answers: tuple[str, ...]  # the exercises that it bears on
    seconds: float


@dataclass(frozen=True)
class Rules:
    exercise_files: Sequence[Path]
    seconds: float
    cancel: threading.Event
    with_steppers: bool


def mark(notebook: Notebook, names: Sequence[str], rules: Rules) -> dict[str, Mark]:
    """A mark for each of the exercises named."""
    with tempfile.TemporaryDirectory(prefix="mg-", ignore_cleanup_errors=True) as scratch:
        return _NotebookRunner(notebook, names, rules, Path(scratch)).marks()


class _NotebookRunner:
    def __init__(self, notebook: Notebook, names: Sequence[str], rules: Rules, home: Path) -> None:
        self._notebook, self._names, self._rules, self._home = notebook, names, rules, home
        self._work, self._marks = home / "work", home / "marks"
        self._cell_seconds = rules.seconds * CELL_SHARE
        self._seconds_left = rules.seconds
        self._steps = list(self._plan())
        self._troubles: list[str] = []  # hangs and crashes, which every row tells of
        self._errors: dict[str, str] = {}  # by exercise, of the cell that should define it
        self._failed_import = ""  # which may have left the imports below it undone

    def marks(self) -> dict[str, Mark]:
        self._copy_folder()
        while not self._run_through():
            pass
        return {name: self._mark(name) for name in self._names}

    def _plan(self) -> Iterator[_Step]:
        """An answer is judged straight after its cell, as the learner's check was. It is judged
        again at the end, in case it has changed, or needed something that is defined later."""
        for number, source in self._notebook.code.items():
            answers = tuple(name for name in self._names if defines(source, name))
            yield _Step(f"Cell {number}", source, answers, self._cell_seconds)
            yield from map(self._examination, answers)
        yield from map(self._examination, self._names)

    def _examination(self, name: str) -> _Step:
        code = f"{_IN_KERNEL_CHECKS}.examine({name!r}, {str(self._marks)!r})"
        return _Step(f"The answer `{name}`", code, (name,), self._cell_seconds + GRACE_SECONDS)

    def _copy_folder(self) -> None:
        def unwanted(_: str, names: list[str]) -> list[str]:
            return [n for n in names if is_litter(n) or is_notebook(n) or n == "minigraph"]

        self._marks.mkdir()
        self._work.mkdir()
        with suppress(OSError):  # a file that cannot be copied is missed only if a cell opens it
            shutil.copytree(
                self._notebook.path.parent,
                self._work,
                ignore=unwanted,
                copy_function=shutil.copyfile,
                dirs_exist_ok=True,
            )
        self._work.chmod(0o700)  # the submissions may be read-only
        for file in self._rules.exercise_files:
            shutil.copyfile(file, self._work / file.name)

    def _run_through(self) -> bool:
        """False if a step took the kernel with it. The next try leaves that step out."""
        with Kernel(self._work, self._home, self._rules.cancel) as kernel:
            self._begin(kernel)
            for step in list(self._steps):
                if self._seconds_left <= 0:
                    limit = f"{self._rules.seconds:g} seconds"
                    self._troubles.append(f"The notebook ran past its time limit of {limit}.")
                    break
                if step in self._steps and not self._take(kernel, step):
                    return False
            if self._rules.with_steppers:
                with suppress(KernelLost, Stopped):  # the marks stand without their pictures
                    kernel.run(f"{_IN_KERNEL_CHECKS}.draw({str(self._marks)!r})", DRAW_SECONDS)
        return True

    def _begin(self, kernel: Kernel) -> None:
        files = [str(file.resolve()) for file in self._rules.exercise_files]
        try:
            error = kernel.run(
                f"{_IN_KERNEL_CHECKS}.begin({files}, {self._cell_seconds})", START_SECONDS
            )
        except (KernelLost, Stopped) as trouble:
            error = f"loading minigraph {trouble}"
        if error:
            raise Refusal(f"cannot start a kernel for {self._notebook.path}: {error}")

    def _take(self, kernel: Kernel, step: _Step) -> bool:
        began = time.monotonic()
        try:
            if error := kernel.run(step.code, min(step.seconds, self._seconds_left)):
                error = _CELL_FILE.sub("(", error)[:MAX_ERROR]
                words = f"{step.subject} raised {error}"
                self._errors.update(dict.fromkeys(step.answers, words))
                if _IMPORT.search(step.code):
                    self._failed_import = self._failed_import or words
        except (KernelLost, Stopped) as trouble:
            self._troubles.append(f"{step.subject} {trouble}.")
            self._steps = [other for other in self._steps if other != step]
            return isinstance(trouble, Stopped)
        finally:
            self._seconds_left -= time.monotonic() - began
        return True

    def _mark(self, name: str) -> Mark:
        try:
            passed, message, is_attempted = json.loads((self._marks / name).read_bytes())
        except (OSError, ValueError):
            passed, message, is_attempted = False, "It could not be judged.", True
        knock_on = self._failed_import if "NameError" in message else ""
        error = "" if passed else self._errors.get(name, knock_on)
        words = " ".join(filter(None, [message, *self._troubles, error, self._repetition(name)]))
        picture = self._marks / f"{name}.html"
        stepper = picture.read_text(encoding="utf-8") if picture.exists() else ""
        return Mark(passed, words, is_attempted, stepper)

    def _repetition(self, name: str) -> str:
        counts = {n: times_defined(source, name) for n, source in self._notebook.code.items()}
        if (times := sum(counts.values())) < 2:
            return ""
        cells = " and ".join(f"cell {number}" for number, count in counts.items() if count)
        how_often = "twice" if times == 2 else f"{times} times"
        return f"`{name}` is defined {how_often}, in {cells}. The last that runs counts."
