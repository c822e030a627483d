"""A metric is a pair of tensors. The value only reads counters, and the update adds to them first.

Nothing orders the two, so a run that fetches both is a race.
"""

from collections.abc import Callable
from typing import Any

from minigraph import tf
from minigraph.engine.graph.nodes import Tensor
from minigraph.engine.values.errors import teaching

Metric = tuple[Tensor, Tensor]


def counter(name: str, shape: Any = ()) -> Any:
    """Only tf.local_variables_initializer covers it, and running that again resets the metric."""
    keys = [tf.GraphKeys.LOCAL_VARIABLES, tf.GraphKeys.METRIC_VARIABLES]
    return tf.Variable(lambda: tf.zeros(shape), trainable=False, collections=keys, name=name)


def published(value: Any, update: Any, value_keys: Any, update_keys: Any) -> Metric:
    tf.add_to_collections(value_keys or [], value)
    tf.add_to_collections(update_keys or [], update)
    return value, update


def combined(formula: Callable[..., Tensor], *parts: Any) -> Metric:
    """One formula, built once on the parts' values and once on their updates."""
    values, updates = zip(*parts, strict=True)
    return formula(*values, name="value"), formula(*updates, name="update_op")


def paired(labels: Any, predictions: Any) -> tuple[Tensor, Tensor]:
    """Both in one shape. A last axis of size 1 that only one of them has is dropped."""
    labels, predictions = tf.convert_to_tensor(labels), tf.convert_to_tensor(predictions)
    labels, predictions = _squeezed(labels, predictions), _squeezed(predictions, labels)
    predictions.shape.assert_is_compatible_with(labels.shape)
    return labels, predictions


def _squeezed(x: Tensor, other: Tensor) -> Tensor:
    rank = other.shape.rank
    has_more = rank is not None and x.shape.rank == rank + 1
    return tf.squeeze(x, -1) if has_more and x.shape[-1].is_compatible_with(1) else x


def spread(weights: Any, values: Tensor) -> Tensor:
    """One weight for each of the values."""
    weights = _squeezed(tf.cast(weights, tf.float32), values)
    rank = weights.shape.rank
    if rank and values.shape.rank == rank + 1:
        weights = tf.expand_dims(weights, -1)
    elif rank and values.shape.rank not in (None, rank):
        what = f"weights can not be broadcast to values. {weights.shape} against {values.shape}"
        raise ValueError(teaching(what, "Give one number, or a tensor with as many axes."))
    return tf.broadcast_to(weights, tf.shape(values))
