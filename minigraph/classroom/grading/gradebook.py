"""Writing the grades as files for a spreadsheet."""

import csv
import io
import os
import re
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from minigraph.classroom.grading.marks import Grades
from minigraph.classroom.grading.roster import Roster
from minigraph.classroom.refusal import Refusal
from minigraph.engine.values.files import write_whole

PRIVATE = 0o600  # the permissions of a new file of grades; Windows ignores them

_STARTS_A_FORMULA = ("=", "+", "-", "@")
# The platform reads the roster's cells back, so "-", "-1" and "- Good work" must stay as they are.
_FORMULA_IN_A_ROSTER = re.compile(r"\s*([=@]|[+-](?![\d.,%]*$)(\S|.*[|!]\S|.*\w\())", re.DOTALL)


def require_writable(path: Path) -> None:
    """Refuse a file that cannot be written, before any time is spent on grading."""
    if (path.exists() and not path.is_file()) or path.suffix.lower() in (".ipynb", ".py", ".zip"):
        raise Refusal(f"cannot write the grades to {path}: give a name such as grades.csv")
    if not path.parent.is_dir():
        raise Refusal(f"cannot write {path}: there is no folder {path.parent}")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise Refusal(f"cannot write {path}: permission denied")


def write_marks(grades: Grades, path: Path) -> None:
    """Write a row for each student and exercise."""
    rows = [
        (label, exercise.lesson, exercise.name, mark.passed, mark.message)
        for student, label in grades.labels().items()
        for exercise, mark in grades.marks[student].items()
    ]
    write_sheet(["student", "lesson", "exercise", "passed", "message"], rows, path)


def write_gradebook(grades: Grades, path: Path) -> None:
    """Write a row for each student."""
    names = [exercise.name for exercise in grades.exercises]
    rows = []
    for student in grades.marks:
        points = grades.points(student)
        numbers = [f"{number:g}" for number in (*points, sum(points), grades.possible)]
        rows.append([*student.person, "late" if student.is_late else "", *numbers])
    write_sheet(["student", "id", "email", "late", *names, "total", "possible"], rows, path)


def write_upload(grades: Grades, roster: Roster, path: Path) -> None:
    """Write a copy of the roster with the marks in it, for the platform to import."""
    assert grades.matches
    points = {member: sum(grades.points(x)) for member, x in grades.matches.matched.items()}
    text = io.StringIO()
    for row in roster.with_marks(points, grades.possible):
        csv.writer(text).writerow(f"'{x}" if _FORMULA_IN_A_ROSTER.match(x) else x for x in row)
    _save(text.getvalue(), path)


def write_sheet(heading: Sequence[str], rows: Iterable[Sequence[object]], path: Path) -> None:
    text = io.StringIO()
    csv.writer(text).writerow(heading)
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(_as_text, row) for row in rows)
    _save(text.getvalue(), path)


def _save(text: str, path: Path) -> None:
    # Without the byte order mark, Excel garbles every name that is not ASCII.
    contents = text.encode("utf-8-sig", errors="replace")
    try:
        write_whole(path, contents, mode=PRIVATE)
    except PermissionError as error:  # Excel locks a file that it shows, and grading is slow
        spare = path.with_stem(f"{path.stem}-{time.strftime('%Y%m%d-%H%M%S')}")
        write_whole(spare, contents, mode=PRIVATE)
        advice = f"Is it open in a spreadsheet? The new grades are in {spare}"
        raise Refusal(f"cannot replace {path}: {error.strerror}. {advice}") from None


def _as_text(value: object) -> str:
    """Return a cell's text on one line, in a form that no spreadsheet reads as a formula."""
    text = "".join(" " if letter < " " else letter for letter in str(value))
    return f"'{text}" if text.lstrip().startswith(_STARTS_A_FORMULA) else text
