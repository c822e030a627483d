"""Assert, Print and PrintV2. Like any op, each acts only in a run that needs it."""

import sys
from collections import Counter
from collections.abc import Sequence
from typing import Any, TextIO
from weakref import WeakKeyDictionary

from minigraph.engine.ops.op_def import Effect, KernelContext, OpType, Role, like_first, no_outputs
from minigraph.engine.values import dtypes
from minigraph.engine.values.buffers import Value
from minigraph.engine.values.errors import InvalidArgumentError
from minigraph.engine.values.literals import coerce
from minigraph.engine.values.printing import both_ends, first_elements
from minigraph.engine.values.resources import State
from minigraph.engine.values.shapes import brackets


def assertion_failed(data: Sequence[Value], summarize: int, advice: str) -> InvalidArgumentError:
    shown = " ".join(first_elements(value, summarize) for value in data)
    return InvalidArgumentError.saying(f"assertion failed: {shown}", advice)


def _assert(condition: Value, *data: Value, summarize: int) -> tuple[()]:
    if condition.ndim:
        what = f"In[0] should be a scalar: {brackets(condition.shape)}"
        raise InvalidArgumentError.saying(what, "Assert takes one boolean. Use tf.reduce_all.")
    if not condition:
        advice = "The condition was false in this run. In brackets is the data given with it."
        raise assertion_failed(data, summarize, advice)
    return ()


ASSERT = OpType(
    "Assert",
    takes="condition:bool *data",
    infer=no_outputs,
    kernel=_assert,
    effect=Effect.SHARES,
    sentence="checks its condition, which is {0}.",
    role=Role.CHECK,
)

# How often each Print has printed in each session. Like the text itself, no replay changes it.
_times_printed: WeakKeyDictionary[State, Counter[str]] = WeakKeyDictionary()


def _print(
    context: KernelContext, value: Value, *data: Value, message: str, first_n: int, summarize: int
) -> Value:
    def write(line: Value) -> bool:
        """Print the line unless `first_n` is used up, and return whether it was printed."""
        times = _times_printed.setdefault(context.state, Counter())
        times[context.name] += 1
        if 0 <= first_n < times[context.name]:
            return False
        sys.stderr.write(line.item().decode())
        return True

    line = message + "".join(first_elements(datum, summarize) for datum in data)
    context.call(write, [coerce(f"{line}\n", dtypes.string)])
    return value


PRINT = OpType(
    "Print",
    takes="input *data",
    infer=like_first,
    kernel=_print,
    effect=Effect.SHARES,
    sentence="prints its data, and passes on {0} without copying it.",
    unread=1,
    role=Role.MESSAGE,
    needs_context=True,
)


def _print_v2(
    context: KernelContext, *data: Value, pieces: Sequence[str], summarize: int, output_stream: str
) -> tuple[()]:
    def write(text: Value) -> None:
        stream: TextIO = getattr(sys, output_stream)
        stream.write(text.item().decode())

    shown: list[Any] = [both_ends(datum, summarize) for datum in data]
    if len(data) == 1 and not pieces[0] and data[0].dtype.hasobject and not data[0].ndim:
        shown = [shown[0][1:-1]]  # a string by itself has no quotes
    text = "".join(piece + gap for piece, gap in zip(pieces, [*shown, ""], strict=True))
    context.call(write, [coerce(text, dtypes.string)])
    return ()


PRINT_V2 = OpType(
    "PrintV2",
    takes="*input",
    infer=no_outputs,
    kernel=_print_v2,
    effect=Effect.SHARES,
    sentence="prints its inputs.",
    role=Role.MESSAGE,
    needs_context=True,
)

PRINTS = (PRINT, PRINT_V2)  # each calls Python with one argument: the text
