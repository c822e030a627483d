"""The grades, as files for a spreadsheet."""

import csv
import io
import os
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from minigraph.classroom.grading.classroom import Grades, why_missing
from minigraph.classroom.refusal import Refusal
from minigraph.engine.values.files import write_whole

PRIVATE = 0o600  # the permissions of a new file of grades
_STARTS_A_FORMULA = ("=", "+", "-", "@")


def require_writable(path: Path) -> None:
    """Better to hear of it before the grading than after."""
    if (path.exists() and not path.is_file()) or path.suffix.lower() in (".ipynb", ".py"):
        raise Refusal(f"cannot write the grades to {path}: give a name such as grades.csv")
    if not path.parent.is_dir():
        raise Refusal(f"cannot write {path}: there is no folder {path.parent}")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise Refusal(f"cannot write {path}: permission denied")


def write_marks(grades: Grades, path: Path) -> None:
    """A row for each student and exercise."""
    rows: list[Sequence[object]] = []
    for student, marks in grades.marks.items():
        rows += [
            (student.label, x.lesson, x.name, mark.passed, mark.message)
            for x, mark in marks.items()
        ]
        if not marks:
            rows.append(
                (student.label, "", "", False, why_missing(student.submission, "any lesson"))
            )
    write_sheet(["student", "lesson", "exercise", "passed", "message"], rows, path)


def write_gradebook(grades: Grades, path: Path) -> None:
    """A row for each student."""
    names = [exercise.name for exercise in grades.exercises]
    rows = []
    for student in grades.marks:
        points = grades.points(student)
        numbers = [f"{number:g}" for number in (*points, sum(points), grades.possible)]
        rows.append([*student.person, "late" * student.is_late, *numbers])
    write_sheet(["student", "id", "email", "late", *names, "total", "possible"], rows, path)


def write_sheet(heading: Sequence[str], rows: Iterable[Sequence[object]], path: Path) -> None:
    text = io.StringIO()
    csv.writer(text).writerow(heading)
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(_as_text, row) for row in rows)
    # Without the byte order mark, Excel garbles every name that is not ASCII.
    contents = text.getvalue().encode("utf-8-sig", errors="replace")
    try:
        write_whole(path, contents, mode=PRIVATE)
    except PermissionError as error:  # Excel locks a file that it shows, and grading is slow
        spare = path.with_stem(f"{path.stem}-{time.strftime('%Y%m%d-%H%M%S')}")
        write_whole(spare, contents, mode=PRIVATE)
        advice = f"Is it open in a spreadsheet? The new grades are in {spare}"
        raise Refusal(f"cannot replace {path}: {error.strerror}. {advice}") from None


def _as_text(value: object) -> str:
    """On one line, and never a formula."""
    text = "".join(" " if letter < " " else letter for letter in str(value))
    return f"'{text}" if text.lstrip().startswith(_STARTS_A_FORMULA) else text
