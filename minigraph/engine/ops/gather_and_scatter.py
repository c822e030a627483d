"""Ops that read the elements at given indices, and ops that put elements there in a new tensor."""

from typing import Any

import numpy as np

from minigraph.engine.ops import axes
from minigraph.engine.ops.op_def import Effect, OpType, Spec, like_first
from minigraph.engine.ops.writes import WRITES, Write
from minigraph.engine.values import dtypes, shapes
from minigraph.engine.values.buffers import Value, allocate, check_size, positions, zeros
from minigraph.engine.values.errors import InvalidArgumentError, teaching
from minigraph.engine.values.shapes import brackets
from minigraph.engine.values.slots import ResourceSlot

_COUNTING = "Indices count from 0, and never from the end."


def _gather_rule(params: Spec, indices: Spec, axis_input: Spec) -> Spec:
    axis, dtype = axes.number(axis_input), params.dtype.base_dtype
    if params.shape is None:
        return Spec(dtype, None)
    at = axes.place(axis or 0, len(params.shape))
    if indices.shape is None:
        return Spec(dtype, None)
    shape = axes.spliced(params.shape, at, *indices.shape)
    return Spec(dtype, axes.unknown(shape) if axis is None else shape)


def _gather(params: Value, indices: Value, axis: Any = 0) -> Any:
    length = params.shape[int(axis)]
    outside = (indices < 0) | (indices >= length)
    if outside.any():
        place = tuple(np.argwhere(outside)[0].tolist())
        what = f"indices{brackets(place) if place else ''} = {indices[place]}"
        raise InvalidArgumentError.saying(f"{what} is not in [0, {length})", _COUNTING)
    return params.take(indices, int(axis))


GATHER = OpType(
    "GatherV2",
    takes="params indices:index axis:index",
    infer=_gather_rule,
    kernel=_gather,
    effect=Effect.ALLOCATES,
    sentence="copies the elements at {1} out of {0}.",
    cells=lambda params, indices, axis: positions(params).take(indices, int(axis)),
    rearranges=True,
)


def _gather_rows(slot: ResourceSlot, indices: Value, **_: Any) -> Value:
    params = slot.read()
    check_size(indices.shape + params.shape[1:])
    return allocate(_gather(params, indices), params.dtype)


RESOURCE_GATHER = OpType(
    "ResourceGather",
    takes="resource indices:index",
    infer=lambda _, indices, dtype, shape: Spec(
        dtype, shapes.join(indices.shape, shapes.rest(shape))
    ),
    kernel=_gather_rows,
    effect=Effect.INSPECTS,
    sentence="copies the rows {1} out of the variable: {out}.",
    cells=lambda params, indices, **_: positions(params)[indices],
)


def _gather_nd_rule(params: Spec, indices: Spec) -> Spec:
    dtype = params.dtype.base_dtype
    if indices.shape is not None:
        axes.place(0, len(indices.shape))
    if params.shape is None or not indices.shape or (depth := indices.shape[-1]) is None:
        return Spec(dtype, None)
    if depth > len(params.shape):
        what = (
            "indices.shape[-1] must be <= params.rank, but saw indices shape: "
            f"{brackets(indices.shape)} and params shape: {brackets(params.shape)}"
        )
        raise ValueError(teaching(what, "Each row of the indices is one point's coordinates."))
    return Spec(dtype, indices.shape[:-1] + params.shape[depth:])


def _gather_nd(params: Value, indices: Value) -> Any:
    depth = indices.shape[-1]
    outside = ((indices < 0) | (indices >= params.shape[:depth])).any(axis=-1)
    if outside.any():
        place = tuple(np.argwhere(outside)[0].tolist())
        what = f"indices{brackets(place) if place else ''} = {indices[place].tolist()}"
        what += f" does not index into param shape {brackets(params.shape)}"
        raise InvalidArgumentError.saying(what, _COUNTING)
    if not depth:
        return np.broadcast_to(params, indices.shape[:-1] + params.shape)
    return params[tuple(np.moveaxis(indices, -1, 0))]


GATHER_ND = OpType(
    "GatherNd",
    takes="params indices:index",
    infer=_gather_nd_rule,
    kernel=_gather_nd,
    effect=Effect.ALLOCATES,
    sentence="copies the elements at the points {1} out of {0}.",
    cells=lambda params, indices: _gather_nd(positions(params), indices),
    recheck=True,
)

WHERE = OpType(
    "Where",
    takes="input",
    infer=lambda x: Spec(dtypes.int64, (None, None if x.shape is None else len(x.shape))),
    kernel=np.argwhere,
    effect=Effect.ALLOCATES,
    sentence="lists the places where {0} is true: {out}.",
)


def _on_a_new_tensor(name: str, write: Write) -> OpType:
    """Declare the op that applies a write to a copy of a tensor."""

    def infer(tensor: Spec, indices: Spec, updates: Spec) -> Spec:
        if updates.shape is not None:
            axes.place(0, len(updates.shape))
        if 0 in (tensor.shape or ()) and updates.shape and all(updates.shape):
            raise ValueError("Indices and updates specified for empty output shape.")
        write.check(tensor.shape, indices, updates)
        return like_first(tensor)

    def kernel(tensor: Value, indices: Value, updates: Value) -> Value:
        changed = tensor.copy()
        write.apply(changed, indices, updates)
        return changed

    sentence = f"{write.does}, in a copy: {{out}}."
    takes = f"tensor:T {write.takes}"
    return OpType(name, takes, infer, kernel, Effect.ALLOCATES, sentence, allows=write.allows)


TENSOR_SCATTER_UPDATE = _on_a_new_tensor("TensorScatterUpdate", WRITES["ScatterNdUpdate"])
TENSOR_SCATTER_ADD = _on_a_new_tensor("TensorScatterAdd", WRITES["ScatterNdAdd"])
TENSOR_SCATTER_SUB = _on_a_new_tensor("TensorScatterSub", WRITES["ScatterNdSub"])


def _scatter_nd(indices: Value, updates: Value, shape: Value) -> Any:
    """Add the updates to zeros. Strings start empty, and adding joins them."""
    return TENSOR_SCATTER_ADD.kernel(zeros(shape.tolist(), updates.dtype), indices, updates)


SCATTER_ND = OpType(
    "ScatterNd",
    takes="indices:index updates shape:index",
    infer=lambda indices, updates, shape: TENSOR_SCATTER_ADD.infer(
        Spec(updates.dtype, axes.sizes(shape)), indices, updates
    ),
    kernel=_scatter_nd,
    effect=Effect.ALLOCATES,
    sentence="adds {1} at the points {0} of a tensor of zeros: {out}.",
    recheck=True,
)
