"""Whether a run of a game has met the game's goal."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from minigraph.engine.runtime.recorder import Run
from minigraph.engine.values import nest

SameFloat = Callable[[np.floating[Any], Any], bool]


def is_reached(goal: Any, run: Run, all_values: Sequence[Any] = ()) -> bool:
    """Return whether the run meets the goal: a value, a test of the value, or an error class.

    `all_values` are all the values that the run can return, if those are known. A value may then
    differ from the goal by a rounding error, provided that no other value is that close.
    """
    if is_error_class(goal):
        return isinstance(run.error, goal)
    if run.error:
        return False
    if callable(goal):
        verdicts = np.asarray(goal(run.value))
        return bool(verdicts.size and verdicts.all())
    if _result_matches(run.value, goal, _is_equal):
        return True
    close_values = sum(_result_matches(value, goal, _is_close) for value in all_values)
    return close_values == 1 and _result_matches(run.value, goal, _is_close)


def is_error_class(goal: Any) -> bool:
    return isinstance(goal, type) and issubclass(goal, BaseException)


def _result_matches(result: Any, goal: Any, same_float: SameFloat) -> bool:
    # A fetched op gives None. If only one tensor is fetched with it, the goal may be its value.
    values = [leaf for leaf in nest.flatten(result) if leaf is not None]
    candidates = [result, *values] if len(values) == 1 else [result]
    return any(_matches(value, goal, same_float) for value in candidates)


def _matches(value: Any, wanted: Any, same_float: SameFloat) -> bool:
    if isinstance(value, dict):
        if not isinstance(wanted, dict) or value.keys() != wanted.keys():
            return False
        return all(_matches(value[key], wanted[key], same_float) for key in value)
    if nest.is_nested(value) or np.ndim(value):
        if not (isinstance(wanted, list | tuple) or np.ndim(wanted)) or len(value) != len(wanted):
            return False
        return all(_matches(x, y, same_float) for x, y in zip(value, wanted, strict=True))
    if nest.is_nested(wanted) or np.ndim(wanted):
        return False
    if isinstance(value, np.floating) and np.asarray(wanted).dtype.kind in "iuf":
        return same_float(value, wanted)
    return bool(value == (wanted.encode() if isinstance(wanted, str) else wanted))


def _is_equal(value: np.floating[Any], wanted: Any) -> bool:
    return np.array_equal(value, value.dtype.type(wanted), equal_nan=True)


def _is_close(value: np.floating[Any], wanted: Any) -> bool:
    """Return whether the value matches, allowing for a goal like 0.3 that no float equals."""
    if _is_equal(value, wanted):
        return True
    is_a_float = Decimal(str(wanted)) == Decimal(float(value.dtype.type(wanted)))
    is_near = abs(value - wanted) <= 2 * abs(np.spacing(value))
    return bool(is_near) and not is_a_float and float(f"{value:.6g}") == float(str(wanted))
