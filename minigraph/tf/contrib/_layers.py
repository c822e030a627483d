"""The functions of `tf.contrib.layers`."""

from collections.abc import Callable
from numbers import Integral, Real
from typing import Any

from minigraph import tf
from minigraph.engine.values.errors import teaching
from minigraph.tf._core.building import refuse
from minigraph.tf._state.initializers import TRUNCATED_STDDEV
from minigraph.tf.layers._normalization import BatchNormalization
from minigraph.tf.layers._plain import ZEROS, Dense, named

UPDATE_OPS = tf.GraphKeys.UPDATE_OPS


def xavier_initializer(uniform: bool = True, seed: Any = None, dtype: Any = "float32") -> Any:
    return variance_scaling_initializer(1.0, "FAN_AVG", uniform, seed, dtype)


def variance_scaling_initializer(
    factor: float = 2.0,
    mode: str = "FAN_IN",
    uniform: bool = False,
    seed: Any = None,
    dtype: Any = "float32",
) -> Any:
    if mode not in ("FAN_IN", "FAN_OUT", "FAN_AVG"):
        raise TypeError(teaching(f"Unknown mode {mode}", "Use FAN_IN, FAN_OUT or FAN_AVG."))
    if uniform:
        return tf.variance_scaling_initializer(factor, mode.lower(), "uniform", seed, dtype)
    # contrib corrects the variance for the truncation by 1.3, not by the exact factor.
    scale = 1.3 * factor * TRUNCATED_STDDEV**2
    return tf.variance_scaling_initializer(scale, mode.lower(), "truncated_normal", seed, dtype)


XAVIER = xavier_initializer()


def l1_regularizer(scale: Any, scope: Any = None) -> Any:
    return _regularizer(lambda w: tf.reduce_sum(tf.abs(w)), scale, scope or "l1_regularizer")


def l2_regularizer(scale: Any, scope: Any = None) -> Any:
    return _regularizer(tf.nn.l2_loss, scale, scope or "l2_regularizer")


def _regularizer(norm: Callable[[Any], Any], scale: Any, name: str) -> Any:
    """Return a function that computes `scale * norm(weights)`, or gives None if `scale` is 0."""
    if isinstance(scale, Integral):
        raise ValueError(teaching(f"scale cannot be an integer: {scale}", f"Write {scale}.0."))
    if isinstance(scale, Real) and scale < 0:
        what = f"Setting a scale less than 0 on a regularizer: {scale}"
        raise ValueError(teaching(what, "A negative penalty would reward large weights."))

    def penalty(weights: Any) -> Any:
        if isinstance(scale, Real) and scale == 0:
            return None
        with tf.name_scope(name, values=[weights]) as scope:
            return tf.multiply(scale, norm(weights), scope)

    return penalty


def apply_regularization(regularizer: Any, weights_list: Any = None) -> Any:
    penalties = map(regularizer, weights_list or tf.get_collection("weights"))
    total = tf.add_n([tf.constant(0.0) if penalty is None else penalty for penalty in penalties])
    total.shape.with_rank(0)
    tf.add_to_collection(tf.GraphKeys.REGULARIZATION_LOSSES, total)
    return total


def _model_variable(getter: Callable[..., Any], collections: Any = None, **options: Any) -> Any:
    """A custom getter that also lists each new variable in `tf.model_variables()`."""
    keys = [tf.GraphKeys.GLOBAL_VARIABLES, tf.GraphKeys.MODEL_VARIABLES, *(collections or [])]
    return getter(collections=list(dict.fromkeys(keys)), **options)


def _renamed_model_variable(getter: Callable[..., Any], name: str, **options: Any) -> Any:
    """A custom getter that also gives a dense layer's variables the names that contrib uses."""
    scope, slash, last = name.rpartition("/")
    last = {"kernel": "weights", "bias": "biases"}.get(last, last)
    return _model_variable(getter, name=scope + slash + last, **options)


def fully_connected(
    inputs: Any,
    num_outputs: int,
    activation_fn: Any = tf.nn.relu,
    normalizer_fn: Any = None,
    normalizer_params: Any = None,
    weights_initializer: Any = XAVIER,
    weights_regularizer: Any = None,
    biases_initializer: Any = ZEROS,
    biases_regularizer: Any = None,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
) -> Any:
    refuse(
        "fully_connected",
        variables_collections=variables_collections,
        outputs_collections=outputs_collections,
    )
    getter = _renamed_model_variable
    with tf.variable_scope(scope, "fully_connected", reuse=reuse, custom_getter=getter) as own:
        y = Dense(
            num_outputs,
            use_bias=bool(biases_initializer and not normalizer_fn),
            kernel_initializer=weights_initializer,
            bias_initializer=biases_initializer,
            kernel_regularizer=weights_regularizer,
            bias_regularizer=biases_regularizer,
            trainable=trainable,
            **named(own, reuse),
        )(inputs)
        if normalizer_fn:
            y = normalizer_fn(y, **(normalizer_params or {}))
        return activation_fn(y) if activation_fn else y


class _BatchNorm(BatchNormalization):
    """`tf.layers.BatchNormalization`, changed to behave like contrib's `batch_norm`.

    It also counts as fused for inputs of rank 2, and it does not add its updates to UPDATE_OPS.
    """

    is_core = True  # whether TensorFlow would use `tf.layers`; if not, beta is made before gamma

    def _learned(self) -> list[tuple[str, Any]]:
        return super()._learned() if self.is_core else super()._learned()[::-1]

    def _can_fuse(self, rank: int) -> bool:
        return rank in (2, 4)

    def add_update(self, updates: Any, inputs: Any = None) -> None:
        self.updates.append(updates)


def batch_norm(
    inputs: Any,
    decay: float = 0.999,
    center: bool = True,
    scale: bool = False,
    epsilon: float = 0.001,
    activation_fn: Any = None,
    param_initializers: Any = None,
    param_regularizers: Any = None,
    updates_collections: Any = UPDATE_OPS,
    is_training: Any = True,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    batch_weights: Any = None,
    fused: bool | None = None,
    data_format: str = "NHWC",
    zero_debias_moving_mean: bool = False,
    scope: Any = None,
    renorm: bool = False,
) -> Any:
    """Batch normalization. With `updates_collections=None`, the result waits for the updates."""
    refuse(
        "batch_norm",
        param_initializers=param_initializers,
        param_regularizers=param_regularizers,
        variables_collections=variables_collections,
        outputs_collections=outputs_collections,
        batch_weights=batch_weights,
        data_format=data_format != "NHWC",
        zero_debias_moving_mean=zero_debias_moving_mean,
        renorm=renorm,
    )
    x = tf.convert_to_tensor(inputs)
    with tf.variable_scope(scope, "BatchNorm", reuse=reuse, custom_getter=_model_variable) as own:
        options = {"fused": fused, "trainable": trainable, **named(own, reuse)}
        layer = _BatchNorm(-1, decay, epsilon, center, scale, **options)
        is_fused_matrix = fused is not False and x.shape.rank == 2
        layer.is_core = updates_collections == UPDATE_OPS and not is_fused_matrix
        y = layer(x, training=is_training)
        updates = [] if layer.is_core and not trainable else layer.updates
        for update in updates:
            tf.add_to_collections(updates_collections or (), update)
        with tf.control_dependencies(updates if updates_collections is None else []):
            y = tf.identity(y)
        return activation_fn(y) if activation_fn else y


def dropout(
    inputs: Any,
    keep_prob: Any = 0.5,
    noise_shape: Any = None,
    is_training: Any = True,
    outputs_collections: Any = None,
    scope: Any = None,
    seed: Any = None,
) -> Any:
    refuse("dropout", outputs_collections=outputs_collections)
    return tf.layers.dropout(inputs, 1 - keep_prob, noise_shape, seed, is_training, scope)


def flatten(inputs: Any, outputs_collections: Any = None, scope: Any = None) -> Any:
    refuse("flatten", outputs_collections=outputs_collections)
    return tf.layers.flatten(inputs, scope)
