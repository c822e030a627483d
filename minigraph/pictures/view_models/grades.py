"""What the pages of a graded class show."""

from typing import NamedTuple


class Feedback(NamedTuple):
    lesson: str
    exercise: str
    points: float  # that it is worth
    passed: bool
    message: str
    stepper: str  # HTML, or nothing


class ExerciseTally(NamedTuple):
    lesson: str
    exercise: str
    passed: int
    failed: int
    untried: int
    commonest_message: str


class WrongChoice(NamedTuple):
    question: str
    choice: str
    misconception: str
    right: str
    chosen_by: int
    answered_by: int
