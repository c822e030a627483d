"""Finding predictions and exercises by name: the course's own, and any that an instructor wrote."""

import difflib
import importlib
import pkgutil
from collections.abc import Callable, Collection
from functools import cache
from typing import TypeVar

from minigraph.course import lesson, lessons
from minigraph.course.lesson import Exercise, Prediction

Entry = TypeVar("Entry")
Named = TypeVar("Named", Exercise, Prediction)


class UnknownNameError(LookupError):
    """There is no exercise, prediction or lesson of this name."""

    def _render_traceback_(self) -> list[str]:
        """Have IPython show only the message. A traceback does not help with a misspelled name."""
        return [str(self)]


def exercises() -> dict[str, Exercise]:
    """Return all exercises by name. An instructor's exercise replaces ours of the same name."""
    return _by_name(lesson.exercises, lambda exercise: exercise.judge.__module__)


def predictions() -> dict[str, Prediction]:
    return _by_name(lesson.predictions, lambda prediction: prediction.compute.__module__)


def exercises_by_lesson() -> dict[str, list[Exercise]]:
    grouped: dict[str, list[Exercise]] = {}
    for exercise in exercises().values():
        grouped.setdefault(exercise.lesson, []).append(exercise)
    return grouped


def find_exercise(name: str) -> Exercise:
    known = exercises()
    if isinstance(name, str) and name not in known and name in predictions():
        raise UnknownNameError(f"That is a prediction. Run mg.predict({name!r}).")
    return _find("exercise", name, known)


def find_prediction(name: str) -> Prediction:
    return _find("prediction", name, predictions())


def find_lesson(name: str) -> list[Exercise]:
    """Return the exercises of a lesson, given its name or just its number."""
    known = exercises_by_lesson()
    return known[lesson_among(known, name, "lesson with exercises")]


def lesson_among(lessons: Collection[str], name: str, kind: str = "lesson") -> str:
    """Return the full name of one of `lessons`, given that name or just the lesson's number."""
    by_number = {full.partition("-")[0]: full for full in lessons if full[:1].isdigit()}
    if name not in lessons:
        name = by_number.get(str(name).zfill(2), name)
    return _find(kind, name, {full: full for full in lessons})


def _find(kind: str, name: str, known: dict[str, Entry]) -> Entry:
    if not isinstance(name, str):
        raise UnknownNameError(f"Give the name of the {kind} in quotes.")
    if name in known:
        return known[name]
    close = difflib.get_close_matches(name, known, n=1)
    advice = f"Did you mean {close[0]!r}?" if close else "If it is your own, import its file first."
    raise UnknownNameError(f"There is no {kind} named {name!r}. {advice}")


@cache
def _import_our_lessons() -> None:
    for module in pkgutil.iter_modules(lessons.__path__, f"{lessons.__name__}."):
        importlib.import_module(module.name)


def _by_name(entries: list[Named], module_of: Callable[[Named], str]) -> dict[str, Named]:
    """Return the entries by name: first the course's own, in lesson order, and then the others."""
    _import_our_lessons()
    ours = [entry for entry in entries if module_of(entry).startswith(f"{lessons.__name__}.")]
    others = [entry for entry in entries if entry not in ours]
    return {entry.name: entry for entry in sorted(ours, key=module_of) + others}
