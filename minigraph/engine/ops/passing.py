"""Ops whose output equals their input. They copy it, check it, or stop its gradient."""

from typing import Any

import numpy as np

from minigraph.engine.ops.op_def import Effect, OpType, Spec, like_first
from minigraph.engine.ops.sources import passing
from minigraph.engine.values import dtypes, shapes
from minigraph.engine.values.buffers import Value
from minigraph.engine.values.errors import InvalidArgumentError
from minigraph.engine.values.shapes import Shape, brackets

STOP_GRADIENT = passing("StopGradient", "passes on {0}, and lets no gradient back.")

IDENTITY_N = OpType(
    "IdentityN",
    takes="*input",
    infer=lambda *inputs: [like_first(x) for x in inputs],
    kernel=lambda *inputs: inputs,
    effect=Effect.SHARES,
    sentence="waits for all of its inputs, and passes them on without copying.",
    unread=2**31,  # however many there are
)


def _check_numerics(x: Value, message: str) -> Value:
    found = [name for name, test in (("Inf", np.isinf), ("NaN", np.isnan)) if test(x).any()]
    if found:
        what = f"{message} : Tensor had {' and '.join(found)} values"
        advice = "Look upstream for log(0), a division by 0, or a learning rate that is too large."
        raise InvalidArgumentError.saying(what, advice)
    return x


CHECK_NUMERICS = OpType(
    "CheckNumerics",
    takes="tensor:T",
    infer=like_first,
    kernel=_check_numerics,
    effect=Effect.SHARES,
    sentence="checks that {0} is finite, and passes it on without copying.",
    allows=dtypes.FLOATS,
    opaque=True,
)


def _ensure_shape(x: Value, shape: Shape) -> Value:
    if not shapes.compatible(x.shape, shape):
        what = f"Shape of tensor {brackets(x.shape)} is not compatible with expected shape"
        advice = "Unlike set_shape, ensure_shape checks the value that arrives."
        raise InvalidArgumentError.saying(f"{what} {brackets(shape)}.", advice)
    return x


ENSURE_SHAPE = OpType(
    "EnsureShape",
    takes="input",
    infer=lambda x, shape: Spec(x.dtype.base_dtype, shapes.merge(x.shape, shape)),
    kernel=_ensure_shape,
    effect=Effect.SHARES,
    sentence="checks the shape of {0}, and passes it on without copying.",
    unread=1,
)


def _copying(name: str, takes: str, **more: Any) -> OpType:
    return OpType(name, takes, like_first, np.copy, Effect.ALLOCATES, "copies {0}.", **more)


SNAPSHOT = _copying("Snapshot", "input")
DEEP_COPY = _copying("DeepCopy", "x", opaque=True)
