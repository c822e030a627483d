"""The metrics of a yes-or-no prediction, which all follow from four counts."""

from collections.abc import Callable
from functools import partial
from typing import Any

from minigraph import tf
from minigraph.engine.graph.nodes import Tensor
from minigraph.engine.values.errors import teaching
from minigraph.tf._core.building import refuse
from minigraph.tf.metrics._metric import Metric, combined, counter, paired, published, spread

# What the label and the prediction are in each count.
_CELLS = {
    "true_positives": (True, True),
    "false_negatives": (True, False),
    "true_negatives": (False, False),
    "false_positives": (False, True),
}
_EDGE = 1e-7  # how far the outer thresholds lie beyond 0 and 1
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
            truths = paired(tf.cast(labels, tf.bool), tf.cast(predictions, tf.bool))
            return published(*build(*truths, weights), metrics_collections, updates_collections)

    return metric


def _hits(cell: str, labels: Tensor, predictions: Tensor, weights: Any) -> Any:
    label, prediction = _CELLS[cell]
    hits = tf.to_float(tf.equal(labels, label) & tf.equal(predictions, prediction))
    return hits if weights is None else hits * spread(weights, labels)


def _count(cell: str, *batch: Any) -> Metric:
    count = counter("count")
    return tf.identity(count), tf.assign_add(count, tf.reduce_sum(_hits(cell, *batch)))


true_positives, false_negatives, true_negatives, false_positives = (
    _metric(cell, partial(_count, cell)) for cell in _CELLS
)


def _share_of_hits(misses: Callable[..., Metric], *batch: Any) -> Metric:
    def share(right: Any, wrong: Any, name: str) -> Tensor:
        return tf.div_no_nan(right, right + wrong, name)

    return combined(share, true_positives(*batch), misses(*batch))


precision = _metric("precision", partial(_share_of_hits, false_positives))
recall = _metric("recall", partial(_share_of_hits, false_negatives))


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
    """The area under a curve whose points are the four counts, kept for each of some thresholds."""
    refuse("metrics.auc", summation_method=summation_method != "trapezoidal")
    if curve not in ("ROC", "PR"):
        raise ValueError(teaching(f"curve must be either ROC or PR, {curve} unknown", _CURVES))
    if thresholds is None:
        thresholds = [k / (num_thresholds - 1) for k in range(1, num_thresholds - 1)]
    cuts = [-_EDGE, *sorted(thresholds), 1 + _EDGE]
    with tf.variable_scope(name, "auc", [labels, predictions, weights]):
        labels, scores = paired(tf.cast(labels, tf.bool), tf.cast(predictions, tf.float32))
        weights = None if weights is None else tf.reshape(spread(weights, scores), [-1, 1])
        with tf.control_dependencies([_are_probabilities(scores)]):
            batch = tf.reshape(labels, [-1, 1]), tf.reshape(scores, [-1, 1]) > cuts, weights
        counts = {cell: counter(cell, [len(cuts)]) for cell in _CELLS}
        parts = [(x, x.assign_add(tf.reduce_sum(_hits(c, *batch), 0))) for c, x in counts.items()]
        pair = combined(partial(_area, curve), *parts)
        return published(*pair, metrics_collections, updates_collections)


_CURVES = "ROC plots recall against false alarms, and PR precision against recall."


def _are_probabilities(scores: Tensor) -> Any:
    fit = tf.reduce_all((scores >= 0) & (scores <= 1))
    return tf.Assert(fit, ["predictions must be in [0, 1]", scores])


def _area(curve: str, found: Any, missed: Any, rejected: Any, alarms: Any, name: str) -> Tensor:
    recalled = (found + _SMOOTHING) / (found + missed + _SMOOTHING)
    if curve == "ROC":
        x, y = alarms / (alarms + rejected + _SMOOTHING), recalled
    else:
        x, y = recalled, (found + _SMOOTHING) / (found + alarms + _SMOOTHING)
    return tf.reduce_sum((x[:-1] - x[1:]) * (y[:-1] + y[1:]) / 2, name=name)
