"""Moving averages. An average changes only in a run that fetches or depends on its update op."""

from typing import Any

from minigraph import tf
from minigraph.engine.graph.nodes import Operation
from minigraph.engine.graph.structure import Part
from minigraph.engine.values.errors import teaching
from minigraph.tf._state.variables import Variable
from minigraph.tf.train._optimizers import companion


def assign_moving_average(
    variable: Any, value: Any, decay: Any, zero_debias: bool = True, name: str | None = None
) -> Any:
    """Build the write that moves the variable `1 - decay` of the way towards the value."""
    with tf.name_scope(name, "AssignMovingAvg", [variable, value, decay]) as scope:
        share = tf.cast(tf.convert_to_tensor(1.0 - decay, name="decay"), variable.dtype)
        if zero_debias:
            return tf.assign(variable, _debiased(variable, value, share), name=scope)
        return tf.assign_sub(variable, (variable - value) * share, name=scope)


def _debiased(variable: Any, value: Any, share: Any) -> Any:
    """Build an update of an average that starts at 0, and correct its bias towards 0.

    After n updates, the average is divided by `1 - decay ** n`. `share` is `1 - decay`.
    """
    dtype = variable.dtype.base_dtype
    with tf.variable_scope(variable.op.name):
        biased, count = (
            tf.get_variable(_unused(name), shape, dtype, tf.zeros_initializer(), trainable=False)
            for name, shape in (("biased", variable.shape), ("local_step", []))
        )
    moved = tf.assign_sub(biased, (biased - value) * share)
    return moved / (1 - tf.pow(1 - share, count.assign_add(1)))


def _unused(name: str) -> str:
    """Return `name`, with a number added if it is taken and the scope does not reuse variables."""
    scope = tf.get_variable_scope()
    earlier = 0 if scope.reuse else len(tf.global_variables(f"{scope.name}/{name}"))
    return f"{name}_{earlier}" if earlier else name


class ExponentialMovingAverage:
    """Keeps the moving average of each given variable or tensor, in a "shadow" variable."""

    def __init__(
        self,
        decay: Any,
        num_updates: Any = None,
        zero_debias: bool = False,
        name: str = "ExponentialMovingAverage",
    ) -> None:
        self._decay, self._num_updates, self._zero_debias = decay, num_updates, zero_debias
        self.name = name
        self._shadows: dict[Any, Variable] = {}

    def apply(self, var_list: Any = None) -> Operation:
        """Build the op that moves each shadow a little towards the current value."""
        followed = tf.trainable_variables() if var_list is None else list(var_list)
        for value in followed:
            if value not in self._shadows:
                self._shadows[value] = self._shadow_of(value)
                if self._is_biased_to_zero(value):
                    self._shadows[value].op.part = Part.AVERAGE_FROM_ZERO
        with tf.name_scope(self.name, values=followed) as scope:
            decay = tf.convert_to_tensor(self._decay, name="decay")
            if self._num_updates is not None:
                updates = tf.to_float(self._num_updates)
                decay = tf.minimum(decay, (1 + updates) / (10 + updates))
            return tf.group([self._follow(value, decay) for value in followed], name=scope)

    def _shadow_of(self, value: Any) -> Variable:
        """Make a shadow variable. It starts at a variable's initial value, or at 0 for a tensor."""
        if not value.dtype.is_floating:
            what = f"The variables must be half, float, or double: {value.name}"
            raise TypeError(teaching(what, "An average of integers would be rounded. Cast first."))
        if not isinstance(value, Variable):
            return companion(value, self.name, 0)
        value.graph.add_to_collection(tf.GraphKeys.MOVING_AVERAGE_VARIABLES, value)
        return companion(value, self.name, value.initialized_value())

    def _is_biased_to_zero(self, value: Any) -> bool:
        """Return whether the average of `value` starts at an arbitrary 0, and is not corrected."""
        if self._num_updates is not None:
            return False
        if not isinstance(value, Variable):
            return not self._zero_debias
        start = value.initial_value.spec.known
        return start is not None and not start.any() and not value.trainable

    def _follow(self, value: Any, decay: Any) -> Any:
        debias = self._zero_debias and not isinstance(value, Variable)
        return assign_moving_average(self._shadows[value], value, decay, debias)

    def average(self, var: Any) -> Variable | None:
        return self._shadows.get(var)

    def average_name(self, var: Any) -> str:
        shadow = self.average(var)
        return f"{var.op.name}/{self.name}" if shadow is None else shadow.op.name

    def variables_to_restore(self, moving_avg_variables: Any = None) -> dict[str, Variable]:
        """Return a Saver's `var_list` that loads each averaged variable from its shadow."""
        averaged = moving_avg_variables
        if averaged is None:
            averaged = tf.trainable_variables() + tf.moving_average_variables()
        named = {self.average_name(variable): variable for variable in averaged}
        others = {x.op.name: x for x in tf.global_variables() if x not in set(averaged)}
        return others | named
