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
from minigraph.course.stages.stage import STAGES
from minigraph.course.time_limit import TimeUp, time_limit
from minigraph.engine.graph.defaults import fresh_defaults, pushed
from minigraph.engine.runtime import events

MAX_PRINTED = 2_000  # characters of an answer's own output
MAX_MESSAGE = 2_500  # characters

Status = Literal["passed", "failed", "not started"]


@dataclass(frozen=True)
class Judgement:
    status: Status
    message: str
    recording: Recording | None = None
    printed: str = ""


def judge(exercise: Exercise, namespace: Mapping[str, Any]) -> Judgement:
    """Judge whatever goes by the exercise's name among the learner's names."""
    name = exercise.name
    if name not in namespace:
        return Judgement("not started", f"There is no `{name}` yet. Run the cell that defines it.")
    answer, starter = namespace[name], cells.definition(exercise.starter, name)
    untouched = cells.is_as_written(answer, starter)
    if starter and untouched and cells.has_blank(starter):
        return Judgement("not started", "Replace the `...` with your answer, and run both cells.")
    judgement = _attempt(exercise, answer, starter)
    if untouched and judgement.status == "failed":
        message = f"This is still the starter. {judgement.message}"
        return replace(judgement, status="not started", message=message)
    return judgement


def optimizer_note(exercise: Exercise, namespace: Mapping[str, Any]) -> str:
    """For an answer that has passed: a warning if it does so only as written."""
    if exercise in STAGES:  # the answer is an engine, and no graph
        return ""
    answer, starter = namespace[exercise.name], cells.definition(exercise.starter, exercise.name)
    optimized = _attempt(exercise, answer, starter, optimize=True)
    if optimized.recording is None or not any(x.request.rewrites for x in optimized.recording.runs):
        return ""
    return (
        "Note: this holds as written, but not on a default TensorFlow Session, whose optimizer "
        f"rewrites the graph (lesson 6 shows a copy that survives). There: {optimized.message}"
    )


def _attempt(
    exercise: Exercise, answer: Any, starter: ast.AST | None, optimize: bool = False
) -> Judgement:
    printed, returned = _FirstWords(), list[Any]()
    try:
        with redirect_stdout(printed), redirect_stderr(printed), fresh_defaults():
            if isinstance(starter, ast.FunctionDef):
                _require_like(starter, answer)
                answer = _noting_results(answer, returned)
            else:
                returned.append(answer)
            with time_limit(exercise.seconds), pushed(events.optimizing, optimize):
                exercise.judge(answer)
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        what = _what_went_wrong(error, exercise, returned).strip()[:MAX_MESSAGE]
        message = "\n".join([what, *getattr(error, "__notes__", [])])
        recording = error.recording if isinstance(error, Failure) else None
        if recording:
            message = _without_the_checks_lines(message, recording, exercise)
        return Judgement("failed", message, recording, printed.getvalue())
    return Judgement("passed", "", printed=printed.getvalue())


def _without_the_checks_lines(message: str, recording: Recording, exercise: Exercise) -> str:
    """She would look for them in her notebook. They still give their ops' labels."""
    for op in (op for graph in recording.graphs for op in graph.get_operations()):
        if op.origin.line and op.origin.file == exercise.judge.__code__.co_filename:
            disowned = op.origin._replace(line=0, text="a line of the check, not of yours")
            message = message.replace(str(op.origin), str(disowned))
            op.origin = disowned
    return message


def _require_like(starter: ast.FunctionDef, answer: Any) -> None:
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
    if line := _learners_line(error, exercise):
        return f"Your answer crashed at {line}\n{raised}"
    if isinstance(error, AssertionError):
        return str(error) or "Your answer does not do what the exercise asks."
    if not returned:
        return f"The check could not call your answer.\n{raised}"
    if returned[0] is None:
        return "Your answer gave None, which the check cannot use. Is a `return` missing?"
    return f"Your answer gave {shown(returned[0])}, which the check cannot use.\n{raised}"


def _learners_line(error: BaseException, exercise: Exercise) -> str | None:
    """The innermost line of the notebook that the error came through."""
    for frame, number in reversed(list(traceback.walk_tb(error.__traceback__))):
        file = frame.f_code.co_filename
        is_the_check = file == exercise.judge.__code__.co_filename
        if cells.is_in_a_cell(frame) and not is_the_check:
            return f"line {number}: `{linecache.getline(file, number).strip()}`"
    return None


class _FirstWords(io.StringIO):
    """An endless loop may print endlessly."""

    def write(self, text: str) -> int:
        super().write(text[: max(0, MAX_PRINTED - self.tell())])
        return len(text)
