"""Real threads on one session: ops are atomic, nothing hangs, and a slow thread is no deadlock."""

import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from minigraph import tf
from minigraph.engine.graph.defaults import fresh_defaults

PATIENCE = 20  # seconds; only a hang takes this long


@pytest.fixture(autouse=True)
def graph():
    with tf.Graph().as_default():
        yield


def started(*jobs):
    threads = [threading.Thread(target=job, daemon=True) for job in jobs]
    for thread in threads:
        thread.start()
    return threads


def have_ended(threads):
    """threading.enumerate() also lists a thread that is only starting, which cannot be joined."""
    deadline = time.monotonic() + PATIENCE
    while not set(threads).isdisjoint(threading.enumerate()) and time.monotonic() < deadline:
        time.sleep(0.01)
    return set(threads).isdisjoint(threading.enumerate())


def test_sixteen_threads_lose_no_item_and_no_update():
    line, total = tf.FIFOQueue(3, tf.int32), tf.Variable(0)
    item = tf.placeholder(tf.int32, [])
    put, head, bump = line.enqueue(item), line.dequeue(), total.assign_add(1).op
    taken = []
    with tf.Session() as sess:
        sess.run(total.initializer)

        def producer(first):
            return lambda: [sess.run([put, bump], {item: first + n}) for n in range(50)]

        def consume():
            taken.extend([sess.run([head, bump])[0] for _ in range(50)])

        assert have_ended(started(*map(producer, range(0, 400, 50)), *[consume] * 8))
        assert sorted(taken) == list(range(400))
        assert sess.run(total) == 800


def test_a_read_and_a_later_write_can_lose_an_update():
    total, both_have_read = tf.Variable(0), threading.Barrier(2)

    def slowly_add_one(value):
        both_have_read.wait(PATIENCE)
        return value + 1

    bump = total.assign(tf.py_func(slowly_add_one, [total], tf.int32))
    with tf.Session() as sess:
        sess.run(total.initializer)
        assert have_ended(started(*[lambda: sess.run(bump)] * 2))
        assert sess.run(total) == 1


def test_sixteen_runner_threads_deliver_each_example_once():
    example = tf.train.range_input_producer(120, num_epochs=1).dequeue()
    batch = tf.train.shuffle_batch([example], 8, 20, 4, num_threads=16)
    seen = []
    with tf.train.MonitoredSession() as sess:
        while not sess.should_stop():
            seen.extend(sess.run(batch))
    assert sorted(seen) == list(range(120))


def test_slow_producer_is_not_a_deadlock(be_slow):
    slow = tf.py_func(lambda: be_slow() or 7, [], tf.int64)
    line = tf.FIFOQueue(1, tf.int64)
    runner, head = tf.train.QueueRunner(line, [line.enqueue(slow)]), line.dequeue()
    with tf.Session() as sess:
        runner.create_threads(sess, tf.train.Coordinator(), daemon=True, start=True)
        assert sess.run(head) == 7


def test_idle_runners_do_not_hide_a_deadlock():
    tf.train.range_input_producer(3)
    head = tf.FIFOQueue(1, tf.int32, name="forgotten").dequeue()
    with tf.Session() as sess:
        coord = tf.train.Coordinator()
        threads = tf.train.start_queue_runners(sess, coord)
        with pytest.raises(tf.errors.DeadlineExceededError, match="'forgotten', which is empty"):
            sess.run(head)
        assert not coord.should_stop()
    assert have_ended(threads)


def test_deadlock_is_reported_to_a_thread_that_the_main_thread_joins():
    head, errors = tf.FIFOQueue(1, tf.int32).dequeue(), []
    with tf.Session() as sess:

        def consume():
            try:
                sess.run(head)
            except tf.errors.DeadlineExceededError as error:
                errors.append(error)

        started(consume)[0].join()
    assert "can never finish" in str(errors[0])


def test_join_without_a_stop_reports_the_full_queue():
    tf.train.range_input_producer(3, name="indices")
    with tf.Session() as sess:
        coord = tf.train.Coordinator()
        threads = tf.train.start_queue_runners(sess, coord)
        with pytest.raises(tf.errors.DeadlineExceededError, match="'indices', which is full"):
            coord.join(threads)


def test_join_gives_up_early_on_a_thread_that_waits_on_a_queue():
    line = tf.FIFOQueue(1, tf.int32)
    fill, free = line.enqueue_many([[1, 2]]), line.dequeue()
    coord = tf.train.Coordinator()
    with tf.Session() as sess:
        threads = started(lambda: sess.run(fill))
        coord.request_stop()
        with pytest.raises(RuntimeError, match=r"(?s)still running.*cancel_pending_enqueues"):
            coord.join(threads, stop_grace_period_secs=3600)
        sess.run(free)
        assert have_ended(threads)


def test_join_waits_for_a_thread_that_is_only_slow(be_slow):
    coord, done = tf.train.Coordinator(), []
    threads = started(lambda: done.append(be_slow()))
    coord.request_stop()
    coord.join(threads)
    assert done


@pytest.mark.parametrize("coordinated", [False, True])
def test_runner_threads_end_quietly_with_their_session(coordinated):
    before = set(threading.enumerate())
    batch = tf.train.batch([tf.train.range_input_producer(3).dequeue()], 2, num_threads=2)
    coord = tf.train.Coordinator() if coordinated else None
    with tf.Session() as sess:
        tf.train.start_queue_runners(sess, coord)
        sess.run(batch)
    assert have_ended(set(threading.enumerate()) - before)
    assert not any(runner.exceptions_raised for runner in tf.get_collection("queue_runners"))
    if coord:
        coord.join()


@pytest.mark.parametrize("daemon", [False, True])
def test_process_ends_although_nobody_stopped_its_runners(daemon):
    program = f"""
from minigraph import tf
head = tf.train.range_input_producer(3, shuffle=False).dequeue()
sess = tf.Session()
tf.train.start_queue_runners(sess, tf.train.Coordinator(), daemon={daemon})
print(sess.run(head))
"""
    ended = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, timeout=PATIENCE
    )
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, "0\n", "")


MIX_UPS = {
    "a new session": lambda x, session: tf.Session().run(x),
    "a new constant": lambda x, session: session.run(tf.constant(1)),
    "both in one op": lambda x, session: session.run(tf.multiply(x, tf.constant(1))),
}


@pytest.mark.parametrize("name", MIX_UPS)
def test_a_thread_that_builds_in_its_own_graph_is_told_what_to_do(name):
    def as_advised():
        with graph.as_default():
            return MIX_UPS[name](x, session)

    with fresh_defaults(), ThreadPoolExecutor(1) as pool:
        x, session, graph = tf.constant(1), tf.Session(), tf.get_default_graph()
        with pytest.raises((RuntimeError, ValueError), match="each thread has a default graph"):
            pool.submit(MIX_UPS[name], x, session).result()
        assert pool.submit(as_advised).result() == 1
