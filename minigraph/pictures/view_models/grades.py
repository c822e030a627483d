"""What the pages of a graded class show."""

from typing import NamedTuple


class Feedback(NamedTuple):
    lesson: str
    exercise: str
    points: float  # what the exercise is worth
    passed: bool
    message: str
    stepper: str  # HTML from the student's kernel, or ""


class ExerciseTally(NamedTuple):
    lesson: str
    exercise: str
    passed: int
    failed: int
    not_tried: int
    unreadable: int
    not_handed_in: int
    commonest_message: str


class WrongChoice(NamedTuple):
    question: str
    choice: str
    misconception: str
    right: str
    chosen_by: int
    answered_by: int
