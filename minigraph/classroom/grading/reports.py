"""What an instructor needs back: a gradebook, a page for each student, and one for the class."""

import os
import re
from collections import Counter
from pathlib import Path

from minigraph.classroom.grading.classroom import Grades
from minigraph.classroom.grading.gradebook import PRIVATE, write_gradebook
from minigraph.classroom.grading.roster import Student
from minigraph.classroom.refusal import Refusal
from minigraph.course import catalog
from minigraph.engine.values.files import write_whole
from minigraph.pictures.view_models.grades import ExerciseTally, Feedback, WrongChoice
from minigraph.pictures.views.grade_pages import class_page, feedback_page

MAX_NAME = 60  # characters of a page's file name


def require_writable(folder: Path, download: Path) -> None:
    """Better to hear of it before the grading than after."""
    if folder.resolve().is_relative_to(download.resolve()):
        raise Refusal(f"put the reports outside {download}, where they would pass for a student")
    nearest = next(
        path for path in (folder.absolute(), *folder.absolute().parents) if path.exists()
    )
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise Refusal(f"cannot write the reports: {nearest} is not a folder that you can write to")


def write_reports(grades: Grades, folder: Path) -> None:
    (folder / "feedback").mkdir(parents=True, exist_ok=True)
    for student, name in _file_names(list(grades.marks)).items():
        page = feedback_page(student.person.name, _feedback(grades, student))
        write_whole(folder / "feedback" / f"{name}.html", page, mode=PRIVATE)
    page = class_page(len(grades.marks), _tallies(grades), _wrong_first_choices(grades))
    write_whole(folder / "class.html", page, mode=PRIVATE)
    write_gradebook(grades, folder / "gradebook.csv")


def _file_names(students: list[Student]) -> dict[Student, str]:
    """Safe on every system, and different even where case is ignored."""
    names, taken = {}, Counter[str]()
    for student in students:
        words = re.findall(r"\w+", f"{student.person.name[:MAX_NAME]} {student.person.id}")
        name = "-".join(words) or "student"
        taken[name.casefold()] += 1
        names[student] = f"{name} ({n})" if (n := taken[name.casefold()]) > 1 else name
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
        failures = Counter(x.message for x in marks if x.is_attempted and not x.passed)
        passed, failed = sum(mark.passed for mark in marks), failures.total()
        commonest = max(failures, key=failures.__getitem__, default="")
        untried = len(marks) - passed - failed
        tallies.append(
            ExerciseTally(exercise.lesson, exercise.name, passed, failed, untried, commonest)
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
