"""The parts that all metrics share. A metric is a pair of tensors: `(value, update)`.

`value` computes the metric from counter variables. `update` first adds a batch to the counters, and
then computes the metric. No edge orders the two, so a run that fetches both has a race.
"""

from collections.abc import Callable
from typing import Any

from minigraph import tf
from minigraph.engine.graph.nodes import Tensor
from minigraph.engine.values.errors import teaching
from minigraph.tf.losses._alignment import (
    broadcast_weights,
    expand_to_rank_of,
    squeeze_to_rank_of,
)

Metric = tuple[Tensor, Tensor]


def counter(name: str, shape: Any = ()) -> Any:
    """A local variable that starts at 0. Running its initializer again resets the metric."""
    keys = [tf.GraphKeys.LOCAL_VARIABLES, tf.GraphKeys.METRIC_VARIABLES]
    return tf.Variable(lambda: tf.zeros(shape), trainable=False, collections=keys, name=name)


def collected(value: Any, update: Any, value_keys: Any, update_keys: Any) -> Metric:
    """The metric, after adding its value and its update to the given collections."""
    tf.add_to_collections(value_keys or [], value)
    tf.add_to_collections(update_keys or [], update)
    return value, update


def combined(formula: Callable[..., Tensor], *parts: Any) -> Metric:
    """Return the metric that applies `formula` to `parts`, which are `(value, update)` pairs."""
    values, updates = zip(*parts, strict=True)
    return formula(*values, name="value"), formula(*updates, name="update_op")


def aligned(labels: Any, predictions: Any) -> tuple[Tensor, Tensor]:
    """The labels and the predictions, without a last axis of size 1 that only one of them has."""
    labels, predictions = tf.convert_to_tensor(labels), tf.convert_to_tensor(predictions)
    if {labels.shape.rank, predictions.shape.rank} == {0, None}:
        what = "A metric cannot compare a scalar with a tensor of unknown rank."
        raise ValueError(teaching(what, "Declare the other tensor's shape."))
    labels, predictions = (
        squeeze_to_rank_of(labels, predictions),
        squeeze_to_rank_of(predictions, labels),
    )
    predictions.shape.assert_is_compatible_with(labels.shape)
    return labels, predictions


def weights_for(values: Tensor, weights: Any) -> Tensor:
    """Return one weight for each value. `weights` may have an extra or a missing last axis."""
    weights = squeeze_to_rank_of(tf.convert_to_tensor(weights), values)
    return broadcast_weights(expand_to_rank_of(weights, values), values)
