"""Ops that tile, broadcast or pad a tensor. Each shares its input if the shape is unchanged."""

from collections.abc import Callable, Sized
from typing import Any

import numpy as np

from minigraph.engine.ops import axes
from minigraph.engine.ops.op_def import Effect, OpType, Spec
from minigraph.engine.values import shapes
from minigraph.engine.values.buffers import Value, zeros
from minigraph.engine.values.errors import teaching
from minigraph.engine.values.shapes import brackets


def _tile_rule(x: Spec, multiples: Spec) -> Spec:
    counts = axes.sizes(multiples)
    if x.shape is not None:
        with axes.rephrased(
            f"Expected multiples argument to be a vector of length {len(x.shape)}",
            "Give one count for each axis. To repeat along a new axis, tf.expand_dims first.",
        ):
            counts = shapes.with_rank(counts, len(x.shape))
    if counts is None:
        return Spec(x.dtype.base_dtype, None)
    pairs = zip(shapes.with_rank(x.shape, len(counts)), counts, strict=True)
    shape = tuple(None if size is None or n is None else size * n for size, n in pairs)
    return Spec(x.dtype.base_dtype, shape)


TILE = OpType(
    "Tile",
    takes="input multiples:index",
    infer=_tile_rule,
    kernel=lambda x, multiples: x if (multiples == 1).all() else np.tile(x, multiples.tolist()),
    effect=Effect.MAY_SHARE,
    sentence="repeats {0}, as often along each axis as {1} says.",
    rearranges=True,
    recheck=True,
)


def _broadcast_rule(x: Spec, shape: Spec) -> Spec:
    target = axes.sizes(shape)
    if not shapes.compatible(shapes.broadcast(x.shape, target), target):
        what = f"Unable to broadcast tensor of shape {brackets(x.shape)} to {brackets(target)}"
        raise ValueError(teaching(what, "Only an axis of size 1 can be stretched."))
    return Spec(x.dtype.base_dtype, target)


def _broadcast_to(x: Value, shape: Value) -> Value:
    target = tuple(shape.tolist())
    return x if x.shape == target else np.full(target, x)


BROADCAST_TO = OpType(
    "BroadcastTo",
    takes="input shape:index",
    infer=_broadcast_rule,
    kernel=_broadcast_to,
    effect=Effect.MAY_SHARE,
    sentence="stretches {0} to the shape {1}.",
    recheck=True,
)


def stretched_axes(shape: tuple[int, ...], other: Sized) -> list[int]:
    """The result's axes along which a tensor of this shape is broadcast against `other`."""
    rank = max(len(shape), len(other))
    return [axis for axis, size in enumerate((1,) * (rank - len(shape)) + shape) if size == 1]


def _sum_to_shape(x: Value, other: Value, grad: Value) -> Any:
    if grad.shape == x.shape:
        return grad
    return np.add.reduce(grad, tuple(stretched_axes(x.shape, grad.shape))).reshape(x.shape)


SUM_TO_SHAPE = OpType(
    "SumToShape",
    # `other` is the operand that x was broadcast against. TensorFlow waits for it too.
    takes="x other grad",
    infer=lambda x, other, grad: Spec(grad.dtype.base_dtype, x.shape),
    kernel=_sum_to_shape,
    effect=Effect.ALLOCATES,
    sentence="sums the gradient {2} along the axes that broadcasting added to {0}: {out}.",
    unread=2,
)


def _pad_rule(x: Spec, paddings: Spec, *_: Spec, mode: str = "constant") -> Spec:
    rank = shapes.with_rank(paddings.shape, 2)[0]
    shapes.merge(paddings.shape, (rank, 2))
    shape = x.shape if rank is None else shapes.with_rank(x.shape, rank)
    if shape is None or paddings.known is None:
        return Spec(x.dtype.base_dtype, axes.unknown(shape))
    pairs = list(zip(shape, paddings.known.tolist(), strict=True))
    for size, widths in pairs:
        if min(widths) < 0:
            raise ValueError(teaching("Paddings must be non-negative", "To crop, take a slice."))
        skipped = 1 if mode == "reflect" else 0  # "reflect" does not repeat the edge
        if mode != "constant" and size is not None and max(widths) > size - skipped:
            what = f"paddings must be less than the dimension size: {widths} against {size}"
            raise ValueError(teaching(what, "There are not enough elements to mirror."))
    return Spec(x.dtype.base_dtype, tuple(axes.total([size, *widths]) for size, widths in pairs))


def _pad(x: Value, paddings: Value, filler: Value | None = None) -> Value:
    if not paddings.any():
        return x
    shape = x.shape + paddings.sum(axis=1)
    padded = zeros(shape, x.dtype) if filler is None else np.full(shape, filler, x.dtype)
    starts = paddings[:, 0].tolist()
    padded[tuple(slice(at, at + size) for at, size in zip(starts, x.shape, strict=True))] = x
    return padded


def _padding(name: str, takes: str = "", kernel: Callable[..., Value] = _pad) -> OpType:
    sentence = "puts a border around {0}, giving {out}."
    takes = f"input:T paddings:index {takes}"
    return OpType(name, takes, _pad_rule, kernel, Effect.MAY_SHARE, sentence, recheck=True)


PAD = _padding("Pad")
PAD_V2 = _padding("PadV2", "constant_values:T")
MIRROR_PAD = _padding(
    "MirrorPad", kernel=lambda x, paddings, mode: np.pad(x, paddings, mode) if paddings.any() else x
)
