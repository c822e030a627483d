"""`mg.cost`, on graphs whose costs can be counted by hand."""

import math

import numpy as np
import pytest

import minigraph as mg
from minigraph import tf


def figures(cost):
    return cost.ops, cost.critical_path, cost.time


@pytest.mark.parametrize(("workers", "ticks"), [(1, 8), (2, 5), (3, 4), (math.inf, 4)])
def test_workers_share_the_ops_that_are_off_the_critical_path(workers, ticks):
    x = tf.placeholder(tf.float32, [])
    total = tf.add_n([x * 2, x * 3, x * 4, x * 5, tf.exp(tf.exp(tf.exp(x)))])
    assert figures(mg.cost(tf.Session(), total, {x: 0}, workers=workers)) == (8, 4, ticks)


def test_one_iteration_at_a_time_lengthens_the_critical_path():
    def cost(parallel_iterations):
        def body(i, total):
            return i + 1, total + tf.square(tf.square(i))

        loop = tf.while_loop(lambda i, _: i < 5, body, [0, 0], None, parallel_iterations)
        return mg.cost(tf.Session(), loop, workers=math.inf)

    overlapping, in_turn = cost(10), cost(1)
    assert overlapping.ops == in_turn.ops
    assert overlapping.critical_path == overlapping.time < in_turn.critical_path == in_turn.time


def test_a_copy_adds_a_buffer_and_sharing_does_not():
    v, session = tf.Variable(np.zeros(100, np.float32)), tf.Session()
    session.run(v.initializer)
    shared, copied = (mg.cost(session, x) for x in (tf.identity(v), tf.raw_ops.DeepCopy(x=v)))
    assert (shared.peak_bytes, copied.peak_bytes) == (400, 800)
    comparison = mg.compare(shared, copied)
    assert "peak bytes +400" in repr(comparison)
    assert "<img" in comparison._repr_html_()


def test_the_session_is_left_as_it_was():
    v, session = tf.Variable(1), tf.Session()
    session.run(v.initializer)
    mg.cost(session, v.assign_add(1))
    assert session.run(v) == 1


def test_a_run_that_fails_or_waits_for_ever_raises():
    with pytest.raises(tf.errors.FailedPreconditionError):
        mg.cost(tf.Session(), tf.Variable(1) + 1)
    with pytest.raises(tf.errors.DeadlineExceededError):
        mg.cost(tf.Session(), tf.FIFOQueue(1, tf.int32).dequeue())


@pytest.mark.parametrize("workers", [0, 1.5, "2"])
def test_workers_must_be_a_whole_number(workers):
    with pytest.raises(ValueError, match="workers"):
        mg.cost(tf.Session(), tf.constant(1), workers=workers)
