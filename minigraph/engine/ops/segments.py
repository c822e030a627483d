"""Ops that group rows by a label, and ops that find the distinct or the largest elements."""

from collections.abc import Callable
from typing import Any

import numpy as np

from minigraph.engine.ops import axes
from minigraph.engine.ops.op_def import Effect, OpType, Spec
from minigraph.engine.values import dtypes, shapes
from minigraph.engine.values.buffers import Value, check_size
from minigraph.engine.values.dtypes import NUMBERS, REALS, DType
from minigraph.engine.values.errors import InvalidArgumentError, teaching
from minigraph.engine.values.shapes import Shape


def _row_shape(data: Spec, labels: Spec) -> Shape:
    """The shape of the part of `data` that has one label."""
    if data.shape is None or labels.shape is None:
        return None
    shapes.merge(data.shape[: len(labels.shape)], labels.shape)
    return data.shape[len(labels.shape) :]


def _check_labels(name: str, labels: Value, count: int, least: float = 0) -> None:
    outside = labels[(labels < least) | (labels >= count)]
    if outside.size:
        what = f"{name} = {outside[0]} is out of range [0, {count})"
        raise InvalidArgumentError.saying(what, f"There are {count} groups, counted from 0.")


def _segment_rule(data: Spec, ids: Spec, count: Spec) -> Spec:
    shape = shapes.join(axes.checked((axes.number(count),)), _row_shape(data, ids))
    return Spec(data.dtype.base_dtype, shape)


def _segments(name: str, combine: np.ufunc, start: Callable[[DType], Any], does: str) -> OpType:
    def kernel(data: Value, ids: Value, count: Value) -> Value:
        """Combine the rows that have the same id. Rows with a negative id are left out."""
        _check_labels("segment_ids", ids, int(count), least=-np.inf)
        shape = (int(count), *data.shape[ids.ndim :])
        groups = np.full(shape, start(dtypes.as_dtype(data.dtype)), data.dtype)
        combine.at(groups, ids[ids >= 0], data[ids >= 0])
        return groups

    return OpType(
        f"UnsortedSegment{name}",
        takes="data:T segment_ids:index num_segments:index",
        infer=_segment_rule,
        kernel=kernel,
        effect=Effect.ALLOCATES,
        sentence=f"{does} the rows of {{0}} that have the same id in {{1}}.",
        allows=NUMBERS,
        recheck=True,
    )


SEGMENT_SUM = _segments("Sum", np.add, lambda dtype: 0, "adds up")
SEGMENT_PROD = _segments("Prod", np.multiply, lambda dtype: 1, "multiplies")
SEGMENT_MAX = _segments("Max", np.maximum, lambda dtype: dtype.min, "takes the maximum of")
SEGMENT_MIN = _segments("Min", np.minimum, lambda dtype: dtype.max, "takes the minimum of")


def _count_segments(ids: Value) -> int:
    if (np.diff(ids, prepend=0) < 0).any():
        advice = "The ids start at 0 or more and never fall. Or use tf.unsorted_segment_sum."
        raise InvalidArgumentError.saying("segment ids are not increasing", advice)
    return int(ids.max(initial=-1)) + 1


SEGMENT_COUNT = OpType(
    "SegmentCount",
    takes="segment_ids:index",
    infer=lambda ids: Spec(dtypes.int32, shapes.with_rank(ids.shape, 1)[1:]),
    kernel=_count_segments,
    effect=Effect.ALLOCATES,
    sentence="counts the groups in the sorted ids {0}: {out}.",
)


def _partition(data: Value, partitions: Value, num_partitions: int) -> list[Value]:
    _check_labels("partitions", partitions, num_partitions)
    return [data[partitions == number] for number in range(num_partitions)]


DYNAMIC_PARTITION = OpType(
    "DynamicPartition",
    takes="data partitions:int32",
    infer=lambda data, partitions, num_partitions: (
        [Spec(data.dtype.base_dtype, shapes.join((None,), _row_shape(data, partitions)))]
        * num_partitions
    ),
    kernel=_partition,
    effect=Effect.ALLOCATES,
    sentence="sends the rows of {0} to the outputs {1}.",
)


def _halves(inputs: tuple[Any, ...]) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
    return inputs[: len(inputs) // 2], inputs[len(inputs) // 2 :]


def _stitched_length(indices: Any) -> int:
    return max(int(places.max(initial=-1)) for places in indices) + 1


def _stitch_rule(*inputs: Spec) -> Spec:
    indices, data = _halves(inputs)
    row = axes.merged(map(_row_shape, data, indices))
    known = [places.known for places in indices if places.known is not None]
    length = _stitched_length(known) if len(known) == len(indices) else None
    return Spec(data[0].dtype.base_dtype, shapes.join((length,), row))


def _stitch(*inputs: Value) -> Value:
    indices, data = _halves(inputs)
    shape = (_stitched_length(indices), *data[0].shape[indices[0].ndim :])
    check_size(shape)
    merged = np.zeros(shape, data[0].dtype)
    for places, rows in zip(indices, data, strict=True):
        _check_labels("indices", places, len(merged))
        merged[places, ...] = rows
    return merged


DYNAMIC_STITCH = OpType(
    "DynamicStitch",
    takes="*indices:int32 *data:T",
    infer=_stitch_rule,
    kernel=_stitch,
    effect=Effect.ALLOCATES,
    sentence="puts each row of its inputs at its index, giving {out}.",
    recheck=True,
)


def _unique(name: str, outputs: int) -> OpType:
    def infer(x: Spec, out_idx: DType) -> list[Spec]:
        each = Spec(out_idx, shapes.with_rank(x.shape, 1))
        return [Spec(x.dtype.base_dtype, (None,)), each, Spec(out_idx, (None,))][:outputs]

    def kernel(x: Value, out_idx: DType) -> list[Value]:
        numbers: dict[Any, int] = {}
        each = np.array([numbers.setdefault(item, len(numbers)) for item in x.tolist()], int)
        return [np.array(list(numbers), x.dtype), each, np.bincount(each)][:outputs]

    sentence = "lists the different elements of {0} as they first appear: {out}."
    return OpType(name, "x", infer, kernel, Effect.ALLOCATES, sentence, recheck=True)


UNIQUE = _unique("Unique", outputs=2)
UNIQUE_WITH_COUNTS = _unique("UniqueWithCounts", outputs=3)


def _top_k_rule(x: Spec, k_input: Spec) -> list[Spec]:
    k, shape = axes.number(k_input), x.shape
    if shape is not None:
        columns = shape[axes.place(-1, len(shape))]
        if k is not None and columns is not None and k > columns:
            what = (
                f"input must have last dimension >= k = {k} but is {columns}. "
                "input must have at least k columns"
            )
            raise ValueError(teaching(what, "It cannot pick more elements than a row has."))
        shape = axes.checked((*shape[:-1], k))
    return [Spec(x.dtype.base_dtype, shape), Spec(dtypes.int32, shape)]


def _top_k(x: Value, k: Value) -> list[Value]:
    # Sorting the reversed rows puts the first of equal elements first.
    rising = np.argsort(x[..., ::-1], kind="stable")
    order = x.shape[-1] - 1 - rising[..., ::-1][..., : int(k)]
    return [np.take_along_axis(x, order, -1), order]


TOP_K = OpType(
    "TopKV2",
    takes="input:T k:int32",
    infer=_top_k_rule,
    kernel=_top_k,
    effect=Effect.ALLOCATES,
    sentence="picks the {1} largest from each row of {0}: {out}.",
    allows=REALS,
    recheck=True,
)
