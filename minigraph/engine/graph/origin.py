"""Finding the user's line behind an op or a run."""

import linecache
import opcode
import os
import re
import sys
from functools import lru_cache
from types import CodeType, FrameType
from typing import NamedTuple

# The course is left out, because its programs stand for the user's.
_OUR_ROOMS = ("engine", "tf", "analysis", "pictures", "tools")
_NOT_THE_USER = (*(f"minigraph.{room}" for room in _OUR_ROOMS), "contextlib", "threading")
_CALLERS_KEPT = 6
_CACHE = opcode.opmap["CACHE"]
_LIBRARY = re.compile(
    rf"^<frozen|^{re.escape(os.path.dirname(os.__file__))}|\b(site|dist)-packages\b"
)

Spot = tuple[CodeType, int]  # with an instruction's offset, which says which expression it was


class Origin(NamedTuple):
    file: str = ""
    line: int = 0
    text: str = ""
    callers: tuple[Spot, ...] = ()  # the user's calls that led there, innermost first
    code: CodeType | None = None
    instruction: int = 0

    def __str__(self) -> str:
        if not self.line:
            return self.text or "an unknown line"
        return f"line {self.line}: {self.text}".rstrip(": ")


def here() -> Origin:
    """The innermost line on the stack that is not the engine's own."""
    frame = _users_frame(sys._getframe(1))
    if frame is None:
        return Origin()
    callers: list[Spot] = []
    callee = frame
    while callee.f_code.co_name != "<module>" and len(callers) < _CALLERS_KEPT:
        caller = _users_frame(callee.f_back)
        if caller is None or is_library(caller.f_code.co_filename):
            break
        callers.append(_spot(caller))
        callee = caller
    file, line = frame.f_code.co_filename, frame.f_lineno
    return Origin(file, line, linecache.getline(file, line).strip(), tuple(callers), *_spot(frame))


@lru_cache(maxsize=1024)
def is_library(file: str) -> bool:
    """Python's own, or an installed package's, wherever that was installed."""
    return bool(_LIBRARY.search(file))


def _users_frame(frame: FrameType | None) -> FrameType | None:
    while frame and frame.f_globals.get("__name__", "").startswith(_NOT_THE_USER):
        frame = frame.f_back
    return frame


def _spot(frame: FrameType) -> Spot:
    code = frame.f_code
    return code, _start_of_instruction(code.co_code, frame.f_lasti)


@lru_cache(maxsize=1024)
def _start_of_instruction(code: bytes, offset: int) -> int:
    """Once Python has sped a function up, `f_lasti` can point past it."""
    while code[offset] == _CACHE:
        offset -= 2
    return offset
