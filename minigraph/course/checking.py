"""`mg.check`, `mg.hint` and `mg.progress`: the functions that a student calls for an exercise."""

import sys
from collections import Counter
from dataclasses import replace
from typing import Any

from minigraph.course import catalog, open_notebook
from minigraph.course.cell_history import why_outdated
from minigraph.course.judging import Judgement, Status, hidden_trials_note, judge, optimizer_note
from minigraph.course.lesson import Exercise
from minigraph.course.saved_work import passes_in
from minigraph.pictures.views.cards import Card, hint_card, paragraph, progress_card, verdict_card

# What the student has done since the kernel started.
_statuses: dict[Exercise, Status] = {}
_hints_asked: Counter[Exercise] = Counter()


class Verdict:
    """The result of `mg.check`. A notebook displays it, and it is true if the answer passed."""

    def __init__(self, exercise: Exercise, judgement: Judgement) -> None:
        self.passed = judgement.status == "passed"
        self.message = judgement.message
        self.recording = judgement.playback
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
    outdated = why_outdated(found.name)
    judgement = Judgement("failed", outdated) if outdated else judge(found, names)
    if judgement.status == "passed":
        notes = judgement.message, optimizer_note(found, names), hidden_trials_note(found)
        judgement = replace(judgement, message="\n".join(filter(None, notes)))
    if found.name in names or _statuses_of([found])[found.name] != "passed before":
        _statuses[found] = judgement.status
    else:  # this output replaces the saved one, so it must mention the pass: see `passes_in`
        message = f"{judgement.message}\n`{found.name}` passed before the restart."
        judgement = replace(judgement, message=message)
    return Verdict(found, judgement)


def hint(exercise: str) -> Card:
    """Show one more hint each time that you ask."""
    found = catalog.find_exercise(exercise)
    _hints_asked[found] += 1
    return hint_card(found.name, found.hints, _hints_asked[found])


def progress(lesson: str) -> Card:
    """Show how the latest check of each exercise went. Give the lesson's name or number."""
    exercises = catalog.find_lesson(lesson)
    return progress_card(exercises[0].lesson, _statuses_of(exercises))


def _statuses_of(exercises: list[Exercise]) -> dict[str, str]:
    earlier = dict.fromkeys(passes_in(open_notebook.as_first_seen()), "passed before")
    return {x.name: _statuses.get(x) or earlier.get(x.name, "unchecked") for x in exercises}
