"""Functions that return a tensor's shape or size, and functions that change its axes."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.ops import reshaping as ops
from minigraph.engine.ops.filling import RANGE
from minigraph.engine.ops.op_def import OpType
from minigraph.engine.values import dtypes, shapes
from minigraph.engine.values.errors import teaching
from minigraph.tf._core.building import build, either, name_scope, refuse
from minigraph.tf._core.gradient_registry import gradient_of
from minigraph.tf._core.sources import constant, convert_to_tensor

__all__ = [
    "expand_dims", "invert_permutation", "rank", "reshape", "shape", "shape_n", "size", "squeeze",
    "transpose",
]  # fmt: skip


def _measure(kind: OpType, input: Any, name: str | None, out_type: Any) -> Tensor:
    """Build a Shape, Size or Rank op, or a constant if the static shape gives the answer."""
    dtype = dtypes.as_dtype(out_type)
    with name_scope(name, kind.name, input) as scope:
        tensor = convert_to_tensor(input)
        sizes = tensor.spec.shape
        if kind is ops.RANK and sizes is not None:
            return constant(len(sizes), dtype, name=scope)
        if shapes.is_known(sizes):
            answer = np.array(sizes if kind is ops.SHAPE else math.prod(sizes))
            return constant(answer, dtype, name=scope)
        return build(kind, tensor, name=scope, out_type=dtype)


def shape(input: Any, name: str | None = None, out_type: Any = dtypes.int32) -> Tensor:
    return _measure(ops.SHAPE, input, name, out_type)


def size(input: Any, name: str | None = None, out_type: Any = dtypes.int32) -> Tensor:
    return _measure(ops.SIZE, input, name, out_type)


def rank(input: Any, name: str | None = None) -> Tensor:
    return _measure(ops.RANK, input, name, dtypes.int32)


def shape_n(input: Any, out_type: Any = dtypes.int32, name: str | None = None) -> list[Tensor]:
    return [shape(tensor, name, out_type) for tensor in input]


def reshape(tensor: Any, shape: Any, name: str | None = None) -> Tensor:
    return build(ops.RESHAPE, tensor, shape, name=name)


def squeeze(
    input: Any, axis: Any = None, name: str | None = None, squeeze_dims: Any = None
) -> Tensor:
    axis = either(axis=axis, squeeze_dims=squeeze_dims)
    listed = axis if isinstance(axis, Iterable) else [] if axis is None else [axis]
    return build(ops.SQUEEZE, input, name=name, axis=tuple(map(int, listed)))


def expand_dims(input: Any, axis: Any = None, name: str | None = None, dim: Any = None) -> Tensor:
    axis = either(axis=axis, dim=dim)
    if axis is None:
        what = "Must specify an axis argument to tf.expand_dims()"
        raise ValueError(teaching(what, "0 puts the new axis first, and -1 puts it last."))
    return build(ops.EXPAND_DIMS, input, axis, name=name)


@gradient_of(ops.RESHAPE, ops.SQUEEZE, ops.EXPAND_DIMS)
def _regroup_gradient(op: Operation, grad: Tensor) -> list[Tensor]:
    return [reshape(grad, shape(op.inputs[0]))]


def transpose(
    a: Any, perm: Any = None, name: str | None = "transpose", conjugate: bool = False
) -> Tensor:
    refuse("transpose", conjugate=conjugate)
    with name_scope(name, "transpose", a) as scope:
        if perm is None:
            a = convert_to_tensor(a, name="a")
            if a.spec.shape is None:
                perm = build(RANGE, rank(a) - 1, -1, -1)
            else:
                perm = list(reversed(range(len(a.spec.shape))))
        return build(ops.TRANSPOSE, a, perm, name=scope)


def invert_permutation(x: Any, name: str | None = None) -> Tensor:
    return build(ops.INVERT_PERMUTATION, x, name=name)


@gradient_of(ops.TRANSPOSE)
def _transpose_gradient(op: Operation, grad: Tensor) -> list[Tensor]:
    return [transpose(grad, invert_permutation(op.inputs[1]))]
