"""Writing the reports: a gradebook, a page for each student, and a page for the class."""

import os
import re
import tempfile
import time
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from minigraph.classroom.grading.gradebook import PRIVATE, write_gradebook
from minigraph.classroom.grading.layouts import Student
from minigraph.classroom.grading.marks import Grades
from minigraph.classroom.refusal import Refusal
from minigraph.course import catalog
from minigraph.engine.values.files import write_whole
from minigraph.pictures.view_models.grades import ExerciseTally, Feedback, WrongChoice
from minigraph.pictures.views.grade_pages import class_page, feedback_page

GRADEBOOK, UPLOAD = "gradebook.csv", "upload.csv"
MAX_NAME = 60  # characters of a page's file name


def require_writable(folder: Path, download: Path) -> None:
    """Refuse a folder that cannot be written, before any time is spent on grading."""
    if folder.resolve().is_relative_to(download.resolve()):
        raise Refusal(f"put the reports outside {download}, or they would be read as a student's")
    feedback = folder.absolute() / "feedback"
    nearest = next(path for path in (feedback, *feedback.parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise Refusal(f"cannot write the reports: {nearest} is not a folder that you can write to")


def write_reports(grades: Grades, folder: Path) -> None:
    (folder / "feedback").mkdir(parents=True, exist_ok=True)
    names = _file_names(list(grades.marks))
    _move_outdated_files(folder, names.values(), has_upload=grades.matches is not None)
    for student, name in names.items():
        page = feedback_page(student.person.name, _feedback(grades, student))
        _write_page(folder / "feedback" / name, page)
    page = class_page(len(grades.marks), _tallies(grades), _wrong_first_choices(grades))
    _write_page(folder / "class.html", page)
    write_gradebook(grades, folder / GRADEBOOK)


def _write_page(path: Path, page: str) -> None:
    write_whole(path, page.encode(errors="replace"), mode=PRIVATE)


def _move_outdated_files(folder: Path, pages: Collection[str], has_upload: bool) -> None:
    """Move the files of an earlier grading that this one will not replace to a new subfolder."""
    outdated = [path for path in (folder / "feedback").glob("*.html") if path.name not in pages]
    if (folder / UPLOAD).exists() and not has_upload:
        outdated.append(folder / UPLOAD)
    if outdated:
        prefix = f"outdated-{time.strftime('%Y%m%d')}-"
        aside = folder / Path(tempfile.mkdtemp(prefix=prefix, dir=folder)).name
        for path in outdated:
            path.rename(aside / path.name)
        print(f"Moved to {aside}, because they are from an earlier grading: {len(outdated)} files")


def _file_names(students: list[Student]) -> dict[Student, str]:
    """Name each student's page. The names work on every system, even one that ignores case."""
    names, taken = {}, Counter[str]()
    for student in students:
        words = re.findall(r"\w+", f"{student.person.name[:MAX_NAME]} {student.person.id}")
        name = "-".join(words) or "student"
        taken[name.casefold()] += 1
        count = taken[name.casefold()]
        names[student] = f"{name} ({count}).html" if count > 1 else f"{name}.html"
    return names


def _feedback(grades: Grades, student: Student) -> list[Feedback]:
    return [
        Feedback(x.lesson, x.name, x.points, mark.passed, mark.message, mark.stepper)
        for x, mark in grades.marks[student].items()
    ]


def _tallies(grades: Grades) -> list[ExerciseTally]:
    tallies = []
    for exercise in grades.exercises:
        marks = [own[exercise] for own in grades.marks.values()]
        counts = Counter(mark.outcome for mark in marks)
        failures = Counter(mark.message for mark in marks if mark.outcome == "failed")
        tallies.append(
            ExerciseTally(
                exercise.lesson,
                exercise.name,
                passed=counts["passed"],
                failed=counts["failed"],
                not_tried=counts["not tried"],
                unreadable=counts["unreadable"],
                not_handed_in=counts["not handed in"],
                commonest_message=max(failures, key=failures.__getitem__, default=""),
            )
        )
    return sorted(tallies, key=lambda tally: (tally.passed, -tally.failed))


def _wrong_first_choices(grades: Grades) -> list[WrongChoice]:
    wrong = []
    saved = [student.submission.choices for student in grades.marks]
    for name, asked in catalog.predictions().items():
        firsts = Counter(choices[name].first for choices in saved if name in choices)
        wrong += [
            WrongChoice(asked.question, choice, reply, asked.right, firsts[choice], firsts.total())
            for choice, reply in asked.replies.items()
            if firsts[choice] and choice != asked.right
        ]
    return sorted(wrong, key=lambda choice: -choice.chosen_by)
