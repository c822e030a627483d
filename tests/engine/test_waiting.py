"""Runs that wait, runs that never could finish, and interrupts."""

import subprocess
import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.pool import ThreadPool

import pytest

import minigraph as mg
from minigraph import tf
from minigraph.engine.runtime import deadlock


def test_a_dequeue_that_nothing_can_serve_names_the_queue_and_why():
    queue = tf.FIFOQueue(2, tf.int32, name="inbox")
    with pytest.raises(tf.errors.DeadlineExceededError, match="'inbox', which is empty") as raised:
        tf.Session().run(queue.dequeue())
    assert "tf.Session().run(queue.dequeue())" in str(raised.value)
    assert len(traceback.extract_tb(raised.tb)) == 2  # this line, and Session.run


def test_an_enqueue_that_nothing_can_serve_says_that_the_queue_is_full():
    queue, session = tf.FIFOQueue(2, tf.int32, shapes=[()]), tf.Session()
    with pytest.raises(tf.errors.OpError, match=r"is full \(2 of 2 items\)"):
        session.run(queue.enqueue_many([[1, 2, 3]]))
    assert session.run(queue.dequeue_many(2)).tolist() == [1, 2]
    assert session.run(queue.size()) == 0


def test_a_shuffle_queue_at_its_floor_says_so():
    queue, session = tf.RandomShuffleQueue(5, 1, tf.int32), tf.Session()
    session.run(queue.enqueue(1))
    with pytest.raises(tf.errors.OpError, match="min_after_dequeue"):
        session.run(queue.dequeue())


def test_a_slow_producer_is_waited_for(be_slow):
    queue, session = tf.FIFOQueue(1, tf.int32), tf.Session()
    put = queue.enqueue(7)

    def produce():
        be_slow()
        session.run(put)

    producer = threading.Thread(target=produce)
    producer.start()
    assert session.run(queue.dequeue()) == 7
    producer.join()


def test_a_thread_may_wait_while_the_main_thread_is_busy_elsewhere(be_slow):
    queue, session, got = tf.FIFOQueue(1, tf.int32), tf.Session(), []
    take = queue.dequeue()
    consumer = threading.Thread(target=lambda: got.append(session.run(take)))
    consumer.start()
    be_slow()
    session.run(queue.enqueue(7))
    consumer.join()
    assert got == [7]


def test_joining_a_thread_that_waits_for_ever_is_a_deadlock_too():
    take, session, errors = tf.FIFOQueue(1, tf.int32).dequeue(), tf.Session(), []

    def consume():
        try:
            session.run(take)
        except tf.errors.OpError as error:
            errors.append(str(error))

    consumer = threading.Thread(target=consume)
    consumer.start()
    consumer.join()
    assert "can never finish" in errors[0]


def test_an_interrupt_stops_an_endless_loop_and_the_session_goes_on(interrupted):
    count, session = tf.Variable(0), tf.Session()

    def body(k):
        with tf.control_dependencies([count.assign_add(1)]):
            return k + 0

    endless = tf.while_loop(lambda k: k < 1, body, [0])
    session.run(count.initializer)
    with mg.watch() as recording:
        with interrupted():
            session.run(endless)
        assert session.run(count) > 0
    assert isinstance(recording.runs[0].error, KeyboardInterrupt)


def test_an_interrupted_dequeue_leaves_the_line(interrupted):
    queue, session = tf.FIFOQueue(1, tf.int32), tf.Session()
    take, might_serve = queue.dequeue(), threading.Timer(60, print)
    might_serve.start()
    with interrupted():
        session.run(take)
    might_serve.cancel()
    session.run(queue.enqueue(7))
    assert session.run(take) == 7


def test_a_timeout_stops_an_endless_loop():
    endless = tf.while_loop(lambda k: k < 1, lambda k: k + 0, [0])
    with pytest.raises(tf.errors.DeadlineExceededError, match="Does its loop end"):
        tf.Session().run(endless, options=tf.RunOptions(timeout_in_ms=50))


@pytest.mark.parametrize(
    ("folder", "package", "is_earlier"),
    [
        ("~/.local/lib/python3/site-packages", "debugger", True),
        ("/usr/dist-packages", "tqdm", False),
    ],
)
def test_a_hosts_thread_hides_no_deadlock(folder, package, is_earlier, monkeypatch):
    names = {"done": threading.Event(), "__name__": package}
    exec(compile("def poll():\n while not done.wait(0.01): pass", f"{folder}/z.py", "exec"), names)
    thread = threading.Thread(target=names["poll"], daemon=True)
    if is_earlier:
        monkeypatch.setattr(deadlock, "_earlier_threads", {thread, *deadlock._earlier_threads})
    thread.start()
    try:
        with pytest.raises(tf.errors.DeadlineExceededError, match="never finish"):
            tf.Session().run(tf.FIFOQueue(1, tf.int32).dequeue())
    finally:
        names["done"].set()


def after_a_pool(serve, be_slow):
    with ThreadPool(1) as pool:
        pool.apply(be_slow)
    serve()


def after_a_future(serve, be_slow):
    with ThreadPoolExecutor(1) as pool:
        pool.submit(be_slow).result()
    serve()


def in_a_callback(serve, be_slow):
    pool = ThreadPoolExecutor(1)
    pool.submit(be_slow).add_done_callback(lambda _: serve())
    pool.shutdown(wait=False)


@pytest.mark.parametrize("produce", [after_a_pool, after_a_future, in_a_callback])
def test_a_producer_that_waits_for_a_library_is_no_deadlock(produce, be_slow):
    queue, session = tf.FIFOQueue(1, tf.int32), tf.Session()
    put = queue.enqueue(7)
    producer = threading.Thread(target=produce, args=[lambda: session.run(put), be_slow])
    producer.start()
    assert session.run(queue.dequeue()) == 7
    producer.join()


def test_an_idle_executor_hides_no_deadlock():
    take, session = tf.FIFOQueue(1, tf.int32).dequeue(), tf.Session()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(int).result()
        with pytest.raises(tf.errors.DeadlineExceededError, match="never finish"):
            session.run(take)


def test_looking_for_helpers_does_not_hang_on_garbage():
    """Freeing a thread-local needs the lock that listing the frames holds."""
    program = """
import gc, threading
from minigraph.engine.runtime import deadlock
gc.set_threshold(1)
for turn in range(5000):
    cycle = [threading.local()]
    cycle[0].x = 1
    cycle.append(cycle)
    del cycle
    padding = [[] for _ in range(turn % 3)]
    deadlock.possible_helpers()
"""
    assert subprocess.run([sys.executable, "-c", program], timeout=300).returncode == 0
