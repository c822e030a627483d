"""Makes the shapes of labels, predictions and weights match, for `tf.losses` and `tf.metrics`.

Labels of shape [n] and predictions of shape [n, 1] would broadcast to [n, n], and give a wrong
number. Where a rank is unknown while the graph is built, these functions decide during the run.
"""

from typing import Any

from minigraph import tf
from minigraph.engine.graph.nodes import Tensor
from minigraph.engine.values.errors import teaching

_BAD_WEIGHTS = "weights can not be broadcast to values."


def squeeze_to_rank_of(x: Tensor, other: Tensor, offset: int = 0) -> Tensor:
    """Remove x's last axis if its size is 1 and x then has the rank of `other` plus `offset`."""
    rank, other_rank = x.shape.rank, other.shape.rank
    if rank == 0 or not x.shape[-1].is_compatible_with(1):
        return x
    if rank is not None and other_rank is not None:
        return tf.squeeze(x, -1) if rank == other_rank + offset + 1 else x
    has_extra_axis = tf.equal(tf.rank(x), tf.rank(other) + offset + 1)
    return tf.reshape(x, tf.shape(x)[: tf.rank(x) - tf.to_int32(has_extra_axis)])


def expand_to_rank_of(x: Tensor, other: Tensor) -> Tensor:
    """Add a last axis to x if x then has the rank of `other`. A scalar may stay a scalar."""
    rank, other_rank = x.shape.rank, other.shape.rank
    if rank == 0:
        return x
    if rank is not None and other_rank is not None:
        return tf.expand_dims(x, -1) if rank == other_rank - 1 else x
    lacks_an_axis = tf.equal(tf.rank(x), tf.rank(other) - 1)
    new_sizes = tf.ones([tf.to_int32(lacks_an_axis)], tf.int32)
    return tf.reshape(x, tf.concat([tf.shape(x), new_sizes], 0))


def broadcast_weights(weights: Any, values: Tensor) -> Tensor:
    """One float32 weight for each value. The weights must be a scalar, or have the values' rank."""
    weights = tf.convert_to_tensor(tf.cast(weights, tf.float32))
    rank, values_rank = weights.shape.rank, values.shape.rank
    advice = "Give one number, or a tensor with as many axes as the values."
    checks = []
    if rank != 0 and None in (rank, values_rank):
        fits = tf.equal(tf.rank(weights), 0) | tf.equal(tf.rank(weights), tf.rank(values))
        checks = [tf.Assert(fits, [_BAD_WEIGHTS, tf.shape(weights), tf.shape(values), advice])]
    elif rank not in (0, values_rank):
        raise ValueError(teaching(f"{_BAD_WEIGHTS} {weights.shape} against {values.shape}", advice))
    with tf.control_dependencies(checks):
        return tf.broadcast_to(weights, tf.shape(values))
