"""A layer makes its variables at its first call, and uses the same ones at every later call."""

import re
from collections import Counter
from collections.abc import Callable
from functools import cached_property
from typing import Any

from minigraph import tf
from minigraph.engine.graph.graph import graph_of
from minigraph.engine.graph.tracebacks import filter_traceback
from minigraph.engine.values import nest
from minigraph.engine.values.errors import teaching
from minigraph.tf._core.building import refuse
from minigraph.tf._state.variable_scope import kept_with_graph

_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=.)(?=[A-Z][a-z])")


class _NamesUsed(Counter[str]):
    """How many layers of one graph have taken each default name."""


class Layer:
    """A subclass makes its variables in `build`, with `add_weight`, and its ops in `call`."""

    def __init__(
        self,
        trainable: bool = True,
        name: Any = None,
        dtype: Any = None,
        activity_regularizer: Any = None,
        _scope: Any = None,
        _reuse: Any = None,
    ) -> None:
        self.trainable = trainable
        self.dtype = dtype and tf.as_dtype(dtype).base_dtype.name
        self.activity_regularizer = activity_regularizer
        self.built = False
        self.updates: list[Any] = []
        self.losses: list[Any] = []
        self._variables: list[Any] = []
        self._given_name = getattr(name, "name", name)
        self._reuse = _reuse
        self._scope: Any = None
        if _scope:
            self._choose_scope(_scope)

    @property
    def _base_name(self) -> str:
        return self._given_name or _WORD_START.sub("_", type(self).__name__).lower().strip("_")

    @cached_property
    def name(self) -> str:
        used, base = kept_with_graph(_NamesUsed), self._base_name
        used[base] += 1
        return base if self._given_name or used[base] == 1 else f"{base}_{used[base] - 1}"

    def build(self, input_shape: Any) -> None:
        """Make the variables, now that the input's shape is known."""

    def call(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        return inputs

    @filter_traceback
    def __call__(self, inputs: Any, *args: Any, scope: Any = None, **kwargs: Any) -> Any:
        with graph_of(inputs).as_default():
            self._choose_scope(scope)
            with self._in_own_scope(), tf.name_scope(self._scope.original_name_scope):
                inputs = nest.map_leaves(tf.convert_to_tensor, inputs)
                if not self.built:
                    self.dtype = self.dtype or nest.flatten(inputs)[0].dtype.base_dtype.name
                    self.build(nest.map_leaves(lambda tensor: tensor.shape, inputs))
                    self.built = True
                outputs = self.call(inputs, *args, **kwargs)
                if self.activity_regularizer:
                    self._penalize_activity(outputs)
                return outputs

    def apply(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        return self(inputs, *args, **kwargs)

    def _choose_scope(self, scope: Any) -> None:
        """Open the layer's variable scope, at its first use only."""
        if self._scope is None:
            # A default name would get a number, and so miss the variables that are to be reused.
            scope = scope or (self._base_name if self._reuse else None)
            with tf.variable_scope(scope, self._base_name) as self._scope:
                _ = self.name  # layers are numbered in the order of their first use

    def _in_own_scope(self) -> Any:
        reuse = True if self.built else self._reuse
        return tf.variable_scope(self._scope, reuse=reuse, auxiliary_name_scope=False)

    @property
    def scope_name(self) -> str:
        if self._scope is None:
            what = f'No name available for layer scope because the layer "{self.name}"'
            advice = "It takes its scope at its first call."
            raise ValueError(teaching(f"{what} has not been used yet.", advice))
        return str(self._scope.name)

    def add_weight(
        self,
        name: str,
        shape: Any,
        dtype: Any = None,
        initializer: Any = None,
        regularizer: Any = None,
        trainable: bool | None = None,
        **options: Any,
    ) -> Any:
        refuse("layer", **{"an initializer given by its name": isinstance(initializer, str)})
        self._choose_scope(None)
        existing = set(tf.global_variables())
        with self._in_own_scope():
            is_trained = self.trainable and trainable is not False
            variable = tf.get_variable(
                name, shape, dtype or self.dtype, initializer, trainable=is_trained, **options
            )
        # The layer's regularizer does not replace that of the variable scope. Both apply.
        if regularizer and variable not in existing:
            with tf.control_dependencies(None), tf.name_scope(f"{variable.op.name}/Regularizer/"):
                self.add_loss(regularizer(variable))
        self._variables.append(variable)
        return variable

    add_variable = add_weight

    def add_loss(self, losses: Any, inputs: Any = None) -> None:
        for loss in nest.flatten(losses):
            if loss is not None:
                self.losses.append(loss)
                tf.add_to_collection(tf.GraphKeys.REGULARIZATION_LOSSES, loss)

    def add_update(self, updates: Any, inputs: Any = None) -> None:
        """Add updates to UPDATE_OPS. They run only if the program fetches them."""
        for update in nest.flatten(updates) if self.trainable else ():
            self.updates.append(update)
            tf.add_to_collection(tf.GraphKeys.UPDATE_OPS, update)

    def _penalize_activity(self, outputs: Any) -> None:
        with tf.name_scope("ActivityRegularizer"):
            for output in nest.flatten(outputs):
                rows = tf.cast(tf.shape(output)[0], output.dtype)
                self.add_loss(self.activity_regularizer(output) / rows)

    def _all_variables(self) -> list[Any]:
        """The layer's variables, and those of the layers in its attributes."""
        held = [x for x in nest.flatten(list(vars(self).values())) if isinstance(x, Layer)]
        inner = [variable for layer in held for variable in layer._all_variables()]
        return list(dict.fromkeys(vars(self).get("_variables", []) + inner))

    def _trains(self, variable: Any) -> bool:
        return bool(vars(self).get("trainable", True) and variable.trainable)

    @property
    def trainable_variables(self) -> list[Any]:
        return [variable for variable in self._all_variables() if self._trains(variable)]

    @property
    def non_trainable_variables(self) -> list[Any]:
        return [variable for variable in self._all_variables() if not self._trains(variable)]

    @property
    def variables(self) -> list[Any]:
        return self.trainable_variables + self.non_trainable_variables

    weights = variables
    trainable_weights = trainable_variables
    non_trainable_weights = non_trainable_variables

    def _known_size(self, shape: Any, axis: int) -> int:
        """Return the size of an axis. Raise if it is unknown, or if the rank is below 2."""
        if shape.rank is None or shape.rank < 2:
            found = "its rank is undefined" if shape.rank is None else f"found ndim={shape.rank}"
            what = f"Input 0 of layer {self.name} is incompatible with the layer:"
            advice = "A layer takes a batch of rows. Use tf.reshape, or set_shape([None, width])."
            raise ValueError(teaching(f"{what} expected min_ndim=2, {found}.", advice))
        if shape[axis].value is None:
            what = (
                f"The last dimension of the inputs to `{type(self).__name__}` should be defined. "
                f"Found `None` in the shape {shape}."
            )
            advice = "That size gives the variables their shapes. Declare it with set_shape."
            raise ValueError(teaching(what, advice))
        return int(shape[axis])


def if_training(training: Any, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
    """Return `then()` in training, else `otherwise()`. Build a cond if only a run can tell."""
    flag = known_flag(training)
    if flag is None:
        return tf.cond(training, then, otherwise)
    return then() if flag else otherwise()


def known_flag(training: Any) -> bool | None:
    """The flag's value, or None if only a run can tell."""
    if not tf.is_tensor(training):
        return bool(training)
    known = training.spec.known if isinstance(training, tf.Tensor) else None
    return None if known is None else bool(known)
