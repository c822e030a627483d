"""Grouping rows by a label, and sorting elements."""

from collections.abc import Callable
from typing import Any, NamedTuple

from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.ops import axes
from minigraph.engine.ops import segments as ops
from minigraph.engine.ops.op_def import OpType
from minigraph.engine.values import dtypes
from minigraph.engine.values.errors import teaching
from minigraph.tf._array import filling
from minigraph.tf._array.casting import cast
from minigraph.tf._array.concat_and_split import concat
from minigraph.tf._array.filling import one_hot, ones_like, zeros_like
from minigraph.tf._array.logic import equal, is_finite, less, where
from minigraph.tf._array.shapes import reshape, shape, size, transpose
from minigraph.tf._core.building import build, build_op, name_scope
from minigraph.tf._core.gradient_registry import gradient_of
from minigraph.tf._core.sources import convert_to_tensor
from minigraph.tf._indexing.gather_and_scatter import gather, scatter_nd
from minigraph.tf._math.binary import maximum
from minigraph.tf._math.reductions import reduce_all, reduce_any, reduce_sum

__all__ = [
    "argsort", "dynamic_partition", "dynamic_stitch", "segment_max", "segment_mean", "segment_min",
    "segment_prod", "segment_sum", "sort", "unique", "unique_with_counts", "unsorted_segment_max",
    "unsorted_segment_mean", "unsorted_segment_min", "unsorted_segment_prod",
    "unsorted_segment_sum",
]  # fmt: skip


def _by_segments(kind: OpType) -> Callable[..., Tensor]:
    def function(data: Any, segment_ids: Any, num_segments: Any, name: str | None = None) -> Tensor:
        return build(kind, data, segment_ids, num_segments, name=name)

    return function


unsorted_segment_sum = _by_segments(ops.SEGMENT_SUM)
unsorted_segment_prod = _by_segments(ops.SEGMENT_PROD)
unsorted_segment_max = _by_segments(ops.SEGMENT_MAX)
unsorted_segment_min = _by_segments(ops.SEGMENT_MIN)


def unsorted_segment_mean(
    data: Any, segment_ids: Any, num_segments: Any, name: str | None = None
) -> Tensor:
    with name_scope(name, "UnsortedSegmentMean", [data, segment_ids]):
        total = unsorted_segment_sum(data, segment_ids, num_segments)
        count = unsorted_segment_sum(ones_like(data), segment_ids, num_segments)
        return total / maximum(count, 1)


def _of_own_segment(per_segment: Tensor, ids: Tensor) -> Tensor:
    """For each id, the row of its segment, or zeros if the id is negative."""
    return gather(concat([zeros_like(per_segment[:1]), per_segment], 0), maximum(ids + 1, 0))


gradient_of(ops.SEGMENT_SUM)(lambda op, grad: [_of_own_segment(grad, op.inputs[1])])


@gradient_of(ops.SEGMENT_MAX, ops.SEGMENT_MIN)
def _segment_extreme_gradient(op: Operation, grad: Tensor) -> list[Tensor]:
    data, ids, count = op.inputs
    winners = cast(equal(data, _of_own_segment(op.outputs[0], ids)), grad.dtype)
    share = grad / maximum(unsorted_segment_sum(winners, ids, count), 1)
    return [winners * _of_own_segment(share, ids)]


def _by_sorted_segments(
    unsorted: Callable[..., Tensor], default_name: str, empty_is_zero: bool = False
) -> Callable[..., Tensor]:
    def function(data: Any, segment_ids: Any, name: str | None = None) -> Any:
        with name_scope(name, default_name, [data, segment_ids]):
            data, ids = convert_to_tensor(data), convert_to_tensor(segment_ids)
            count = build(ops.SEGMENT_COUNT, ids)
            result = unsorted(data, ids, count)
            if empty_is_zero:
                used = unsorted_segment_sum(ones_like(ids), ids, count) > 0
                result = where(used, result, zeros_like(result))
            return cast(result, data.dtype)

    return function


segment_sum = _by_sorted_segments(unsorted_segment_sum, "SegmentSum")
segment_mean = _by_sorted_segments(unsorted_segment_mean, "SegmentMean")
segment_prod = _by_sorted_segments(unsorted_segment_prod, "SegmentProd")
segment_max = _by_sorted_segments(unsorted_segment_max, "SegmentMax", empty_is_zero=True)
segment_min = _by_sorted_segments(unsorted_segment_min, "SegmentMin", empty_is_zero=True)


def dynamic_partition(
    data: Any, partitions: Any, num_partitions: int, name: str | None = None
) -> list[Tensor]:
    op = build_op(ops.DYNAMIC_PARTITION, data, partitions, name=name, num_partitions=num_partitions)
    return list(op.outputs)


def dynamic_stitch(indices: Any, data: Any, name: str | None = None) -> Tensor:
    if len(indices) != len(data) or not data:
        what = f"List argument 'data' with length {len(data)} must match length {len(indices)}"
        advice = "Each tensor of data takes one tensor of indices, and there is at least one."
        raise ValueError(teaching(f"{what} of argument 'indices'.", advice))
    return build(ops.DYNAMIC_STITCH, indices, data, name=name)


@gradient_of(ops.DYNAMIC_PARTITION)
def _partition_gradient(op: Operation, *grads: Tensor) -> list[Tensor]:
    data, partitions = op.inputs
    places = reshape(filling.range(size(partitions)), shape(partitions))
    stitched = dynamic_stitch(dynamic_partition(places, partitions, len(grads)), grads)
    return [reshape(stitched, shape(data))]


@gradient_of(ops.DYNAMIC_STITCH)
def _stitch_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    indices = op.inputs[: len(op.inputs) // 2]
    return [*[None for _ in indices], *[gather(grad, places) for places in indices]]


class Unique(NamedTuple):
    y: Tensor
    idx: Tensor


class UniqueWithCounts(NamedTuple):
    y: Tensor
    idx: Tensor
    count: Tensor  # type: ignore[assignment]  # it hides tuple.count, as in TensorFlow


class TopKV2(NamedTuple):
    values: Tensor
    indices: Tensor


def unique(x: Any, out_idx: Any = dtypes.int32, name: str | None = None) -> Unique:
    return Unique(*build_op(ops.UNIQUE, x, name=name, out_idx=dtypes.as_dtype(out_idx)).outputs)


def unique_with_counts(
    x: Any, out_idx: Any = dtypes.int32, name: str | None = None
) -> UniqueWithCounts:
    op = build_op(ops.UNIQUE_WITH_COUNTS, x, name=name, out_idx=dtypes.as_dtype(out_idx))
    return UniqueWithCounts(*op.outputs)


def top_k(input: Any, k: Any = 1, sorted: bool = True, name: str | None = None) -> TopKV2:
    """The k largest elements of each row, and their indices. They are always sorted."""
    return TopKV2(*build_op(ops.TOP_K, input, k, name=name).outputs)


@gradient_of(ops.TOP_K)
def _top_k_gradient(op: Operation, grad: Tensor, _: None) -> list[Tensor]:
    x, k = op.inputs
    row_starts = filling.range(0, size(x), shape(x)[-1])
    places = reshape(op.outputs[1], [size(row_starts), k]) + row_starts[:, None]
    return [reshape(scatter_nd(reshape(places, [-1, 1]), reshape(grad, [-1]), [size(x)]), shape(x))]


def in_top_k(predictions: Any, targets: Any, k: Any, name: str | None = None) -> Tensor:
    with name_scope(name, "in_top_k", [predictions, targets]):
        scores = convert_to_tensor(predictions)
        scores.shape.with_rank(2)
        is_target = one_hot(targets, shape(scores)[1], True, False)
        is_target.shape.assert_is_compatible_with(scores.shape)
        own = reduce_sum(where(is_target, scores, zeros_like(scores)), 1, True)
        is_in_top = less(reduce_sum(cast(scores > own, "int32"), 1), k)
        # A target that is out of range, or a row with a NaN or an infinity, is never right.
        return is_in_top & reduce_any(is_target, 1) & reduce_all(is_finite(scores), 1)


def _sorted(values: Any, axis: int, direction: str) -> list[Tensor]:
    """The sorted values, and their original indices."""
    if direction not in ("ASCENDING", "DESCENDING"):
        what = f"{direction} should be one of ASCENDING, DESCENDING"
        raise ValueError(teaching(what, "The direction is written in capitals."))
    values = convert_to_tensor(values)
    if axis != -1:
        order = list(range(len(values.shape)))
        at = axes.place(axis, len(order))
        order[at], order[-1] = order[-1], order[at]
        return [transpose(x, order) for x in _sorted(transpose(values, order), -1, direction)]
    if direction == "DESCENDING":
        return list(top_k(values, shape(values)[-1]))
    falling, places = top_k(_order_reversed(values), shape(values)[-1])
    return [_order_reversed(falling), places]


def _order_reversed(x: Tensor) -> Tensor:
    """Map numbers so that their order is reversed. Unlike -x, this cannot overflow."""
    return int(x.dtype.min + x.dtype.max) - x if x.dtype.is_integer else -x


def sort(
    values: Any, axis: int = -1, direction: str = "ASCENDING", name: str | None = None
) -> Tensor:
    with name_scope(name, "sort", values):
        return _sorted(values, axis, direction)[0]


def argsort(
    values: Any,
    axis: int = -1,
    direction: str = "ASCENDING",
    stable: bool = False,
    name: str | None = None,
) -> Tensor:
    with name_scope(name, "argsort", values):
        return _sorted(values, axis, direction)[1]
