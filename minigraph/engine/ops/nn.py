"""The ops of a small neural network: activations, softmax and cross-entropy."""

from collections.abc import Callable
from typing import Any

import numpy as np

from minigraph.engine.ops import axes
from minigraph.engine.ops.arithmetic import unary
from minigraph.engine.ops.op_def import Effect, OpType, Spec, like_first
from minigraph.engine.values import shapes
from minigraph.engine.values.buffers import Value
from minigraph.engine.values.dtypes import FLOATS, NUMBERS, REALS
from minigraph.engine.values.errors import InvalidArgumentError, teaching
from minigraph.engine.values.shapes import brackets

# With these two, a SELU layer keeps its inputs' mean at 0 and their variance at 1.
SELU_SCALE, SELU_ALPHA = 1.0507009873554805, 1.6732632423543772

RELU = unary("Relu", lambda x: np.maximum(x, 0), "raises what is negative in {0} to 0", REALS)
RELU6 = unary("Relu6", lambda x: np.clip(x, 0, 6), "holds {0} between 0 and 6", REALS)
LEAKY_RELU = unary(
    "LeakyRelu",
    lambda x, alpha: np.where(x > 0, x, alpha * x),
    "shrinks what is negative in {0}",
    FLOATS,
)
ELU = unary("Elu", lambda x: np.where(x < 0, np.expm1(x), x), "applies ELU to {0}", FLOATS)
SELU = unary(
    "Selu",
    lambda x: SELU_SCALE * np.where(x < 0, SELU_ALPHA * np.expm1(x), x),
    "applies SELU to {0}",
    FLOATS,
)
SOFTPLUS = unary("Softplus", lambda x: np.logaddexp(x, 0), "applies softplus to {0}", FLOATS)
SOFTSIGN = unary("Softsign", lambda x: x / (1 + np.abs(x)), "applies softsign to {0}", FLOATS)


def _shifted(logits: Value, axis: int) -> Any:
    """The logits minus the largest of them, so that no exponential overflows."""
    return logits - logits.max(axis, keepdims=True, initial=-np.inf)


def _softmax(logits: Value, axis: int) -> Any:
    powers = np.exp(_shifted(logits, axis))
    return powers / powers.sum(axis, keepdims=True)


def _log_softmax(logits: Value, axis: int = -1) -> Any:
    shifted = _shifted(logits, axis)
    return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))


def _normalizing(name: str, kernel: Callable[..., Any], result: str) -> OpType:
    def infer(logits: Spec, axis: int) -> Spec:
        if logits.shape is not None:
            axes.place(axis, len(logits.shape))
        return like_first(logits)

    sentence = f"turns the scores {{0}} into {result}: {{out}}."
    return OpType(name, "logits:T", infer, kernel, Effect.ALLOCATES, sentence, allows=FLOATS)


SOFTMAX = _normalizing("Softmax", _softmax, "probabilities")
LOG_SOFTMAX = _normalizing("LogSoftmax", _log_softmax, "log-probabilities")


_NOT_BROADCASTABLE = (
    "logits and labels must be broadcastable",
    "These labels are one-hot rows. For class numbers, use the sparse_ function.",
)


def _cross_entropy_rule(logits: Spec, labels: Spec, axis: int) -> Spec:
    shape = logits.shape
    if shapes.is_known(shape) and shapes.is_known(labels.shape) and len(labels.shape) <= len(shape):
        with axes.rephrased(*_NOT_BROADCASTABLE):
            shapes.broadcast(shape, labels.shape)
    if shape is not None:
        shape = axes.spliced(shape, axes.place(axis, len(shape)))
    return Spec(logits.dtype.base_dtype, shape)


def _cross_entropy(logits: Value, labels: Value, axis: int) -> Any:
    """The loss of each row. As in TensorFlow, both inputs become matrices before they broadcast."""
    what, advice = _NOT_BROADCASTABLE
    try:
        if axis != -1:
            order = [*np.delete(np.arange(logits.ndim), axis), axis]
            logits, labels = logits.transpose(order), labels.transpose(order)
        scores, targets = (x.reshape(-1, x.shape[-1]) for x in (logits, labels))
        if scores.shape != targets.shape:
            scores, targets = np.broadcast_arrays(scores, targets)
        return (targets * -_log_softmax(scores)).sum(-1).reshape(logits.shape[:-1])
    except (IndexError, ValueError):
        what += f": logits_size={brackets(logits.shape)} labels_size={brackets(labels.shape)}"
        raise InvalidArgumentError.saying(what, advice) from None


CROSS_ENTROPY = OpType(
    "SoftmaxCrossEntropyWithLogits",
    takes="features:T labels:T",
    infer=_cross_entropy_rule,
    kernel=_cross_entropy,
    effect=Effect.ALLOCATES,
    sentence="measures how far the scores {0} are from the labels {1}: {out}.",
    allows=FLOATS,
)


def _sparse_rule(logits: Spec, labels: Spec) -> tuple[Spec, Spec]:
    rows = None if logits.shape is None else logits.shape[:-1]
    if shapes.compatible(rows, labels.shape):
        return Spec(logits.dtype.base_dtype, shapes.merge(rows, labels.shape)), like_first(logits)
    given, scores = labels.shape or (), logits.shape or ()
    if len(given) != len(scores) - 1:
        what = (
            f"Rank mismatch: Rank of labels (received {len(given)}) should equal "
            f"rank of logits minus 1 (received {len(scores)})."
        )
    else:
        what = (
            f"Shape mismatch: The shape of labels (received {given}) should equal the shape of "
            f"logits except for the last dimension (received {scores}): "
            "logits and labels must have the same first dimension."
        )
    raise ValueError(teaching(what, "These labels are class numbers: one for each row of scores."))


def _sparse_cross_entropy(logits: Value, labels: Value) -> tuple[Value, Value]:
    """The losses, and their derivatives: each class's probability, minus 1 for the right class."""
    classes, precision = logits.shape[-1], np.promote_types(logits.dtype, np.float32)
    # A row for each class, because NumPy reduces a few long rows faster than many short ones.
    scores = logits.reshape(labels.size, classes).T.astype(precision, "C")
    try:
        right = np.ravel_multi_index((labels.ravel(), np.arange(labels.size)), scores.shape)
    except ValueError:
        outside = labels[(labels < 0) | (labels >= classes)]
        what = f"Received a label value of {outside[0]} which is outside the valid range of"
        advice = "Classes count from 0, and each needs a column of scores."
        raise InvalidArgumentError.saying(f"{what} [0, {classes}).", advice) from None
    scores -= np.maximum.reduce(scores, initial=-np.inf)
    powers = np.exp(scores)
    totals = np.add.reduce(powers)
    losses, derivatives = np.log(totals) - scores.ravel()[right], powers / totals
    derivatives.ravel()[right] -= 1
    return losses.reshape(labels.shape), derivatives.T.reshape(logits.shape)


SPARSE_CROSS_ENTROPY = OpType(
    "SparseSoftmaxCrossEntropyWithLogits",
    takes="features:T labels:index",
    infer=_sparse_rule,
    kernel=_sparse_cross_entropy,
    effect=Effect.ALLOCATES,
    sentence="measures how far the scores {0} are from the labels {1}, and the derivatives: {out}.",
    allows=FLOATS,
    recheck=True,
)
SPARSE_CROSS_ENTROPY_GRAD = OpType(
    "SparseSoftmaxCrossEntropyGrad",
    takes="derivatives:T grad:T",
    infer=like_first,
    kernel=lambda derivatives, grad: derivatives * grad[..., None],
    effect=Effect.ALLOCATES,
    sentence="multiplies each row of the derivatives {0} by its own gradient in {1}: {out}.",
)
RELU_GRAD = OpType(
    "ReluGrad",
    takes="features:T gradients:T",
    infer=like_first,
    kernel=lambda x, grad: grad * (x > 0),
    effect=Effect.ALLOCATES,
    sentence="passes on the gradient {1} where {0} is above zero: {out}.",
)

L2_LOSS = OpType(
    "L2Loss",
    takes="t:T",
    infer=lambda t: Spec(t.dtype.base_dtype, ()),
    kernel=lambda t: np.square(t).sum() / 2,
    effect=Effect.ALLOCATES,
    sentence="takes half the sum of the squares of {0}: {out}.",
    allows=FLOATS,
)


def _bias_rule(value: Spec, bias: Spec) -> Spec:
    width, shape = shapes.with_rank(bias.shape, 1), value.shape
    if shape is not None:
        axes.place(-2, len(shape))
        with axes.rephrased(
            "Must provide as many biases as the last dimension of the input tensor",
            "A bias is a vector as long as one row.",
        ):
            shapes.broadcast(shape, width)  # TensorFlow's first complaint
            shape = shapes.merge(shape, shape[:-1] + width)
    return Spec(value.dtype.base_dtype, shape)


BIAS_ADD = OpType(
    "BiasAdd",
    takes="value:T bias:T",
    infer=_bias_rule,
    kernel=np.add,
    effect=Effect.ALLOCATES,
    sentence="adds {1} to each row of {0}, giving {out}.",
    allows=NUMBERS,
    recheck=True,
)
