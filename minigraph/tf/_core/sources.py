"""Constants and placeholders."""

import math
from typing import Any

import numpy as np

from minigraph.engine.graph.builder import holds_operands
from minigraph.engine.graph.graph import get_default_graph, graph_of
from minigraph.engine.graph.nodes import Tensor
from minigraph.engine.graph.operators import Operand
from minigraph.engine.ops import sources
from minigraph.engine.values import shapes
from minigraph.engine.values.buffers import Value, allocate, check_size
from minigraph.engine.values.dtypes import as_dtype
from minigraph.engine.values.errors import teaching
from minigraph.engine.values.literals import literal
from minigraph.engine.values.tensor_shape import as_shape
from minigraph.tf._core.building import build

__all__ = [
    "constant",
    "convert_to_tensor",
    "get_static_value",
    "identity",
    "placeholder",
    "placeholder_with_default",
]


def constant(
    value: Any,
    dtype: Any = None,
    shape: Any = None,
    name: str | None = "Const",
    verify_shape: bool = False,
) -> Tensor:
    if holds_operands(value):
        what = "List of Tensors when single Tensor expected"
        advice = (
            "A constant is made from data. Use the tensor as it is, or tf.stack a list of them."
        )
        raise TypeError(teaching(what, advice))
    array = literal(value, None if dtype is None else as_dtype(dtype).base_dtype)
    if shape is not None:
        array = _fitted(array, as_shape(shape), verify_shape)
    return get_default_graph().constant(array, name)


def _fitted(array: Value, shape: shapes.Shape, exactly: bool) -> Value:
    """Reshape the elements. If there are too few, the last one is repeated."""
    if not shapes.is_known(shape) or (exactly and shape != array.shape):
        what = f"Expected Tensor's shape: {shapes.show(shape)}, got {array.shape}."
        raise TypeError(
            teaching(what, "A constant's shape is fully known. For others, use tf.fill.")
        )
    check_size(shape)
    missing = math.prod(shape) - array.size
    if missing < 0:
        what = f"Too many elements provided. Needed at most {math.prod(shape)}, but received"
        raise ValueError(teaching(f"{what} {array.size}", "Give fewer values, or a larger shape."))
    padded = np.pad(array.ravel(), (0, missing), "edge" if array.size else "constant")
    return allocate(padded.reshape(shape))


def convert_to_tensor(
    value: Any,
    dtype: Any = None,
    name: str | None = None,
    preferred_dtype: Any = None,
    dtype_hint: Any = None,
) -> Tensor:
    prefer = dtype_hint if preferred_dtype is None else preferred_dtype
    dtype, prefer = (None if given is None else as_dtype(given) for given in (dtype, prefer))
    return graph_of(value).convert(value, dtype, name, prefer)


def get_static_value(tensor: Any, partial: bool = False) -> Any:
    """The tensor's value if it is known without a run, as a constant's is, or None."""
    if not isinstance(tensor, Operand):
        return tensor
    if not isinstance(tensor, Tensor):
        return None
    return tensor.spec.constant if partial else tensor.spec.known


def placeholder(dtype: Any, shape: Any = None, name: str | None = None) -> Tensor:
    if isinstance(dtype, list | tuple):
        what = f"Expected DataType for argument 'dtype' not {dtype!r}."
        raise TypeError(teaching(what, "The type comes first: tf.placeholder(tf.float32, shape)."))
    return build(
        sources.PLACEHOLDER, name=name, dtype=as_dtype(dtype).base_dtype, shape=_declared(shape)
    )


def placeholder_with_default(input: Any, shape: Any, name: str | None = None) -> Tensor:
    return build(sources.PLACEHOLDER_WITH_DEFAULT, input, name=name, shape=_declared(shape))


def _declared(shape: Any) -> shapes.Shape:
    """Convert a placeholder's `shape` argument, with TensorFlow's error if it is invalid."""
    try:
        return as_shape(shape)
    except (TypeError, ValueError) as error:
        what = f"Error converting shape to a TensorShape: {error}"
        if isinstance(shape, Operand) or isinstance(error, TypeError):
            what = teaching(
                what, "A declared shape is a list of numbers and Nones, with no tensors."
            )
        raise (ValueError if isinstance(error, ValueError) else TypeError)(what) from None


def identity(input: Any, name: str | None = None) -> Tensor:
    return build(sources.IDENTITY, input, name=name)
