"""Checking the checks, before a class depends on them."""

from collections.abc import Iterator

from minigraph.course import lesson as registry
from minigraph.course.cells import namespace_after
from minigraph.course.judging import judge
from minigraph.course.lesson import Exercise, Lesson, Prediction
from minigraph.engine.graph.defaults import fresh_defaults


def verify(lesson: Lesson) -> None:
    """Raise unless the solutions pass, the starters and wrong answers fail, and each prediction's
    right choice is what its function computes."""
    defined: list[Exercise | Prediction] = [*registry.exercises, *registry.predictions]
    # A cell that is run again defines its entries again, and the latest counts.
    entries = {(type(x), x.name): x for x in defined if x.lesson == lesson.name}.values()
    if faults := [f"{entry.name}: {fault}" for entry in entries for fault in _faults(entry)]:
        raise AssertionError("\n".join(faults))
    names = ", ".join(entry.name for entry in entries)
    print(f"{lesson.name}: verified {names or 'nothing, since it is empty'}.")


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
