"""Recurrent cells. A cell keeps weights, and no state: the state is an input and an output."""

import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from minigraph import tf
from minigraph.engine.values import nest
from minigraph.engine.values.errors import teaching
from minigraph.tf._core.building import refuse
from minigraph.tf.layers._layer import Layer
from minigraph.tf.layers._plain import activation_of


class LSTMStateTuple(NamedTuple):
    c: Any
    h: Any

    @property
    def dtype(self) -> Any:
        return self.c.dtype


class RNNCell(Layer):
    """A subclass gives `state_size`, `output_size` and `call(inputs, state)`."""

    state_size: Any
    output_size: Any

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:  # type: ignore[override]
        return super().__call__(inputs, state, scope=scope)

    def zero_state(self, batch_size: Any, dtype: Any) -> Any:
        with tf.name_scope(f"{type(self).__name__}ZeroState"):
            return nest.map_leaves(lambda size: zero_rows(batch_size, size, dtype), self.state_size)

    def get_initial_state(
        self, inputs: Any = None, batch_size: Any = None, dtype: Any = None
    ) -> Any:
        if inputs is None:
            return self.zero_state(batch_size, dtype)
        return self.zero_state(tf.shape(inputs)[0], inputs.dtype)


def zero_rows(batch_size: Any, size: Any, dtype: Any) -> Any:
    return tf.zeros([batch_size, *tf.TensorShape(size).as_list()], dtype)


class _Gated(RNNCell):
    """The base of cells that compute `concat([input, last output]) @ kernel + bias`."""

    def __init__(
        self,
        num_units: int,
        activation: Any = None,
        reuse: Any = None,
        name: Any = None,
        dtype: Any = None,
        **layer: Any,
    ) -> None:
        super().__init__(name=name, dtype=dtype, _reuse=reuse, **layer)
        self.state_size = self.output_size = self._units = num_units
        self._activation = activation_of(activation) or tf.tanh
        self._initializer = None

    def _affine(self, input_shape: Any, parts: int, prefix: str = "", bias: Any = None) -> Any:
        rows, columns = self._known_size(input_shape, -1) + self._units, parts * self._units
        kernel = self.add_weight(f"{prefix}kernel", [rows, columns], initializer=self._initializer)
        bias = self.add_weight(
            f"{prefix}bias", [columns], initializer=bias or tf.zeros_initializer()
        )
        return lambda *inputs: tf.nn.bias_add(tf.matmul(tf.concat(inputs, 1), kernel), bias)


class BasicRNNCell(_Gated):
    def build(self, input_shape: Any) -> None:
        self._mix = self._affine(input_shape, 1)

    def call(self, inputs: Any, state: Any) -> Any:
        output = self._activation(self._mix(inputs, state))
        return output, output


class GRUCell(_Gated):
    def __init__(
        self,
        num_units: int,
        activation: Any = None,
        reuse: Any = None,
        kernel_initializer: Any = None,
        bias_initializer: Any = None,
        *args: Any,
        **layer: Any,
    ) -> None:
        super().__init__(num_units, activation, reuse, *args, **layer)
        self._initializer, self._bias = kernel_initializer, bias_initializer

    def build(self, input_shape: Any) -> None:
        self._gates = self._affine(input_shape, 2, "gates/", self._bias or tf.ones_initializer())
        self._candidate = self._affine(input_shape, 1, "candidate/", self._bias)

    def call(self, inputs: Any, state: Any) -> Any:
        reset, update = tf.split(tf.sigmoid(self._gates(inputs, state)), 2, axis=1)
        candidate = self._activation(self._candidate(inputs, reset * state))
        output = update * state + (1 - update) * candidate
        return output, output


class BasicLSTMCell(_Gated):
    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        state_is_tuple: bool = True,
        activation: Any = None,
        *args: Any,
        **layer: Any,
    ) -> None:
        super().__init__(num_units, activation, *args, **layer)
        self._forget_bias, self._is_tuple = forget_bias, state_is_tuple
        self.state_size = LSTMStateTuple(num_units, num_units) if state_is_tuple else 2 * num_units

    def build(self, input_shape: Any) -> None:
        self._gates = self._affine(input_shape, 4)

    def call(self, inputs: Any, state: Any) -> Any:
        memory, output = state if self._is_tuple else tf.split(state, 2, axis=1)
        gates = tf.split(self._gates(inputs, output), 4, axis=1)
        input_gate, candidate, forget_gate, output_gate = gates
        kept = memory * tf.sigmoid(forget_gate + self._forget_bias)
        memory = kept + tf.sigmoid(input_gate) * self._activation(candidate)
        output = self._activation(memory) * tf.sigmoid(output_gate)
        if self._is_tuple:
            return output, LSTMStateTuple(memory, output)
        return output, tf.concat([memory, output], 1)


class LSTMCell(BasicLSTMCell):
    def __init__(
        self,
        num_units: int,
        use_peepholes: bool = False,
        cell_clip: Any = None,
        initializer: Any = None,
        num_proj: int | None = None,
        proj_clip: Any = None,
        num_unit_shards: int | None = None,
        num_proj_shards: int | None = None,
        *args: Any,
        **others: Any,
    ) -> None:
        refuse("LSTMCell", use_peepholes=use_peepholes, cell_clip=cell_clip, num_proj=num_proj)
        # The other two settings of the projection have no effect without `num_proj`.
        refuse("LSTMCell", num_unit_shards=num_unit_shards)
        super().__init__(num_units, *args, **others)
        self._initializer = initializer


class MultiRNNCell(RNNCell):
    """A stack of cells, in which each cell's output is the next one's input."""

    def __init__(self, cells: Sequence[RNNCell], state_is_tuple: bool = True) -> None:
        super().__init__()
        refuse("MultiRNNCell", **{"state_is_tuple=False": not state_is_tuple})
        if not cells:
            raise ValueError(
                teaching("Must specify at least one cell for MultiRNNCell.", "It takes a list.")
            )
        self._cells = list(cells)
        self.state_size = tuple(cell.state_size for cell in cells)
        self.output_size = cells[-1].output_size

    def zero_state(self, batch_size: Any, dtype: Any) -> Any:
        with tf.name_scope("MultiRNNCellZeroState"):
            return tuple(cell.zero_state(batch_size, dtype) for cell in self._cells)

    def call(self, inputs: Any, state: Any) -> Any:
        states = []
        for number, (cell, own) in enumerate(zip(self._cells, state, strict=True)):
            with tf.variable_scope(f"cell_{number}"):
                inputs, own = cell(inputs, own)
            states.append(own)
        return inputs, tuple(states)


class DropoutWrapper(RNNCell):
    def __init__(
        self,
        cell: RNNCell,
        input_keep_prob: Any = 1.0,
        output_keep_prob: Any = 1.0,
        state_keep_prob: Any = 1.0,
        variational_recurrent: bool = False,
        input_size: Any = None,
        dtype: Any = None,
        seed: int | None = None,
    ) -> None:
        super().__init__()
        refuse("DropoutWrapper", variational_recurrent=variational_recurrent)
        self.wrapped_cell, self._seed = cell, seed
        self._keep = input_keep_prob, output_keep_prob, state_keep_prob
        self.state_size, self.output_size = cell.state_size, cell.output_size

    def zero_state(self, batch_size: Any, dtype: Any) -> Any:
        return self.wrapped_cell.zero_state(batch_size, dtype)

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:  # type: ignore[override]
        of_input, of_output, of_state = self._keep
        output, state = self.wrapped_cell(self._dropped(inputs, of_input, "input"), state, scope)
        return self._dropped(output, of_output, "output"), self._dropped(state, of_state, "state")

    def _dropped(self, x: Any, keep: Any, place: str) -> Any:
        """Apply dropout to x. The seed depends on `place`, so that no two tensors get one mask."""
        if not tf.is_tensor(keep) and keep == 1:
            return x
        if isinstance(x, LSTMStateTuple):  # dropout never touches an LSTM's memory
            return x._replace(h=self._dropped(x.h, keep, place))
        if nest.is_nested(x):
            parts = [
                self._dropped(part, keep, f"{place}/{n}") for n, part in enumerate(nest.children(x))
            ]
            return nest.with_children(x, parts)
        seed = None if self._seed is None else zlib.crc32(f"{self._seed}/{place}".encode())
        return tf.nn.dropout(x, keep, seed=seed)

    def _all_variables(self) -> list[Any]:
        """No variables: TensorFlow's wrapper does not list those of its cell."""
        return []
