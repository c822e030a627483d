"""Calls of tf.losses."""

from writing import family, nested, numbers, options, tensor

REDUCTIONS = ["NONE", "SUM", "MEAN", "SUM_OVER_BATCH_SIZE", "SUM_BY_NONZERO_WEIGHTS"]


@family()
def loss(rng):
    name = rng.choice(["mean_squared_error", "absolute_difference"])
    arguments = options(rng, reduction=[f"tf.losses.Reduction.{x}" for x in REDUCTIONS])
    return f"""
        feeds = {{}}
        labels = {tensor(rng, [3, 2], numbers(rng, [3, 2]))}
        predictions = {tensor(rng, [3, 2], numbers(rng, [3, 2]))}
        loss = {nested(rng, f"tf.losses.{name}(labels, predictions{arguments})")}
        return started(tf).run(loss, feeds)
    """
