"""The race finding for threads, from one recording, and the seeded order of threads."""

import queue
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import pytest

import minigraph as mg
from minigraph import tf


def together(*jobs):
    threads = [threading.Thread(target=job) for job in jobs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def races(program, seed=None):
    with mg.watch(seed) as recording:
        count = tf.Variable([0.0, 0.0])
        with tf.Session() as sess:
            sess.run(count.initializer)
            program(sess, count, count.assign(count + 1).op)
    return [found for found in mg.explain(recording) if found.kind == "race"]


def unlocked(sess, count, bump):
    together(*[lambda: sess.run(bump)] * 2)


def through_python(sess, count, bump):
    together(*[lambda: count.load(sess.run(count) + 1, sess)] * 2)


def in_a_pool(sess, count, bump):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(sess.run, [bump, bump]))


def training(sess, count, bump):
    train = tf.train.GradientDescentOptimizer(0.1, use_locking=True).minimize(tf.square(count - 1))
    together(*[lambda: sess.run(train)] * 2)


def a_lock_each(sess, count, bump):
    def work():
        with threading.Lock():
            sess.run(bump)

    together(work, work)


def check_then_act(sess, count, bump):
    add = count.assign_add([1.0, 1.0])

    def work():
        value = sess.run(count)
        if value[0] < 5:
            sess.run(add)

    together(work, work)


def only_one_passes_the_test(sess, count, bump):
    add = count.assign_add([1.0, 1.0])

    def work():
        if sess.run(count)[0] < 1:
            sess.run(add)

    together(work, work)


RACY = [
    only_one_passes_the_test,
    unlocked,
    through_python,
    in_a_pool,
    training,
    a_lock_each,
    check_then_act,
]


@pytest.mark.parametrize("program", RACY)
def test_an_update_that_nothing_protects_is_a_race(program):
    (found,) = races(program)
    assert "'count'" in found.what
    assert "--explore" in found.what
    assert found.repairs == []


def with_lock(make):
    def program(sess, count, bump):
        lock = make()

        def work():
            with lock:
                sess.run(bump)

        together(work, work)

    return program


EARLIER_LOCK = threading.Lock()


def joined(sess, count, bump):
    for _ in range(2):
        together(lambda: sess.run(bump))
        sess.run(bump)


def handed_over(sess, count, bump):
    line = queue.Queue()
    together(lambda: sess.run(line.get()), lambda: (sess.run(bump), line.put(bump)))


def after_an_event(sess, count, bump):
    done = threading.Event()
    together(lambda: (done.wait(), sess.run(bump)), lambda: (sess.run(bump), done.set()))


def with_a_token(sess, count, bump):
    tokens = tf.FIFOQueue(2, tf.int32)
    take, give = tokens.dequeue(), tokens.enqueue(0)
    sess.run(give)
    together(*[lambda: [sess.run(op) for op in (take, bump, give)]] * 2)


def atomic_adds(sess, count, bump):
    add = count.assign_add([1.0, 1.0])
    together(*[lambda: sess.run(add)] * 2)


def logged_adds(sess, count, bump):
    add, log = count.assign_add([1.0, 1.0]), []

    def work():
        value = sess.run(count)
        if value[0] < 5:
            log.append(value)
        sess.run(add)

    together(work, work)


def checked_under_a_lock(sess, count, bump):
    add, lock = count.assign_add([1.0, 1.0]), threading.Lock()

    def work():
        with lock:
            if sess.run(count)[0] < 1:
                sess.run(add)

    together(work, work)


def own_elements(sess, count, bump):
    first, second = (count[i].assign(count[i] + 1) for i in range(2))
    together(lambda: sess.run(first), lambda: sess.run(second))


def one_task_at_a_time(sess, count, bump):
    with ThreadPoolExecutor(1) as pool:
        list(pool.map(sess.run, [bump, bump]))
    with ThreadPoolExecutor(2) as pool:
        pool.submit(sess.run, bump).result()
        pool.submit(sess.run, bump)
    sess.run(bump)


def coordinated(sess, count, bump):
    coord = tf.train.Coordinator()
    (thread := threading.Thread(target=lambda: sess.run(bump))).start()
    coord.join([thread])
    sess.run(bump)


LOCKS = [
    lambda: threading.Lock(),
    lambda: threading.RLock(),
    lambda: threading.Condition(),
    lambda: threading.Semaphore(),
    lambda: EARLIER_LOCK,
]
ORDERED = [joined, handed_over, after_an_event, with_a_token, one_task_at_a_time, coordinated]


@pytest.mark.parametrize("seed", [None, 1])
@pytest.mark.parametrize(
    "program",
    [
        *map(with_lock, LOCKS),
        *ORDERED,
        atomic_adds,
        logged_adds,
        checked_under_a_lock,
        own_elements,
    ],
)
def test_a_correct_program_has_no_race(program, seed):
    assert races(program, seed) == []


def test_a_seed_chooses_the_order_of_threads():
    def final_count(seed, is_locked=False):
        with mg.watch(seed), tf.Session() as sess:
            count, lock = tf.Variable(0), threading.Lock() if is_locked else nullcontext()
            bump = count.assign(count + 1)

            def work():
                for _ in range(3):
                    with lock:
                        sess.run(bump)

            sess.run(count.initializer)
            together(work, work)
            return sess.run(count)

    counts = [final_count(seed) for seed in range(8)]
    assert len(set(counts)) > 1
    assert counts == [final_count(seed) for seed in range(8)]
    assert {final_count(seed, is_locked=True) for seed in range(4)} == {6}
