"""Each op on random inputs: its value, static shape, gradient, and effect on buffers."""

import math
from typing import Any, NamedTuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from minigraph import tf
from minigraph.engine.ops.op_def import Effect

quickly = settings(max_examples=4, derandomize=True, deadline=None, database=None)


class Pair(NamedTuple):
    """One computation on a matrix x and a vector y as long as a row, in tf and in NumPy."""

    in_tf: Any
    in_numpy: Any
    has_gradient: bool = True


def of_x(function, reference, has_gradient=True):
    return Pair(lambda x, y: function(x), lambda x, y: reference(x), has_gradient)


def centred(function, reference, has_gradient=True):
    """For functions that treat negative numbers in their own way."""
    return of_x(lambda x: function(x * 8 - 4), lambda x: reference(x * 8 - 4), has_gradient)


def softmax(x, axis=-1):
    return np.exp(x) / np.exp(x).sum(axis, keepdims=True)


def with_row(x, row):
    return np.concatenate([[row], x[1:]])


def square_of(x):
    return x @ tf.transpose(x) + tf.eye(tf.shape(x)[0], dtype=x.dtype)


def np_square_of(x):
    return x @ x.T + np.eye(len(x))


NAMED_ALIKE = "exp expm1 log log1p sqrt square reciprocal negative sin cos tan sinh cosh tanh"
PAIRS = {name: of_x(getattr(tf, name), getattr(np, name)) for name in NAMED_ALIKE.split()}
PAIRS |= {
    name: Pair(getattr(tf, name), getattr(np, name))
    for name in ["add", "subtract", "multiply", "divide", "pow", "maximum", "minimum", "atan2"]
}
PAIRS |= {
    f"reduce_{name}-{axis}": of_x(
        lambda x, name=name, axis=axis: getattr(tf.math, f"reduce_{name}")(x, axis),
        lambda x, name=name, axis=axis: getattr(np, name)(x, axis),
    )
    for name in ["sum", "mean", "prod", "max", "min"]
    for axis in [None, 0, -1]
}
PAIRS |= {
    "asin": of_x(tf.asin, np.asin),
    "acos": of_x(tf.acos, np.acos),
    "atan": of_x(tf.atan, np.atan),
    "erf": of_x(tf.erf, np.vectorize(math.erf)),
    "rsqrt": of_x(tf.rsqrt, lambda x: x**-0.5),
    "abs": centred(tf.abs, np.abs),
    "sign": centred(tf.sign, np.sign),
    "floor": centred(tf.floor, np.floor, False),
    "round": centred(tf.round, np.round, False),
    "sigmoid": centred(tf.sigmoid, lambda x: (1 + np.tanh(x / 2)) / 2),
    "relu": centred(tf.nn.relu, lambda x: x * (x > 0)),
    "leaky_relu": centred(tf.nn.leaky_relu, lambda x: np.maximum(x, x / 5)),
    "elu": centred(tf.nn.elu, lambda x: np.maximum(x, np.exp(np.minimum(x, 0)) - 1)),
    "softplus": centred(tf.nn.softplus, lambda x: np.log(1 + np.exp(x))),
    "softsign": centred(tf.nn.softsign, lambda x: x / (1 + abs(x))),
    "clip": centred(lambda x: tf.clip_by_value(x, -1, 2), lambda x: x.clip(-1, 2)),
    "softmax": of_x(
        lambda x: tf.nn.softmax(tf.ensure_shape(x, [None, None]), 0), lambda x: softmax(x, 0)
    ),
    "log_softmax": of_x(tf.nn.log_softmax, lambda x: np.log(softmax(x))),
    "logsumexp": of_x(lambda x: tf.reduce_logsumexp(x, 1), lambda x: np.log(np.exp(x).sum(1))),
    "variance": of_x(lambda x: tf.nn.moments(x, [0])[1], lambda x: x.var(0)),
    "l2_loss": of_x(tf.nn.l2_loss, lambda x: (x * x).sum() / 2),
    "norm": of_x(tf.norm, np.linalg.norm),
    "cumsum": of_x(lambda x: tf.cumsum(x, 1, exclusive=True), lambda x: x.cumsum(1) - x),
    "cumprod": of_x(lambda x: tf.cumprod(x, reverse=True), lambda x: x[::-1].cumprod(0)[::-1]),
    "argmax": of_x(lambda x: tf.argmax(x, 1), lambda x: x.argmax(1), False),
    "argsort": of_x(tf.argsort, np.argsort, False),
    "sort": of_x(tf.sort, np.sort),
    "shape": of_x(tf.shape, np.shape, False),
    "reshape": of_x(lambda x: tf.reshape(x, [-1, 1]), lambda x: x.reshape(-1, 1)),
    "squeeze": of_x(lambda x: tf.squeeze(tf.expand_dims(x, 1), 1), lambda x: x),
    "transpose": of_x(tf.transpose, np.transpose),
    "reverse": of_x(lambda x: tf.reverse(x, [1]), np.fliplr),
    "tile": of_x(lambda x: tf.tile(x, [2, 3]), lambda x: np.tile(x, [2, 3])),
    "pad": of_x(lambda x: tf.pad(x, [[1, 0], [0, 2]]), lambda x: np.pad(x, [[1, 0], [0, 2]])),
    "slice": of_x(lambda x: tf.slice(x, [0, 1], [1, -1]), lambda x: x[:1, 1:]),
    "index": of_x(lambda x: x[-1, ::-2], lambda x: x[-1, ::-2]),
    "mask": of_x(
        lambda x: tf.boolean_mask(x[0], tf.reshape(x[0], [-1]) > 0.5), lambda x: x[0][x[0] > 0.5]
    ),
    "gather": of_x(lambda x: tf.gather(x, [0, 0]), lambda x: x[[0, 0]]),
    "gather_columns": of_x(lambda x: tf.gather(x, [[0], [0]], axis=1), lambda x: x[:, [[0], [0]]]),
    "gather_nd": of_x(lambda x: tf.gather_nd(x, [[0, 0]] * 2), lambda x: x[[0, 0], [0, 0]]),
    "diag_part": of_x(tf.matrix_diag_part, np.diagonal),
    "inverse": of_x(
        lambda x: tf.matrix_inverse(square_of(x)), lambda x: np.linalg.inv(np_square_of(x))
    ),
    "matmul": Pair(lambda x, y: tf.matmul(x, y[None], False, True), lambda x, y: x @ y[:, None]),
    "matmul_flipped": of_x(lambda x: tf.matmul(x, x, True), lambda x: x.T @ x),
    "mod": Pair(tf.mod, np.mod),
    "squared_difference": Pair(tf.squared_difference, lambda x, y: (x - y) ** 2),
    "bias_add": Pair(tf.nn.bias_add, np.add),
    "less": Pair(tf.less, np.less, False),
    "add_n": of_x(lambda x: tf.add_n([x, x * x, x]), lambda x: x * (x + 2)),
    "where": Pair(lambda x, y: tf.where(x > y, x, -x), lambda x, y: np.where(x > y, x, -x)),
    "where_v2": Pair(lambda x, y: tf.where_v2(x > y, x, y), np.maximum),
    "fill": Pair(lambda x, y: tf.fill(tf.shape(x), y[0]), lambda x, y: np.full_like(x, y[0])),
    "diag": Pair(lambda x, y: tf.diag(y), lambda x, y: np.diag(y)),
    "broadcast_to": Pair(lambda x, y: tf.broadcast_to(y, tf.shape(x)), lambda x, y: y + 0 * x),
    "concat": Pair(lambda x, y: tf.concat([x, [y]], 0), lambda x, y: np.vstack([x, y])),
    "split": of_x(lambda x: tf.split(x, [1, -1], -1)[1], lambda x: x[:, 1:]),
    "halves": of_x(lambda x: tf.split(tf.concat([x, x * x], 1), 2, 1)[1], np.square),
    "stack": Pair(lambda x, y: tf.stack([x[0], y], 1), lambda x, y: np.stack([x[0], y], 1)),
    "unstack": Pair(lambda x, y: tf.unstack([x[0], y], 2)[1], lambda x, y: y),
    "scatter": Pair(lambda x, y: tf.tensor_scatter_nd_update(x, [[0]], [y]), with_row),
    "scatter_nd": Pair(
        lambda x, y: tf.scatter_nd([[0], [0]], [y, y], tf.shape(x)),
        lambda x, y: with_row(0 * x, 2 * y),
    ),
    "segment_sum": Pair(
        lambda x, y: tf.unsorted_segment_sum([y, x[0], y], [1, 1, -1], 2),
        lambda x, y: [0 * y, y + x[0]],
    ),
    "segment_max": Pair(
        lambda x, y: tf.segment_max([y, x[0]], [1, 1]), lambda x, y: [0 * y, np.maximum(y, x[0])]
    ),
    "partition": Pair(
        lambda x, y: tf.dynamic_partition([y, x[0], y], [1, 0, 1], 2)[1], lambda x, y: [y, y]
    ),
    "stitch": Pair(lambda x, y: tf.dynamic_stitch([1, 0], [y, x[0]]), lambda x, y: [x[0], y]),
    "cross_entropy": Pair(
        lambda x, y: tf.nn.softmax_cross_entropy_with_logits_v2(tf.nn.softmax(y), x),
        lambda x, y: -np.log(softmax(x)) @ softmax(y),
    ),
    "sparse_cross_entropy": of_x(
        lambda x: tf.nn.sparse_softmax_cross_entropy_with_logits(labels=0, logits=x[0]),
        lambda x: -np.log(softmax(x))[0, 0],
    ),
}
PAIRS["slope_of_a_slope"] = of_x(
    lambda x: tf.gradients(tf.reduce_sum(tf.sin(x[:, ::-1]), 0), x)[0], np.cos
)


@st.composite
def problems(draw):
    """Values between 0.1 and 0.9, and for each a static shape that tells all, some or nothing."""
    rows, columns = draw(st.integers(1, 3)), draw(st.integers(1, 4))
    chance = np.random.default_rng(draw(st.integers(0, 1000)))
    values = [chance.uniform(0.1, 0.9, shape) for shape in [(rows, columns), (columns,)]]
    declared = [
        draw(st.none() | st.tuples(*[st.sampled_from([size, None]) for size in value.shape]))
        for value in values
    ]
    return list(zip(values, declared, strict=True))


def fed(problem):
    return {tf.placeholder(tf.float64, shape): value for value, shape in problem}


def every_tensor_with_its_value(feeds):
    ops = tf.get_default_graph().get_operations()
    tensors = [tensor for op in ops for tensor in op.outputs]
    values = tf.Session().run(tensors, feeds)
    return {t: np.array(value) for t, value in zip(tensors, values, strict=True)}


def check_declaration(op, values):
    """The op's outputs fit their static shapes, and share a buffer only as it declares."""
    inputs = [values[tensor].copy() for tensor in op.inputs]
    for tensor, output in zip(op.outputs, op.compute(inputs), strict=True):
        assert tensor.shape.is_compatible_with(output.shape), op
        assert output.dtype == tensor.dtype.numpy and output.flags.c_contiguous, op
        shared = [given for given in inputs if np.shares_memory(given, output)]
        if output.size and op.kind.effect is not Effect.MAY_SHARE:
            assert bool(shared) == (op.kind.effect is Effect.SHARES), op
        assert all(np.array_equal(given.ravel(), output.ravel()) for given in shared), op
        if tensor.spec.known is not None:
            np.testing.assert_array_equal(tensor.spec.known, output)
    for tensor, given_value in zip(op.inputs, inputs, strict=True):
        np.testing.assert_array_equal(given_value, values[tensor], f"{op} wrote to its input")


@pytest.mark.parametrize("name", PAIRS)
@quickly
@given(problems())
def test_op_agrees_with_numpy_and_with_its_declaration(name, problem):
    with tf.Graph().as_default() as graph:
        feeds = fed(problem)
        result = PAIRS[name].in_tf(*feeds)
        tf.gradients(result, list(feeds))
        values = every_tensor_with_its_value(feeds)
    expected = np.array(PAIRS[name].in_numpy(*feeds.values()))
    assert values[result].shape == expected.shape
    np.testing.assert_allclose(values[result], expected, atol=1e-12)
    for op in graph.get_operations():
        if op.inputs:
            check_declaration(op, values)


@pytest.mark.parametrize("name", [name for name, pair in PAIRS.items() if pair.has_gradient])
@quickly
@given(problems())
def test_gradient_agrees_with_finite_differences(name, problem):
    reference, chance, step = PAIRS[name].in_numpy, np.random.default_rng(0), 1e-7
    point = [value for value, _ in problem]
    weights = chance.normal(size=np.shape(reference(*point)))
    with tf.Graph().as_default():
        feeds = fed(problem)
        result = PAIRS[name].in_tf(*feeds)
        found = tf.gradients(result, list(feeds), [weights], unconnected_gradients="zero")
        slopes = tf.Session().run([tf.convert_to_tensor(grad) for grad in found], feeds)

    def total(which, place, shift):
        moved = [value.copy() for value in point]
        moved[which][place] += shift
        return (np.array(reference(*moved)) * weights).sum()

    for which, slope in enumerate(slopes):
        assert slope.shape == point[which].shape
        for place in np.ndindex(slope.shape):
            rise = total(which, place, step) - total(which, place, -step)
            assert slope[place] == pytest.approx(rise / (2 * step), rel=1e-4, abs=1e-6)


def test_second_derivative_of_a_sparse_cross_entropy_agrees_with_finite_differences():
    with tf.Graph().as_default(), tf.Session() as session:
        logits = tf.placeholder(tf.float64, [None, 3])
        losses = tf.nn.sparse_softmax_cross_entropy_with_logits(labels=[2, 0], logits=logits)
        (first,) = tf.gradients(tf.sin(losses), logits)
        total = tf.reduce_sum(first * first * np.arange(6.0).reshape(2, 3))
        point, step = np.sin(np.arange(6.0)).reshape(2, 3), 1e-6
        (second,) = session.run(tf.gradients(total, logits), {logits: point})
        for slope, shift in zip(second.ravel(), np.eye(6).reshape(6, 2, 3) * step, strict=True):
            above, below = (session.run(total, {logits: point + x}) for x in (shift, -shift))
            assert slope == pytest.approx((above - below) / (2 * step), abs=1e-7)
