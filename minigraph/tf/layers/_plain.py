"""Dense, Dropout and Flatten. Each function makes a layer and calls it once."""

from typing import Any

from minigraph import tf
from minigraph.engine.values.errors import teaching
from minigraph.tf._core.building import refuse
from minigraph.tf.layers._layer import Layer, if_training

ZEROS = tf.zeros_initializer()
_ACTIVATION_NAMES = ("elu", "relu", "selu", "sigmoid", "softmax", "softplus", "softsign", "tanh")


def activation_of(given: Any) -> Any:
    """Return the activation function. `given` is a function, a name such as "relu", or None."""
    if given is None or callable(given):
        return given
    if given not in ("linear", *_ACTIVATION_NAMES):
        what = f"Could not interpret activation function identifier: {given!r}"
        raise ValueError(teaching(what, "Pass the function itself, as in activation=tf.nn.relu."))
    return None if given == "linear" else getattr(tf.nn, given)


class Dense(Layer):
    """`activation(inputs @ kernel + bias)`, along the last axis."""

    def __init__(
        self,
        units: Any,
        activation: Any = None,
        use_bias: bool = True,
        kernel_initializer: Any = None,
        bias_initializer: Any = ZEROS,
        kernel_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        kernel_constraint: Any = None,
        bias_constraint: Any = None,
        trainable: bool = True,
        name: Any = None,
        **options: Any,
    ) -> None:
        super().__init__(trainable, name, activity_regularizer=activity_regularizer, **options)
        self.units, self.activation, self.use_bias = int(units), activation_of(activation), use_bias
        self._kernel = weight_options(kernel_initializer, kernel_regularizer, kernel_constraint)
        self._bias = weight_options(bias_initializer, bias_regularizer, bias_constraint)

    def build(self, input_shape: Any) -> None:
        if not tf.as_dtype(self.dtype).is_floating:
            what = f"Unable to build `Dense` layer with non-floating point dtype {self.dtype}"
            raise TypeError(teaching(what, "Its weights take the input's type. Use tf.cast first."))
        width = self._known_size(tf.TensorShape(input_shape), -1)
        self.kernel = self.add_weight("kernel", [width, self.units], **self._kernel)
        self.bias = self.add_weight("bias", [self.units], **self._bias) if self.use_bias else None
        self.built = True

    def call(self, inputs: Any) -> Any:
        if inputs.shape.rank == 2:
            outputs = tf.matmul(inputs, self.kernel)
        else:
            outputs = tf.tensordot(inputs, self.kernel, 1)
        if self.use_bias:
            outputs = tf.nn.bias_add(outputs, self.bias)
        return self.activation(outputs) if self.activation else outputs

    def compute_output_shape(self, input_shape: Any) -> Any:
        return tf.TensorShape(input_shape)[:-1].concatenate(self.units)


def weight_options(initializer: Any, regularizer: Any = None, constraint: Any = None) -> Any:
    return {"initializer": initializer, "regularizer": regularizer, "constraint": constraint}


def named(name: Any, reuse: Any) -> dict[str, Any]:
    """Return a layer's options that use `name` as its variable scope, so that `reuse` works."""
    return {"name": name, "_scope": name, "_reuse": reuse}


def dense(
    inputs: Any, units: Any, *args: Any, name: Any = None, reuse: Any = None, **options: Any
) -> Any:
    """Apply a new Dense layer. To share variables, give two calls the same name, and `reuse`."""
    return Dense(units, *args, **named(name, reuse) | options)(inputs)


class Dropout(Layer):
    """Applies dropout when it is called with `training`, and otherwise passes its input on."""

    def __init__(
        self,
        rate: Any = 0.5,
        noise_shape: Any = None,
        seed: int | None = None,
        name: Any = None,
        **options: Any,
    ) -> None:
        super().__init__(name=name, **options)
        self.rate, self.noise_shape, self.seed = rate, noise_shape, seed

    def call(self, inputs: Any, training: Any = False) -> Any:
        def dropped() -> Any:
            sizes = self.noise_shape
            if isinstance(sizes, list | tuple):
                sizes = [tf.shape(inputs)[axis] if n is None else n for axis, n in enumerate(sizes)]
            return tf.nn.dropout(inputs, None, sizes, self.seed, rate=self.rate)

        return if_training(training, dropped, lambda: tf.identity(inputs))


def dropout(
    inputs: Any,
    rate: Any = 0.5,
    noise_shape: Any = None,
    seed: int | None = None,
    training: Any = False,
    name: Any = None,
) -> Any:
    return Dropout(rate, noise_shape, seed, name)(inputs, training=training)


class Flatten(Layer):
    """Reshapes each example into one row: [batch, a, b] becomes [batch, a * b]."""

    def __init__(self, data_format: str | None = None, **options: Any) -> None:
        refuse("layers.Flatten", data_format=data_format == "channels_first")
        super().__init__(**options)

    def call(self, inputs: Any) -> Any:
        if not inputs.shape.rank:
            what = f"Input 0 of layer {self.name} is incompatible with the layer:"
            advice = "The input needs a known rank of at least 1. Declare it with set_shape."
            raise ValueError(teaching(f"{what} expected min_ndim=1, found {inputs.shape}.", advice))
        width = inputs.shape[1:].num_elements()
        return tf.reshape(inputs, [-1, width] if width else [tf.shape(inputs)[0], -1])


def flatten(inputs: Any, name: Any = None, data_format: str = "channels_last") -> Any:
    return Flatten(data_format, name=name)(inputs)
