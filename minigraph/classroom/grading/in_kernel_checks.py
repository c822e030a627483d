"""The part of grading that runs inside the student's kernel.

Results go back as JSON in the kernel's replies. The grader opens no file that graded code can
write, since that file could be a link to one of the instructor's.
"""

import inspect
import json
import os
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import minigraph
from minigraph import small_engine
from minigraph.classroom.bundles import Bundle, install, temporary_files
from minigraph.course import catalog, lesson
from minigraph.course.judging import Judgement, judge
from minigraph.course.lesson import Exercise

_FRAMEWORKS = "jax", "torch"

_exercises: dict[str, Exercise] = {}  # as they were before the notebook could define any
_settled: dict[str, Any] = {}  # answers that passed or were slow; judged again only if redefined
_latest: dict[str, Judgement] = {}
_hidden_data: dict[Path, bytes] = {}  # on disk only while an answer is judged


def begin(
    bundles: Sequence[Bundle], names: Sequence[str], imports: Sequence[str], seconds: float
) -> None:
    """Load the checks of the exercises in `names`.

    `imports` lists the modules that the notebook imports. `seconds` is the most that a check may
    take.
    """
    _hidden_data.update(install(bundles, Path("exercises").absolute()))
    for name in names:
        exercise = catalog.find_exercise(name)
        _exercises[name] = replace(exercise, seconds=min(exercise.seconds, seconds))
    # Only this module keeps the hidden trials.
    lesson.exercises[:] = [
        replace(x, hidden_check=None) if x.hidden_check else x for x in lesson.exercises
    ]
    # The notebook's own checks do not affect a mark, so they need not take any time.
    vars(minigraph)["check"] = lambda *_: None
    _import_frameworks(imports)
    os.chdir("work")  # after the imports, since a student's file could replace one of our modules


def _import_frameworks(imports: Sequence[str]) -> None:
    """Import PyTorch and JAX now, if a check or the notebook will.

    That can take longer than a check may, and an import that is interrupted stays broken.
    """
    needed = set(imports)
    for exercise in _exercises.values():
        code = inspect.unwrap(exercise.judge).__code__
        needed.update(word for word in (*code.co_names, *code.co_consts) if isinstance(word, str))
    for framework in needed.intersection(_FRAMEWORKS):
        with suppress(Exception):  # the check will raise it again, and report it
            import_module(framework)


def examine(name: str) -> str:
    """Judge an answer as it is now. Return its outcome and its message, as JSON."""
    names, exercise = vars(sys.modules["__main__"]), _exercises[name]
    if _needs_judging(name, names):
        _settled.pop(name, None)
        began = time.monotonic()
        with temporary_files(_hidden_data):
            _latest[name] = judge(exercise, names)
        is_slow = time.monotonic() - began > exercise.seconds / 2
        if name in names and (_latest[name].status == "passed" or is_slow):
            _settled[name] = names[name]
    judgement = _latest[name]
    if judgement.status != "not started":
        return json.dumps([judgement.status, judgement.message])
    if name in names:
        return json.dumps(["not tried", "Not started: this is still the starter."])
    return json.dumps(["not tried", f"The notebook does not define `{name}`."])


def _needs_judging(name: str, names: dict[str, Any]) -> bool:
    ours = vars(small_engine)
    if name in _latest and name in ours and names.get(name) is ours[name]:
        return False  # a later cell of a lab imported our function, which is not a new answer
    return name not in _settled or names.get(name, _settled[name]) is not _settled[name]


def draw(name: str) -> str:
    """Return, as JSON, the HTML of the stepper on the schedule that shows an answer's failure."""
    playback = _latest[name].playback
    return json.dumps("" if playback is None else playback._repr_html_())
