"""Whether a run ended as someone hoped."""

from typing import Any

import numpy as np

from minigraph.engine.runtime.recorder import Run
from minigraph.engine.values import nest


def is_reached(goal: Any, run: Run) -> bool:
    """A goal is the value wanted, a test of the value, or the class of error wanted."""
    if is_error_class(goal):
        return isinstance(run.error, goal)
    if run.error:
        return False
    if callable(goal):
        verdicts = np.asarray(goal(run.value))
        return bool(verdicts.size and verdicts.all())
    # Beside ops, which give None, one tensor's value can stand for the whole result.
    values = [leaf for leaf in nest.flatten(run.value) if leaf is not None]
    return _matches(run.value, goal) or (len(values) == 1 and _matches(values[0], goal))


def is_error_class(goal: Any) -> bool:
    return isinstance(goal, type) and issubclass(goal, BaseException)


def _matches(value: Any, wanted: Any) -> bool:
    if isinstance(value, dict):
        alike = isinstance(wanted, dict) and value.keys() == wanted.keys()
        return alike and all(_matches(value[key], wanted[key]) for key in value)
    if nest.is_nested(value) or np.ndim(value):
        alike = isinstance(wanted, list | tuple) or bool(np.ndim(wanted))
        return alike and len(value) == len(wanted) and all(map(_matches, value, wanted))
    if nest.is_nested(wanted) or np.ndim(wanted):
        return False
    if isinstance(value, np.floating) and np.asarray(wanted).dtype.kind in "iuf":
        if np.array_equal(value, value.dtype.type(wanted), equal_nan=True):
            return True
        # A sum such as 0.1 + 0.2 may be off by a rounding, but only in digits that are not shown.
        is_rounding = abs(value - wanted) <= min(2 * abs(np.spacing(value)), 0.5)
        return bool(is_rounding) and f"{value:.7g}" == f"{wanted:.7g}"
    return bool(value == (wanted.encode() if isinstance(wanted, str) else wanted))
