"""Calling a cell once for each time step: in a while_loop, or unrolled in Python."""

from typing import Any

from minigraph import tf
from minigraph.engine.values import nest
from minigraph.engine.values.errors import teaching
from minigraph.tf._core.building import refuse


def dynamic_rnn(
    cell: Any,
    inputs: Any,
    sequence_length: Any = None,
    initial_state: Any = None,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    swap_memory: bool = False,
    time_major: bool = False,
    scope: Any = None,
) -> tuple[Any, Any]:
    """All the outputs, and the last state. Each run starts from `initial_state` again."""
    refuse("dynamic_rnn", **{"inputs in a list, tuple or dict": nest.is_nested(inputs)})
    with tf.variable_scope(scope or "rnn"):
        series = tf.convert_to_tensor(inputs)
        series.shape.with_rank_at_least(3)
        series = series if time_major else _swap_batch_and_time(series)
        start = _first_state(cell, initial_state, _size_along(series, 1), dtype)
        steps = tf.shape(series)[0]
        input_array = tf.TensorArray(series.dtype, steps, element_shape=series.shape[1:]).unstack(
            series
        )

        def step(time: Any, outputs: Any, state: Any) -> Any:
            output, state = _step(cell, input_array.read(time), state, time, sequence_length)
            return time + 1, outputs.write(time, output), state

        _, written, end = tf.while_loop(
            lambda time, *_: time < steps,
            step,
            (0, tf.TensorArray(nest.flatten(start)[0].dtype, steps), start),
            parallel_iterations=parallel_iterations or 32,
        )
        outputs = written.stack()
        outputs.set_shape(series.shape[:2].concatenate(cell.output_size))
        return outputs if time_major else _swap_batch_and_time(outputs), end


def static_rnn(
    cell: Any,
    inputs: Any,
    initial_state: Any = None,
    dtype: Any = None,
    sequence_length: Any = None,
    scope: Any = None,
) -> tuple[list[Any], Any]:
    if not isinstance(inputs, list | tuple):
        raise TypeError(teaching("inputs must be a sequence", "Use tf.unstack(inputs, axis=1)."))
    with tf.variable_scope(scope or "rnn") as own_scope:
        outputs, state = [], _first_state(cell, initial_state, _size_along(inputs[0], 0), dtype)
        for time, step_input in enumerate(inputs):
            output, state = _step(cell, step_input, state, time, sequence_length)
            outputs.append(output)
            own_scope.reuse_variables()
        return outputs, state


def bidirectional_dynamic_rnn(
    cell_fw: Any,
    cell_bw: Any,
    inputs: Any,
    sequence_length: Any = None,
    initial_state_fw: Any = None,
    initial_state_bw: Any = None,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    swap_memory: bool = False,
    time_major: bool = False,
    scope: Any = None,
) -> tuple[Any, Any]:
    def one_way(name: str, cell: Any, series: Any, start: Any) -> Any:
        with tf.variable_scope(name) as own:
            return dynamic_rnn(
                cell,
                series,
                sequence_length,
                start,
                dtype,
                parallel_iterations,
                False,
                time_major,
                own,
            )

    def backwards(series: Any) -> Any:
        if sequence_length is None:
            return tf.reverse(series, [int(not time_major)])
        rows = _swap_batch_and_time(series) if time_major else series
        times, lengths = tf.range(tf.shape(rows)[1]), tf.cast(sequence_length, tf.int32)[:, None]
        mirrored = tf.where_v2(times < lengths, lengths - 1 - times, times)
        flipped, _ = tf.map_fn(lambda pair: (tf.gather(*pair), pair[1]), (rows, mirrored))
        flipped.set_shape(rows.shape)
        return _swap_batch_and_time(flipped) if time_major else flipped

    with tf.variable_scope(scope or "bidirectional_rnn"):
        forward, forward_end = one_way("fw", cell_fw, inputs, initial_state_fw)
        backward, backward_end = one_way("bw", cell_bw, backwards(inputs), initial_state_bw)
        return (forward, backwards(backward)), (forward_end, backward_end)


def static_bidirectional_rnn(
    cell_fw: Any,
    cell_bw: Any,
    inputs: Any,
    initial_state_fw: Any = None,
    initial_state_bw: Any = None,
    dtype: Any = None,
    sequence_length: Any = None,
    scope: Any = None,
) -> tuple[list[Any], Any, Any]:
    outputs, ends = bidirectional_dynamic_rnn(
        cell_fw,
        cell_bw,
        tf.stack(inputs),
        sequence_length,
        initial_state_fw,
        initial_state_bw,
        dtype,
        time_major=True,
        scope=scope,
    )
    return tf.unstack(tf.concat(outputs, 2)), ends[0], ends[1]


def _swap_batch_and_time(series: Any) -> Any:
    return tf.transpose(series, [1, 0, *range(2, series.shape.rank or 3)])


def _size_along(x: Any, axis: int) -> Any:
    return tf.convert_to_tensor(x).shape[axis].value or tf.shape(x)[axis]


def _first_state(cell: Any, given: Any, batch_size: Any, dtype: Any) -> Any:
    if given is None and dtype is None:
        what = "If there is no initial_state, you must give a dtype."
        raise ValueError(teaching(what, "Pass dtype=tf.float32."))
    state = cell.zero_state(batch_size, dtype) if given is None else given
    return nest.pack(cell.state_size, map(tf.convert_to_tensor, nest.flatten(state)))


def _step(cell: Any, step_input: Any, state: Any, time: Any, lengths: Any) -> tuple[Any, Any]:
    """The cell's output and next state. A finished row gives zeros, and keeps its state."""
    output, after = cell(step_input, state)
    before = nest.flatten(state)
    if lengths is not None:
        is_active = time < tf.cast(lengths, tf.int32)
        is_active.shape.with_rank(1)
        output = tf.where(is_active, output, tf.zeros_like(output))
        after = [
            tf.where(is_active, *pair) for pair in zip(nest.flatten(after), before, strict=True)
        ]
    for new, old in zip(nest.flatten(after), before, strict=True):
        new.set_shape(old.shape)
    return output, nest.pack(state, nest.flatten(after))
