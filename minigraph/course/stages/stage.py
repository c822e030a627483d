"""Defines the exercises of a lab: stages and open problems.

A stage is one function of the small engine, which the student writes again. An open problem states
a goal and a limit on the cost, and the package holds no solution to it.
"""

import ast
import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import wraps
from textwrap import indent
from typing import Any

import numpy as np

from minigraph.course.cells import definition, is_as_written
from minigraph.course.expectations import Failure
from minigraph.course.lesson import Exercise, Lesson
from minigraph.course.stages.engine import OURS, CheckedEngine, is_ours, namespace_of
from minigraph.course.stages.patches import Patches
from minigraph.course.stages.programs import SampleProgram

STAGE_SECONDS = 60.0  # a browser is several times as slow

Check = Callable[[CheckedEngine], str | None]  # a string is the message of a pass

STAGES: list[Exercise] = []

# For each stage whose latest check passed: the answer, and the helpers that it could call then.
_passes: dict[str, dict[str, Any]] = {}


def stage(
    lesson: Lesson, *, hints: Sequence[str], mistakes: Mapping[str, str]
) -> Callable[[Check], Exercise]:
    """Decorate the check of a stage. The check has the name of a function of the small engine.

    The small engine's function is the solution. `mistakes` maps a piece of its source to a wrong
    replacement, and each replacement makes one wrong answer.
    """

    def define(check: Check) -> Exercise:
        solution = inspect.getsource(OURS[check.__name__])
        exercise = lesson.exercise(
            starter=_starter_from(solution),
            solution=solution,
            wrong=[solution.replace(right, wrong) for right, wrong in mistakes.items()],
            hints=hints,
            seconds=STAGE_SECONDS,
            builds_graph=False,
        )
        STAGES.append(exercise(_judge_for(check, lesson)))
        return STAGES[-1]

    return define


def open_problem(
    lesson: Lesson, *, starter: str, hints: Sequence[str]
) -> Callable[[Check], Exercise]:
    """Decorate the check of an open problem. The check calls the answer as `engine.answer`."""
    exercise = lesson.exercise(
        starter=starter, solution="", hints=hints, seconds=STAGE_SECONDS, builds_graph=False
    )
    return lambda check: exercise(_judge_for(check, lesson))


def has_passed(name: str, names: Mapping[str, Any]) -> bool:
    """Return whether a stage passed its latest check, and its code is unchanged since then."""
    passed = _passes.get(name, {})
    return name in passed and all(names.get(x) is value for x, value in passed.items())


def try_each(
    engine: CheckedEngine,
    programs: Sequence[SampleProgram],
    attempt: Callable[[SampleProgram], None],
) -> None:
    """Try the programs in order, and add the source of the first that fails to its Failure."""
    for number, program in enumerate(programs, 1):
        which = f"This is program {number} of {len(programs)}. They go from small to large:"
        with trying(engine, f"\n{which}\n{indent(program.source, '    ')}"):
            attempt(program)


@contextmanager
def trying(engine: CheckedEngine, which_input: str = "") -> Iterator[None]:
    """Turn any error in the block into a Failure that ends by saying which input was tried."""
    try:
        yield
    except Exception as error:
        failure = error if isinstance(error, Failure) else Failure(engine.crash_report(error))
        message = f"{failure}\n{which_input}".rstrip()
        raise Failure(message, failure.recording, failure.step) from None


def _judge_for(check: Check, lesson: Lesson) -> Callable[[Any], str | None]:
    name = check.__name__

    @wraps(check)
    def judge(answer: Any) -> str | None:
        if is_ours(inspect.unwrap(answer)):
            raise Failure(
                f"The name `{name}` now means the small engine's `{name}`. Did an import replace "
                "yours? Run the cell with your own version again."
            )
        stages = [stage for stage in STAGES if stage.lesson == lesson.name]
        if name not in OURS:  # an open problem's answer may depend on an improved stage
            stages = [stage for stage in stages if _is_unwritten(stage, namespace_of(answer) or {})]
        engine = CheckedEngine(name, answer, [stage.name for stage in stages])
        _passes.pop(name, None)
        # Patches() undoes what an interrupt left behind. A random program may overflow.
        with trying(engine), Patches(), np.errstate(all="ignore"):
            message = check(engine)
        _passes[name] = engine.students_functions()
        return message

    return judge


def _is_unwritten(stage: Exercise, names: Mapping[str, Any]) -> bool:
    return is_as_written(names.get(stage.name), definition(stage.starter, stage.name))


def _starter_from(source: str) -> str:
    """Return a function's heading and docstring, with `...` as its body."""
    (function,) = ast.parse(source).body
    assert isinstance(function, ast.FunctionDef)
    return "\n".join([*source.splitlines()[: function.body[0].end_lineno], "    ..."])
