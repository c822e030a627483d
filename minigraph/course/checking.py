"""`mg.check`, `mg.hint` and `mg.progress`: exercises as the learner meets them."""

import sys
from collections import Counter
from dataclasses import replace
from typing import Any

from minigraph.course import catalog, open_notebook, reminders
from minigraph.course.cells import defines
from minigraph.course.judging import Judgement, Status, judge, optimizer_note
from minigraph.course.lesson import Exercise
from minigraph.course.saved_work import passes_in
from minigraph.pictures.views.cards import Card, hint_card, paragraph, progress_card, verdict_card
from minigraph.tools.recording import Playback

# What the learner has done since the kernel started.
_statuses: dict[Exercise, Status] = {}
_hints_asked: Counter[Exercise] = Counter()


class Verdict:
    """What `mg.check` found. It shows itself, and is true if the answer passed."""

    def __init__(self, exercise: Exercise, judgement: Judgement) -> None:
        self.passed = judgement.status == "passed"
        self.message = judgement.message
        self.recording = Playback(tape=judgement.recording.tape) if judgement.recording else None
        self._card = verdict_card(
            exercise.name,
            judgement.status,
            judgement.message,
            printed=judgement.printed,
            hints=exercise.hints,
            lesson=_statuses_of(catalog.exercises_by_lesson()[exercise.lesson]),
        )

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self._card.text

    def _repr_html_(self) -> str:
        if self.recording is None:
            return self._card.html
        lead_in = paragraph("Step through the runs that show it:")
        return self._card.html + lead_in + self.recording._repr_html_()


def check(exercise: str) -> Verdict:
    """Judge your answer to an exercise: the function or value to which you gave its name."""
    found, caller = catalog.find_exercise(exercise), sys._getframe(1)
    names: dict[str, Any] = {**caller.f_globals, **caller.f_locals}
    judgement = _broken_cell(found.name) or judge(found, names)
    if judgement.status == "passed":
        judgement = replace(judgement, message=optimizer_note(found, names))
    _statuses[found] = judgement.status
    return Verdict(found, judgement)


def _broken_cell(name: str) -> Judgement | None:
    """An edit that does not run leaves the old answer in the kernel, where no grader finds it."""
    runs = [(source, error) for source, error in reminders.cells_run if defines(source, name)]
    if not runs or not reminders.stopped_before_defining(name, *runs[-1]):
        return None
    return Judgement(
        "failed",
        f"The cell that defines `{name}` stopped with {type(runs[-1][1]).__name__} when you last "
        "ran it, so there is nothing new to check. Mend that cell, and run it again.",
    )


def hint(exercise: str) -> Card:
    """One more hint each time that you ask."""
    found = catalog.find_exercise(exercise)
    _hints_asked[found] += 1
    return hint_card(found.name, found.hints, _hints_asked[found])


def progress(lesson: str) -> Card:
    """How the latest check of each exercise went. Give the lesson's name, or just its number."""
    exercises = catalog.find_lesson(lesson)
    return progress_card(exercises[0].lesson, _statuses_of(exercises))


def _statuses_of(exercises: list[Exercise]) -> dict[str, str]:
    earlier = dict.fromkeys(passes_in(open_notebook.as_first_seen()), "passed before")
    return {x.name: _statuses.get(x) or earlier.get(x.name, "unchecked") for x in exercises}
