"""Checking the checks, before a class depends on them."""

from collections.abc import Iterator

from minigraph.course.cells import namespace_after
from minigraph.course.judging import judge
from minigraph.course.lesson import Exercise, Lesson, Prediction, exercises, predictions
from minigraph.graph.defaults import fresh_defaults


def verify(lesson: Lesson) -> None:
    """Raise unless the solutions pass, the starters and wrong answers fail, and each prediction's
    right choice is what its function computes."""
    mine = [entry for entry in (*exercises, *predictions) if entry.lesson == lesson.name]
    latest = {entry.name: entry for entry in mine}  # a file may have been run twice
    faults = [f"{name}: {fault}" for name, entry in latest.items() for fault in _faults(entry)]
    if faults:
        raise AssertionError("\n".join(faults))
    print(f"{lesson.name}: verified {', '.join(latest) or 'nothing, since it is empty'}.")


def _faults(entry: Exercise | Prediction) -> Iterator[str]:
    if isinstance(entry, Prediction):
        with fresh_defaults():
            result = str(entry.compute())
        if result != entry.right:
            yield f"the function gives {result!r}, but `right` is {entry.right!r}."
        return
    solved = judge(entry, namespace_after(entry.solution))
    if solved.status != "passed":
        yield f"the solution fails. {solved.message}"
    for source in entry.starter, *entry.wrong:
        if judge(entry, namespace_after(source)).status == "passed":
            yield f"this should fail, but it passes:\n{source}"
