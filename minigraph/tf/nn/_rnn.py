"""Calling a cell once for each time step: in a while_loop, or unrolled in Python."""

from functools import partial
from typing import Any

from minigraph import tf
from minigraph.engine.values import nest
from minigraph.engine.values.errors import teaching
from minigraph.tf._core.building import refuse
from minigraph.tf.nn._cells import zero_rows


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
    """Return the outputs of all steps, and the last state. No state is kept between runs."""
    refuse("dynamic_rnn", **{"inputs in a list, tuple or dict": nest.is_nested(inputs)})
    with tf.variable_scope(scope or "rnn"):
        series = tf.convert_to_tensor(inputs)
        series.shape.with_rank_at_least(3)
        series = series if time_major else _swap_batch_and_time(series)
        start = _first_state(cell, initial_state, _size_along(series, 1), dtype)
        steps = needed = tf.shape(series)[0]
        if sequence_length is not None:  # the outputs after the longest row stay 0
            needed = tf.minimum(steps, tf.maximum(1, _longest(sequence_length)))
        input_array = tf.TensorArray(series.dtype, steps, element_shape=series.shape[1:]).unstack(
            series
        )

        def step(time: Any, outputs: Any, state: Any) -> Any:
            output, state = _step(cell, input_array.read(time), state, time, sequence_length)
            return time + 1, outputs.write(time, output), state

        _, written, end = tf.while_loop(
            lambda time, *_: time < needed,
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
            step = partial(_step, cell, step_input, state, time, sequence_length)
            if sequence_length is None:
                output, state = step()
            else:
                skip = partial(_skipped_step, cell, step_input, state)
                output, state = tf.cond(time < _longest(sequence_length), step, skip, strict=True)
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
        return _reversed(series, sequence_length, time_major)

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
    def backwards(steps: Any) -> Any:
        if sequence_length is None:
            return steps[::-1]
        return tf.unstack(_reversed(tf.stack(steps), sequence_length, True), len(steps))

    def one_way(name: str, cell: Any, steps: Any, start: Any) -> Any:
        with tf.variable_scope(name) as own:
            return static_rnn(cell, steps, start, dtype, sequence_length, own)

    with tf.variable_scope(scope or "bidirectional_rnn"):
        forward, forward_end = one_way("fw", cell_fw, inputs, initial_state_fw)
        backward, backward_end = one_way("bw", cell_bw, backwards(inputs), initial_state_bw)
    pairs = zip(forward, backwards(backward), strict=True)
    return [tf.concat(pair, -1) for pair in pairs], forward_end, backward_end


def _reversed(series: Any, lengths: Any, time_major: bool) -> Any:
    """Reverse each sequence in time. The padding after a sequence's length stays at the end."""
    if lengths is None:
        return tf.reverse(series, [0 if time_major else 1])
    rows = _swap_batch_and_time(series) if time_major else series
    times, ends = tf.range(tf.shape(rows)[1]), tf.cast(lengths, tf.int32)[:, None]
    mirrored = tf.where_v2(times < ends, ends - 1 - times, times)
    flipped, _ = tf.map_fn(lambda pair: (tf.gather(*pair), pair[1]), (rows, mirrored))
    flipped.set_shape(rows.shape)
    return _swap_batch_and_time(flipped) if time_major else flipped


def _longest(lengths: Any) -> Any:
    return tf.reduce_max(tf.cast(lengths, tf.int32))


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


def _skipped_step(cell: Any, step_input: Any, state: Any) -> tuple[Any, Any]:
    """The output and the state of a step after all rows have ended, without calling the cell."""
    dtype = nest.flatten(state)[0].dtype
    return zero_rows(_size_along(step_input, 0), cell.output_size, dtype), state


def _step(cell: Any, step_input: Any, state: Any, time: Any, lengths: Any) -> tuple[Any, Any]:
    """Return the cell's output and next state. A sequence that has ended gives zeros.

    The state of such a sequence stays the same.
    """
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
