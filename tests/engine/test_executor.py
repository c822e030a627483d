"""One executor, whose next op anyone may choose."""

import tracemalloc

import numpy as np
import pytest

import minigraph as mg
from minigraph import tf
from minigraph.analysis.replay import Fired, replay


def racy_fibonacci(size, **options):
    series = tf.Variable([1, 1] + [0] * (size - 2))

    def body(k, _):
        return k + 1, series[k].assign(series[k - 1] + series[k - 2])

    session = tf.Session()
    session.run(series.initializer)
    return session, tf.while_loop(lambda k, _: k < size, body, [2, series], **options)[1]


def result_with(seed, **options):
    session, series = racy_fibonacci(8, **options)
    with mg.watch(seed):
        return tuple(session.run(series))


def test_the_default_schedule_always_gives_the_same():
    assert len({result_with(None) for _ in range(5)}) == 1


def test_a_seed_picks_one_schedule_and_other_seeds_pick_others():
    results = [result_with(seed) for seed in range(12)]
    assert results == [result_with(seed) for seed in range(12)]
    assert len(set(results)) > 1


def test_one_iteration_at_a_time_is_right_on_any_schedule():
    results = {result_with(seed, parallel_iterations=1) for seed in range(12)}
    assert results == {(1, 1, 2, 3, 5, 8, 13, 21)}


@pytest.mark.parametrize("limit", [1, 2, 3])
def test_iterations_overlap_up_to_the_limit_and_no_further(limit):
    def slow_body(k, total):
        for _ in range(30):
            total = -total
        return k + 1, total

    loop = tf.while_loop(lambda k, _: k < 8, slow_body, [0, 1], parallel_iterations=limit)
    with mg.watch() as recording:
        tf.Session().run(loop)
    moments = (moment for moment in replay(recording.tape) if isinstance(moment, Fired))
    assert max(len(list(moment.execution.root.walk())) - 1 for moment in moments) == limit


@pytest.mark.parametrize("seed", range(10))
def test_nested_loops_and_branches_give_one_answer_on_any_schedule(seed):
    def row(n, total):
        def inner():
            return tf.while_loop(lambda k, t: k < n, lambda k, t: (k + 1, t + k), [0, total])[1]

        return n + 1, tf.cond(n % 2 > 0, inner, lambda: total * 2)

    _, total = tf.while_loop(lambda n, _: n < 6, row, [0, 1], parallel_iterations=seed + 1)
    with mg.watch(seed):
        assert tf.Session().run(total) == 24


def test_a_long_chain_runs_and_is_explored_without_recursion():
    total = start = tf.placeholder(tf.int32, [])
    for _ in range(10_000):
        total = total + 1
    assert tf.get_default_graph().version > 20_000
    session = tf.Session()
    assert session.run(total, {start: 5}) == 10_005
    assert [outcome.value for outcome in mg.explore(session, total, {start: 0}).outcomes] == [
        10_000
    ]


def test_an_unwatched_loop_takes_constant_memory():
    limit = tf.placeholder(tf.int32, [])
    loop, session = tf.while_loop(lambda k: k < limit, lambda k: k + 1, [0]), tf.Session()

    def peak(iterations):
        tracemalloc.start()
        session.run(loop, {limit: iterations})
        bytes_at_most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return bytes_at_most

    peak(1)
    assert peak(3000) < 2 * peak(300)


def test_results_and_feeds_share_nothing_with_the_session():
    given = np.array([1, 2], np.int32)
    item, queue = tf.placeholder(tf.int32), tf.FIFOQueue(1, tf.int32)
    fixed, session = tf.constant(given), tf.Session()
    session.run(queue.enqueue(item), {item: given})
    given[:] = 0
    session.run(fixed)[:] = 0
    assert session.run(queue.dequeue()).tolist() == session.run(fixed).tolist() == [1, 2]
