"""Running one notebook in a scratch copy of its folder, and marking its answers."""

import ast
import json
import re
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from minigraph.classroom.bundles import Bundle
from minigraph.classroom.grading.confinement import Confinement
from minigraph.classroom.grading.kernel import (
    GRACE_SECONDS,
    CodeRaised,
    Kernel,
    KernelLost,
    Stopped,
)
from minigraph.classroom.grading.marks import Mark
from minigraph.classroom.grading.submissions import Notebook, copy_folder, is_notebook
from minigraph.classroom.refusal import Refusal
from minigraph.course.cells import defines, times_defined

CELL_SHARE = 0.25  # of a notebook's time, so that a cell that hangs leaves time for the others
START_SECONDS = 300.0
DRAW_SECONDS = 60.0
MAX_ERROR = 300  # characters of a cell's error

_CELL_FILE = re.compile(r"\(\d+\.py, ")  # how a SyntaxError names a cell
_IMPORT = re.compile(r"^(?:import|from) +(\w+)", re.MULTILINE)
_SYNTAX_ERRORS = ("SyntaxError", "IndentationError", "TabError")
_IN_KERNEL_CHECKS = "__import__('minigraph.classroom.grading.in_kernel_checks', fromlist=['begin'])"


@dataclass(frozen=True)
class RunSettings:
    bundles: Sequence[Bundle]  # the instructor's own exercises
    confinement: Confinement | None
    seconds: float  # for each notebook
    with_steppers: bool


class _Cell(NamedTuple):
    number: int
    source: str


class _Check(NamedTuple):
    exercise: str


def mark(
    notebook: Notebook, names: Sequence[str], settings: RunSettings, cancel: threading.Event
) -> dict[str, Mark]:
    """Run a notebook, and return a mark for each of the exercises named."""
    return _NotebookRunner(notebook, names, settings, cancel).marks()


class _NotebookRunner:
    def __init__(
        self,
        notebook: Notebook,
        names: Sequence[str],
        settings: RunSettings,
        cancel: threading.Event,
    ) -> None:
        self._notebook, self._names = notebook, names
        self._settings, self._cancel = settings, cancel
        self._cell_seconds = settings.seconds * CELL_SHARE
        self._seconds_left = settings.seconds
        self._dropped: set[_Cell | _Check] = set()  # the steps that hung or crashed
        self._marks: dict[str, Mark] = {}
        self._notes: list[str] = []  # about hangs and crashes; every mark's message has them
        self._errors: dict[str, str] = {}  # by exercise, from the cell that should define it
        self._failed_import = ""  # the first error in a cell with imports; may explain a NameError

    def marks(self) -> dict[str, Mark]:
        while not self._run_in_a_new_kernel():
            pass
        return {name: self._final_mark(name) for name in self._names}

    def _steps(self) -> Iterator[_Cell | _Check]:
        """Yield the cells, with each answer's check straight after the cell that defines it.

        Every answer is checked again at the end, since it may need something defined later.
        """
        for number, source in self._notebook.code.items():
            yield _Cell(number, source)
            yield from (_Check(name) for name in self._names if defines(source, name))
        yield from map(_Check, self._names)

    def _run_in_a_new_kernel(self) -> bool:
        """Run all steps. Return False if one killed the kernel; the next attempt skips it."""
        with (
            tempfile.TemporaryDirectory(prefix="mg-", ignore_cleanup_errors=True) as scratch,
            self._new_kernel(Path(scratch).resolve()) as kernel,
        ):
            self._begin(kernel)
            for step in self._steps():
                if self._seconds_left <= 0:
                    limit = f"{self._settings.seconds:g} seconds"
                    self._notes.append(f"The notebook ran past its time limit of {limit}.")
                    break
                if step not in self._dropped and not self._take(kernel, step):
                    return False
            if self._settings.with_steppers:
                self._add_steppers(kernel)
        return True

    def _new_kernel(self, home: Path) -> Kernel:
        if self._notebook.path is None:
            (home / "work").mkdir()
        else:
            copy_folder(self._notebook.path.parent, home / "work", skip=_is_left_out)
        return Kernel(home, self._settings.confinement, self._cancel)

    def _begin(self, kernel: Kernel) -> None:
        imports = _IMPORT.findall("\n".join(self._notebook.code.values()))
        arguments = list(self._settings.bundles), list(self._names), imports, self._cell_seconds
        try:
            kernel.evaluate(f"{_IN_KERNEL_CHECKS}.begin{arguments!a}", START_SECONDS)
        except (CodeRaised, KernelLost, Stopped) as error:
            raise Refusal(f"cannot load the checks in a kernel: {error}") from None

    def _take(self, kernel: Kernel, step: _Cell | _Check) -> bool:
        """Run one cell or one check, and return whether the kernel is still usable."""
        began = time.monotonic()
        try:
            if isinstance(step, _Cell):
                self._run_cell(kernel, step)
            else:
                self._check(kernel, step.exercise)
        except (KernelLost, Stopped) as error:
            if isinstance(step, _Cell):
                self._notes.append(f"Cell {step.number} {error}.")
                self._blame(step, "")
            else:
                self._notes.append(f"The answer `{step.exercise}` {error}.")
            self._dropped.add(step)
            return isinstance(error, Stopped)
        finally:
            self._seconds_left -= time.monotonic() - began
        return True

    def _run_cell(self, kernel: Kernel, cell: _Cell) -> None:
        try:
            kernel.run(cell.source, min(self._cell_seconds, self._seconds_left))
        except CodeRaised as error:
            message = f"Cell {cell.number} raised {_CELL_FILE.sub('(', str(error))[:MAX_ERROR]}"
            self._blame(cell, message, is_syntax_error=str(error).startswith(_SYNTAX_ERRORS))
            if _IMPORT.search(cell.source):
                self._failed_import = self._failed_import or message

    def _blame(self, cell: _Cell, message: str, is_syntax_error: bool = False) -> None:
        """Record a cell's error for each answer that the cell was meant to define."""
        for name in self._names:
            # A definition may be too broken to recognize, as in `deff name(x):`.
            is_named = re.search(rf"""(?<!["'])\b{name}\b""", cell.source)
            if defines(cell.source, name) or (is_syntax_error and is_named):
                self._errors[name] = message

    def _check(self, kernel: Kernel, name: str) -> None:
        self._marks.pop(name, None)  # if this answer kills the kernel, no earlier one counts
        seconds = min(self._cell_seconds, self._seconds_left) + GRACE_SECONDS
        try:
            match _call(kernel, "examine", name, seconds):
                case ["passed" | "failed" | "not tried" as outcome, str(message)]:
                    self._marks[name] = Mark(outcome, message)
        except CodeRaised as error:
            self._errors[name] = f"The answer `{name}` raised {str(error)[:MAX_ERROR]}"

    def _add_steppers(self, kernel: Kernel) -> None:
        with suppress(KernelLost, Stopped):  # the marks are right without their pictures
            for name, found in self._marks.items():
                if found.outcome == "failed":
                    with suppress(CodeRaised):
                        stepper = _call(kernel, "draw", name, DRAW_SECONDS)
                        self._marks[name] = found._replace(stepper=str(stepper or ""))

    def _final_mark(self, name: str) -> Mark:
        found = self._marks.get(name, Mark("failed", "It could not be judged."))
        if found.outcome == "not tried" and name in self._errors:
            found = found._replace(outcome="failed")
        import_error = self._failed_import if "NameError" in found.message else ""
        error = "" if found.passed else self._errors.get(name, import_error)
        sentences = [found.message, *self._notes, error, self._repeated_definitions(name)]
        return found._replace(message=" ".join(filter(None, sentences)))

    def _repeated_definitions(self, name: str) -> str:
        counts = {n: times_defined(source, name) for n, source in self._notebook.code.items()}
        if (times := sum(counts.values())) < 2:
            return ""
        cells = " and ".join(f"cell {number}" for number, count in counts.items() if count)
        how_often = "twice" if times == 2 else f"{times} times"
        return f"`{name}` is defined {how_often}, in {cells}. The last that runs counts."


def _is_left_out(name: str) -> bool:
    """Tell whether a student's file stays out of the scratch folder."""
    return is_notebook(name) or name == "minigraph"


def _call(kernel: Kernel, function: str, name: str, seconds: float) -> object:
    """Call a function of `in_kernel_checks`, and decode its JSON. Return None if there is none."""
    reply = kernel.evaluate(f"{_IN_KERNEL_CHECKS}.{function}({name!r})", seconds)
    try:
        return json.loads(ast.literal_eval(reply))
    except (SyntaxError, TypeError, ValueError):
        return None
