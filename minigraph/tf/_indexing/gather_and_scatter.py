"""Reading the elements at given indices, and putting elements there in a new tensor."""

from collections.abc import Callable
from typing import Any

from minigraph.engine.graph.indexed_slices import IndexedSlices
from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.ops import gather_and_scatter as ops
from minigraph.engine.ops.op_def import OpType
from minigraph.engine.ops.segments import SEGMENT_SUM
from minigraph.engine.values import dtypes
from minigraph.engine.values.errors import teaching
from minigraph.tf._array import filling
from minigraph.tf._array.casting import cast
from minigraph.tf._array.concat_and_split import concat
from minigraph.tf._array.filling import zeros_like
from minigraph.tf._array.logic import where
from minigraph.tf._array.shapes import (
    expand_dims,
    rank,
    reshape,
    shape,
    size,
    squeeze,
    transpose,
)
from minigraph.tf._core.building import build, name_scope, refuse
from minigraph.tf._core.gradient_registry import gradient_of
from minigraph.tf._core.sources import convert_to_tensor
from minigraph.tf._math.reductions import reduce_max, reduce_prod

__all__ = [
    "boolean_mask", "gather", "gather_nd", "scatter_nd", "sequence_mask", "tensor_scatter_add",
    "tensor_scatter_nd_add", "tensor_scatter_nd_sub", "tensor_scatter_nd_update",
    "tensor_scatter_sub", "tensor_scatter_update",
]  # fmt: skip


def gather(
    params: Any,
    indices: Any,
    validate_indices: Any = None,
    name: str | None = None,
    axis: Any = None,
    batch_dims: int = 0,
) -> Tensor:
    """Take the slices at these indices. From a resource variable, only those rows are read."""
    refuse("gather", batch_dims=batch_dims or None)
    axis = 0 if axis is None else axis
    if hasattr(params, "sparse_read") and isinstance(axis, int) and axis == 0:
        rows: Tensor = params.sparse_read(indices, name)
        return rows
    return build(ops.GATHER, params, indices, axis, name=name)


def _rows_of(grad: Tensor, indices: Tensor, whole: Tensor) -> IndexedSlices:
    count = expand_dims(size(indices), 0)
    values = reshape(grad, concat([count, whole[1:]], 0))
    return IndexedSlices(values, reshape(indices, count), whole)


@gradient_of(ops.RESOURCE_GATHER)
def _resource_gather_gradient(op: Operation, grad: Tensor) -> list[Any]:
    return [_rows_of(grad, op.inputs[1], convert_to_tensor(op.attrs["shape"]))]


@gradient_of(ops.GATHER)
def _gather_gradient(op: Operation, grad: Tensor) -> list[Any]:
    params, indices, axis = op.inputs
    whole = shape(params)
    if axis.spec.known == 0:
        return [_rows_of(grad, indices, whole)]
    # Reshape to (before, gathered, after), move the gathered axis first, and sum by index.
    at = cast(axis, dtypes.int32) % rank(params)
    sizes = [reduce_prod(whole[:at]), size(indices), reduce_prod(whole[at + 1 :])]
    rows = transpose(reshape(grad, sizes), [1, 0, 2])
    summed = build(SEGMENT_SUM, rows, reshape(indices, [-1]), whole[at])
    return [reshape(transpose(summed, [1, 0, 2]), whole)]


def gather_nd(params: Any, indices: Any, name: str | None = None, batch_dims: int = 0) -> Tensor:
    refuse("gather_nd", batch_dims=batch_dims or None)
    return build(ops.GATHER_ND, params, indices, name=name)


def scatter_nd(indices: Any, updates: Any, shape: Any, name: str | None = None) -> Tensor:
    return build(ops.SCATTER_ND, indices, updates, shape, name=name)


@gradient_of(ops.GATHER_ND)
def _gather_nd_gradient(op: Operation, grad: Tensor) -> list[Any]:
    params, indices = op.inputs
    if indices.shape.rank == 2 and indices.shape[1] == 1:  # it takes whole rows, as gather does
        return [IndexedSlices(grad, squeeze(indices, 1), shape(params))]
    return [scatter_nd(indices, grad, shape(params))]


gradient_of(ops.SCATTER_ND)(lambda op, grad: [None, gather_nd(grad, op.inputs[0])])


def _scattering(kind: OpType) -> Callable[..., Tensor]:
    def function(tensor: Any, indices: Any, updates: Any, name: str | None = None) -> Tensor:
        return build(kind, tensor, indices, updates, name=name)

    return function


tensor_scatter_nd_update = tensor_scatter_update = _scattering(ops.TENSOR_SCATTER_UPDATE)
tensor_scatter_nd_add = tensor_scatter_add = _scattering(ops.TENSOR_SCATTER_ADD)
tensor_scatter_nd_sub = tensor_scatter_sub = _scattering(ops.TENSOR_SCATTER_SUB)

gradient_of(ops.TENSOR_SCATTER_ADD)(lambda op, grad: [grad, None, gather_nd(grad, op.inputs[1])])
gradient_of(ops.TENSOR_SCATTER_SUB)(lambda op, grad: [grad, None, -gather_nd(grad, op.inputs[1])])


@gradient_of(ops.TENSOR_SCATTER_UPDATE)
def _overwrite_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    _, indices, updates = op.inputs
    kept = tensor_scatter_nd_update(grad, indices, zeros_like(updates))
    return [kept, None, gather_nd(grad, indices)]


def boolean_mask(
    tensor: Any, mask: Any, name: str | None = "boolean_mask", axis: int | None = None
) -> Tensor:
    with name_scope(name, "boolean_mask", [tensor, mask]):
        tensor, mask = (
            convert_to_tensor(tensor, name="tensor"),
            convert_to_tensor(mask, name="mask"),
        )
        if not mask.shape.rank:
            what = "Number of mask dimensions must be specified, and mask cannot be scalar."
            raise ValueError(teaching(what, "Give the mask its rank, as in set_shape([None])."))
        first = axis or 0
        end = first + mask.shape.rank
        tensor.shape[first:end].assert_is_compatible_with(mask.shape)
        sizes = shape(tensor)
        flat = reshape(
            tensor, concat([sizes[:first], [reduce_prod(sizes[first:end])], sizes[end:]], 0)
        )
        return gather(flat, squeeze(where(reshape(mask, [-1])), 1), axis=first)


def sequence_mask(
    lengths: Any, maxlen: Any = None, dtype: Any = dtypes.bool_, name: str | None = None
) -> Any:
    with name_scope(name, "SequenceMask", [lengths, maxlen]):
        lengths = convert_to_tensor(lengths)
        steps = filling.range(reduce_max(lengths) if maxlen is None else maxlen)
        return cast(steps < cast(expand_dims(lengths, -1), steps.dtype), dtype)
