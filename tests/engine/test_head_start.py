"""A repeated run skips the work of its first steps, and nobody can tell."""

import weakref

import numpy as np
import pytest

import minigraph as mg
from minigraph import tf
from minigraph.analysis.replay import Ending, Fired, replay
from minigraph.engine.runtime import events
from minigraph.engine.runtime.executor import Execution


def training(x):
    weight = tf.Variable(1.0)
    loss = tf.reduce_mean(tf.square(x * weight - 3))
    return [tf.train.AdamOptimizer(0.5).minimize(loss), loss, weight]


def racing(x):
    total = tf.Variable(0.0)
    return [total.assign_add(x), total * x, total.assign(2 * x)]


def with_a_queue(x):
    first, pause, queue = tf.constant(1.0), tf.no_op(), tf.FIFOQueue(9, tf.float32)
    return [queue.enqueue(x + first), pause, queue.dequeue() * 2]


PROGRAMS = {
    "training": training,
    "racing": racing,
    "a queue behind another root": with_a_queue,
    "a queue first": lambda x: tf.FIFOQueue(9, tf.float32).enqueue(x),
    "only the feed": lambda x: x,
    "one feed twice": lambda x: x * x,
    "a feed that is only waited for": lambda x: tf.tuple([tf.constant(1)], control_inputs=[x.op]),
    "loop": lambda x: tf.while_loop(lambda k: k < 9, lambda k: k + x, [x]),
    "branch": lambda x: tf.cond(x > 2, lambda: x, lambda: tf.constant(0.0)),
}


def results_and_steps(program):
    with tf.Graph().as_default(), mg.watch() as recording:
        x = tf.placeholder(tf.float32, [])
        fetches, session = program(x), tf.Session()
        session.run(tf.global_variables_initializer())
        results = [repr(session.run(fetches, {x: fed})) for fed in (1, 2, 3, 4)]
    moments = replay(recording.tape)
    return results, [(x.task.node.name, x.task.iteration.tag) for x in moments if type(x) is Fired]


@pytest.mark.parametrize("name", PROGRAMS)
def test_it_changes_no_result_and_no_step(name, monkeypatch):
    with_it = results_and_steps(PROGRAMS[name])
    monkeypatch.setattr("minigraph.engine.runtime.head_start.HeadStarts.learn", lambda *_: None)
    assert with_it == results_and_steps(PROGRAMS[name])


def test_the_executor_is_spared_the_first_steps_from_the_third_run_on(monkeypatch):
    fired, step = [], Execution.step

    def noted(execution, choice=0):
        fired.append(execution.ready[choice].node.kind.name)
        return step(execution, choice)

    monkeypatch.setattr(Execution, "step", noted)
    total, session = tf.constant(1) + 2, tf.Session()
    assert [session.run(total) for _ in range(5)] == [3] * 5
    assert (fired.count("Const"), fired.count("Fetch")) == (4, 5)


def test_a_source_that_fails_does_so_in_every_run():
    size, session = tf.RandomShuffleQueue(2, 2, tf.int32).size(), tf.Session()
    for _ in range(4):
        with pytest.raises(tf.errors.InvalidArgumentError, match="must be < capacity"):
            session.run(size)


def test_each_session_keeps_to_its_own_variables():
    counter = tf.Variable(0)
    count, one, other = counter.assign_add(1), tf.Session(), tf.Session()
    for session in one, other:
        session.run(counter.initializer)
    assert [session.run(count) for session in [one, other] * 4] == [1, 1, 2, 2, 3, 3, 4, 4]


def test_a_random_schedule_may_still_fire_the_sources_late():
    doubled, other, session = tf.constant(1) * 2, tf.constant(3, name="other"), tf.Session()
    for _ in range(2):
        session.run([doubled, other])
    with mg.watch(seed=1) as recording:
        for _ in range(8):
            session.run([doubled, other])
    orders = [[]]
    for moment in replay(recording.tape):
        if isinstance(moment, Fired):
            orders[-1].append(moment.task.node.name)
        elif isinstance(moment, Ending):
            orders.append([])
    assert any(order.index("mul") < order.index("other") for order in orders[:-1])


def test_no_feed_is_kept_after_its_run():
    x, fed = tf.placeholder(tf.float32), []
    total, session = tf.reduce_sum(x), tf.Session()
    with events.run_began.observed_by(lambda _, asked: fed.append(weakref.ref(asked.feeds[x]))):
        for _ in range(3):
            session.run(total, {x: np.ones(5)})
    assert [value() for value in fed] == [None] * 3
