"""Compares an answer's values with the expected ones, and describes any difference."""

import textwrap
from typing import Any

import numpy as np

from minigraph.analysis.recording import Recording
from minigraph.engine.graph.nodes import Operation
from minigraph.engine.graph.operators import Operand

TOLERANCE = 1e-5  # between floats, relative and absolute
LONGEST_VALUE = 200  # characters, in a message


class Failure(Exception):
    """The answer is wrong. `recording` may hold a schedule that shows it, at `step`."""

    def __init__(
        self, message: str, recording: Recording | None = None, step: int | None = None
    ) -> None:
        super().__init__(message)
        self.recording = recording
        self.step = step


def expect(condition: object, message: str) -> None:
    """Fail the answer with this message unless the condition holds."""
    if not condition:
        raise Failure(message)


def expect_equal(actual: Any, wanted: Any, what: str, advice: str = "") -> None:
    """Fail the answer unless the values agree. `what` names the value, as in "the total"."""
    if not same(actual, wanted):
        raise Failure(f"{mismatch(what, actual, wanted)} {advice}".strip())


def mismatch(what: str, actual: Any, wanted: Any) -> str:
    return f"{what[:1].upper()}{what[1:]} is {shown(actual)}, but should be {shown(wanted)}."


def same(actual: Any, wanted: Any) -> bool:
    """Compare two values. Lists, tuples and arrays are alike, and floats need only be close."""
    actual, wanted = _plain(actual), _plain(wanted)
    if isinstance(actual, Operand):
        return actual is wanted
    if isinstance(actual, list) and isinstance(wanted, list):
        return len(actual) == len(wanted) and all(map(same, actual, wanted))
    if isinstance(actual, dict) and isinstance(wanted, dict):
        return actual.keys() == wanted.keys() and all(same(actual[k], wanted[k]) for k in wanted)
    if {type(actual), type(wanted)} in ({float}, {float, int}):
        return bool(np.isclose(actual, wanted, TOLERANCE, TOLERANCE, equal_nan=True))
    return bool(actual == wanted)


def shown(value: Any) -> str:
    """Format a value for a message. The text is short, and the same in every process."""
    return textwrap.shorten(_written(value), LONGEST_VALUE, placeholder=" ...")


def _written(value: Any) -> str:
    match _plain(value):
        case float(number):
            return repr(float(f"{number:.7g}"))
        case list(items):
            return f"[{', '.join(map(_written, items[:LONGEST_VALUE]))}]"
        case dict(items):
            pairs = (f"{_written(key)}: {_written(item)}" for key, item in items.items())
            return f"{{{', '.join(pairs)}}}"
        case set(items) | frozenset(items) if items:
            return f"{{{', '.join(sorted(map(_written, items)))}}}"
        case Operand() | Operation():
            return repr(value)
        case other:
            return f"a {type(other).__name__}" if " at 0x" in repr(other) else repr(other)


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return list(value) if isinstance(value, tuple) else value
