"""The losses of `tf.nn`: how far each row of scores is from its labels."""

from typing import Any

from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.ops import axes
from minigraph.engine.ops import nn as ops
from minigraph.engine.ops.filling import ZEROS_LIKE
from minigraph.engine.ops.passing import STOP_GRADIENT
from minigraph.engine.values.errors import teaching
from minigraph.tf._array.broadcasting import unbroadcast
from minigraph.tf._array.casting import cast
from minigraph.tf._array.filling import one_hot, ones_like, zeros_like
from minigraph.tf._array.logic import where
from minigraph.tf._array.shapes import expand_dims, reshape, shape
from minigraph.tf._core.building import build, name_scope
from minigraph.tf._core.gradient_registry import gradient_of
from minigraph.tf._core.passing import stop_gradient
from minigraph.tf._core.sources import convert_to_tensor
from minigraph.tf._math.binary import add
from minigraph.tf._math.reductions import reduce_sum
from minigraph.tf._math.unary import exp, log1p
from minigraph.tf.nn._activations import axis_or_last, softmax


def l2_loss(t: Any, name: str | None = None) -> Tensor:
    return build(ops.L2_LOSS, t, name=name)


gradient_of(ops.L2_LOSS)(lambda op, grad: [op.inputs[0] * grad])


def _require_names(function: str, positional: Any, labels: Any, logits: Any) -> None:
    if positional is not None or labels is None or logits is None:
        what = f"Only call `{function}` with named arguments (labels=..., logits=..., ...)"
        raise ValueError(teaching(what, "The two are easily swapped, so both need their names."))


def softmax_cross_entropy_with_logits_v2(
    labels: Any, logits: Any, axis: Any = None, name: str | None = None, dim: Any = None
) -> Tensor:
    with name_scope(name, "softmax_cross_entropy_with_logits", [logits, labels]) as scope:
        logits = convert_to_tensor(logits, name="logits")
        labels = cast(convert_to_tensor(labels, name="labels"), logits.dtype)
        return build(ops.CROSS_ENTROPY, logits, labels, name=scope, axis=axis_or_last(axis, dim))


def softmax_cross_entropy_with_logits(
    _sentinel: Any = None,
    labels: Any = None,
    logits: Any = None,
    dim: Any = -1,
    name: str | None = None,
    axis: Any = None,
) -> Tensor:
    """The softmax cross-entropy, with no gradient for the labels."""
    _require_names("softmax_cross_entropy_with_logits", _sentinel, labels, logits)
    with name_scope(name, "softmax_cross_entropy_with_logits_sg", [logits, labels]) as scope:
        labels = stop_gradient(labels, "labels_stop_gradient")
        return softmax_cross_entropy_with_logits_v2(labels, logits, axis, scope, dim)


@gradient_of(ops.CROSS_ENTROPY)
def _cross_entropy_gradient(op: Operation, grad: Tensor) -> list[Tensor]:
    """The gradients. As in TensorFlow, they assume that each row of labels adds up to 1."""
    (logits, labels), axis = op.inputs, op.attrs["axis"]
    with op.graph.control_dependencies([op]):  # TensorFlow's op computes this along with the loss
        by_scores = expand_dims(grad, axis) * (build(ops.SOFTMAX, logits, axis=axis) - labels)
    advice = "The labels are wider than the logits. For class numbers, use the sparse_ function."
    with axes.rephrased("Incompatible shapes between op input and calculated gradient", advice):
        by_logits = reshape(by_scores, shape(logits))
    if labels.op.kind is STOP_GRADIENT:
        return [by_logits]
    logs = build(ops.LOG_SOFTMAX, logits, axis=axis)
    by_labels = zeros_like(by_scores) - expand_dims(grad, axis) * logs
    return [by_logits, unbroadcast(by_labels, labels, by_labels)]


def sparse_softmax_cross_entropy_with_logits(
    _sentinel: Any = None, labels: Any = None, logits: Any = None, name: str | None = None
) -> Tensor:
    _require_names("sparse_softmax_cross_entropy_with_logits", _sentinel, labels, logits)
    with name_scope(name, ops.SPARSE_CROSS_ENTROPY.name, [logits, labels]):
        return build(ops.SPARSE_CROSS_ENTROPY, logits, labels, name=name)


@gradient_of(ops.SPARSE_CROSS_ENTROPY)
def _sparse_cross_entropy_gradient(op: Operation, grad: Tensor, grad_2: Tensor) -> list[Tensor]:
    through_losses = build(ops.SPARSE_CROSS_ENTROPY_GRAD, op.outputs[1], grad)
    if grad_2.op.kind is ZEROS_LIKE:  # only a second derivative goes through the second output
        return [through_losses]
    p = softmax(op.inputs[0])
    return [through_losses + p * (grad_2 - reduce_sum(grad_2 * p, -1, keepdims=True))]


@gradient_of(ops.SPARSE_CROSS_ENTROPY_GRAD)
def _sparse_cross_entropy_back_again(op: Operation, grad: Tensor) -> list[Tensor]:
    derivatives, first = op.inputs
    return [build(op.kind, grad, first), reduce_sum(grad * derivatives, -1)]


def sigmoid_cross_entropy_with_logits(
    _sentinel: Any = None, labels: Any = None, logits: Any = None, name: str | None = None
) -> Tensor:
    _require_names("sigmoid_cross_entropy_with_logits", _sentinel, labels, logits)
    with name_scope(name, "logistic_loss", [logits, labels]) as scope:
        logits = convert_to_tensor(logits, name="logits")
        labels = convert_to_tensor(labels, name="labels")
        if not labels.shape.is_compatible_with(logits.shape):
            what = f"logits and labels must have the same shape ({logits.shape} vs {labels.shape})"
            raise ValueError(teaching(what, "Each score takes one label. Reshape one of them."))
        # Written so that the exponential never overflows, and the derivative at 0 is right.
        is_positive = logits >= 0
        above = where(is_positive, logits, zeros_like(logits))
        return add(above - logits * labels, log1p(exp(where(is_positive, -logits, logits))), scope)
