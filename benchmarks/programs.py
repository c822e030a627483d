"""The programs that are timed, for any module that looks like TensorFlow 1.15.

    python programs.py MODULE         median seconds, as JSON
    python programs.py MODULE once    the queue puzzle alone, and then the peak memory in KiB

It runs on Python 3.7, as TensorFlow 1.15 must.
"""

import gc
import importlib
import json
import resource
import sys
import time


def median_seconds(work, times):
    gc.collect()  # so that no work pays for the garbage of the one before
    laps = []
    for _ in range(times):
        start = time.perf_counter()
        work()
        laps.append(time.perf_counter() - start)
    return sorted(laps)[times // 2]


def queue_puzzle(tf, pushes=7):
    with tf.Graph().as_default(), tf.Session() as session:
        queue, counter = tf.RandomShuffleQueue(pushes + 3, 1, tf.float32), tf.Variable(1.0)
        push, pop = queue.enqueue(counter.assign_add(1)), queue.dequeue()
        session.run(counter.initializer)
        for _ in range(pushes):
            session.run(push)
        assert session.run(pop) == session.run(pop) == pushes + 1


def fibonacci_puzzle(tf):
    with tf.Graph().as_default(), tf.Session() as session:
        series = tf.Variable([1, 1] + [0] * 9)

        def body(k):
            with tf.control_dependencies([series[k].assign(series[k - 1] + series[k - 2])]):
                return k + 1

        last = tf.while_loop(lambda k: k < 11, body, [2])
        session.run(series.initializer)
        session.run(last)
        assert session.run(series)[-1] == 89


def small_run(tf):
    """A function that makes one more run of a small graph."""
    x = tf.placeholder(tf.float32, [3])
    y, session = tf.reduce_sum(x * 2 + 1), tf.Session()
    return lambda: session.run(y, {x: [1, 2, 3]})


def counting_loop(tf, iterations):
    """A function that runs the loop."""
    last, session = tf.while_loop(lambda k: k < iterations, lambda k: k + 1, [0]), tf.Session()
    return lambda: session.run(last)


def main(module, *how):
    tf = importlib.import_module(module)
    if how:
        queue_puzzle(tf)
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {
        "build and run the queue puzzle": median_seconds(lambda: queue_puzzle(tf), 15),
        "build and run the Fibonacci puzzle": median_seconds(lambda: fibonacci_puzzle(tf), 15),
        "one more run of a small graph": median_seconds(small_run(tf), 2000),
        "one iteration of a counting loop": median_seconds(counting_loop(tf, 10000), 5) / 10000,
    }


if __name__ == "__main__":
    print(json.dumps(main(*sys.argv[1:])))
