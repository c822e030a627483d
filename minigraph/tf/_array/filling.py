"""Tensors made out of a few numbers: zeros, ones, ranges."""

import math
from typing import Any

import numpy as np

from minigraph.engine.graph.builder import holds_operands, operands_in
from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.ops import filling as ops
from minigraph.engine.values import buffers, dtypes, shapes
from minigraph.engine.values.dtypes import DType
from minigraph.engine.values.errors import teaching
from minigraph.engine.values.literals import literal
from minigraph.engine.values.tensor_shape import Dimension, TensorShape, as_shape
from minigraph.tf._array.broadcasting import unbroadcast
from minigraph.tf._array.casting import cast
from minigraph.tf._array.shapes import reshape
from minigraph.tf._array.shapes import shape as tf_shape
from minigraph.tf._core.building import build, name_scope
from minigraph.tf._core.gradient_registry import gradient_of, stops_gradient
from minigraph.tf._core.sources import constant, convert_to_tensor

__all__ = [
    "fill", "lin_space", "linspace", "one_hot", "ones", "ones_like", "range", "zeros", "zeros_like",
]  # fmt: skip

_LARGEST_CONSTANT = 999  # elements; a larger tensor of zeros or ones is a Fill op


def fill(dims: Any, value: Any, name: str | None = None) -> Tensor:
    return build(ops.FILL, dims, value, name=name)


@gradient_of(ops.FILL)
def _fill_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    return [None, unbroadcast(grad, op.inputs[1], grad)]


def filled(shape: Any, element: Any, name: str | None, default_name: str) -> Tensor:
    """Build a tensor of one repeated element: a Const if it is small and known, or a Fill."""
    with name_scope(name, default_name, shape) as scope:
        if holds_operands(shape):
            dims = convert_to_tensor(shape, name="packed")
            dims = dims if dims.shape.rank == 1 else reshape(dims, [-1])
            return fill(dims, constant(element), scope)
        sizes = as_shape(shape)
        if shapes.is_known(sizes) and math.prod(sizes) <= _LARGEST_CONSTANT:
            return constant(np.broadcast_to(element, sizes), name=scope)
        if not shapes.is_known(sizes) and not isinstance(shape, TensorShape | Dimension):
            what = "Failed to convert object of type list. Expected int32, got None of type"
            advice = "For a size that is unknown until the run, use tf.shape(x)[axis], not None."
            raise TypeError(teaching(f"{what} 'NoneType' instead.", advice))
        listed = sizes if shapes.is_known(sizes) else shape  # the error names what is unknown
        return fill(convert_to_tensor(listed, name="shape_as_tensor"), constant(element), scope)


def zeros(shape: Any, dtype: Any = dtypes.float32, name: str | None = None) -> Tensor:
    return filled(shape, buffers.zeros((), dtypes.as_dtype(dtype).numpy), name, "zeros")


def ones(shape: Any, dtype: Any = dtypes.float32, name: str | None = None) -> Tensor:
    return filled(shape, np.ones((), dtypes.as_dtype(dtype).numpy), name, "ones")


def zeros_like(
    tensor: Any, dtype: Any = None, name: str | None = None, optimize: bool = True
) -> Tensor:
    with name_scope(name, "zeros_like", tensor) as scope:
        tensor = convert_to_tensor(tensor, name="tensor")
        if optimize and tensor.shape.is_fully_defined():
            return zeros(tensor.shape, dtype or tensor.dtype, scope)
        if dtype is None or tensor.dtype.base_dtype == dtype:
            return build(ops.ZEROS_LIKE, tensor, name=scope)
        return zeros(tf_shape(tensor), dtype, scope)


def ones_like(
    tensor: Any, dtype: Any = None, name: str | None = None, optimize: bool = True
) -> Tensor:
    with name_scope(name, "ones_like", tensor) as scope:
        tensor = convert_to_tensor(tensor, name="tensor")
        return ones(tf_shape(tensor), dtype or tensor.dtype, scope)


def range(
    start: Any, limit: Any = None, delta: Any = 1, dtype: Any = None, name: str | None = "range"
) -> Tensor:
    if limit is None:
        start, limit = 0, start
    with name_scope(name, "Range", [start, limit, delta]) as scope:
        named = {"start": start, "limit": limit, "delta": delta}
        # The one place where types are promoted: to float if any is, and to 64 bits.
        widest = max(map(_dtype_of, named.values()), key=lambda t: (t.is_floating, t.size))
        widest = widest if dtype is None else dtype
        bounds = [
            convert_to_tensor(bound, dtype if holds_operands(bound) else widest, label)
            for label, bound in named.items()
        ]
        return build(ops.RANGE, *[cast(bound, widest) for bound in bounds], name=scope)


def _dtype_of(data: Any) -> DType:
    first = next(operands_in(data), None)
    return dtypes.as_dtype(literal(data).dtype) if first is None else first.dtype.base_dtype


def linspace(start: Any, stop: Any, num: Any, name: str | None = None) -> Tensor:
    return build(ops.LIN_SPACE, start, stop, num, name=name)


lin_space = linspace


def one_hot(
    indices: Any,
    depth: Any,
    on_value: Any = None,
    off_value: Any = None,
    axis: int | None = None,
    dtype: Any = None,
    name: str | None = None,
) -> Tensor:
    with name_scope(name, "one_hot", [indices, depth, on_value, off_value]) as scope:
        indices = convert_to_tensor(indices, name="indices")
        if not indices.dtype.is_integer:
            what = (
                f"Value passed to parameter 'indices' has DataType {indices.dtype.name} "
                "not in list of allowed values: uint8, int32, int64"
            )
            raise TypeError(teaching(what, "Class numbers are integers. Convert with tf.cast."))
        given = {"on_value": on_value, "off_value": off_value}
        values = {k: convert_to_tensor(x, dtype, k) for k, x in given.items() if x is not None}
        dtype = next((x.dtype for x in values.values()), dtype or dtypes.float32)
        on, off = (
            values[label] if label in values else constant(np.array(default), dtype, name=label)
            for label, default in (("on_value", 1), ("off_value", 0))
        )
        last = -1 if axis is None else axis
        return build(ops.ONE_HOT, indices, depth, on, off, name=scope, axis=last)


stops_gradient(ops.ZEROS_LIKE, ops.RANGE, ops.LIN_SPACE, ops.ONE_HOT)
