"""Ops that join tensors along an axis, and ops that cut them apart."""

from typing import Any

import numpy as np

from minigraph.engine.ops import axes, slicing
from minigraph.engine.ops.op_def import Effect, OpType, Spec, like_first
from minigraph.engine.values import shapes
from minigraph.engine.values.buffers import (
    Value,
    allocate,
    has_aligned_rows,
    positions,
    share_if_aligned,
)
from minigraph.engine.values.errors import InvalidArgumentError, teaching
from minigraph.engine.values.shapes import Size


def _concat_rule(*inputs: Spec) -> Spec:
    *values, axis_input = inputs
    dtype, axis = values[0].dtype.base_dtype, axes.number(axis_input)
    ranked = [value.shape for value in values if value.shape is not None]
    if not ranked:
        return Spec(dtype, None)
    if not ranked[0]:
        what = "Can't concatenate scalars (use tf.stack instead)"
        raise ValueError(teaching(what, "concat extends an axis, and a scalar has none."))
    listed = " vs. ".join(shapes.brackets(value.shape) for value in values)
    with axes.rephrased(
        f"ConcatOp : Ranks of all input tensors should match: {listed}",
        "concat adds no axis. Give the pieces the same number, with tf.expand_dims.",
    ):
        parts = [shapes.with_rank(value.shape, len(ranked[0])) for value in values]
    if axis is None:
        return Spec(dtype, axes.unknown(parts[0]))
    at = axes.place(axis, len(parts[0]))
    with axes.rephrased(
        f"ConcatOp : Dimensions of inputs should match: {listed}",
        f"The pieces may differ along axis {at} only.",
    ):
        others = axes.merged(axes.spliced(part, at) for part in parts) or ()
    return Spec(dtype, (*others[:at], axes.total([part[at] for part in parts]), *others[at:]))


CONCAT = OpType(
    "ConcatV2",
    takes="*values:T axis:index",
    infer=_concat_rule,
    kernel=lambda *inputs: np.concatenate(inputs[:-1], int(inputs[-1])),
    effect=Effect.ALLOCATES,
    sentence="joins its inputs into {out}.",
    rearranges=True,
)


def _split_rule(dim: Spec, value: Spec, num_split: int) -> list[Spec]:
    axis, shape = axes.number(dim), value.shape
    if shape is None or axis is None:
        return [Spec(value.dtype.base_dtype, axes.unknown(shape))] * num_split
    at = axes.place(axis, len(shape))
    size = shape[at]
    if size is not None and size % num_split:
        what = (
            f"Dimension size must be evenly divisible by {num_split} but is {size}. "
            "Number of ways to split should evenly divide the split dimension"
        )
        raise ValueError(teaching(what, "For unequal pieces, give a list of their sizes."))
    piece = axes.spliced(shape, at, None if size is None else size // num_split)
    return [Spec(value.dtype.base_dtype, piece)] * num_split


def _cut(whole: Value, axis: int, places: Any) -> list[Value]:
    """Split an array. The pieces share its buffer if there is one, or if they are aligned rows."""
    pieces = np.split(whole, places, axis)
    share = len(pieces) == 1 or (axis in (0, -whole.ndim) and has_aligned_rows(whole))
    return pieces if share else list(map(allocate, pieces))


SPLIT = OpType(
    "Split",
    takes="split_dim:int32 value",
    infer=_split_rule,
    kernel=lambda dim, value, num_split: _cut(value, int(dim), num_split),
    effect=Effect.MAY_SHARE,
    sentence="cuts {1} into equal pieces.",
    rearranges=True,
)


def _piece_sizes(wanted: tuple[Size, ...], whole: Size) -> list[Size]:
    """The size of each piece. One wanted size may be -1, which means all that is left."""
    given = axes.total([size for size in wanted if size != -1])
    left = None if given is None or whole is None else whole - given
    if wanted.count(-1) > 1 or (left and (left < 0 or -1 not in wanted)):
        what = (
            f"Sum of output sizes must match the size of the original Tensor along the split "
            f"dimension: can't split axis of size {whole} into pieces of size {list(wanted)}"
        )
        raise ValueError(teaching(what, "The pieces use up the axis. One size may be -1."))
    return [left if size == -1 else size for size in wanted]


def _split_v_rule(value: Spec, sizes: Spec, dim: Spec, num_split: int) -> list[Spec]:
    axis, shape = axes.number(dim), value.shape
    if shape is None or axis is None:
        return [Spec(value.dtype.base_dtype, axes.unknown(shape))] * num_split
    at = axes.place(axis, len(shape))
    lengths = _piece_sizes(shapes.with_rank(axes.vector(sizes), num_split), shape[at])
    return [Spec(value.dtype.base_dtype, axes.checked(axes.spliced(shape, at, n))) for n in lengths]


def _split_v(value: Value, sizes: Value, dim: Value, num_split: int) -> list[Value]:
    lengths = _piece_sizes(tuple(sizes.tolist()), value.shape[int(dim)])
    return _cut(value, int(dim), np.array(lengths).cumsum()[:-1])


SPLIT_V = OpType(
    "SplitV",
    takes="value size_splits:index split_dim:int32",
    infer=_split_v_rule,
    kernel=_split_v,
    effect=Effect.MAY_SHARE,
    sentence="cuts {0} into pieces of sizes {1}.",
    recheck=True,
)


def _unpack_rule(value: Spec, num: int, axis: int) -> list[Spec]:
    shape = value.shape
    if shape is not None:
        at = axes.place(axis, len(shape))
        if shape[at] not in (None, num):
            what = (
                f"Dimension must be {num} but is {shape[at]}. "
                f"Input shape axis {at} must equal {num}, got shape {shapes.brackets(shape)}"
            )
            raise ValueError(teaching(what, "`num` is the size of the axis that is taken apart."))
        shape = axes.spliced(shape, at)
    return [Spec(value.dtype.base_dtype, shape)] * num


def _unpack(value: Value, num: int, axis: int) -> list[Value]:
    rows = list(np.moveaxis(value, axis, 0))
    share = axis in (0, -value.ndim) and has_aligned_rows(value)
    return rows if share else list(map(allocate, rows))


UNPACK = OpType(
    "Unpack",
    takes="value",
    infer=_unpack_rule,
    kernel=_unpack,
    effect=Effect.MAY_SHARE,
    sentence="makes a tensor of each row of {0}.",
    rearranges=True,
    recheck=True,
)


def _block_size(whole: Size, start: Size, length: Size) -> Size:
    """The size of a slice along one axis. A length of -1 means up to the end."""
    if length != -1:
        return length
    return None if whole is None or start is None else whole - start


def _slice_rule(x: Spec, begin: Spec, size: Spec) -> Spec:
    starts, lengths = axes.vector(begin), axes.vector(size)
    ranked = [given for given in (starts, lengths, x.shape) if given is not None]
    if not ranked:
        return Spec(x.dtype.base_dtype, None)
    columns = [shapes.with_rank(given, len(ranked[0])) for given in (x.shape, starts, lengths)]
    return Spec(x.dtype.base_dtype, axes.checked(tuple(map(_block_size, *columns))))


def _span(axis: int, whole: int, start: int, length: int) -> slice:
    """The Python slice for one axis of tf.slice, after checking its bounds."""
    if not 0 <= start <= whole:
        what = f"Expected begin[{axis}] in [0, {whole}], but got {start}"
    elif not -1 <= length <= whole - start:
        what = f"Expected size[{axis}] in [0, {whole - start}], but got {length}"
    else:
        return slice(start, None if length == -1 else start + length)
    advice = "tf.slice takes a start and a size for each axis, and stays inside the tensor."
    raise InvalidArgumentError.saying(what, advice)


def _slice(x: Value, begin: Value, size: Value) -> Value:
    columns = zip(x.shape, begin.tolist(), size.tolist(), strict=True)
    key: list[Any] = [_span(axis, *column) for axis, column in enumerate(columns)]
    return x[(*key, ...)]


SLICE = OpType(
    "Slice",
    takes="input begin:index size:index",
    infer=_slice_rule,
    kernel=lambda x, begin, size: share_if_aligned(_slice(x, begin, size), x),
    effect=Effect.MAY_SHARE,
    sentence="reads {out} out of {0}.",
    cells=lambda x, begin, size: _slice(positions(x), begin, size),
    rearranges=True,
)


def _unslice(shape: Value, *inputs: Value, layout: slicing.Layout) -> Value:
    """Put a slice's gradient at the slice's position in an array of zeros."""
    begin, end, strides, part = inputs
    whole = np.zeros(shape.tolist(), part.dtype)
    slicing.view(whole, begin, end, strides, layout)[...] = part
    return whole


STRIDED_SLICE_GRAD = OpType(
    "StridedSliceGrad",
    takes="shape:index begin:index end:index strides:index dy",
    infer=lambda shape, *inputs, layout: Spec(inputs[-1].dtype.base_dtype, axes.sizes(shape)),
    kernel=_unslice,
    effect=Effect.ALLOCATES,
    sentence="puts {4} where the slice was taken, with zeros around it.",
)


def _reverse_rule(x: Spec, axis: Spec) -> Spec:
    named = axes.vector(axis)
    if x.shape is not None:
        axes.distinct(named, len(x.shape), "'axis'[0] = {} is out of valid range")
    return like_first(x)


REVERSE = OpType(
    "ReverseV2",
    takes="tensor axis:index",
    infer=_reverse_rule,
    kernel=lambda x, axis: np.flip(x, tuple(axis.tolist())),
    effect=Effect.ALLOCATES,
    sentence="reverses {0} along the axes {1}.",
    rearranges=True,
)
