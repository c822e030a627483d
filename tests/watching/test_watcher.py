"""Watching a block: the steps, the limit, and leaving the program and `tf` code alone."""

import sys

import numpy as np
import pytest

import minigraph as mg
from minigraph import tf
from minigraph.tools.pasted.program import run_program
from minigraph.watching import peeking, watcher

pytestmark = pytest.mark.skipif(sys.gettrace() is not None, reason="another tool is tracing")


def kept_and_written():
    with mg.watch() as recording:
        weights = np.zeros(2)
        best = weights
        weights[1] = 5
        print(best)
    return recording


def test_the_stepper_opens_on_the_write_and_shows_what_was_there():
    trace = kept_and_written()._trace()
    step = trace.steps[trace.opening]
    assert step.sentence == "weights[1] = 5 writes into the buffer that weights and best share."
    assert [dict(x.old) for x in step.memory.buffers.values()] == [{(0, 1): "0"}]
    assert step.memory.buffers.keys() == trace.steps[1].memory.buffers.keys()


def test_explain_reads_a_watched_block():
    [found] = mg.explain(kept_and_written())
    assert found.kind == "shared-buffer"
    assert [text for _, text in found.lines] == ["best = weights", "weights[1] = 5", "print(best)"]
    assert sys.gettrace() is None


def test_watching_ends_at_the_first_use_of_tf():
    with tf.Graph().as_default(), mg.watch() as recording:
        weights = np.zeros(2)
        best = weights
        weights += 1
        constant = tf.constant(best)
        tracer = sys.gettrace()
        tf.Session().run(constant)
    assert tracer is None
    assert repr(mg.explain(recording)).startswith("No findings in 1 run")


def test_at_the_limit_the_program_goes_on_and_the_verdict_says_so(monkeypatch):
    monkeypatch.setattr(watcher, "MAX_STATEMENTS", 50)
    with mg.watch() as recording:
        total = np.zeros(1)
        for _ in range(100):
            total += 1
    assert total == 100
    assert "50 executed lines. Watching stopped there" in repr(mg.explain(recording))


def test_no_property_of_the_users_is_called():
    calls = []

    class Lazy:
        @property
        def best(self):
            calls.append(1)
            return np.zeros(1)

    with mg.watch():
        lazy = Lazy()
        best = lazy.best
        best += 1
    assert calls == [1]


def test_an_array_can_still_be_resized():
    with mg.watch() as recording:
        array = np.ones(2)
        array.resize(3)
    assert array.tolist() == [1, 1, 0]
    assert "Watching stopped there: NumPy's `resize`" in repr(mg.explain(recording))


def test_a_large_array_is_only_sampled():
    array = np.broadcast_to(1.0, (10**6, 10**6))
    assert peeking.fingerprint(array)


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("import numpy as np\ntf = 2\nprint([np.float64(tf)])", "[np.float64(2.0)]\n"),
        ("import numpy as np\ntf.constant(1)\nprint([np.float64(2)])", "[2.0]\n"),
    ],
)
def test_only_a_tensorflow_program_gets_the_old_numpy(text, printed, capsys):
    run_program(text, ["program.py"])
    assert capsys.readouterr().out == printed


def test_an_array_of_a_subclass_is_located():
    with mg.watch() as recording:
        masked = np.ma.masked_array(np.arange(3.0)).copy()
        records = np.recarray(2, [("x", float)])
        masked += len(records)
    assert "masked += len(records) writes" in recording._trace().steps[-1].sentence
