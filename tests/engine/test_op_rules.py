"""Which ops share a buffer, which sizes are refused, and what randomness and gradients promise."""

import tracemalloc

import numpy as np
import pytest

import minigraph as mg
from minigraph import tf


@pytest.fixture(autouse=True)
def session():
    with tf.Graph().as_default(), tf.Session() as opened:
        yield opened


SHARING = {
    "reshape": lambda row: tf.reshape(row, [3]),
    "squeeze": tf.squeeze,
    "expand_dims": lambda row: tf.expand_dims(row, 0),
    "stop_gradient": tf.stop_gradient,
    "identity_n": lambda row: tf.identity_n([1, row])[1],
    "check_numerics": lambda row: tf.check_numerics(row, ""),
    "cast to the same type": lambda row: tf.cast(row, tf.float32),
    "transpose that keeps the order": tf.transpose,
    "whole slice": lambda row: tf.slice(row, [0, 0], [-1, -1]),
    "stack of one": lambda row: tf.stack([row], 1),
    "concat of one": lambda row: tf.concat([row], 0),
    "split in one": lambda row: tf.split(row, 1)[0],
    "sum over an axis of size 1": lambda row: tf.reduce_sum(row, 0),
    "mean over no axis": lambda row: tf.reduce_mean(row, []),
    "tile once": lambda row: tf.tile(row, [1, 1]),
    "pad by nothing": lambda row: tf.pad(row, [[0, 0], [0, 0]]),
    "broadcast to the same shape": lambda row: tf.broadcast_to(row, [1, 3]),
    "where with one condition": lambda row: tf.where(True, row, -row),
}
COPYING = {
    "cast": tf.to_double,
    "part of a slice": lambda row: tf.slice(row, [0, 1], [-1, -1]),
    "split": lambda row: tf.split(row, 3, 1)[0],
    "unstack": lambda row: tf.unstack(row)[0],
    "concat with nothing": lambda row: tf.concat([row, row[:0]], 0),
    "gather of everything": lambda row: tf.gather(row, [0]),
    "sum": lambda row: tf.reduce_sum(row, 1),
    "broadcast to more axes": lambda row: tf.broadcast_to(row, [1, 1, 3]),
    "where": lambda row: tf.where([True], row, -row),
    "where_v2": lambda row: tf.where_v2(True, row, -row),
}


@pytest.mark.parametrize("name", [*SHARING, *COPYING])
def test_later_write_shows_only_through_ops_that_share(session, name):
    row = tf.Variable([[1.0, 2.0, 3.0]])
    session.run(row.initializer)
    earlier = tf.convert_to_tensor((SHARING | COPYING)[name](row))
    with tf.control_dependencies([earlier]):
        wipe = row.assign([[0.0, 0.0, 0.0]])
    seen, _ = session.run([earlier, wipe])
    assert seen.any() == (name in COPYING)


HUGE = {
    "zeros": lambda n: tf.zeros([n, n]),
    "ones": lambda n: tf.ones([n, n], tf.int32),
    "fill": lambda n: tf.fill([n, n], "text"),
    "zeros_like": lambda n: tf.zeros_like(tf.zeros([n, n])),
    "range": lambda n: tf.range(tf.to_int64(n) * 10**6),
    "linspace": lambda n: tf.linspace(0.0, 1.0, n * 2000),
    "eye": tf.eye,
    "diag": lambda n: tf.diag(tf.ones([n], tf.int8)),
    "one_hot": lambda n: tf.one_hot(tf.zeros([n], tf.uint8), n),
    "tile": lambda n: tf.tile([[1]], [n, n]),
    "pad": lambda n: tf.pad([[1]], [[0, n], [0, n]]),
    "broadcast_to": lambda n: tf.broadcast_to(1, [n, n]),
    "broadcasting": lambda n: tf.ones([n, 1], tf.int8) + tf.ones([n], tf.int8),
    "matmul": lambda n: tf.matmul(tf.ones([n, 0]), tf.ones([0, n])),
    "gather": lambda n: tf.gather(tf.ones([1, n], tf.int8), tf.zeros([1000], tf.int32)),
    "scatter_nd": lambda n: tf.scatter_nd([[0, 0]], [1], [n, n]),
    "segment_sum": lambda n: tf.unsorted_segment_sum([[1] * 1000], [0], n),
    "stitch": lambda n: tf.dynamic_stitch([n], [[1] * 1000]),
    "random_normal": lambda n: tf.random_normal([n, n]),
    "random_uniform": lambda n: tf.random_uniform([n, n], 0, 9, tf.int32),
    "multinomial": lambda n: tf.multinomial(tf.ones([1000, 1]), n),
    "initializer": lambda n: tf.constant_initializer(3)([n, n]),
}


@pytest.mark.parametrize("is_fed", [False, True])
@pytest.mark.parametrize("name", HUGE)
def test_huge_tensor_is_refused_before_it_is_made(session, name, is_fed):
    size = tf.placeholder(tf.int32, [])
    tracemalloc.start()
    try:
        huge = HUGE[name](size if is_fed else 10**6)
        with pytest.raises(tf.errors.ResourceExhaustedError, match="OOM when allocating"):
            session.run(huge, {size: 10**6})
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 10**7


def draws_in_a_loop():
    def body(k, drawn):
        return k + 1, drawn.write(k, tf.random_uniform([], seed=1))

    return tf.while_loop(lambda k, _: k < 5, body, [0, tf.TensorArray(tf.float32, 5)])[1].stack()


def test_draws_do_not_depend_on_the_schedule():
    drawn, seen = draws_in_a_loop(), set()
    for seed in range(10):
        with mg.watch(seed=seed), tf.Session() as fresh:
            seen.add(tuple(np.concatenate([fresh.run(drawn), fresh.run(drawn)])))
    (only,) = seen
    assert len(set(only)) == 10


def test_exploring_uses_up_no_draw(session):
    drawn = tf.random_normal([2])
    (outcome,) = mg.explore(session, drawn).outcomes
    assert outcome.value.tolist() == session.run(drawn).tolist()


@pytest.mark.parametrize(
    ("initializer", "stddev"),
    [
        (tf.random_normal_initializer(stddev=2, seed=1), 2),
        (tf.random_uniform_initializer(-3, 3, seed=1), 3**0.5),
        (tf.glorot_uniform_initializer(seed=1), 0.1),
        (tf.glorot_normal_initializer(seed=1), 0.1),
        (tf.variance_scaling_initializer(2.0, seed=1), 0.2),
    ],
)
def test_initializer_draws_with_its_spread(session, initializer, stddev):
    drawn = session.run(initializer([50, 150]))
    assert drawn.std() == pytest.approx(stddev, rel=0.03)
    assert abs(drawn.mean()) < stddev / 20


def test_multinomial_follows_the_odds(session):
    drawn = session.run(tf.multinomial(np.log([[1.0, 3.0]]), 4000, seed=1))
    assert drawn.mean() == pytest.approx(0.75, abs=0.03)


def test_half_precision_draw_is_never_rounded_up_to_one(session):
    assert session.run(tf.random_uniform([50_000], dtype=tf.float16)).max() < 1


def test_gradient_of_a_long_chain_needs_no_recursion(session):
    x = y = tf.constant(1.0)
    for _ in range(3001):
        y = -y
    assert session.run(tf.gradients(y, x)) == [-1]


@pytest.mark.parametrize(
    "through",
    [
        lambda x: tf.cond(x[0] > 0, lambda: x * 2, lambda: x),
        lambda x: tf.while_loop(lambda y: y[0] < 9, lambda y: y * 2, [x]),
        lambda x: tf.map_fn(tf.square, x),
        lambda x: tf.TensorArray(tf.float32, 1).write(0, x).read(0),
    ],
)
def test_gradient_through_control_flow_can_be_stopped(session, through):
    x = tf.constant([1.0])
    assert session.run(tf.gradients(through(x) + x, x))[0] > 1
    assert session.run(tf.gradients(tf.stop_gradient(through(x)) + x, x)) == [1]


@pytest.mark.parametrize(
    "call",
    [
        lambda: tf.gather([[1]], [[0]], batch_dims=1),
        lambda: tf.norm(tf.eye(2), 1, axis=[0, 1]),
        lambda: tf.nn.embedding_lookup(tf.eye(2), [0], max_norm=1),
        lambda: tf.train.RMSPropOptimizer(0.1, centered=True),
    ],
)
def test_unsupported_argument_is_refused(call):
    with pytest.raises(NotImplementedError, match="does not support"):
        call()


@pytest.mark.parametrize(
    ("function", "name"),
    [(tf.reduce_sum, "reduce_sum"), (tf.add, "add"), (tf.nn.relu, "relu"), (tf.tanh, "tanh")],
)
def test_wrong_argument_names_the_function_as_it_was_called(function, name):
    with pytest.raises(TypeError, match=rf"^{name}\(\) got an unexpected keyword argument"):
        function(axes=0)


@pytest.mark.parametrize(
    ("function", "x", "y"),
    [
        (tf.cumsum, [1.0], 3),
        (tf.cumprod, [1.0], [[0]]),
        (tf.multinomial, np.zeros([2, 0]), 1),
        (tf.reverse, [[1.0]], [0, 0]),
        (tf.transpose, [[1.0]], [0, 0]),
        (lambda x, y: tf.scatter_nd(y, x, [2]), 1.0, 0),
    ],
)
def test_a_bad_feed_is_the_users_mistake_and_not_our_bug(function, x, y):
    with tf.Graph().as_default():
        fed = tf.placeholder(tf.float32), tf.placeholder(tf.int32)
        with pytest.raises(tf.errors.InvalidArgumentError):
            tf.Session().run(function(*fed), dict(zip(fed, [x, y], strict=True)))


GROWING = {
    "broadcasting": ([None, 1], [1, None], tf.add),
    "widening": ([None, 1], [1, 10**6], tf.matmul),
    "outer product": ([None, 1], [1, None], tf.matmul),
    "product of nothing": ([None, 0], [0, None], tf.matmul),
    "unknown ranks": (None, None, tf.matmul),
}


@pytest.mark.parametrize("name", GROWING)
def test_result_that_outgrows_its_fed_inputs_is_refused(session, name):
    *declared, combine = GROWING[name]
    inner = 0 if name == "product of nothing" else 1
    a, b = (tf.placeholder(tf.float32, shape) for shape in declared)
    result, row = combine(a, b), np.ones([inner, 10**6])
    assert session.run(result, {a: np.ones([1, inner]), b: row}).shape == (1, 10**6)
    with pytest.raises(tf.errors.ResourceExhaustedError, match="OOM when allocating"):
        session.run(result, {a: row.T, b: row})


def test_matmul_takes_a_lone_zero_times_infinity_to_be_nan(session):
    assert np.isnan(session.run(tf.matmul([[np.inf], [np.inf]], [[0.0]]))).all()


@pytest.mark.parametrize("shapes", [([2], [2, 2]), ([2, 2], [2]), ([], [1, 1])])
def test_matmul_refuses_a_fed_vector(session, shapes):
    a, b = tf.placeholder(tf.float32), tf.placeholder(tf.float32)
    with pytest.raises(tf.errors.InvalidArgumentError, match="rank 2"):
        session.run(tf.matmul(a, b), dict(zip((a, b), map(np.ones, shapes), strict=True)))
