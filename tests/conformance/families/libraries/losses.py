"""Calls of tf.losses and tf.metrics, with operands whose shapes may differ or be unknown."""

from writing import family, floats, nested, numbers, options, tensor

REDUCTIONS = [
    f"tf.losses.Reduction.{name}"
    for name in ["NONE", "SUM", "MEAN", "SUM_OVER_BATCH_SIZE", "SUM_BY_NONZERO_WEIGHTS"]
]
PROBABILITIES = (0.0, 0.1, 0.25, 0.5, 0.7, 0.9, 1.0)
LOSS_OPTIONS = {
    "mean_squared_error": {},
    "absolute_difference": {},
    "hinge_loss": {},
    "huber_loss": {"delta": [0.25, 2.0, 1]},
    "log_loss": {"epsilon": [0.01, 0.1]},
    "cosine_distance": {"axis": [0, -1, -1], "dim": [0]},
    "sigmoid_cross_entropy": {"label_smoothing": [0.2, 1, -0.5]},
    "softmax_cross_entropy": {"label_smoothing": [0.2, 1, -0.5]},
}
PAIRED_METRICS = [
    "accuracy", "mean_absolute_error", "mean_squared_error", "root_mean_squared_error",
    "precision", "recall", "true_positives", "true_negatives", "false_positives", "false_negatives",
]  # fmt: skip


def similar(rng, shape):
    """Usually the same shape, and sometimes one that a careless program would use in its place."""
    return rng.choice([shape] * 5 + [[*shape, 1], [*shape, 1], shape[:-1], [*shape[:-1], 1]])


def weights(rng, shape):
    shapes = [[], shape, shape, [1] * len(shape), shape[:1], shape[-1:], similar(rng, shape)]
    chosen = rng.choice(shapes)
    values = numbers(rng, chosen, (0.0, 0.5, 1.0, 2.0, -1.0))
    return rng.choice([values, tensor(rng, chosen, values)])


def loss_program(rng, labels, logits, weighted_shape, call):
    return f"""
        feeds = {{}}
        labels = {labels}
        logits = {logits}
        weights = {weights(rng, weighted_shape)}
        loss = {nested(rng, call)}
        kept = [len(tf.losses.get_losses()), len(tf.get_collection("own"))]
        return started(tf).run([loss, gradients_of(tf, loss, [logits])], feeds), kept
    """


def common_options(rng):
    collections = [None, "'own'"]
    given = options(rng, 0.6, weights=["weights"], reduction=REDUCTIONS)
    return given + options(rng, 0.2, loss_collection=collections, scope=["'mine'"])


@family()
def loss(rng):
    name, shape = rng.choice(list(LOSS_OPTIONS)), rng.choice([[3], [3, 2], [2, 2], [2, 2, 2]])
    other = similar(rng, shape)
    labels = tensor(rng, other, numbers(rng, other, (0.0, 1.0, 0.5)))
    logits = tensor(rng, shape, numbers(rng, shape, PROBABILITIES[1:-1]))
    weighted = shape[:-1] if name == "softmax_cross_entropy" else shape
    arguments = common_options(rng) + options(rng, 0.7, **LOSS_OPTIONS[name])
    call = f"tf.losses.{name}(labels, logits{arguments})"
    return loss_program(rng, labels, logits, weighted, call)


@family()
def sparse_loss(rng):
    rows = rng.choice([[3], [3], [2, 3]])
    shape = similar(rng, rows)
    labels = tensor(rng, shape, numbers(rng, shape, (0, 1, 2)), "tf.int32")
    call = f"tf.losses.sparse_softmax_cross_entropy(labels, logits{common_options(rng)})"
    return loss_program(rng, labels, floats(rng, [*rows, 3]), rows, call)


def metric_program(rng, shape, call):
    other = similar(rng, shape)
    labels = tensor(rng, other, numbers(rng, other, (0.0, 1.0)))
    predictions = tensor(rng, shape, numbers(rng, shape, PROBABILITIES))
    arguments = options(rng, 0.6, weights=["weights"]) + options(
        rng, 0.2, metrics_collections=[["own"]], updates_collections=[["own"]], name=["'mine'"]
    )
    update = f"tf.metrics.{call}{arguments})[1]"
    return f"""
        feeds = {{}}
        labels = {labels}
        predictions = {predictions}
        weights = {weights(rng, shape)}
        value, update = tf.metrics.{call}{arguments})
        again = {nested(rng, update)}
        sess = started(tf)
        seen = [sess.run(x, feeds) for x in (value, update, again, update, value)]
        seen.append(sess.run(tf.local_variables()))
        seen.append([x.op.name.split("/")[-2:] for x in tf.local_variables()])
        sess.run(tf.local_variables_initializer())
        return seen, sess.run(value), sess.run(update, feeds), len(tf.get_collection("own"))
    """


@family()
def paired_metric(rng):
    shape = rng.choice([[4], [4, 1], [2, 2], [3, 2], []])
    return metric_program(rng, shape, f"{rng.choice(PAIRED_METRICS)}(labels, predictions")


@family()
def other_metric(rng):
    shape = rng.choice([[4], [4, 1], [2, 2]])
    curve = options(rng, curve=["'PR'"], num_thresholds=[2, 3, 11], thresholds=[[0.6, 0.2]])
    calls = [
        "mean(predictions",
        "mean_tensor(predictions",
        f"percentage_below(predictions, {rng.choice([0.5, 1])}",
        f"mean_relative_error(labels, predictions, {rng.choice(['labels', 'predictions'])}",
        f"auc(labels, predictions{curve}",
        f"auc(labels, predictions{curve}",
    ]
    return metric_program(rng, shape, rng.choice(calls))
