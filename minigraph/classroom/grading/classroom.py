"""Grading a whole class: a mark for each student and exercise, whatever was handed in."""

import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from minigraph.classroom.grading.archives import Scratch
from minigraph.classroom.grading.notebook_runner import Mark, Rules, mark
from minigraph.classroom.grading.roster import Student, read_roster
from minigraph.classroom.grading.submissions import Lessons, Notebook, Submission
from minigraph.classroom.own_exercises import exercises_among, load_entries
from minigraph.course import catalog
from minigraph.course.lesson import Exercise

MAX_PROBLEMS = 10  # told of in a row; a student may hand in a whole project

Marks = dict[Notebook, dict[str, Mark]]


@dataclass
class Grades:
    exercises: list[Exercise]
    marks: dict[Student, dict[Exercise, Mark]]

    @property
    def possible(self) -> float:
        return sum(exercise.points for exercise in self.exercises)

    def points(self, student: Student) -> list[float]:
        return [x.points * self.marks[student][x].passed for x in self.exercises]


def grade(
    download: Path,
    *,
    students_in: Path | None,
    lessons: Sequence[str],
    exercise_files: Sequence[Path],
    seconds: float,
    jobs: int,
    with_steppers: bool,
) -> Grades:
    """With no `lessons`, all those are graded that anyone handed in."""
    own = {x.lesson for file in exercise_files for x in exercises_among(load_entries(file))}
    known = catalog.exercises_by_lesson()
    wanted = {catalog.find_lesson(lesson)[0].lesson for lesson in lessons}
    if wanted:
        for lesson in sorted(own - wanted):
            print(f"Not graded, because no --lesson names it: {lesson}", file=sys.stderr)
    with tempfile.TemporaryDirectory(prefix="mg-", ignore_cleanup_errors=True) as scratch:
        roster = read_roster(download, students_in, known, Scratch(Path(scratch)))
        print(roster, flush=True)
        submissions = [student.submission for student in roster.students]
        wanted = wanted or {lesson for submission in submissions for lesson in submission.lessons}
        assigned = {lesson: known[lesson] for lesson in known if lesson in wanted}
        notebooks = dict.fromkeys(x for submission in submissions for x in submission.notebooks)
        rules = Rules(exercise_files, seconds, threading.Event(), with_steppers)
        marks = _mark_all(list(notebooks), assigned, rules, jobs)
    return Grades(
        [exercise for exercises in assigned.values() for exercise in exercises],
        {x: dict(_best_marks(x.submission, assigned, marks)) for x in roster.students},
    )


def why_missing(submission: Submission, what: str) -> str:
    return " ".join([f"No notebook was found for {what}.", *submission.problems[:MAX_PROBLEMS]])


def _mark_all(notebooks: list[Notebook], assigned: Lessons, rules: Rules, jobs: int) -> Marks:
    pool = ThreadPoolExecutor(jobs)
    try:
        futures = {
            pool.submit(mark, notebook, names, rules): notebook
            for notebook in notebooks
            if (names := [x.name for each in notebook.lessons for x in assigned.get(each, [])])
        }
        finished = tqdm(as_completed(futures), "Grading", len(futures), unit="notebook")
        return {futures[future]: future.result() for future in finished}
    finally:
        rules.cancel.set()
        pool.shutdown(cancel_futures=True)


def _best_marks(
    submission: Submission, assigned: Lessons, marks: Marks
) -> Iterator[tuple[Exercise, Mark]]:
    """Of several copies of a lesson, the one that earns most counts."""
    for lesson, exercises in assigned.items():
        copies = [notebook for notebook in submission.notebooks if lesson in notebook.lessons]
        if not copies:
            yield from ((x, Mark(False, why_missing(submission, "this lesson"))) for x in exercises)
            continue
        best = max(copies, key=lambda x: sum(e.points * marks[x][e.name].passed for e in exercises))
        note = f" (From {best.name}, the best of {len(copies)} notebooks.)" if copies[1:] else ""
        for exercise in exercises:
            found = marks[best][exercise.name]
            yield exercise, found._replace(message=f"{found.message}{note}".strip())
