"""Finding the user's line behind an op or a run."""

import linecache
import opcode
import os
import re
import sys
from functools import lru_cache
from types import CodeType, FrameType
from typing import NamedTuple

_NOT_THE_USER = ("minigraph.", "contextlib", "threading")
# A package of minigraph that holds example programs adds its name here when it is imported.
counted_as_user_code: list[str] = []
_CALLERS_KEPT = 6
_CACHE = opcode.opmap["CACHE"]
_LIBRARY = re.compile(
    rf"^<frozen|^{re.escape(os.path.dirname(os.__file__))}|\b(site|dist)-packages\b"
)

Spot = tuple[CodeType, int]  # code, and the offset of one instruction in it


class Origin(NamedTuple):
    """The place in the user's code where an op was built or a run was started."""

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
    """The innermost line of the user's code on the current call stack."""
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
    """Whether the file is part of the standard library or of an installed package."""
    return bool(_LIBRARY.search(file))


def _users_frame(frame: FrameType | None) -> FrameType | None:
    """The first frame, from this one outwards, that runs the user's code."""
    while frame and _is_internal(frame.f_globals.get("__name__", "")):
        frame = frame.f_back
    return frame


@lru_cache(maxsize=1024)
def _is_internal(module: str) -> bool:
    return module.startswith(_NOT_THE_USER) and not module.startswith(tuple(counted_as_user_code))


def _spot(frame: FrameType) -> Spot:
    code = frame.f_code
    return code, _start_of_instruction(code.co_code, frame.f_lasti)


@lru_cache(maxsize=1024)
def _start_of_instruction(code: bytes, offset: int) -> int:
    """The offset at which an instruction starts.

    After Python has specialized a function, `f_lasti` can point into an instruction's inline cache.
    """
    while code[offset] == _CACHE:
        offset -= 2
    return offset
