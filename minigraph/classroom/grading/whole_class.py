"""Grades a whole class. If the grader itself is at fault, it stops and gives no marks."""

import re
import sys
import threading
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed

from tqdm import tqdm

from minigraph.classroom.grading.layouts import Student
from minigraph.classroom.grading.marks import Mark, Outcome
from minigraph.classroom.grading.notebook_runner import RunSettings, mark
from minigraph.classroom.grading.submissions import Lessons, Notebook, Submission
from minigraph.classroom.refusal import Refusal
from minigraph.course.cells import defines
from minigraph.course.lesson import Exercise

MAX_PROBLEMS = 10  # in one message; a student may hand in a whole project

_OUT_OF_TIME = re.compile("time limit|time ran out|still running after")
_SOLUTION_IMPORTS = (
    "from __future__ import annotations\nimport numpy as np\nfrom minigraph import tf"
)

Marks = dict[Notebook, dict[str, Mark]]


def assigned_lessons(
    students: Sequence[Student], known: Lessons, wanted: Collection[str]
) -> Lessons:
    """Choose what to grade: the `wanted` lessons, or if there are none, all that were handed in."""
    submissions = [student.submission for student in students]
    handed_in = {lesson for submission in submissions for lesson in submission.lessons}
    if not handed_in.intersection(wanted):
        _refuse_unknown_exercises(students)
    if not wanted and not handed_in:
        first = next((x for x in students if x.submission.problems), students[0])
        raise Refusal(
            f"there is nothing to grade. For example, of {first.person}: "
            f"{_why_missing(first.submission, 'any lesson')}"
        )
    sources = [x for each in submissions for book in each.notebooks for x in book.code.values()]
    assigned: dict[str, list[Exercise]] = {}
    for lesson in (lesson for lesson in known if lesson in (wanted or handed_in)):
        for exercise in known[lesson]:
            # An open problem has no solution, and older copies of its lab do not have it.
            is_present = any(defines(source, exercise.name) for source in sources)
            if exercise.solution or is_present or not any(x.solution for x in known[lesson]):
                assigned.setdefault(lesson, []).append(exercise)
            else:
                print(f"Not graded, because no notebook has it: {exercise.name}", file=sys.stderr)
    return assigned


def refuse_stray_lessons(students: Sequence[Student], assigned: Lessons) -> None:
    """Refuse to grade a lesson that few students handed in: the others would lose its points."""
    counts = Counter(lesson for student in students for lesson in student.submission.lessons)
    usual, most = counts.most_common(1)[0]
    for lesson in assigned:
        if 2 * counts[lesson] <= most:
            raise Refusal(
                f"{counts[lesson]} of the students handed in {lesson}, and {most} handed in "
                f"{usual}. Add --lesson for each lesson that counts"
            )


def mark_class(
    students: Sequence[Student], assigned: Lessons, settings: RunSettings, jobs: int
) -> dict[Student, dict[Exercise, Mark]]:
    """Run every notebook, and return each student's marks."""
    notebooks = [notebook for student in students for notebook in student.submission.notebooks]
    marks = _mark_all(notebooks, assigned, settings, jobs, "Grading")
    _require_working_checks(marks, assigned, settings, jobs)
    _report_doubtful_failures(marks)
    return {x: dict(_best_marks(x.submission, assigned, marks)) for x in students}


def _refuse_unknown_exercises(students: Sequence[Student]) -> None:
    """Refuse if `--exercises` seems to be missing. One student's misspelt name is not enough."""
    counts = Counter(name for student in students for name in student.submission.unknown_exercises)
    for student in students:
        for name in sorted(student.submission.unknown_exercises):
            if not student.submission.notebooks or 2 * counts[name] > len(students):
                raise Refusal(
                    f"{student.person} answers `{name}`, which is not a known exercise. "
                    "Add --exercises with your own file, or --lesson for each lesson that counts"
                )


def _mark_all(
    notebooks: Sequence[Notebook], assigned: Lessons, settings: RunSettings, jobs: int, title: str
) -> Marks:
    pool, cancel = ThreadPoolExecutor(jobs), threading.Event()
    try:
        futures = {
            pool.submit(mark, notebook, names, settings, cancel): notebook
            for notebook in dict.fromkeys(notebooks)
            if (names := [x.name for each in notebook.lessons for x in assigned.get(each, [])])
        }
        finished = tqdm(as_completed(futures), title, len(futures), unit="notebook")
        return {futures[future]: future.result() for future in finished}
    finally:
        cancel.set()
        pool.shutdown(cancel_futures=True)


def _require_working_checks(
    marks: Marks, assigned: Lessons, settings: RunSettings, jobs: int
) -> None:
    """Refuse if nobody passed an exercise, and the exercise's own solution fails too."""
    outcomes = {(name, found.outcome) for own in marks.values() for name, found in own.items()}
    suspects: dict[str, list[Exercise]] = {}
    for exercise in (x for exercises in assigned.values() for x in exercises):
        name = exercise.name
        nobody_passed = (name, "failed") in outcomes and (name, "passed") not in outcomes
        if nobody_passed and defines(exercise.solution, name):
            suspects.setdefault(exercise.lesson, []).append(exercise)
    if not suspects:
        return
    notebooks = []
    for lesson, exercises in suspects.items():
        cells = [_SOLUTION_IMPORTS, *(exercise.solution for exercise in exercises)]
        notebooks.append(Notebook(None, lesson, dict(enumerate(cells, 1)), [lesson]))
    for own in _mark_all(notebooks, suspects, settings, jobs, "Trying the solutions").values():
        for name, found in own.items():
            if found.outcome == "failed":
                raise Refusal(
                    f"nobody passed `{name}`, and its own solution fails here too:\n"
                    f"{found.message}\nNo marks were written. Install what is missing, fix the "
                    "exercise or raise --timeout, or leave its lesson out with --lesson"
                )


def _report_doubtful_failures(marks: Marks) -> None:
    """Print a warning about failures that a slow machine or a missing module may have caused."""
    messages = [x.message for own in marks.values() for x in own.values() if not x.passed]
    if slow := sum(_OUT_OF_TIME.search(message) is not None for message in messages):
        print(
            f"Failed answers that met a time limit: {slow}. "
            "If this machine was busy, grade again with --jobs 1.",
            file=sys.stderr,
        )
    if modules := sorted(set(re.findall(r"No module named '([\w.]+)'", "\n".join(messages)))):
        print(
            "Some answers failed because they import a module that is not installed here, "
            f"and was not handed in: {', '.join(modules)}",
            file=sys.stderr,
        )


def _best_marks(
    submission: Submission, assigned: Lessons, marks: Marks
) -> Iterator[tuple[Exercise, Mark]]:
    """Yield one student's marks. If a lesson was handed in twice or more, the best copy counts."""
    for lesson, exercises in assigned.items():
        copies = [notebook for notebook in submission.notebooks if lesson in notebook.lessons]
        if not copies:
            is_unreadable = lesson in submission.lessons or submission.has_unreadable_work
            outcome: Outcome = "unreadable" if is_unreadable else "not handed in"
            missing = Mark(outcome, _why_missing(submission, "this lesson"))
            yield from ((exercise, missing) for exercise in exercises)
            continue
        best = max(
            copies, key=lambda x: sum(e.points for e in exercises if marks[x][e.name].passed)
        )
        note = f" (From {best.name}, the best of {len(copies)} notebooks.)" if copies[1:] else ""
        for exercise in exercises:
            found = marks[best][exercise.name]
            yield exercise, found._replace(message=f"{found.message}{note}".strip())


def _why_missing(submission: Submission, what: str) -> str:
    return " ".join([f"No notebook was found for {what}.", *submission.problems[:MAX_PROBLEMS]])
