"""The metrics that are running means."""

from collections.abc import Callable
from typing import Any

from minigraph import tf
from minigraph.engine.graph.nodes import Tensor
from minigraph.tf.metrics._metric import Metric, aligned, collected, combined, counter, weights_for


def _averaging(default_name: str, elementwise: bool) -> Callable[..., Metric]:
    def metric(
        values: Any,
        weights: Any = None,
        metrics_collections: Any = None,
        updates_collections: Any = None,
        name: str | None = None,
    ) -> Metric:
        with tf.variable_scope(name, default_name, [values, weights]):
            values = tf.convert_to_tensor(tf.cast(values, tf.float32))
            shape, suffix = (values.shape, "_tensor") if elementwise else ((), "")
            total, count = counter(f"total{suffix}", shape), counter(f"count{suffix}", shape)
            weight = tf.ones_like(values) if weights is None else weights_for(values, weights)
            values = values if weights is None else values * weight
            added = tf.identity if elementwise else tf.reduce_sum
            new_total = tf.assign_add(total, added(values))
            with tf.control_dependencies([values]):  # do not count a batch that failed to arrive
                new_count = tf.assign_add(count, added(weight))
            pair = combined(_ratio, (total, new_total), (count, new_count))
            return collected(*pair, metrics_collections, updates_collections)

    return metric


def _ratio(total: Any, count: Any, name: str) -> Tensor:
    return tf.div_no_nan(total, tf.maximum(count, 0), name)


mean = _averaging("mean", elementwise=False)
mean_tensor = _averaging("mean", elementwise=True)


def _mean_of(default_name: str, measure: Callable[[Any, Any], Any]) -> Callable[..., Metric]:
    def metric(
        labels: Any,
        predictions: Any,
        weights: Any = None,
        metrics_collections: Any = None,
        updates_collections: Any = None,
        name: str | None = None,
    ) -> Metric:
        scores = measure(*aligned(labels, predictions))
        return mean(scores, weights, metrics_collections, updates_collections, name or default_name)

    return metric


accuracy = _mean_of("accuracy", lambda x, y: tf.equal(tf.cast(y, x.dtype), x))
mean_absolute_error = _mean_of("mean_absolute_error", lambda x, y: tf.abs(y - x))
mean_squared_error = _mean_of("mean_squared_error", lambda x, y: tf.squared_difference(x, y))


def root_mean_squared_error(
    labels: Any,
    predictions: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    name = name or "root_mean_squared_error"
    value, update = mean_squared_error(labels, predictions, weights, name=name)
    return collected(tf.sqrt(value), tf.sqrt(update), metrics_collections, updates_collections)


def mean_relative_error(
    labels: Any,
    predictions: Any,
    normalizer: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    labels, predictions = aligned(labels, predictions)
    normalizer, predictions = aligned(normalizer, predictions)
    errors = tf.div_no_nan(tf.abs(labels - predictions), normalizer)
    name = name or "mean_relative_error"
    return mean(errors, weights, metrics_collections, updates_collections, name)


def percentage_below(
    values: Any,
    threshold: Any,
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    name = name or "percentage_below_threshold"
    return mean(tf.less(values, threshold), weights, metrics_collections, updates_collections, name)
