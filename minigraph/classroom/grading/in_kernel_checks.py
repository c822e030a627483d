"""The part of grading that runs inside the student's kernel."""

import json
import sys
import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import minigraph
from minigraph.course import catalog
from minigraph.course.judging import Judgement, judge
from minigraph.course.lesson import Exercise
from minigraph.engine.values.files import write_whole
from minigraph.tools.recording import Playback

_exercises: dict[str, Exercise] = {}  # as they were before the notebook could define any
_settled: dict[str, Any] = {}  # the answers that a second look would not change
_latest: dict[str, Judgement] = {}


def begin(exercise_files: Iterable[str], seconds: float) -> None:
    for file in exercise_files:
        catalog.load(Path(file))
    for name, exercise in catalog.exercises().items():
        _exercises[name] = replace(exercise, seconds=min(exercise.seconds, seconds))
    # The notebook's own checks count for nothing, so they need not take any time.
    vars(minigraph)["check"] = lambda *_: None


def examine(name: str, marks_folder: str) -> None:
    """Judge an answer as it stands now. The mark goes to a file, which outlives a crash."""
    names, exercise = vars(sys.modules["__main__"]), _exercises[name]
    if name in _settled and names.get(name, _settled[name]) is _settled[name]:
        return
    mark = Path(marks_folder, name)
    mark.unlink(missing_ok=True)  # if this answer kills the kernel, an earlier one must not count
    began = time.monotonic()
    judgement = _latest[name] = judge(exercise, names)
    passed, is_attempted = judgement.status == "passed", judgement.status != "not started"
    _settled.pop(name, None)
    if passed or time.monotonic() - began > exercise.seconds / 2:
        _settled[name] = names[name]
    message = judgement.message
    if name not in names:
        message = f"The notebook does not define `{name}`."
    elif judgement.status == "not started":
        message = "Not started: this is still the starter."
    mark.write_text(json.dumps([passed, message, is_attempted]), encoding="utf-8")


def draw(marks_folder: str) -> None:
    """Beside each mark of a failed answer, the stepper on the schedule that shows it."""
    for name, judgement in _latest.items():
        if judgement.recording and judgement.status == "failed":
            stepper = Playback(tape=judgement.recording.tape)._repr_html_()
            write_whole(Path(marks_folder, f"{name}.html"), stepper)
