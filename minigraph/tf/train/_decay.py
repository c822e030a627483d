"""Learning rates that change with the global step. Each is an ordinary formula on tensors."""

import math
from collections.abc import Callable
from typing import Any

from minigraph import tf
from minigraph.engine.values.errors import teaching


def _scaling(default_name: str, factor: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    def decay(
        learning_rate: Any,
        global_step: Any,
        decay_steps: Any,
        decay_rate: Any,
        staircase: bool = False,
        name: str | None = None,
    ) -> Any:
        with tf.name_scope(name, default_name, [learning_rate, global_step]) as scope:
            rate = tf.convert_to_tensor(learning_rate, name="learning_rate")
            periods = tf.cast(global_step, rate.dtype) / tf.cast(decay_steps, rate.dtype)
            periods = tf.floor(periods) if staircase else periods
            return tf.multiply(rate, factor(tf.cast(decay_rate, rate.dtype), periods), scope)

    return decay


exponential_decay = _scaling("ExponentialDecay", lambda rate, periods: rate**periods)
natural_exp_decay = _scaling("NaturalExpDecay", lambda rate, periods: tf.exp(-rate * periods))
inverse_time_decay = _scaling("InverseTimeDecay", lambda rate, periods: 1 / (1 + rate * periods))


def polynomial_decay(
    learning_rate: Any,
    global_step: Any,
    decay_steps: Any,
    end_learning_rate: Any = 0.0001,
    power: Any = 1.0,
    cycle: bool = False,
    name: str | None = None,
) -> Any:
    with tf.name_scope(name, "PolynomialDecay", [learning_rate, global_step]) as scope:
        rate = tf.convert_to_tensor(learning_rate, name="learning_rate")
        done = tf.cast(global_step, rate.dtype) / tf.cast(decay_steps, rate.dtype)
        if cycle:  # as in TensorFlow, this needs a float32 rate
            done /= tf.maximum(tf.ceil(done), tf.constant(1.0))
        done = tf.minimum(done, 1)
        return tf.add((rate - end_learning_rate) * (1 - done) ** power, end_learning_rate, scope)


def cosine_decay(
    learning_rate: Any,
    global_step: Any,
    decay_steps: Any,
    alpha: float = 0.0,
    name: str | None = None,
) -> Any:
    with tf.name_scope(name, "CosineDecay", [learning_rate, global_step]) as scope:
        rate = tf.convert_to_tensor(learning_rate, name="learning_rate")
        done = tf.minimum(tf.cast(global_step, rate.dtype) / tf.cast(decay_steps, rate.dtype), 1)
        cosine = tf.cos(tf.constant(math.pi) * done)  # as in TensorFlow, it needs float32
        return tf.multiply(rate, alpha + (1 - alpha) * (1 + cosine) / 2, scope)


def piecewise_constant(x: Any, boundaries: Any, values: Any, name: str | None = None) -> Any:
    if len(boundaries) != len(values) - 1:
        what = "The length of boundaries should be 1 less than the length of values"
        raise ValueError(teaching(what, "A boundary stands between two values."))
    with tf.name_scope(name, "PiecewiseConstant", [x]) as scope:
        x = tf.convert_to_tensor(x)
        limits = tf.stack([_boundary(boundary, x) for boundary in boundaries])
        values = [tf.convert_to_tensor(value) for value in values]
        if len({value.dtype.base_dtype for value in values}) > 1:
            what = "Values must have elements all with the same dtype"
            raise ValueError(teaching(what, "Beside floats, write 1.0 for 1."))
        is_sorted = tf.assert_less_equal(limits[:-1], limits[1:], message="Sort the boundaries.")
        with tf.control_dependencies([is_sorted]):
            return tf.gather(values, tf.count_nonzero(limits < x), name=scope)


def _boundary(given: Any, x: Any) -> Any:
    boundary = tf.convert_to_tensor(given)
    types = boundary.dtype.base_dtype, x.dtype.base_dtype
    if types[0] != types[1] and types != (tf.int32, tf.int64):
        what = "Boundaries ({!r}) must have the same dtype as x ({!r}).".format(*types)
        raise ValueError(teaching(what, "For a global step, write the boundaries as integers."))
    return tf.cast(boundary, x.dtype.base_dtype)


piecewise_constant_decay = piecewise_constant
