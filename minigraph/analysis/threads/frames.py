"""What a thread's Python frames say about the code that it is running."""

import dis
import sys
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType, FrameType

from minigraph.engine.graph.origin import Origin, is_library

_OUR_MODULES = ("minigraph.analysis", "minigraph.engine", "minigraph.tools")


def program_frames() -> Iterator[FrameType]:
    """Yield the current thread's frames, innermost first, without Python's and the engine's."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        module = frame.f_globals.get("__name__", "")
        is_the_users = not (module.startswith(_OUR_MODULES) or is_library(frame.f_code.co_filename))
        if is_the_users or is_tensorflows(frame):
            yield frame
        frame = frame.f_back


def is_tensorflows(frame: FrameType) -> bool:
    """Return whether the frame is in minigraph's `tf`, such as a queue runner's loop."""
    return bool(frame.f_globals.get("__name__", "").startswith("minigraph.tf"))


def is_in_while_loop(frame: FrameType) -> bool:
    return any(frame.f_lasti in loop for loop in while_loops(frame.f_code))


def place_in_source(frame: FrameType) -> object:
    """Return the lines and columns of the expression that a frame is evaluating."""
    return _positions(frame.f_code)[frame.f_lasti // 2]


@lru_cache(maxsize=1024)
def _positions(code: CodeType) -> list[object]:
    return list(code.co_positions())


def discards_result(caller: FrameType) -> bool:
    """Return whether the call that a frame is making is a statement, whose value is not used."""
    return _next_instruction(caller.f_code, caller.f_lasti) == "POP_TOP"


@lru_cache(maxsize=1024)
def decides(call: Origin, later: Origin) -> bool:
    """Return whether a test of one call's value can skip a later call in the same function."""
    if call.code is None or call.code is not later.code:
        return False
    between = [
        x
        for x in dis.get_instructions(call.code)
        if call.instruction < x.offset < later.instruction
    ]
    names, lines = set(), {call.line}  # that hold or use the value
    for x in between:
        line = x.positions.lineno if x.positions else None
        if x.opname.startswith("STORE") and line == call.line:
            names.add(x.argval)
        elif x.opname.startswith("LOAD") and isinstance(x.argval, str) and x.argval in names:
            lines.add(line or 0)
        elif x.opname.startswith("POP_JUMP") and line in lines and x.argval > later.instruction:
            return True
    return False


@lru_cache(maxsize=1024)
def _next_instruction(code: CodeType, offset: int) -> str:
    return next((x.opname for x in dis.get_instructions(code) if x.offset > offset), "")


@lru_cache(maxsize=1024)
def while_loops(code: CodeType) -> list[range]:
    """Return the offsets of each loop that does not begin by taking an item from an iterator."""
    instructions = list(dis.get_instructions(code))
    for_loops = {x.offset for x in instructions if x.opname == "FOR_ITER"}
    for_loops |= {x - 2 for x in for_loops}  # a long loop begins with an EXTENDED_ARG
    jumps = [x for x in instructions if "JUMP_BACKWARD" in x.opname]
    return [range(x.argval, x.offset) for x in jumps if x.argval not in for_loops]
