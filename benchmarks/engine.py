"""The engine beside TensorFlow 1.15 and beside itself, as the tables in docs/performance.md.

python benchmarks/engine.py [PYTHON_WITH_TENSORFLOW_1_15]
"""

import json
import os
import statistics
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import programs
from programs import median_seconds

import minigraph as mg
from minigraph import tf
from minigraph.engine.graph.defaults import fresh_defaults

ROUNDS, SCRIPT_ROUNDS = 9, 5
SCRIPTS = "training.py 10000 16", "training.py 300 512", "summaries.py 10000", "regression.py 1000"
FIBONACCI, PROCESS, MEMORY = (
    "build and run the Fibonacci puzzle",
    "a new process running the queue puzzle",
    "its peak memory",
)


def measure(python, module):
    def run(*how):
        command = [python, programs.__file__, module, *how]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

    start = time.perf_counter()
    kibibytes = run("once")
    return {PROCESS: time.perf_counter() - start, MEMORY: kibibytes / 1024, **run()}


def beside_tensorflow(python):
    """Time small programs. The two engines take turns, so that both meet the same load."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # do not time the compiling of their modules
    rounds = [
        (measure(python, "tensorflow"), measure(sys.executable, "minigraph.tf"))
        for _ in range(ROUNDS)
    ]
    theirs, ours = (
        {work: statistics.median(each[work] for each in side) for work in side[0]}
        for side in zip(*rounds, strict=True)
    )
    theirs["400 times the Fibonacci puzzle, against listing all 4,452 results"] = (
        400 * theirs[FIBONACCI]
    )
    ours[list(theirs)[-1]] = median_seconds(lambda: mg.explore(*fibonacci(11, racy=True)), 3)
    print("| Work | TensorFlow 1.15 | minigraph | TensorFlow / minigraph |\n|---|---|---|---|")
    for work in theirs:
        show = "{:.0f} MiB".format if work == MEMORY else duration
        ratio = theirs[work] / ours[work]
        print(f"| {work} | {show(theirs[work])} | {show(ours[work])} | {ratio:.3g} |")


def scripts(python):
    """Time whole processes, with `minigraph run` recording and diagnosing as it always does."""
    print("| Script | TensorFlow 1.15 | minigraph | minigraph's time / TensorFlow's |")
    print("|---|---|---|---|")
    for name, *arguments in map(str.split, SCRIPTS):
        script = [Path(__file__).with_name(name), *arguments]
        commands = [python, *script], [sys.executable, "-m", "minigraph", "run", *script]
        rounds = [list(map(whole_process, commands)) for _ in range(SCRIPT_ROUNDS)]
        theirs, ours = np.median(rounds, axis=0)
        costs = (f"{duration(seconds)}, {peak / 1024:.0f} MiB" for seconds, peak in (theirs, ours))
        label = " ".join([name, *arguments])
        print(f"| `{label}` | {' | '.join(costs)} | {ours[0] / theirs[0]:.2f} |", flush=True)


def whole_process(command):
    """The seconds that a command takes, and its peak memory in KiB."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return time.perf_counter() - start, usage.ru_maxrss


def duration(seconds):
    scale, unit = next(x for x in [(1, "s"), (1e3, "ms"), (1e6, "µs")] if seconds * x[0] >= 1)
    return f"{seconds * scale:.3g} {unit}"


def fibonacci(size, racy):
    series, session = tf.Variable([1, 1] + [0] * (size - 2)), tf.Session()

    def body(k, _):
        written = series[k].assign(series[k - 1] + series[k - 2])
        with tf.control_dependencies([] if racy else [written]):
            return k + 1, written

    session.run(series.initializer)
    return session, tf.while_loop(lambda k, _: k < size, body, [2, series])


def chain(nodes):
    with fresh_defaults():
        total = tf.constant(0.0)
        for _ in range(nodes // 2):
            total += 1.0
        tf.Session().run(total)


def repeat(work, times):
    for _ in range(times):
        work()


def watched(work):
    with mg.watch():
        work()


def beside_itself():
    small, loop = programs.small_run(tf), programs.counting_loop(tf, 1000)
    puzzle = partial(programs.queue_puzzle, tf)
    session, ordered = fibonacci(1000, racy=False)
    pairs = {
        f"watched / unwatched: {name}": (partial(watched, work), work)
        for name, work in {
            "the queue puzzle": puzzle,
            "1,000 small runs": partial(repeat, small, 1000),
            "a loop of 1,000 iterations": loop,
        }.items()
    } | {
        "explored / run: 1,000 ordered writes in a loop": (
            partial(mg.explore, session, ordered),
            partial(session.run, ordered),
        ),
        "20,000 / 2,000 nodes": (partial(chain, 20_000), partial(chain, 2_000)),
        "100,000 / 10,000 nodes": (partial(chain, 100_000), partial(chain, 10_000)),
        "10,000 / 1,000 iterations": (programs.counting_loop(tf, 10_000), loop),
        "10,000 / 1,000 queue items": (partial(puzzle, 10_000), partial(puzzle, 1_000)),
        "10,000 / 1,000 runs": (partial(repeat, small, 10_000), partial(repeat, small, 1_000)),
    }
    print("| Cost | Ratio |\n|---|---|")
    for name, (more, less) in pairs.items():
        ratios = [median_seconds(more, 1) / median_seconds(less, 1) for _ in range(ROUNDS)]
        print(f"| {name} | {statistics.median(ratios):.1f} |")


if __name__ == "__main__":
    for python in sys.argv[1:]:
        beside_tensorflow(python)
        print()
        scripts(python)
        print()
    beside_itself()
