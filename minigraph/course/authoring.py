"""The public names for writing predictions and exercises. docs/exercises.md shows how."""

from minigraph.course.expectations import expect, expect_equal
from minigraph.course.inputs import varied
from minigraph.course.lesson import Lesson
from minigraph.course.random_runs import Scenario, compare_runs
from minigraph.course.trial import Trial
from minigraph.course.verifying import verify

__all__ = [
    "Lesson",
    "Scenario",
    "Trial",
    "compare_runs",
    "expect",
    "expect_equal",
    "varied",
    "verify",
]
