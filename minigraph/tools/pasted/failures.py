"""Making a pasted program's error readable: the user's frames, and a hint where one helps."""

import linecache
import re
from traceback import extract_tb

from minigraph.engine.graph.tracebacks import OUR_FOLDER, without_frames
from minigraph.engine.values.errors import EngineFault
from minigraph.tools.pasted.imports import missing_names

HIDDEN_FILES = (OUR_FOLDER, "<frozen importlib")

# The class of an error, a pattern in its message or its line, and what to tell the user.
HINTS = [
    (
        SyntaxError,
        r"invalid character '[\u2018\u2019\u201c\u201d\u2013\u2014\u2212]'",
        "A web page or a word processor has put in typographic quotes or dashes. "
        "Retype them as plain ', \" or -.",
    ),
    (SyntaxError, r"(?m)^\s*[%!]+\w", "This line is an IPython command, not Python. Remove it."),
]


def make_readable(error: BaseException) -> None:
    """Drop minigraph's frames from the error and those chained to it, and add any hint."""
    _hide_frames(error, seen=set())
    if lacked := _lacked_method(error):
        error.add_note(f"minigraph does not have {lacked}. It covers a part of TensorFlow 1.15.")
    text = f"{error}\n{_failing_line(error)}"
    for kind, pattern, hint in HINTS:
        if isinstance(error, kind) and re.search(pattern, text):
            error.add_note(hint)
            return


def list_missing_names(error: BaseException, filename: str) -> None:
    """Add a note to the error that lists the program's other names that minigraph lacks."""
    if isinstance(error, AttributeError | ImportError) and (
        "minigraph does not have" in str(error) or _lacked_method(error)
    ):
        others = [
            x
            for x in missing_names("".join(linecache.getlines(filename)))
            if f"{x}." not in str(error)
        ]
        if others:
            error.add_note(
                f"The program also uses these, which minigraph lacks: {', '.join(others)}."
            )


def _lacked_method(error: BaseException) -> str | None:
    """Return "Class.name" if Python raised this AttributeError about a minigraph object.

    minigraph's own errors give None. They have no `name`, and already explain the problem.
    """
    if not isinstance(error, AttributeError) or not error.name or "\n" in str(error):
        return None
    owner = error.obj if isinstance(error.obj, type) else type(error.obj)
    return f"{owner.__name__}.{error.name}" if owner.__module__.startswith("minigraph.") else None


def _failing_line(error: BaseException) -> str | None:
    if isinstance(error, SyntaxError):
        return error.text
    frames = extract_tb(error.__traceback__)
    return frames[-1].line if frames else None


def _hide_frames(error: BaseException | None, seen: set[int]) -> None:
    if error is None or id(error) in seen or isinstance(error, EngineFault):
        return
    seen.add(id(error))
    error.__traceback__ = without_frames(error.__traceback__, HIDDEN_FILES)
    _hide_frames(error.__cause__, seen)
    _hide_frames(error.__context__, seen)
