"""Recognizing a `while` loop that only waits for something to change.

Such a loop could repeat any number of times, so a search of all its orders would never end. If
a thread comes back to the same line with the same variables, and has changed nothing on the way,
then another iteration cannot matter until another thread changes something that the loop read.
"""

from collections.abc import Hashable, Iterator
from types import FrameType, ModuleType

import numpy as np

from minigraph.analysis.search.fingerprints import of_contents
from minigraph.analysis.threads.frames import is_in_while_loop, place_in_source, program_frames

_DEPTH = 2  # how far to look into lists and objects
_LONGEST = 50


def position_in_while_loop() -> Hashable:
    """Return the current thread's lines and variables, or None if it is in no `while` loop."""
    frames = list(program_frames())
    if not any(map(is_in_while_loop, frames)):
        return None
    return tuple((frame.f_code, place_in_source(frame), *_variables(frame)) for frame in frames)


def _variables(frame: FrameType) -> Iterator[Hashable]:
    names = frame.f_code.co_names
    used_globals = {name: frame.f_globals[name] for name in names if name in frame.f_globals}
    for name, value in (used_globals | dict(frame.f_locals)).items():
        if not name.startswith("__"):
            yield name, _summary(value, _DEPTH)


def _summary(value: object, depth: int) -> Hashable:
    if isinstance(value, int | float | str | bytes | np.generic | None):
        return repr(value)
    if isinstance(value, np.ndarray):
        return value.shape if value.dtype.hasobject else of_contents(value)
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple | set):
        items = list(value)[-_LONGEST:] if depth else []
        return len(value), *(_summary(item, depth - 1) for item in items)
    is_plain_object = type(value).__module__.partition(".")[0] not in ("minigraph", "threading")
    if depth and is_plain_object and not isinstance(value, ModuleType | type):
        return _summary(getattr(value, "__dict__", None), depth - 1)
    return type(value).__name__
