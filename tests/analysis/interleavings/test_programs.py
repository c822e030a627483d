"""Whole programs with threads: each result is listed, and the verdict says what it covers."""

import _thread
import itertools
import queue
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from threading import Lock

import pytest

import minigraph as mg
from minigraph import tf


def together(*jobs):
    threads = [threading.Thread(target=job) for job in jobs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def counter():
    count, sess = tf.Variable(0), tf.Session()
    sess.run(count.initializer)
    return count, count.assign(count + 1).op, sess


def endings(function):
    before = set(threading.enumerate())
    found = mg.explore(function, max_seconds=float("inf"))
    assert found.complete, found
    assert set(threading.enumerate()) <= before
    return [
        "deadlock" if x.deadlock else type(x.error).__name__ if x.error else x.stdout or x.value
        for x in found.outcomes
    ]


def three_increments_each():
    count, bump, sess = counter()
    together(*[lambda: [sess.run(bump) for _ in range(3)]] * 2)
    return int(sess.run(count))


def test_unlocked_increments_can_lose_all_but_two():
    assert endings(three_increments_each) == [2, 3, 4, 5, 6]


@pytest.mark.parametrize(
    "make", ["Lock()", "threading.RLock()", "threading.Semaphore()", "threading.Condition()"]
)
def test_any_kind_of_lock_keeps_every_update(make):
    def program():
        (count, bump, sess), lock = counter(), Lock() if make == "Lock()" else eval(make)

        def work():
            with lock:
                sess.run(bump)

        together(work, work)
        return int(sess.run(count))

    assert endings(program) == [2]


def test_a_lock_that_guards_only_runs_does_not_multiply_the_search():
    def program():
        (count, bump, sess), lock = counter(), threading.Lock()

        def work():
            for _ in range(8):
                with lock:
                    sess.run(bump)

        together(work, work)
        return int(sess.run(count))

    found = mg.explore(program, max_seconds=float("inf"))
    assert (found.complete, [x.value for x in found.outcomes]) == (True, [16])
    assert found.trials < 200  # the lock can be taken in 12,870 orders


def test_a_loop_that_works_until_it_is_stopped_has_no_complete_list():
    def program():
        (count, bump, sess), stop = counter(), threading.Event()

        def work():
            while not stop.is_set() and sess.run(bump) is None:  # two calls on one line
                pass

        together(work, stop.set)
        return int(sess.run(count))

    found = mg.explore(program, max_states=100, max_seconds=float("inf"))
    assert not found.complete
    assert len(found.outcomes) > 1


def test_a_sleep_orders_nothing():
    def program():
        count, bump, sess = counter()
        together(lambda: sess.run(bump), lambda: (time.sleep(3600), sess.run(bump)))
        return int(sess.run(count))

    assert endings(program) == [1, 2]


def test_locks_taken_in_opposite_orders_can_deadlock():
    def program():
        def take(first, second):
            with first, second:
                pass

        a, b = threading.Lock(), threading.Lock()
        together(lambda: take(a, b), lambda: take(b, a))
        return "done"

    assert endings(program) == ["done", "deadlock"]


def test_the_order_of_prints_and_of_locked_python_data_counts():
    def program():
        lock, log = threading.Lock(), []

        def work(name):
            with lock:
                log.append(name)

        together(lambda: print("a", 1), lambda: print("b", 2))
        together(lambda: work("x"), lambda: work("y"))
        print(*log)

    lines = itertools.product(["a 1\nb 2\n", "b 2\na 1\n"], ["x y\n", "y x\n"])
    assert endings(program) == list(map("".join, lines))


def test_a_lock_that_is_tried_may_be_held():
    def program():
        lock, got = threading.Lock(), []
        together(lambda: (lock.acquire(), lock.release()), lambda: got.append(lock.locked()))
        return str(got)

    assert endings(program) == ["[False]", "[True]"]


def test_a_condition_makes_threads_take_turns():
    def program():
        (count, bump, sess), turn, news = counter(), [0], threading.Condition()

        def work(me):
            with news:
                news.wait_for(lambda: turn[0] == me)
            sess.run(bump)
            with news:
                turn[0] += 1
                news.notify_all()

        together(lambda: work(1), lambda: work(0))
        return int(sess.run(count))

    assert endings(program) == [2]


def test_a_barrier_separates_rounds():
    def program():
        count, bump, sess = counter()
        barrier = threading.Barrier(2)

        def work():
            for _ in range(2):
                sess.run(bump)
                barrier.wait()

        together(work, work)
        return int(sess.run(count))

    assert endings(program) == [2, 3, 4]


@pytest.mark.parametrize(("workers", "expected"), [(1, [3]), (2, [1, 2, 3])])
def test_a_pool_runs_as_many_tasks_at_once_as_it_has_threads(workers, expected):
    def program():
        count, bump, sess = counter()
        with ThreadPoolExecutor(workers) as pool:
            list(pool.map(sess.run, [bump] * 3))
        return int(sess.run(count))

    assert endings(program) == expected


def test_futures_complete_in_either_order():
    def program():
        with ThreadPoolExecutor(2) as pool:
            futures = [pool.submit(str, number) for number in range(2)]
            return "".join(future.result() for future in as_completed(futures))

    assert endings(program) == ["01", "10"]


def test_workers_that_serve_a_queue_for_ever_end_with_the_program():
    def program():
        (count, bump, sess), jobs = counter(), queue.Queue()

        def serve():
            while True:
                sess.run(jobs.get())
                jobs.task_done()

        for _ in range(2):
            threading.Thread(target=serve, daemon=True).start()
            jobs.put(bump)
        jobs.join()
        return int(sess.run(count))

    assert endings(program) == [1, 2]


@pytest.mark.parametrize(("wanted", "expected"), [(1, ["seen"]), (2, ["seen", "deadlock"])])
def test_a_loop_that_polls_a_variable_is_a_wait(wanted, expected):
    def program():
        count, bump, sess = counter()

        def watch():
            while sess.run(count) < wanted:
                time.sleep(0.01)

        together(watch, lambda: sess.run(bump), lambda: sess.run(bump))
        return "seen"

    assert endings(program) == expected


def test_a_loop_that_polls_with_a_timeout_ends_at_the_stop():
    def program():
        jobs, coord, got = queue.Queue(), tf.train.Coordinator(), []

        def serve():
            while not coord.should_stop():
                try:
                    got.append(jobs.get(timeout=0.1))
                except queue.Empty:
                    continue

        (thread := threading.Thread(target=serve)).start()
        jobs.put(7)
        coord.request_stop()
        coord.join([thread])
        return str(got)

    assert endings(program) == ["[7]", "[]"]


def test_a_run_times_out_only_if_nothing_serves_it():
    def program():
        line, sess = tf.FIFOQueue(1, tf.int32), tf.Session()
        put, options = line.enqueue(1), tf.RunOptions(timeout_in_ms=3_600_000)
        threading.Thread(target=lambda: sess.run(put)).start()
        for _ in range(2):
            print(sess.run(line.dequeue(), options=options))

    (only,) = mg.explore(program).outcomes
    assert (only.stdout, type(only.error).__name__) == ("1\n", "DeadlineExceededError")


def test_a_thread_that_is_not_joined_can_find_its_session_closed():
    def program():
        _, bump, sess = counter()
        threading.Thread(target=lambda: sess.run(bump), name="late").start()
        sess.close()

    failures = [
        {k: type(v) for k, v in x.thread_errors.items()} for x in mg.explore(program).outcomes
    ]
    assert failures == [{}, {"late": RuntimeError}]


def test_an_input_pipeline_gives_its_items_in_order():
    def program():
        item = tf.train.range_input_producer(2, shuffle=False, capacity=2).dequeue()
        with tf.Session() as sess:
            coord = tf.train.Coordinator()
            threads = tf.train.start_queue_runners(sess, coord)
            items = [int(sess.run(item)) for _ in range(3)]
            coord.request_stop()
            coord.join(threads)
        return items

    assert endings(program) == [[0, 1, 0]]


def test_a_checkpoint_can_fall_between_two_writes():
    def program():
        a, b, sess = tf.Variable(0), tf.Variable(0), tf.Session()
        saver, writes = tf.train.Saver(), [a.assign(1), b.assign(1)]
        sess.run(tf.global_variables_initializer())
        with tempfile.TemporaryDirectory() as folder:
            path = f"{folder}/model"
            together(lambda: list(map(sess.run, writes)), lambda: saver.save(sess, path))
            saver.restore(sess, path)
        return sess.run([a, b])

    assert endings(program) == [[0, 0], [1, 0], [1, 1]]


def test_the_ops_of_one_run_race_without_threads():
    def program():
        count, bump, sess = counter()
        return int(sess.run([count * 10, bump])[0])

    assert endings(program) == [0, 10]


def test_a_search_that_is_cut_short_says_how_many_preemptions_it_covered():
    found = mg.explore(three_increments_each, max_states=150, max_seconds=float("inf"))
    assert not found.complete
    assert found.preemptions >= 1
    assert {3, 4, 5, 6} <= {x.value for x in found.outcomes}  # one preemption gives each of these
    assert f"at most {found.preemptions} preemption" in repr(found)


def test_a_program_that_does_not_repeat_itself_gets_no_complete_list():
    calls = itertools.count()

    def program():
        together(lambda: print(next(calls)), lambda: print("other"))

    assert "did different things" in mg.explore(program, max_states=100).why_incomplete


def test_an_interrupt_leaves_no_thread_and_no_replacement_behind():
    def program():
        def spin():
            _thread.interrupt_main()
            while True:
                pass

        together(spin, threading.Event().wait)

    before = set(threading.enumerate()), threading.Lock, threading.Thread.start, time.sleep
    with pytest.raises(KeyboardInterrupt):
        mg.explore(program)
    assert (
        set(threading.enumerate()),
        threading.Lock,
        threading.Thread.start,
        time.sleep,
    ) == before


def test_a_lock_from_outside_the_function_is_refused():
    lock = threading.Lock()
    with pytest.raises(ValueError, match="made outside it"):
        mg.explore(lambda: lock.acquire())


def test_each_result_replays_with_a_lane_for_each_thread_and_its_stale_reads():
    for outcome in mg.explore(three_increments_each).outcomes:
        playback = outcome.replay()
        steps = playback._trace().steps
        assert steps[-1].sentence.endswith(f"The run returns {outcome.value}.")
        assert {x.lane.loop for x in steps if x.lane} == {"main thread", "thread 1", "thread 2"}
        stale = [x for x in steps if x.lane and x.lane.too_early_for]
        assert bool(stale) == (outcome.value < 6)
        for step in stale:
            write = steps[step.lane.too_early_for].lane
            assert write.access == "write"
            assert write.loop != step.lane.loop
