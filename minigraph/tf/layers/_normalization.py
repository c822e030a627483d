"""Batch normalization. The moving statistics change only in a run that fetches UPDATE_OPS."""

from functools import partial
from typing import Any

from minigraph import tf
from minigraph.engine.ops import axes
from minigraph.engine.values.errors import teaching
from minigraph.tf._core.building import refuse
from minigraph.tf.layers._layer import Layer, if_training, known_flag
from minigraph.tf.layers._plain import ZEROS, named, weight_options
from minigraph.tf.train._moving_averages import assign_moving_average

ONES = tf.ones_initializer()
_SMALLEST_FUSED_EPSILON = 1.001e-5


class BatchNormalization(Layer):
    """Normalizes with the batch's mean and variance in training, else with moving averages."""

    def __init__(
        self,
        axis: Any = -1,
        momentum: Any = 0.99,
        epsilon: float = 1e-3,
        center: bool = True,
        scale: bool = True,
        beta_initializer: Any = ZEROS,
        gamma_initializer: Any = ONES,
        moving_mean_initializer: Any = ZEROS,
        moving_variance_initializer: Any = ONES,
        beta_regularizer: Any = None,
        gamma_regularizer: Any = None,
        beta_constraint: Any = None,
        gamma_constraint: Any = None,
        renorm: bool = False,
        renorm_clipping: Any = None,
        renorm_momentum: float = 0.99,
        fused: bool | None = None,
        trainable: bool = True,
        virtual_batch_size: int | None = None,
        adjustment: Any = None,
        name: Any = None,
        **options: Any,
    ) -> None:
        refuse(
            "layers.BatchNormalization",
            renorm=renorm,
            virtual_batch_size=virtual_batch_size,
            adjustment=adjustment,
        )
        super().__init__(trainable, name, **options)
        self.axis, self.momentum, self.epsilon, self.fused = axis, momentum, epsilon, fused
        self.center, self.scale = center, scale
        self._gamma = weight_options(gamma_initializer, gamma_regularizer, gamma_constraint)
        self._beta = weight_options(beta_initializer, beta_regularizer, beta_constraint)
        self._moving_initializers = moving_mean_initializer, moving_variance_initializer

    def build(self, input_shape: Any) -> None:
        shape = tf.TensorShape(input_shape)
        given = self.axis if isinstance(self.axis, list | tuple) else [self.axis]
        self._known_size(shape, given[0])
        self.axis = [axes.place(axis, len(shape), f"Invalid axis: {axis}") for axis in given]
        if len(set(self.axis)) < len(self.axis):
            raise ValueError(teaching(f"Duplicate axis: {self.axis}", "Name each axis once."))
        self._reduced = [axis for axis in range(len(shape)) if axis not in self.axis]
        self._broadcast_shape = [
            self._known_size(shape, axis) if axis in self.axis else 1 for axis in range(len(shape))
        ]
        sizes = self._broadcast_shape if len(given) > 1 else [self._broadcast_shape[self.axis[0]]]
        made = {name: self.add_weight(name, sizes, **how) for name, how in self._learned()}
        self.gamma, self.beta = made.get("gamma"), made.get("beta")
        self.moving_mean, self.moving_variance = (
            self.add_weight(f"moving_{name}", sizes, initializer=start, trainable=False)
            for name, start in zip(["mean", "variance"], self._moving_initializers, strict=True)
        )
        self.fused = self.fused is not False and self._can_fuse(len(shape))
        if self.fused and self.axis != [len(shape) - 1]:
            what = "The CPU implementation of FusedBatchNorm only supports NHWC tensor format."
            raise NotImplementedError(teaching(what, "To normalize axis 1, pass fused=False."))
        if self.fused and self.dtype == "float64":
            what = "FusedBatchNorm has DataType float64 not in list of allowed values."
            raise TypeError(teaching(what, "Cast the input to float32, or pass fused=False."))
        self.built = True

    def _learned(self) -> list[tuple[str, Any]]:
        """The name and options of each trainable variable, in the order of their creation."""
        both = [("gamma", self._gamma, self.scale), ("beta", self._beta, self.center)]
        return [(name, options) for name, options, is_wanted in both if is_wanted]

    def _can_fuse(self, rank: int) -> bool:
        """Whether TensorFlow would use its fused kernel, whose results differ a little."""
        return rank == 4 and self.axis in ([1], [3])

    def call(self, inputs: Any, training: Any = False) -> Any:
        statistics = [self.moving_mean, self.moving_variance]
        if known_flag(training) is not False:
            of_batch = tf.nn.moments(inputs, self._reduced, keep_dims=len(self.axis) > 1)
            mean, variance = if_training(training, lambda: of_batch, lambda: tuple(statistics))
            self._update_average(self.moving_mean, mean, training)
            self._update_average(
                self.moving_variance, self._variance_to_keep(variance, inputs), training
            )
            statistics = [mean, variance]
        lined_up = map(self._along_axis, [*statistics, self.beta, self.gamma])
        epsilon = max(self.epsilon, _SMALLEST_FUSED_EPSILON) if self.fused else self.epsilon
        return tf.nn.batch_normalization(inputs, *lined_up, epsilon)

    def _variance_to_keep(self, variance: Any, inputs: Any) -> Any:
        """Return the variance for the moving average. A fused layer uses the unbiased estimate."""
        if not self.fused:
            return variance
        count = tf.cast(tf.size(inputs) // tf.size(variance), variance.dtype)
        return variance * count / tf.maximum(count - 1, 1)

    def _update_average(self, moving: Any, value: Any, training: Any) -> None:
        update = partial(assign_moving_average, moving, value, self.momentum, zero_debias=False)
        self.add_update(if_training(training, update, lambda: moving))

    def _along_axis(self, vector: Any) -> Any:
        """The vector, reshaped so that it broadcasts along the normalized axis."""
        fits = len(self.axis) > 1 or self.axis == [len(self._broadcast_shape) - 1]
        return vector if vector is None or fits else tf.reshape(vector, self._broadcast_shape)


def batch_normalization(
    inputs: Any,
    *args: Any,
    training: Any = False,
    name: Any = None,
    reuse: Any = None,
    **options: Any,
) -> Any:
    """Apply a new BatchNormalization layer, which gets the other arguments."""
    # Only the first 13 parameters have the same order in TensorFlow's function and its class.
    refuse("layers.batch_normalization", **{"training by position": len(args) > 13})
    layer = BatchNormalization(*args, **named(name, reuse) | options)
    return layer(inputs, training=training)
