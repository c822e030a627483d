"""Finding the user's line behind an op or a run."""

import linecache
import os
import sys
from types import CodeType, FrameType, TracebackType
from typing import NamedTuple

OUR_FOLDER = os.path.dirname(os.path.dirname(__file__)) + os.sep

_ENGINE = ("values", "graph", "runtime", "tf", "analysis", "tools")
_NOT_THE_USER = (*(f"minigraph.{floor}" for floor in _ENGINE), "contextlib", "threading")
_CALLERS_KEPT = 3


class Origin(NamedTuple):
    file: str = ""
    line: int = 0
    text: str = ""
    callers: tuple[
        tuple[str, int], ...
    ] = ()  # where the next few callers stood, to tell calls apart
    code: CodeType | None = None
    instruction: int = 0  # its offset in `code`, which says which expression on the line it was

    def __str__(self) -> str:
        return f"line {self.line}: {self.text}".rstrip(": ") if self.line else "an unknown line"


def here() -> Origin:
    """The innermost line on the stack that is not the engine's own."""
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_globals.get("__name__", "").startswith(_NOT_THE_USER):
        frame = frame.f_back
    if frame is None:
        return Origin()
    code, instruction = frame.f_code, frame.f_lasti
    file, line = code.co_filename, frame.f_lineno
    callers: list[tuple[str, int]] = []
    caller = frame.f_back
    while caller and len(callers) < _CALLERS_KEPT:
        callers.append((caller.f_code.co_filename, caller.f_lasti))
        caller = caller.f_back
    text = linecache.getline(file, line).strip()
    return Origin(file, line, text, tuple(callers), code, instruction)


def without_frames(traceback: TracebackType | None, files: tuple[str, ...]) -> TracebackType | None:
    """The traceback, less the frames whose file names start in one of these ways."""
    kept = []
    while traceback is not None:
        if not traceback.tb_frame.f_code.co_filename.startswith(files):
            kept.append(traceback)
        traceback = traceback.tb_next
    for entry in reversed(kept):
        traceback = TracebackType(traceback, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
    return traceback
