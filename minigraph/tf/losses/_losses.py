"""`tf.losses`: each function reduces weighted errors to one number, and adds it to a collection."""

from collections.abc import Callable
from typing import Any

from minigraph import tf
from minigraph.engine.graph.nodes import Tensor
from minigraph.engine.values.errors import teaching
from minigraph.tf._core.building import either
from minigraph.tf.losses._alignment import broadcast_weights, squeeze_to_rank_of

LOSSES = tf.GraphKeys.LOSSES


class Reduction:
    """How the functions of `tf.losses` make one number out of many weighted losses."""

    NONE = "none"
    SUM = "weighted_sum"
    MEAN = "weighted_mean"
    SUM_OVER_BATCH_SIZE = "weighted_sum_over_batch_size"
    SUM_BY_NONZERO_WEIGHTS = SUM_OVER_NONZERO_WEIGHTS = "weighted_sum_by_nonzero_weights"


DEFAULT_REDUCTION = Reduction.SUM_BY_NONZERO_WEIGHTS


def compute_weighted_loss(
    losses: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = LOSSES,
    reduction: str = DEFAULT_REDUCTION,
) -> Any:
    # A reduction divides by the sum of `counted[reduction](weights)`.
    counted: dict[str, Callable[[Tensor], Tensor]] = {
        Reduction.MEAN: lambda weight: weight,
        Reduction.SUM_OVER_BATCH_SIZE: tf.ones_like,
        Reduction.SUM_BY_NONZERO_WEIGHTS: lambda weight: tf.to_float(tf.not_equal(weight, 0)),
    }
    if reduction not in (Reduction.NONE, Reduction.SUM, *counted):
        advice = "Use one of the constants in tf.losses.Reduction."
        raise ValueError(teaching(f"Invalid Reduction Key {reduction}.", advice))
    with tf.name_scope(scope, "weighted_loss", [losses, weights]):
        losses = tf.convert_to_tensor(losses)
        weights = broadcast_weights(weights, losses)
        loss = tf.cast(losses, tf.float32) * weights
        if reduction != Reduction.NONE:
            loss = tf.reduce_sum(loss)
        if reduction in counted:
            loss = tf.div_no_nan(loss, tf.reduce_sum(counted[reduction](weights)), "value")
        loss = tf.cast(loss, losses.dtype)
        add_loss(loss, loss_collection)
        return loss


def _weighted_loss(
    default_name: str,
    measure: Callable[[Tensor, Tensor], Any],
    labels: Any,
    predictions: Any,
    weights: Any,
    scope: str | None,
    *options: Any,
    dtype: Any = tf.float32,
) -> Any:
    """Return the weighted `measure(labels, predictions)`, computed in `dtype`.

    If `dtype` is None, the dtype of the predictions is used.
    """
    with tf.name_scope(scope, default_name, [predictions, labels, weights]) as name:
        predictions = tf.convert_to_tensor(tf.cast(predictions, dtype) if dtype else predictions)
        labels = tf.cast(labels, predictions.dtype)
        predictions.shape.assert_is_compatible_with(labels.shape)
        return compute_weighted_loss(measure(labels, predictions), weights, name, *options)


def _loss_function(default_name: str, measure: Callable[[Tensor, Tensor], Any]) -> Any:
    def function(
        labels: Any,
        predictions: Any,
        weights: Any = 1.0,
        scope: str | None = None,
        loss_collection: str | None = LOSSES,
        reduction: str = DEFAULT_REDUCTION,
    ) -> Any:
        options = weights, scope, loss_collection, reduction
        return _weighted_loss(default_name, measure, labels, predictions, *options)

    return function


mean_squared_error = _loss_function("mean_squared_error", lambda x, y: tf.squared_difference(y, x))
absolute_difference = _loss_function("absolute_difference", lambda x, y: tf.abs(y - x))


def huber_loss(
    labels: Any,
    predictions: Any,
    weights: Any = 1.0,
    delta: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = LOSSES,
    reduction: str = DEFAULT_REDUCTION,
) -> Any:
    """Half the squared error up to `delta`, and a straight line beyond."""

    def measure(labels: Tensor, predictions: Tensor) -> Any:
        error = tf.abs(predictions - labels)
        near = tf.minimum(error, delta)
        return 0.5 * near * near + tf.convert_to_tensor(delta) * (error - near)

    options = weights, scope, loss_collection, reduction
    return _weighted_loss("huber_loss", measure, labels, predictions, *options)


def hinge_loss(
    labels: Any,
    logits: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = LOSSES,
    reduction: str = DEFAULT_REDUCTION,
) -> Any:
    """The hinge loss, for labels that are 0 or 1."""

    def measure(labels: Tensor, logits: Tensor) -> Any:
        return tf.nn.relu(1 - (2 * labels - 1) * logits)

    options = weights, scope, loss_collection, reduction
    return _weighted_loss("hinge_loss", measure, labels, logits, *options)


def log_loss(
    labels: Any,
    predictions: Any,
    weights: Any = 1.0,
    epsilon: float = 1e-7,
    scope: str | None = None,
    loss_collection: str | None = LOSSES,
    reduction: str = DEFAULT_REDUCTION,
) -> Any:
    def measure(labels: Tensor, p: Tensor) -> Any:
        return -labels * tf.log(p + epsilon) - (1 - labels) * tf.log(1 - p + epsilon)

    options = weights, scope, loss_collection, reduction
    return _weighted_loss("log_loss", measure, labels, predictions, *options)


def cosine_distance(
    labels: Any,
    predictions: Any,
    axis: Any = None,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = LOSSES,
    reduction: str = DEFAULT_REDUCTION,
    dim: Any = None,
) -> Any:
    """One minus the dot product. The vectors must already have length 1."""
    axis = either(axis=axis, dim=dim)
    if axis is None:
        raise ValueError(teaching("You must specify 'axis'.", "The vectors lie along that axis."))

    def measure(labels: Tensor, predictions: Tensor) -> Any:
        return 1 - tf.reduce_sum(predictions * labels, [axis], keepdims=True)

    options = weights, scope, loss_collection, reduction
    return _weighted_loss("cosine_distance_loss", measure, labels, predictions, *options)


def sigmoid_cross_entropy(
    multi_class_labels: Any,
    logits: Any,
    weights: Any = 1.0,
    label_smoothing: Any = 0,
    scope: str | None = None,
    loss_collection: str | None = LOSSES,
    reduction: str = DEFAULT_REDUCTION,
) -> Any:
    def measure(labels: Tensor, logits: Tensor) -> Any:
        labels = _smoothed(labels, label_smoothing, 2)
        return tf.nn.sigmoid_cross_entropy_with_logits(labels=labels, logits=logits)

    name, options = "sigmoid_cross_entropy_loss", (weights, scope, loss_collection, reduction)
    return _weighted_loss(name, measure, multi_class_labels, logits, *options, dtype=None)


def softmax_cross_entropy(
    onehot_labels: Any,
    logits: Any,
    weights: Any = 1.0,
    label_smoothing: Any = 0,
    scope: str | None = None,
    loss_collection: str | None = LOSSES,
    reduction: str = DEFAULT_REDUCTION,
) -> Any:
    def measure(labels: Tensor, logits: Tensor) -> Any:
        labels = _smoothed(labels, label_smoothing, tf.cast(tf.shape(labels)[-1], logits.dtype))
        return tf.nn.softmax_cross_entropy_with_logits(labels=labels, logits=logits)

    name, options = "softmax_cross_entropy_loss", (weights, scope, loss_collection, reduction)
    return _weighted_loss(name, measure, onehot_labels, logits, *options, dtype=None)


def _smoothed(labels: Tensor, share: Any, classes: Any) -> Any:
    """Apply label smoothing: with `share` 0.1 and two classes, [1, 0] becomes [0.95, 0.05]."""
    return labels * (1 - share) + share / classes if share > 0 else labels


def sparse_softmax_cross_entropy(
    labels: Any,
    logits: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: str | None = LOSSES,
    reduction: str = DEFAULT_REDUCTION,
) -> Any:
    """The cross-entropy for class numbers. Labels and weights may have a last axis of size 1."""
    with tf.name_scope(scope, "sparse_softmax_cross_entropy_loss", [logits, labels]) as name:
        logits, labels, weights = map(tf.convert_to_tensor, (logits, labels, weights))
        labels, logits = (
            squeeze_to_rank_of(labels, logits, offset=-1),
            squeeze_to_rank_of(logits, labels, offset=1),
        )
        weights = squeeze_to_rank_of(weights, labels)
        losses = tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits)
        return compute_weighted_loss(losses, weights, name, loss_collection, reduction)


def add_loss(loss: Any, loss_collection: str | None = LOSSES) -> None:
    if loss_collection:
        tf.add_to_collection(loss_collection, loss)


def get_losses(scope: str | None = None, loss_collection: str = LOSSES) -> list[Any]:
    return tf.get_collection(loss_collection, scope)


def get_regularization_losses(scope: str | None = None) -> list[Any]:
    return tf.get_collection(tf.GraphKeys.REGULARIZATION_LOSSES, scope)


def get_regularization_loss(
    scope: str | None = None, name: str = "total_regularization_loss"
) -> Tensor:
    penalties = get_regularization_losses(scope)
    return tf.add_n(penalties, name) if penalties else tf.constant(0.0)


def get_total_loss(
    add_regularization_losses: bool = True, name: str = "total_loss", scope: str | None = None
) -> Tensor:
    penalties = get_regularization_losses(scope) if add_regularization_losses else []
    return tf.add_n(get_losses(scope) + penalties, name)
