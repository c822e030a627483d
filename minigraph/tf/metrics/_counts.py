"""The metrics of a yes-or-no prediction, such as precision, recall and AUC.

All are computed from four counts: true positives, false negatives, true negatives and false
positives. Each of these four is an "outcome".
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from minigraph import tf
from minigraph.engine.graph.nodes import Tensor
from minigraph.engine.values.errors import teaching
from minigraph.tf._core.building import refuse
from minigraph.tf.metrics._metric import Metric, aligned, collected, combined, counter, weights_for

# The label and the prediction of each outcome.
_OUTCOMES = {
    "true_positives": (True, True),
    "false_negatives": (True, False),
    "true_negatives": (False, False),
    "false_positives": (False, True),
}
_MARGIN = 1e-7  # how far the outer thresholds lie beyond 0 and 1
_SMOOTHING = 1e-6  # keeps the rates of a curve from being 0 / 0


def _metric(default_name: str, build: Callable[..., Metric]) -> Callable[..., Metric]:
    def metric(
        labels: Any,
        predictions: Any,
        weights: Any = None,
        metrics_collections: Any = None,
        updates_collections: Any = None,
        name: str | None = None,
    ) -> Metric:
        with tf.variable_scope(name, default_name, [predictions, labels, weights]):
            pair = aligned(tf.cast(labels, tf.bool), tf.cast(predictions, tf.bool))
            return collected(*build(*pair, weights), metrics_collections, updates_collections)

    return metric


def _matches(outcome: str, labels: Tensor, predictions: Tensor, weights: Any) -> Any:
    """The weight of each example that has this outcome, and 0 for the others."""
    label, prediction = _OUTCOMES[outcome]
    matches = tf.to_float(tf.equal(labels, label) & tf.equal(predictions, prediction))
    return matches if weights is None else matches * weights_for(matches, weights)


def _count(outcome: str, *batch: Any) -> Metric:
    count = counter("count")
    return tf.identity(count), tf.assign_add(count, tf.reduce_sum(_matches(outcome, *batch)))


true_positives, false_negatives, true_negatives, false_positives = (
    _metric(outcome, partial(_count, outcome)) for outcome in _OUTCOMES
)


def _true_positive_share(errors: Callable[..., Metric], *batch: Any) -> Metric:
    """Return the metric `true positives / (true positives + errors)`."""

    def share(right: Any, wrong: Any, name: str) -> Tensor:
        return tf.where(right + wrong > 0, tf.div_no_nan(right, right + wrong), 0.0, name)

    return combined(share, true_positives(*batch), errors(*batch))


precision = _metric("precision", partial(_true_positive_share, false_positives))
recall = _metric("recall", partial(_true_positive_share, false_negatives))


def auc(
    labels: Any,
    predictions: Any,
    weights: Any = None,
    num_thresholds: int = 200,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    curve: str = "ROC",
    name: str | None = None,
    summation_method: str = "trapezoidal",
    thresholds: Any = None,
) -> Metric:
    """Return the area under the ROC or the precision-recall curve, and its update op.

    Each threshold gives one point of the curve. The point is computed from the numbers of true and
    false positives and negatives at that threshold.
    """
    refuse("metrics.auc", summation_method=summation_method != "trapezoidal")
    if curve not in ("ROC", "PR"):
        advice = "ROC plots recall against the false positive rate. PR plots precision and recall."
        raise ValueError(teaching(f"curve must be either ROC or PR, {curve} unknown", advice))
    if thresholds is None:
        thresholds = [k / (num_thresholds - 1) for k in range(1, num_thresholds - 1)]
    cuts = [-_MARGIN, *sorted(thresholds), 1 + _MARGIN]
    with tf.variable_scope(name, "auc", [labels, predictions, weights]):
        labels, scores = aligned(tf.cast(labels, tf.bool), tf.cast(predictions, tf.float32))
        weights = None if weights is None else tf.reshape(weights_for(scores, weights), [-1, 1])
        with tf.control_dependencies([_are_probabilities(scores)]):
            batch = tf.reshape(labels, [-1, 1]), tf.reshape(scores, [-1, 1]) > cuts, weights
        counts = {outcome: counter(outcome, [len(cuts)]) for outcome in _OUTCOMES}
        parts = [
            (count, count.assign_add(tf.reduce_sum(_matches(outcome, *batch), 0)))
            for outcome, count in counts.items()
        ]
        pair = combined(partial(_area, curve), *parts)
        return collected(*pair, metrics_collections, updates_collections)


def _are_probabilities(scores: Tensor) -> Any:
    fit = tf.reduce_all((scores >= 0) & (scores <= 1))
    return tf.Assert(fit, ["predictions must be in [0, 1]", scores])


def _area(curve: str, tp: Any, fn: Any, tn: Any, fp: Any, name: str) -> Tensor:
    """The area by the trapezoidal rule, from the true and false positives and negatives."""
    recalls = (tp + _SMOOTHING) / (tp + fn + _SMOOTHING)
    if curve == "ROC":
        x, y = fp / (fp + tn + _SMOOTHING), recalls
    else:
        x, y = recalls, (tp + _SMOOTHING) / (tp + fp + _SMOOTHING)
    return tf.reduce_sum((x[:-1] - x[1:]) * (y[:-1] + y[1:]) / 2, name=name)
