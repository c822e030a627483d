"""The small engine gives the course's puzzles, and what its labs say of it is so."""

from random import Random

import pytest

import minigraph as mg
from minigraph import small_engine, tf
from minigraph.course.labs import my_engine, plain, watch
from minigraph.course.stages.plain_graph import initialized


@pytest.fixture(autouse=True)
def graph():
    with tf.Graph().as_default():
        yield


@pytest.mark.parametrize(
    ("fix", "served"), [(tf.identity, [3, 3, 3]), (lambda x: x + 0, [1, 2, 3])]
)
def test_the_queue_puzzle_and_its_fix(fix, served):
    queue = tf.FIFOQueue(3, tf.int32)
    push = queue.enqueue(fix(tf.Variable(0).assign_add(1)))
    graph, (join, serve), state = plain(push, queue.dequeue())
    results = [small_engine.run_graph(graph, [x], state, min) for x in [join] * 3 + [serve] * 3]
    assert [result for (result,) in results[3:]] == served


def fibonacci(length):
    series = tf.Variable([1, 1] + [0] * (length - 2))

    def body(i, _):
        return i + 1, tf.scatter_update(series, i, series[i - 1] + series[i - 2])

    return tf.while_loop(lambda i, _: i < length, body, [2, series])[1]


def test_the_fibonacci_race_has_the_results_that_the_real_engine_finds():
    filled = fibonacci(4)
    real = {str([x.value.tolist()]) for x in mg.explore(initialized(filled.graph), filled).outcomes}
    start = small_engine.begin(*plain(filled))
    found, _ = small_engine.visit_states(start, small_engine.persistent_set)
    assert found == real > {"[[1, 1, 2, 3]]"}


def test_a_race_can_be_watched_going_wrong():
    filled, engine = fibonacci(6), my_engine({})
    right = [[1, 1, 2, 3, 5, 8]]
    assert any(engine.run_graph(*plain(filled), Random(n).choice) != right for n in range(6))
    shown = [repr(watch(engine, [filled], seed=seed)) for seed in range(4)]
    assert not all("1 1 2 3 5 8" in text for text in shown)
