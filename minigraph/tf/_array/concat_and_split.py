"""Joining tensors along an axis, and cutting them apart. Each is the other's gradient."""

from numbers import Integral
from typing import Any

import numpy as np

from minigraph.engine.graph.builder import holds_operands
from minigraph.engine.graph.graph import graph_of
from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.ops import axes
from minigraph.engine.ops import concat_and_split as ops
from minigraph.engine.ops.slicing import PACK
from minigraph.engine.values.errors import teaching
from minigraph.engine.values.nest import as_list
from minigraph.engine.values.tensor_shape import Dimension
from minigraph.tf._array.shapes import shape
from minigraph.tf._core.building import build, build_op
from minigraph.tf._core.gradient_registry import gradient_of
from minigraph.tf._core.sources import convert_to_tensor, identity

__all__ = ["concat", "reverse", "reverse_v2", "split", "stack", "unstack"]


def concat(values: Any, axis: Any, name: str | None = "concat") -> Tensor:
    if isinstance(values, Integral):
        what = f"Shape {convert_to_tensor(axis).shape} must have rank 0"
        raise ValueError(teaching(what, "Since TensorFlow 1.0 the tensors come before the axis."))
    values = as_list(values)
    if not values:
        what = (
            "List argument 'values' to 'ConcatV2' Op with length 0 shorter than minimum length 2."
        )
        raise ValueError(teaching(what, "There is nothing to join: the list is empty."))
    if len(values) == 1:
        return identity(values[0], name)
    return build(ops.CONCAT, values, axis, name=name)


@gradient_of(ops.CONCAT)
def _concat_gradient(op: Operation, grad: Tensor) -> list[Tensor]:
    *values, axis = op.inputs
    return split(grad, [shape(value)[axis] for value in values], axis)


def split(
    value: Any, num_or_size_splits: Any, axis: Any = 0, num: Any = None, name: str | None = "split"
) -> list[Tensor]:
    with graph_of(value, num_or_size_splits).as_default():
        sizes = convert_to_tensor(num_or_size_splits)
    if isinstance(num_or_size_splits, Integral | Dimension):
        count = int(num_or_size_splits)
        if count < 1:
            what = f"Attr 'num_split' of 'Split' Op passed {count} less than minimum 1."
            raise ValueError(teaching(what, "The arguments are: tensor, pieces, axis."))
        return list(build_op(ops.SPLIT, axis, value, name=name, num_split=count).outputs)
    if sizes.shape.rank == 0:
        what = "Rank-0 tensors are not supported as the num_or_size_splits argument to split."
        raise ValueError(teaching(what, "The number of pieces is fixed when the graph is built."))
    count = _count(num, sizes, 0)
    return list(build_op(ops.SPLIT_V, value, sizes, axis, name=name, num_split=count).outputs)


gradient_of(ops.SPLIT)(lambda op, *grads: [None, concat(grads, op.inputs[0])])
gradient_of(ops.SPLIT_V)(lambda op, *grads: [concat(grads, op.inputs[2])])


def _count(num: Any, tensor: Tensor, axis: int) -> int:
    """The number of outputs of a split or an unstack, which must be known before the run."""
    sizes = tensor.spec.shape
    if num is None and sizes is not None:
        rank = len(sizes)
        num = sizes[axes.place(axis, rank, f"axis = {axis} not in [{-rank}, {rank})")]
    if num is None:
        advice = "A Python list needs its length now. Give `num`, or loop with tf.map_fn."
        raise ValueError(teaching(f"Cannot infer num from shape {tensor.shape}", advice))
    return int(num)


def stack(values: Any, axis: int = 0, name: str | None = "stack") -> Tensor:
    is_list = isinstance(values, list | tuple)
    of_arrays = is_list and not holds_operands(values) and any(map(_is_array, values))
    if axis == 0 and not of_arrays:
        return convert_to_tensor(values, name=name)
    return build(PACK, values, name=name, axis=axis)


def _is_array(data: Any) -> bool:
    return isinstance(data, np.ndarray) and data.ndim > 0


def unstack(
    value: Any, num: Any = None, axis: int = 0, name: str | None = "unstack"
) -> list[Tensor]:
    with graph_of(value).as_default():
        value = convert_to_tensor(value)
    count = _count(num, value, axis)
    return list(build_op(ops.UNPACK, value, name=name, num=count, axis=axis).outputs)


gradient_of(PACK)(lambda op, grad: unstack(grad, len(op.inputs), op.attrs["axis"]))
gradient_of(ops.UNPACK)(lambda op, *grads: [stack(grads, op.attrs["axis"])])


def reverse(tensor: Any, axis: Any, name: str | None = None) -> Tensor:
    return build(ops.REVERSE, tensor, axis, name=name)


reverse_v2 = reverse
gradient_of(ops.REVERSE)(lambda op, grad: [reverse(grad, op.inputs[1])])
