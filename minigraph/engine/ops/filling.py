"""Ops that make a tensor out of a few numbers."""

import math
from typing import Any

import numpy as np

from minigraph.engine.ops import axes
from minigraph.engine.ops.op_def import Effect, OpType, Spec, like_first
from minigraph.engine.values import dtypes, shapes
from minigraph.engine.values.buffers import Value, zeros
from minigraph.engine.values.errors import teaching


def _fill_rule(dims: Spec, value: Spec) -> Spec:
    shapes.with_rank(value.shape, 0)
    return Spec(value.dtype.base_dtype, axes.sizes(dims))


FILL = OpType(
    "Fill",
    takes="dims:index value",
    infer=_fill_rule,
    kernel=lambda dims, value: np.full(dims.tolist(), value),
    effect=Effect.ALLOCATES,
    sentence="fills a new tensor of shape {0} with {1}.",
    recheck=True,
)

ZEROS_LIKE = OpType(
    "ZerosLike",
    takes="x",
    infer=like_first,
    kernel=lambda x: zeros(x.shape, x.dtype),
    effect=Effect.ALLOCATES,
    sentence="makes zeros in the shape of its input: {out}.",
    unread=1,
)


def _range_length(start: Any, limit: Any, delta: Any) -> int:
    if delta == 0:
        raise ValueError(teaching("Requires delta != 0", "A range cannot step by 0."))
    if (limit - start) * float(delta) < 0:
        what = "start <= limit when delta > 0" if delta > 0 else "start >= limit when delta < 0"
        advice = "Unlike Python's range, one that steps away from its limit is an error."
        raise ValueError(teaching(f"Requires {what}: {start}/{limit}", advice))
    if isinstance(start, int):
        return int(-((start - limit) // delta))
    length = (limit - start) / delta
    if not np.isfinite(length):
        raise ValueError(teaching("Requires a finite range", "A bound is inf or nan."))
    return math.ceil(float(length))


def _range_rule(*bounds: Spec) -> Spec:
    numbers = [axes.number(bound) for bound in bounds]
    dtype = bounds[0].dtype.base_dtype
    if None in numbers:
        return Spec(dtype, (None,))
    # Floats count their steps in their own precision.
    exact: Any = int if dtype.is_integer else dtype.as_numpy_dtype
    return Spec(dtype, (_range_length(*map(exact, numbers)),))


def _range(start: Value, limit: Value, delta: Value) -> Value:
    if start.dtype.kind == "i":
        return np.arange(int(start), int(limit), int(delta), dtype=start.dtype)
    steps: Value = np.arange(_range_length(start[()], limit[()], delta[()])) * delta + start
    return steps


RANGE = OpType(
    "Range",
    takes="start:T limit:T delta:T",
    infer=_range_rule,
    kernel=_range,
    effect=Effect.ALLOCATES,
    sentence="counts from {0} towards {1} in steps of {2}.",
    allows=(dtypes.float32, dtypes.float64, *dtypes.INDICES),
    recheck=True,
)


def _lin_space_rule(start: Spec, stop: Spec, num: Spec) -> Spec:
    shapes.with_rank(shapes.merge(start.shape, stop.shape), 0)
    count = axes.number(num)
    if count is not None and count < 1:
        raise ValueError(teaching(f"Requires num > 0: {count}", "Ask for at least one point."))
    return Spec(start.dtype.base_dtype, (count,))


LIN_SPACE = OpType(
    "LinSpace",
    takes="start:T stop:T num:index",
    infer=_lin_space_rule,
    kernel=lambda start, stop, num: np.linspace(float(start), float(stop), int(num)),
    effect=Effect.ALLOCATES,
    sentence="spaces {2} points evenly from {0} to {1}.",
    allows=(dtypes.float32, dtypes.float64),
    recheck=True,
)


def _one_hot_rule(indices: Spec, depth: Spec, on: Spec, off: Spec, axis: int) -> Spec:
    shapes.with_rank(shapes.merge(on.shape, off.shape), 0)
    if indices.shape is None:
        return Spec(on.dtype.base_dtype, None)
    at = axes.place(axis, len(indices.shape) + 1)
    shape = (*indices.shape[:at], axes.number(depth), *indices.shape[at:])
    return Spec(on.dtype.base_dtype, axes.checked(shape))


def _one_hot(indices: Value, depth: Value, on: Value, off: Value, axis: int) -> Value:
    """Make a one-hot row for each index. An index that is out of range gives a row of `off`."""
    rows = np.full((indices.size, int(depth)), off)
    flat = indices.ravel()
    fits = (flat >= 0) & (flat < depth)
    rows[fits, flat[fits]] = on
    return np.moveaxis(rows.reshape(*indices.shape, int(depth)), -1, axis)


ONE_HOT = OpType(
    "OneHot",
    takes="indices depth:int32 on_value:T off_value:T",
    infer=_one_hot_rule,
    kernel=_one_hot,
    effect=Effect.ALLOCATES,
    sentence="marks the places {0} in rows of {1}, giving {out}.",
    recheck=True,
)
