"""Testing an instructor's checks before a class depends on them."""

import inspect
from collections.abc import Iterator
from pathlib import Path

from minigraph.course import lesson as registry
from minigraph.course.cells import namespace_after
from minigraph.course.instructor_files import imports_from, with_hidden_trials
from minigraph.course.judging import judge
from minigraph.course.lesson import Exercise, Lesson, Prediction
from minigraph.engine.graph.defaults import fresh_defaults


def verify(lesson: Lesson) -> None:
    """Test a lesson's checks, hidden trials included, and raise an AssertionError if one is wrong.

    Solutions must pass. Starters and wrong answers must fail. Each prediction's right choice must
    be what its function computes.
    """
    # A cell that is run again defines its entries again, and the latest counts.
    exercises = [*{x.name: x for x in registry.exercises if x.lesson == lesson.name}.values()]
    predictions = [*{x.name: x for x in registry.predictions if x.lesson == lesson.name}.values()]
    folder = _folder_of(exercises[0]) if exercises else Path()
    with imports_from(folder):
        solved = [x for x in with_hidden_trials(exercises, folder) if x.solution]
        faults = [f"{x.name}: {fault}" for x in solved for fault in _exercise_faults(x)]
        faults += [f"{x.name}: {fault}" for x in predictions for fault in _prediction_faults(x)]
    if faults:
        raise AssertionError("\n".join(faults))
    names = [x.name for x in solved] + [x.name for x in predictions]
    print(f"{lesson.name}: verified {', '.join(names) or 'nothing'}.")
    if unsolved := [x.name for x in exercises if not x.solution]:
        print(f"Not verified, because there is no solution: {', '.join(unsolved)}.")


def _folder_of(exercise: Exercise) -> Path:
    """Return the folder of the exercise's file, or the current folder if it is in a notebook."""
    return Path(inspect.unwrap(exercise.judge).__globals__.get("__file__", "")).parent


def _exercise_faults(exercise: Exercise) -> Iterator[str]:
    solved = judge(exercise, namespace_after(exercise.solution))
    if solved.status != "passed":
        yield f"the solution fails. {solved.message}"
    for source in exercise.starter, *exercise.wrong:
        if judge(exercise, namespace_after(source)).status == "passed":
            yield f"this should fail, but it passes:\n{source}"


def _prediction_faults(prediction: Prediction) -> Iterator[str]:
    with fresh_defaults():
        result = str(prediction.compute())
    if result != prediction.right:
        yield f"the function gives {result!r}, but `right` is {prediction.right!r}."
