"""Ops on text, which a tensor holds as bytes."""

from typing import Any

import numpy as np

from minigraph.engine.ops import axes
from minigraph.engine.ops.op_def import Effect, OpType, Spec
from minigraph.engine.values import dtypes
from minigraph.engine.values.buffers import Value
from minigraph.engine.values.dtypes import DType
from minigraph.engine.values.errors import InvalidArgumentError


def _as_string(x: Value, pattern: bytes) -> Any:
    if x.dtype.kind == "b":
        return np.frompyfunc(lambda truth: b"true" if truth else b"false", 1, 1)(x)
    return np.frompyfunc(lambda number: pattern % number, 1, 1)(x)


AS_STRING = OpType(
    "AsString",
    takes="input:T",
    infer=lambda x, pattern: Spec(dtypes.string, x.shape),
    kernel=_as_string,
    effect=Effect.ALLOCATES,
    sentence="writes {0} as text: {out}.",
    allows=(*dtypes.REALS, dtypes.bool_),
)


def _to_number(texts: Value, out_type: DType) -> Any:
    def parse(text: bytes) -> float:
        try:
            return int(text) if out_type.is_integer else float(text)
        except ValueError:
            what = "StringToNumberOp could not correctly convert string: "
            what += text.decode(errors="replace")
            raise InvalidArgumentError.saying(what, f"That is no {out_type.name}.") from None

    return np.frompyfunc(parse, 1, 1)(texts)


STRING_TO_NUMBER = OpType(
    "StringToNumber",
    takes="string_tensor:string",
    infer=lambda texts, out_type: Spec(out_type, texts.shape),
    kernel=_to_number,
    effect=Effect.ALLOCATES,
    sentence="reads {0} as a number: {out}.",
)


def _join_rule(*inputs: Spec, separator: bytes) -> Spec:
    """The shape rule of StringJoin. Scalars broadcast, and all other inputs have one shape."""
    others = [x.shape for x in inputs if x.shape != ()]
    return Spec(dtypes.string, axes.merged(others or [()]))


def _join(*inputs: Value, separator: bytes) -> Any:
    return np.frompyfunc(lambda *texts: separator.join(texts), len(inputs), 1)(*inputs)


STRING_JOIN = OpType(
    "StringJoin",
    takes="*inputs:string",
    infer=_join_rule,
    kernel=_join,
    effect=Effect.ALLOCATES,
    sentence="joins its inputs into {out}.",
    recheck=True,
)

STRING_LENGTH = OpType(
    "StringLength",
    takes="input:string",
    infer=lambda texts: Spec(dtypes.int32, texts.shape),
    kernel=np.frompyfunc(len, 1, 1),
    effect=Effect.ALLOCATES,
    sentence="counts the bytes of {0}: {out}.",
)
