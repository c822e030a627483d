"""Elementwise functions of two tensors, each with its gradient rule."""

from collections.abc import Callable
from typing import Any

from minigraph.engine.graph.graph import get_default_graph, graph_of
from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.graph.operators import Operand, true_divide
from minigraph.engine.ops import arithmetic as ops
from minigraph.engine.ops import elementwise
from minigraph.engine.ops.op_def import OpType
from minigraph.engine.values.errors import teaching
from minigraph.tf._array.broadcasting import unbroadcast
from minigraph.tf._array.filling import ones_like, zeros_like
from minigraph.tf._array.logic import where
from minigraph.tf._core.building import build, name_scope, of_two
from minigraph.tf._core.gradient_registry import gradient_of, stops_gradient
from minigraph.tf._core.sources import convert_to_tensor, identity
from minigraph.tf._math.unary import log, square

__all__ = [
    "accumulate_n", "add", "add_n", "atan2", "div", "div_no_nan", "divide", "floor_div", "floordiv",
    "floormod", "maximum", "minimum", "mod", "multiply", "pow", "realdiv", "scalar_mul",
    "squared_difference", "subtract", "truediv", "truncatediv", "truncatemod",
]  # fmt: skip

# Takes x, y, the result z and z's gradient. Returns the gradients of x and y, in z's shape.
Partials = Callable[[Tensor, Tensor, Tensor, Tensor], tuple[Tensor, Tensor]]


def _with_partials(kind: OpType, partials: Partials) -> Callable[..., Tensor]:
    """Register the gradient rule of a binary op, and return the op's `tf` function."""

    @gradient_of(kind)
    def chain_rule(op: Operation, grad: Tensor) -> list[Tensor]:
        x, y = op.inputs
        by_x, by_y = partials(x, y, op.outputs[0], grad)
        return [unbroadcast(by_x, x, y), unbroadcast(by_y, y, x)]

    return of_two(kind)


def _routed(to_first: Tensor, grad: Tensor) -> tuple[Tensor, Tensor]:
    """Send the gradient to the first input where `to_first` is true, or else to the second."""
    no_gradient = zeros_like(grad)
    return where(to_first, grad, no_gradient), where(to_first, no_gradient, grad)


def _product_partials(x: Tensor, y: Tensor, z: Tensor, grad: Tensor) -> tuple[Tensor, Tensor]:
    return build(ops.MUL, grad, y), build(ops.MUL, grad, x)


def _power_partials(x: Tensor, y: Tensor, z: Tensor, grad: Tensor) -> tuple[Tensor, Tensor]:
    log_x = log(where(x > 0, x, ones_like(x)))  # 0 where x has no logarithm
    return grad * y * x ** (y - 1), grad * z * log_x


def _squared_difference_partials(
    x: Tensor, y: Tensor, z: Tensor, grad: Tensor
) -> tuple[Tensor, Tensor]:
    with grad.graph.control_dependencies([grad]):
        by_x = 2 * grad * (x - y)
    return by_x, -by_x


def _atan2_partials(y: Tensor, x: Tensor, z: Tensor, grad: Tensor) -> tuple[Tensor, Tensor]:
    scaled = grad / (square(x) + square(y))
    return x * scaled, -y * scaled


add = _with_partials(ops.ADD, lambda x, y, z, grad: (grad, grad))
_with_partials(ops.ADD_V2, lambda x, y, z, grad: (grad, grad))
subtract = _with_partials(ops.SUB, lambda x, y, z, grad: (grad, -grad))
multiply = _with_partials(ops.MUL, _product_partials)
multiply_no_nan: Callable[..., Tensor] = _with_partials(
    elementwise.MUL_NO_NAN,
    lambda x, y, z, grad: (multiply_no_nan(grad, y), multiply_no_nan(x, grad)),
)
realdiv = _with_partials(ops.REAL_DIV, lambda x, y, z, grad: (grad / y, grad * (-x / y / y)))
div_no_nan: Callable[..., Tensor] = _with_partials(
    elementwise.DIV_NO_NAN,
    lambda x, y, z, grad: (div_no_nan(grad, y), grad * div_no_nan(div_no_nan(-x, y), y)),
)
mod = floormod = _with_partials(ops.FLOOR_MOD, lambda x, y, z, grad: (grad, grad * -(x // y)))
pow = _with_partials(ops.POW, _power_partials)
maximum = _with_partials(elementwise.MAXIMUM, lambda x, y, z, grad: _routed(x >= y, grad))
minimum = _with_partials(elementwise.MINIMUM, lambda x, y, z, grad: _routed(x <= y, grad))
squared_difference = _with_partials(elementwise.SQUARED_DIFFERENCE, _squared_difference_partials)
_with_partials(elementwise.ATAN2, _atan2_partials)

floor_div = of_two(ops.FLOOR_DIV)
truncatediv = of_two(elementwise.TRUNCATE_DIV)
truncatemod = of_two(elementwise.TRUNCATE_MOD)
stops_gradient(ops.FLOOR_DIV)


def atan2(y: Any, x: Any, name: str | None = None) -> Tensor:
    return build(elementwise.ATAN2, y, x, name=name)


def floordiv(x: Any, y: Any, name: str | None = None) -> Tensor:
    return floor_div(x, y, name or "floordiv")


def truediv(x: Any, y: Any, name: str | None = None) -> Any:
    return true_divide(graph_of(x, y), x, y, name)


def divide(x: Any, y: Any, name: str | None = None) -> Any:
    """Divide as Python's `/` does. Without a name, plain numbers give a plain number."""
    return x / y if name is None else truediv(x, y, name)


def div(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Divide as Python 2's `/` does, which rounds down for integers."""
    with name_scope(name, "div", [x, y]) as scope:
        x, y = get_default_graph().convert_inputs(ops.REAL_DIV, (x, y))
        return (floor_div if x.dtype.is_integer else realdiv)(x, y, scope)


def scalar_mul(scalar: Any, x: Any, name: str | None = None) -> Tensor:
    scalar = graph_of(x).convert(scalar, x.dtype, "scalar")
    if scalar.shape.rank != 0:
        what = f"Only scalar multiply works, got shape {scalar.shape}"
        raise ValueError(teaching(what, "For anything else, use tf.multiply."))
    return multiply(scalar, x, name)


def add_n(inputs: Any, name: str | None = None) -> Tensor:
    if isinstance(inputs, Operand) or not inputs:
        what = "inputs must be a list of at least one Tensor/IndexedSlices with the same dtype"
        raise ValueError(teaching(f"{what} and shape", "Is the list, or the collection, empty?"))
    with graph_of(inputs).as_default():
        tensors = [convert_to_tensor(x) for x in inputs]
    if len(tensors) == 1:
        return identity(tensors[0], name) if name else tensors[0]
    return build(elementwise.ADD_N, tensors, name=name)


def accumulate_n(
    inputs: Any, shape: Any = None, tensor_dtype: Any = None, name: str | None = None
) -> Tensor:
    total = convert_to_tensor(add_n(inputs, name), tensor_dtype)
    total.set_shape(shape)
    return total


gradient_of(elementwise.ADD_N)(lambda op, grad: [grad] * len(op.inputs))
