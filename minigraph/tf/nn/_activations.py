"""The activation functions of `tf.nn`, each with its derivative."""

from typing import Any

from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.ops import nn as ops
from minigraph.engine.values import dtypes
from minigraph.engine.values.errors import teaching
from minigraph.tf._array.casting import cast
from minigraph.tf._array.filling import ones_like
from minigraph.tf._array.logic import where
from minigraph.tf._core.building import build, either, name_scope
from minigraph.tf._core.gradient_registry import gradient_of
from minigraph.tf._core.sources import convert_to_tensor
from minigraph.tf._math.reductions import reduce_sum
from minigraph.tf._math.unary import abs, exp, sigmoid, square, with_derivative


def _activation(kind: Any, derivative: Any) -> Any:
    with_derivative(kind, derivative)

    def function(features: Any, name: str | None = None) -> Tensor:
        return build(kind, features, name=name)

    return function


def relu(features: Any, name: str | None = None) -> Tensor:
    return build(ops.RELU, features, name=name)


gradient_of(ops.RELU)(lambda op, grad: [build(ops.RELU_GRAD, op.outputs[0], grad)])
gradient_of(ops.RELU_GRAD)(lambda op, grad: [None, build(ops.RELU_GRAD, op.inputs[0], grad)])
relu6 = _activation(ops.RELU6, lambda x, y: cast((y > 0) & (y < 6), y.dtype))
elu = _activation(ops.ELU, lambda x, y: where(y < 0, y + 1, ones_like(y)))
selu = _activation(
    ops.SELU,
    lambda x, y: where(y < 0, y + ops.SELU_SCALE * ops.SELU_ALPHA, ones_like(y) * ops.SELU_SCALE),
)
softplus = _activation(ops.SOFTPLUS, lambda x, y: sigmoid(x))
softsign = _activation(ops.SOFTSIGN, lambda x, y: 1 / square(1 + abs(x)))


def leaky_relu(features: Any, alpha: float = 0.2, name: str | None = None) -> Tensor:
    with name_scope(name, "LeakyRelu", features) as scope:
        features = convert_to_tensor(features, name="features")
        features = cast(features, dtypes.float32) if features.dtype.is_integer else features
        return build(ops.LEAKY_RELU, features, name=scope, alpha=float(alpha))


@gradient_of(ops.LEAKY_RELU)
def _leaky_relu_gradient(op: Operation, grad: Tensor) -> list[Tensor]:
    with op.graph.control_dependencies([grad]):
        return [where(op.inputs[0] > 0, grad, grad * op.attrs["alpha"])]


def log_sigmoid(x: Any, name: str | None = None) -> Any:
    with name_scope(name, "LogSigmoid", x):
        return -softplus(-convert_to_tensor(x, name="x"))


def axis_or_last(axis: int | None, dim: int | None) -> int:
    given = either(axis=axis, dim=dim)
    return -1 if given is None else int(given)


def softmax(logits: Any, axis: Any = None, name: str | None = None, dim: Any = None) -> Tensor:
    return _along_axis(ops.SOFTMAX, logits, axis_or_last(axis, dim), name)


def log_softmax(logits: Any, axis: Any = None, name: str | None = None, dim: Any = None) -> Tensor:
    return _along_axis(ops.LOG_SOFTMAX, logits, axis_or_last(axis, dim), name)


def _along_axis(kind: Any, logits: Any, axis: int, name: str | None) -> Tensor:
    result = build(kind, logits, name=name, axis=axis)
    if axis != -1 and result.shape.rank is None:
        what = "unsupported operand type(s) for -: 'NoneType' and 'int'"
        raise TypeError(teaching(what, "The rank of the logits is unknown. Declare their shape."))
    return result


@gradient_of(ops.SOFTMAX)
def _softmax_gradient(op: Operation, grad: Tensor) -> list[Tensor]:
    y = op.outputs[0]
    return [(grad - reduce_sum(grad * y, op.attrs["axis"], keepdims=True)) * y]


@gradient_of(ops.LOG_SOFTMAX)
def _log_softmax_gradient(op: Operation, grad: Tensor) -> list[Tensor]:
    return [grad - reduce_sum(grad, op.attrs["axis"], keepdims=True) * exp(op.outputs[0])]
