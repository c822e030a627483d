"""Ops that return a tensor's shape or size, and ops that change its axes."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from minigraph.engine.ops import axes
from minigraph.engine.ops.op_def import Effect, OpType, Spec
from minigraph.engine.values import shapes
from minigraph.engine.values.buffers import Value
from minigraph.engine.values.dtypes import DType
from minigraph.engine.values.errors import InvalidArgumentError, teaching
from minigraph.engine.values.shapes import Shape, brackets

_ONLY_REGROUPS = "A reshape only regroups elements: it adds and drops none."


def _measuring(name: str, infer: Callable[..., Spec], measure: Callable[[Value], Any]) -> OpType:
    return OpType(
        name,
        takes="input",
        infer=infer,
        kernel=lambda x, out_type: np.array(measure(x)),
        effect=Effect.ALLOCATES,
        sentence=f"finds the {name.lower()} of its input: {{out}}.",
        unread=1,
    )


def _shape_rule(x: Spec, out_type: DType) -> Spec:
    if x.shape is None:
        return Spec(out_type, (None,))
    sizes = np.array(x.shape, out_type.numpy if shapes.is_known(x.shape) else object)
    return Spec(out_type, sizes.shape, sizes)


SHAPE = _measuring("Shape", _shape_rule, np.shape)
SIZE = _measuring("Size", lambda x, out_type: Spec(out_type, ()), np.size)
RANK = _measuring("Rank", lambda x, out_type: Spec(out_type, ()), np.ndim)


def _regrouping(
    name: str, takes: str, new_shape: Callable[..., Shape], kernel: Callable[..., Value], does: str
) -> OpType:
    """Declare an op whose output is its input's buffer, in another shape."""

    def infer(x: Spec, *inputs: Spec, **attrs: Any) -> Spec:
        return Spec(x.dtype.base_dtype, new_shape(x.shape, *inputs, **attrs))

    sentence = f"{does}, without copying: {{out}}."
    return OpType(name, takes, infer, kernel, Effect.SHARES, sentence, unread=1, rearranges=True)


def _reshaped(shape: Shape, wanted: Spec) -> Shape:
    target = axes.vector(wanted)
    if target is None:
        return None
    given = axes.checked(tuple(size for size in target if size != -1))
    missing = None
    if shape is not None and shapes.is_known(given) and target.count(-1) < 2:
        count, product = math.prod(size for size in shape if size is not None), math.prod(given)
        if shapes.is_known(shape):
            missing = _missing_size(count, product, target)
        elif -1 not in target and count and product % count:
            what = f"Dimension size must be evenly divisible by {count} but is {product}"
            raise ValueError(teaching(what, _ONLY_REGROUPS))
    return tuple(missing if size == -1 else size for size in target)


def _missing_size(count: int, product: int, target: tuple[int | None, ...]) -> int:
    """The size that -1 stands for. Raises ValueError unless `count` elements fit the target."""
    requested = f"Input to reshape is a tensor with {count} values, but the requested shape"
    if -1 not in target and count != product:
        what = f"Cannot reshape a tensor with {count} elements to shape {brackets(target)} "
        what += f"({product} elements). {requested} has {product}"
    elif -1 in target and (not product or count % product):
        what = f"Dimension size must be evenly divisible by {product} but is {count}. "
        what += f"{requested} requires a multiple of {product}"
    else:
        return count // (product or 1)
    raise ValueError(teaching(what, _ONLY_REGROUPS))


def _reshape(x: Value, shape: Value) -> Value:
    sizes = shape.tolist()
    if shape.ndim != 1 or min(sizes, default=0) < -1:
        raise ValueError  # NumPy would accept these; the shape rule says what is wrong
    if sizes.count(-1) > 1:
        advice = "One size can be worked out from the others; two cannot. Use tf.shape(x)[axis]."
        raise InvalidArgumentError.saying("Only one input size may be -1", advice)
    return x.reshape(sizes)


def _squeezed(shape: Shape, axis: tuple[int, ...]) -> Shape:
    if shape is None or (not axis and None in shape):
        return None
    rank = len(shape)
    dropped = [axes.place(a, rank, f"squeeze_dims[0] not in [-{rank},{rank}).") for a in axis]
    for at in dropped:
        if shape[at] not in (None, 1):
            what = f"Can not squeeze dim[{at}], expected a dimension of 1, got {shape[at]}"
            raise ValueError(teaching(what, "Squeezing drops no data. Index or reduce that axis."))
    return tuple(n for at, n in enumerate(shape) if (at not in dropped if axis else n != 1))


def _expanded(shape: Shape, dim: Spec) -> Shape:
    if shape is None or dim.known is None:
        return axes.unknown(shape, 1)
    axis, rank = dim.known.item(), len(shape)
    at = axes.place(axis, rank + 1, f"dim {axis} not in the interval [{-rank - 1}, {rank}].")
    return (*shape[:at], 1, *shape[at:])


RESHAPE = _regrouping("Reshape", "tensor shape:index", _reshaped, _reshape, "regroups {0}")
SQUEEZE = _regrouping(
    "Squeeze", "input", _squeezed, lambda x, axis: x.squeeze(axis or None), "drops axes of size 1"
)
EXPAND_DIMS = _regrouping(
    "ExpandDims",
    "input dim:index",
    _expanded,
    lambda x, dim: np.expand_dims(x, dim.item()),
    "adds an axis of size 1",
)


def _transpose_rule(x: Spec, perm: Spec) -> Spec:
    order = axes.vector(perm)
    if x.shape is None or not shapes.is_known(order):
        return Spec(x.dtype.base_dtype, axes.unknown(order if x.shape is None else x.shape))
    rank = len(x.shape)
    advice = f"perm lists each of the input's {rank} axes once, counting from 0."
    if len(order) != rank:
        raise ValueError(teaching(f"Dimension must be {rank} but is {len(order)}", advice))
    axes.distinct(order, rank, f"perm dim {{}} is out of range of input rank {rank}")
    return Spec(x.dtype.base_dtype, tuple(x.shape[axis] for axis in order))


TRANSPOSE = OpType(
    "Transpose",
    takes="x perm:index",
    infer=_transpose_rule,
    kernel=lambda x, perm: x.transpose(perm.tolist()),
    effect=Effect.MAY_SHARE,
    sentence="puts the axes of {0} in the order {1}.",
    rearranges=True,
)

INVERT_PERMUTATION = OpType(
    "InvertPermutation",
    takes="x:index",
    infer=lambda x: Spec(x.dtype.base_dtype, shapes.with_rank(x.shape, 1)),
    kernel=lambda x: np.argsort(x % max(len(x), 1)),
    effect=Effect.ALLOCATES,
    sentence="finds the order that undoes {0}: {out}.",
)
