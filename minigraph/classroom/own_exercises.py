"""Loading an instructor's file of exercises."""

import traceback
from collections.abc import Collection
from pathlib import Path

from minigraph.classroom.refusal import Refusal
from minigraph.course import catalog
from minigraph.course.lesson import Exercise, Prediction

Entries = list[Exercise | Prediction]


def load_entries(file: Path) -> Entries:
    """What the file adds to the catalog."""
    if not file.is_file() or file.suffix != ".py":
        raise Refusal(f"there is no Python file {file}")
    before = _entries()
    try:
        catalog.load(file)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if Path(frame.filename).name == file.name]
        why = "".join(traceback.format_list(own) + traceback.format_exception_only(error))
        advice = "It must be Python, saved as UTF-8." if isinstance(error, SyntaxError) else ""
        raise Refusal(f"cannot load {file}:\n{why}{advice}".strip()) from None
    added = [entry for entry in _entries() if entry not in before]
    if not exercises_among(added):
        raise Refusal(f"{file} defines no exercise")
    return added


def exercises_among(entries: Collection[Exercise | Prediction]) -> list[Exercise]:
    return [entry for entry in entries if isinstance(entry, Exercise)]


def _entries() -> Entries:
    return [*catalog.predictions().values(), *catalog.exercises().values()]
