"""Printing and py_func. The expected text is what TensorFlow 1.15 printed for the same values."""

import sys
import traceback

import numpy as np
import pytest

import minigraph as mg
from minigraph import tf


@pytest.fixture
def sess():
    with tf.Graph().as_default(), tf.Session() as session:
        yield session


@pytest.mark.parametrize(
    ("data", "summarize", "line"),
    [
        ([1.5, "a", ["a", "b"], True], None, "[1.5][a][a b][1]"),
        ([[1, 2, 3, 4], [[1.0, 2], [3, 4]]], None, "[1 2 3...][[1 2][3...]...]"),
        ([np.arange(8).reshape(2, 2, 2)], None, "[[[0 1][2...]]...]"),
        ([np.arange(6).reshape(3, 2), np.zeros(0)], 100, "[[0 1][2 3][4 5]][]"),
        ([np.arange(12).reshape(2, 3, 2)], 4, "[[[0 1][2 3]]...]"),
        ([1e-7, 1 / 3, np.float64(1 / 3)], None, "[1e-07][0.333333343][0.33333333333333331]"),
    ],
)
def test_print_shows_the_first_elements(sess, capsys, data, summarize, line):
    assert sess.run(tf.Print(5, data, "x: ", summarize=summarize)) == 5
    assert capsys.readouterr() == ("", f"x: {line}\n")


def test_first_n_counts_in_each_session(sess, capsys):
    noisy = tf.Print(0, [1], first_n=2)
    for session in (sess, sess, sess, tf.Session()):
        session.run(noisy)
    assert capsys.readouterr().err == "[1]\n" * 3


def test_print_op_shows_both_ends_inside_python_containers(sess, capsys):
    one, text = tf.constant(1), tf.constant("s")
    sess.run(tf.print("a", tf.range(10), text, [one, 2, "x"], {"k": one}, None))
    sess.run(tf.print(tf.reshape(tf.range(4), [2, 2]), output_stream=sys.stdout, end="!"))
    sess.run(tf.print(text))
    out, err = capsys.readouterr()
    assert err == "a [0 1 2 ... 7 8 9] \"s\" [1, 2, 'x'] {'k': 1} None\ns\n"
    assert out == "[[0 1]\n [2 3]]!"


def test_showing_a_recording_prints_and_calls_nothing_again(sess, capsys, tmp_path):
    calls = []
    result = tf.Print(tf.py_func(lambda: calls.append(1) or 3, [], tf.int64), ["seen"])
    with mg.watch() as recording:
        sess.run(result)
    recording.save(tmp_path / "run.html")
    mg.explain(recording)
    assert (calls, capsys.readouterr().err) == ([1], "[seen]\n")


def test_py_func_shares_no_buffer_with_the_graph(sess):
    kept = np.array([1], np.int32)

    def meddle(argument):
        argument += 10
        return kept

    v, line = tf.Variable([5]), tf.FIFOQueue(1, tf.int32)
    sess.run(v.initializer)
    sess.run(line.enqueue(tf.py_func(meddle, [v], tf.int32)))
    kept += 1
    assert [x.tolist() for x in sess.run([v, line.dequeue()])] == [[5], [1]]


def test_error_in_py_func_keeps_the_functions_own_traceback(sess):
    def broken():
        return {}["key"]

    with pytest.raises(tf.errors.UnknownError, match="KeyError: 'key'") as caught:
        sess.run(tf.py_func(broken, [], tf.int32))
    frames = traceback.extract_tb(caught.value.__cause__.__traceback__)
    assert [frame.name for frame in frames] == ["broken"]


def test_logging_obeys_its_verbosity(capsys):
    before = tf.logging.get_verbosity()
    for level in (tf.logging.ERROR, tf.logging.INFO):
        tf.logging.set_verbosity(level)
        tf.logging.info("level %d", level)
    tf.logging.set_verbosity(before)
    assert capsys.readouterr().err == "INFO:tensorflow:level 20\n"


def test_app_run_exits_with_what_main_returns():
    with pytest.raises(SystemExit) as caught:
        tf.app.run(len, ["script.py", "argument"])
    assert caught.value.code == 2
