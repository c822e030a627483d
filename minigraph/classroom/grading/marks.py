"""The result of grading: a mark for each student and exercise."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal, NamedTuple

from minigraph.classroom.grading.layouts import Student
from minigraph.classroom.grading.matching import Matches
from minigraph.course.lesson import Exercise

Outcome = Literal["passed", "failed", "not tried", "unreadable", "not handed in"]


class Mark(NamedTuple):
    outcome: Outcome
    message: str
    stepper: str = ""  # the HTML of a schedule on which the answer fails

    @property
    def passed(self) -> bool:
        return self.outcome == "passed"


@dataclass
class Grades:
    exercises: list[Exercise]
    marks: dict[Student, dict[Exercise, Mark]]
    matches: Matches | None  # if there is a roster

    @property
    def possible(self) -> float:
        return sum(exercise.points for exercise in self.exercises)

    def points(self, student: Student) -> list[float]:
        return [x.points if self.marks[student][x].passed else 0 for x in self.exercises]

    def labels(self) -> dict[Student, str]:
        """Return each student's name, with their id if someone else has that name too."""
        counts = Counter(student.person.name for student in self.marks)
        labels = {}
        for number, student in enumerate(self.marks, 1):
            name, own_id, email = student.person
            labels[student] = name if counts[name] == 1 else f"{name} ({own_id or email or number})"
        return labels
