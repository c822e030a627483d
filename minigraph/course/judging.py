"""Judging one answer. Whatever the answer does, the result is a judgement in plain words."""

import ast
import functools
import inspect
import io
import linecache
import traceback
from collections.abc import Callable, Mapping
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, replace
from typing import Any, Literal

from minigraph.analysis.recording import Recording
from minigraph.course import cells
from minigraph.course.expectations import Failure, shown
from minigraph.course.lesson import Exercise
from minigraph.engine.graph.defaults import advice_for_a_thread, fresh_defaults, pushed
from minigraph.engine.runtime import events
from minigraph.tools.recording import Playback
from minigraph.tools.time_limit import TimeUp, call_within, is_in_a_cell

MAX_PRINTED = 2_000  # characters of an answer's own output
MAX_MESSAGE = 2_500  # characters

Status = Literal["passed", "failed", "not started"]


@dataclass(frozen=True)
class Judgement:
    status: Status
    message: str
    recording: Recording | None = None
    printed: str = ""
    step: int | None = None  # the step of the recording that the message is about

    @property
    def playback(self) -> Playback | None:
        """The stepper that shows the failing schedule, or None if there is no recording."""
        if self.recording is None:
            return None
        playback = Playback(tape=self.recording.tape)
        return playback if self.step is None else playback.at(self.step)


def judge(exercise: Exercise, namespace: Mapping[str, Any]) -> Judgement:
    """Judge the value that has the exercise's name in the student's namespace."""
    name = exercise.name
    if name not in namespace:
        return Judgement("not started", f"There is no `{name}` yet. Run the cell that defines it.")
    answer, starter = namespace[name], cells.definition(exercise.starter, name)
    is_starter = cells.is_as_written(answer, starter)
    if starter and is_starter and cells.has_blank(starter):
        return Judgement("not started", "Replace the `...` with your answer, and run both cells.")
    judgement = _attempt(exercise, answer, starter)
    has_untried_trials = exercise.hidden_trials and not exercise.hidden_check
    if is_starter and (judgement.status == "failed" or has_untried_trials):
        message = f"This is still the starter. {judgement.message}".strip()
        return replace(judgement, status="not started", message=message)
    return judgement


def optimizer_note(exercise: Exercise, namespace: Mapping[str, Any]) -> str:
    """Return a warning if an answer that has passed would fail once its graph is optimized."""
    if not exercise.builds_graph:
        return ""
    answer, starter = namespace[exercise.name], cells.definition(exercise.starter, exercise.name)
    optimized = _attempt(exercise, answer, starter, optimize=True)
    if optimized.recording is None or not any(x.request.rewrites for x in optimized.recording.runs):
        return ""
    return (
        "Note: this holds as written, but not on a default TensorFlow Session, whose optimizer "
        f"rewrites the graph (lesson 6 shows a copy that survives). There: {optimized.message}"
    )


def hidden_trials_note(exercise: Exercise) -> str:
    """Return a note that grading will test more, if the exercise has hidden trials."""
    if not exercise.hidden_trials:
        return ""
    ignores_the_answer = _attempt(exercise, object(), starter=None).status == "passed"
    if ignores_the_answer:
        return "All trials of this exercise are hidden, so only grading will test your answer."
    return "Grading will also try your answer in hidden trials."


def _attempt(
    exercise: Exercise, answer: Any, starter: ast.AST | None, optimize: bool = False
) -> Judgement:
    printed = _TruncatedOutput()
    returned: list[Any] = []  # what the answer gave most recently
    thread_advice = ""

    def run_checks() -> str:
        nonlocal thread_advice
        thread_advice = advice_for_a_thread()  # the student did not start this thread
        report = exercise.judge(answer)
        if exercise.hidden_check:
            exercise.hidden_check(answer)
        return report if isinstance(report, str) else ""

    try:
        with redirect_stdout(printed), redirect_stderr(printed), fresh_defaults():
            if isinstance(starter, ast.FunctionDef):
                _require_like(starter, answer)
                answer = _noting_results(answer, returned)
            else:
                returned.append(answer)
            with pushed(events.optimizing, optimize):
                report = call_within(exercise.seconds, run_checks)
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        what = _what_went_wrong(error, exercise, returned).replace(thread_advice, "")
        message = "\n".join([what.strip()[:MAX_MESSAGE], *getattr(error, "__notes__", [])])
        if not isinstance(error, Failure) or error.recording is None:
            return Judgement("failed", message, printed=printed.getvalue())
        message = _without_the_checks_lines(message, error.recording, exercise)
        return Judgement("failed", message, error.recording, printed.getvalue(), error.step)
    return Judgement("passed", report, printed=printed.getvalue())


def _without_the_checks_lines(message: str, recording: Recording, exercise: Exercise) -> str:
    """Remove the check's own line numbers, which the student would look for in the notebook."""
    files = _files_of_checks(exercise)
    for op in (op for graph in recording.graphs for op in graph.get_operations()):
        if op.origin.line and op.origin.file in files:
            origin = op.origin._replace(line=0, text="a line of the check, not of yours")
            message = message.replace(str(op.origin), str(origin))
            op.origin = origin
    return message


def _files_of_checks(exercise: Exercise) -> set[str]:
    return {x.__code__.co_filename for x in (exercise.judge, exercise.hidden_check) if x}


def _require_like(starter: ast.FunctionDef, answer: Any) -> None:
    """Raise a Failure unless the answer is a function that accepts the starter's arguments."""
    heading = f"`def {starter.name}({ast.unparse(starter.args)}):`"
    if not callable(answer):
        raise Failure(
            f"`{starter.name}` should be a function, but it is {shown(answer)}. "
            f"Start it with {heading}, and give its name to nothing else."
        )
    try:
        inspect.signature(answer).bind(*starter.args.args)
    except TypeError:
        raise Failure(f"The check calls your function as the starter has it: {heading}") from None


def _noting_results(function: Callable[..., Any], returned: list[Any]) -> Callable[..., Any]:
    """Wrap `function` so that the list `returned` holds its latest result."""

    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        returned[:] = [function(*arguments, **keywords)]
        return returned[0]

    return call


def _what_went_wrong(error: BaseException, exercise: Exercise, returned: list[Any]) -> str:
    if isinstance(error, Failure):
        return str(error)
    if isinstance(error, TimeUp):
        return (
            f"Your answer was stopped at the time limit, {exercise.seconds:g} s. "
            "Does every loop in it end, and does everything that it waits for happen?"
        )
    raised = f"{type(error).__name__}: {error}".removesuffix(": ")
    if "same graph" in raised:
        raised += "\n\nEach check starts a fresh graph, so use nothing that other cells have built."
    if line := _students_line(error, exercise):
        return f"Your answer crashed at {line}\n{raised}"
    if isinstance(error, AssertionError):
        return str(error) or "Your answer does not do what the exercise asks."
    if not returned:
        return f"The check could not call your answer.\n{raised}"
    if returned[0] is None:
        return "Your answer gave None, which the check cannot use. Is a `return` missing?"
    return f"Your answer gave {shown(returned[0])}, which the check cannot use.\n{raised}"


def _students_line(error: BaseException, exercise: Exercise) -> str | None:
    """Return the innermost line of the notebook that the error came through."""
    for frame, number in reversed(list(traceback.walk_tb(error.__traceback__))):
        file = frame.f_code.co_filename
        if is_in_a_cell(frame) and file not in _files_of_checks(exercise):
            return f"line {number}: `{linecache.getline(file, number).strip()}`"
    return None


class _TruncatedOutput(io.StringIO):
    """Keeps only the start of what is written, because an endless loop may print endlessly."""

    def write(self, text: str) -> int:
        super().write(text[: max(0, MAX_PRINTED - self.tell())])
        return len(text)
