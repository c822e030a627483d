"""Ops that reduce the elements along some axes to one element, or to running totals."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from minigraph.engine.ops import axes
from minigraph.engine.ops.op_def import Effect, OpType, Spec, like_first
from minigraph.engine.values import dtypes, shapes
from minigraph.engine.values.buffers import Value
from minigraph.engine.values.dtypes import NUMBERS, REALS, DType
from minigraph.engine.values.errors import InvalidArgumentError
from minigraph.engine.values.shapes import Shape

Fold = Callable[[Value, tuple[int, ...]], Any]


class _Layout(NamedTuple):
    places: tuple[int, ...]  # the reduced axes whose size is not 1, as positions
    shape: tuple[Any, ...]  # of the result


@lru_cache  # for a small tensor, this takes longer than the fold
def _layout(shape: tuple[Any, ...], keep_dims: bool, *indices: int) -> _Layout:
    """The axes to reduce, and the shape of the result."""

    def place(axis: int) -> int:
        what = f"Invalid reduction dimension {axis} for input with {len(shape)} dimensions."
        return axes.place(axis, len(shape), what)

    places = {place(axis) for axis in indices}
    if keep_dims:
        reduced = tuple(1 if at in places else size for at, size in enumerate(shape))
    else:
        reduced = tuple(size for at, size in enumerate(shape) if at not in places)
    return _Layout(tuple(at for at in places if shape[at] != 1), reduced)


def _reduction_rule(x: Spec, indices: Spec, keep_dims: bool) -> Spec:
    shape: Shape = axes.unknown(x.shape) if keep_dims else None
    if x.shape is not None and indices.known is not None:
        shape = _layout(x.shape, keep_dims, *indices.known.ravel().tolist()).shape
    return Spec(x.dtype.base_dtype, shape)


def _reduction(name: str, fold: Fold, does: str, allows: tuple[DType, ...] = NUMBERS) -> OpType:
    def kernel(x: Value, indices: Value, keep_dims: bool) -> Value:
        places, shape = _layout(x.shape, keep_dims, *indices.ravel().tolist())
        folded: Value = np.asarray(fold(x, places)) if places else x
        return folded if folded.shape == shape else folded.reshape(shape)

    takes, sentence = "input:T reduction_indices:index", f"{does}, giving {{out}}."
    return OpType(name, takes, _reduction_rule, kernel, Effect.MAY_SHARE, sentence, allows=allows)


def _mean(x: Value, places: tuple[int, ...]) -> Any:
    """The mean along these axes. For integers it is an integer, rounded towards zero."""
    count = math.prod([x.shape[at] for at in places])
    if x.dtype.kind not in "iu":
        return np.add.reduce(x, places, np.promote_types(x.dtype, np.float32)) / count
    total = x.sum(places)
    return np.sign(total) * (np.abs(total) // max(count, 1))


def _extreme(dtype: np.dtype[Any], highest: bool) -> Any:
    """The highest or the lowest value of a dtype. A minimum or a maximum starts from it."""
    if dtype.kind == "f":
        return np.inf if highest else -np.inf
    return np.iinfo(dtype).max if highest else np.iinfo(dtype).min


SUM = _reduction("Sum", lambda x, at: np.add.reduce(x, at, x.dtype), "adds up {0}")
PROD = _reduction("Prod", lambda x, at: x.prod(at, x.dtype), "multiplies the elements of {0}")
MEAN = _reduction("Mean", _mean, "averages {0}")
MAX = _reduction(
    "Max",
    lambda x, at: x.max(at, initial=_extreme(x.dtype, False)),
    "finds the maximum of {0}",
    REALS,
)
MIN = _reduction(
    "Min",
    lambda x, at: x.min(at, initial=_extreme(x.dtype, True)),
    "finds the minimum of {0}",
    REALS,
)
ALL = _reduction("All", np.all, "asks whether all of {0} are true", (dtypes.bool_,))
ANY = _reduction("Any", np.any, "asks whether any of {0} is true", (dtypes.bool_,))


def _mean_grad(grad: Value, shape: Value, indices: Value) -> Value:
    sizes = tuple(shape.tolist())
    places, lined_up = _layout(sizes, True, *indices.ravel().tolist())
    return np.full(sizes, grad.reshape(lined_up) / math.prod([sizes[at] for at in places]))


MEAN_GRAD = OpType(
    "MeanGrad",
    takes="gradient shape:index reduction_indices:index",
    infer=lambda grad, shape, _: Spec(grad.dtype.base_dtype, shape.as_shape()),
    kernel=_mean_grad,
    effect=Effect.ALLOCATES,
    sentence="shares the gradient {0} evenly among the elements that were averaged: {out}.",
)

# Used in the gradient of each reduction. TensorFlow builds seven ops for this.
REDUCED_SHAPE = OpType(
    "ReducedShape",
    takes="shape reduction_indices:index",
    infer=like_first,
    kernel=lambda shape, at: np.array(
        _layout(tuple(shape.tolist()), True, *at.ravel().tolist()).shape
    ),
    effect=Effect.ALLOCATES,
    sentence="sets the axes {1} of the shape {0} to size 1.",
    rearranges=True,
)


def _position_rule(x: Spec, dimension: Spec, output_type: DType) -> Spec:
    axis = axes.number(dimension)
    if x.shape is None or axis is None:
        return Spec(output_type, axes.unknown(x.shape, -1))
    rank = len(x.shape)
    if rank < 2 and axis not in range(-rank, rank):
        return Spec(output_type, ())  # TensorFlow notices this only in the run
    what = f"Dimension ({axis}) must be in the range [{-rank}, {rank})"
    return Spec(output_type, axes.spliced(x.shape, axes.place(axis, rank, what)))


def _position(name: str, find: Callable[[Value, int], Any], which: str) -> OpType:
    """Declare ArgMax or ArgMin."""

    def kernel(x: Value, dimension: Value, output_type: DType) -> Any:
        axis = int(dimension)
        if axis not in range(-x.ndim, x.ndim):
            what = f"Expected dimension in the range [{-x.ndim}, {x.ndim}), but got {axis}"
            raise InvalidArgumentError.saying(what, "A vector has only axis 0. Check the shape.")
        if not x.shape[axis]:
            what = f"Reduction axis {axis} is empty in shape {shapes.brackets(x.shape)}"
            raise InvalidArgumentError.saying(what, f"Nothing is {which} among no elements.")
        return find(x, axis)

    takes, sentence = "input:T dimension:index", f"finds where {{0}} is {which}: {{out}}."
    return OpType(name, takes, _position_rule, kernel, Effect.ALLOCATES, sentence, allows=REALS)


ARG_MAX = _position("ArgMax", np.argmax, "largest")
ARG_MIN = _position("ArgMin", np.argmin, "smallest")


def _running(name: str, combine: np.ufunc, does: str) -> OpType:
    """Declare Cumsum or Cumprod."""

    def kernel(x: Value, axis: Value, exclusive: bool, reverse: bool) -> Value:
        step = -1 if reverse else 1
        rows = np.moveaxis(x, int(axis), 0)[::step]
        if exclusive:
            rows = np.concatenate([np.full_like(rows[:1], combine.identity), rows[:-1]])
        return np.moveaxis(combine.accumulate(rows, dtype=x.dtype)[::step], 0, int(axis))

    def infer(x: Spec, axis: Spec, **_: bool) -> Spec:
        if (at := axes.number(axis)) is not None and x.shape is not None:
            axes.place(at, len(x.shape), f"ScanOp: Expected scan axis in the range, but got {at}")
        return like_first(x)

    sentence = f"keeps a running {does} of {{0}}: {{out}}."
    return OpType(name, "x:T axis:index", infer, kernel, Effect.ALLOCATES, sentence, allows=NUMBERS)


CUMSUM = _running("Cumsum", np.add, "total")
CUMPROD = _running("Cumprod", np.multiply, "product")
