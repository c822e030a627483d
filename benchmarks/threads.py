"""List every result of a race between threads, beside 1,000 trials of it on real TensorFlow.

    python benchmarks/threads.py TF_PYTHON

TF_PYTHON is an interpreter with TensorFlow 1.15. Imports are not timed. TensorFlow builds its graph
and its session once, and minigraph builds them again in every trial.
"""

import subprocess
import sys
import threading
import time

TRIALS = 1000


def build(tf):
    count = tf.Variable(0)
    return tf.Session(), count, count.assign(count + 1)


def race(session, count, bump):
    def work():
        for _ in range(3):
            session.run(bump)

    session.run(count.initializer)
    threads = [threading.Thread(target=work) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return int(session.run(count))


def timed(function):
    wall, cpu = time.perf_counter(), time.process_time()
    results = function()
    return time.perf_counter() - wall, time.process_time() - cpu, sorted(results)


def on_tensorflow():
    import tensorflow as tf

    parts = build(tf)
    return timed(lambda: {race(*parts) for _ in range(TRIALS)})


def on_minigraph():
    import minigraph as mg
    from minigraph import tf

    def explore():
        found = mg.explore(lambda: race(*build(tf)))
        assert found.complete
        return [outcome.value for outcome in found.outcomes]

    mg.explore(lambda: build(tf) and None)  # loads the modules
    return timed(explore)


def main(tf_python):
    from ast import literal_eval

    command = [tf_python, __file__, "--tensorflow"]
    theirs = literal_eval(subprocess.run(command, check=True, capture_output=True).stdout.decode())
    ours = on_minigraph()
    for name, (wall, cpu, results) in (f"TensorFlow, {TRIALS} trials", theirs), ("minigraph", ours):
        print(f"{name:24} {wall:6.2f} s, {cpu:6.2f} s of CPU, results {results}")
    print(
        f"minigraph / TensorFlow: {ours[0] / theirs[0]:.2f}, and {ours[1] / theirs[1]:.2f} in CPU"
    )


if __name__ == "__main__":
    if sys.argv[1:] == ["--tensorflow"]:
        print(on_tensorflow())
    elif len(sys.argv) == 2:
        main(sys.argv[1])
    else:
        sys.exit(__doc__)
