"""The recording as Python sees it."""

import json

import numpy as np
import pytest
from ipywidgets import Widget
from matplotlib.figure import Figure
from traitlets import TraitError

import minigraph as mg
from minigraph import tf
from tests.pictures import programs


def test_the_plain_text_lists_the_runs_and_tells_one_step():
    assert repr(programs.queue_puzzle()).splitlines() == [
        "Recording of 9 runs, 42 steps.",
        "  session.run(tf.global_variables_initializer()) returns None",
        "  session.run(push) returns None (7 times)",
        "  session.run(pop) returns 8",
        "Step 39: queue.enqueue(…) puts 8 in the queue: the buffer itself, not a copy. "
        "Now counter and 7 items in queue share one buffer.",
    ]


def test_the_same_program_gives_the_same_page():
    assert programs.fibonacci(seed=3)._repr_html_() == programs.fibonacci(seed=3)._repr_html_()


def test_no_path_of_the_users_gets_into_an_output():
    recording = programs.queue_puzzle()
    assert "programs.py" not in json.dumps(recording._live()) + recording._svg()


def test_eight_loop_steppers_fit_in_a_lesson():
    assert 8 * len(json.dumps(programs.fibonacci(seed=3)._repr_html_())) < 1_000_000


def test_a_recording_does_not_grow_with_state_that_stays_the_same():
    def size(idle_variables, runs):
        with tf.Graph().as_default(), tf.Session() as session:
            for _ in range(idle_variables):
                tf.Variable(np.arange(40).reshape(4, 10))
            bump = tf.Variable(0).assign_add(1).op
            session.run(tf.global_variables_initializer())
            with mg.watch() as recording:
                for _ in range(runs):
                    session.run(bump)
        return len(json.dumps(recording._live()))

    assert size(6, 200) - size(6, 100) < 1.1 * (size(0, 200) - size(0, 100))


def test_it_opens_at_a_chosen_step():
    recording = programs.queue_puzzle()
    assert "Step 8: counter.assign_add(1)" in repr(recording.at(8))
    assert "Step 42:" in repr(recording.at(-1))
    assert "Step 39:" in repr(recording)
    with pytest.raises(IndexError, match="from 0 to 42"):
        recording.at(43)


def test_a_recording_shown_midway_shows_later_runs_too():
    one = tf.constant(1)
    with mg.watch() as recording, tf.Session() as session:
        session.run(one)
        assert "1 run," in repr(recording)
        session.run(one)
    assert "2 runs," in repr(recording)


def test_if_building_fails_it_shows_the_graph_so_far():
    series = tf.Variable([1, 1, 0])
    with pytest.raises(ValueError), mg.watch() as recording:
        tf.while_loop(lambda k, s: k < 3, lambda k, s: (k + 1, s[k].assign(1)), [2, series])
    assert "Building stopped with ValueError: Sliced assignment" in recording._svg()
    assert "s[k]  <-  s, k" in repr(recording)
    with pytest.raises(ValueError, match="no steps"):
        recording.widget()


def test_watch_is_not_given_the_program():
    with pytest.raises(TypeError, match=r"with mg\.watch\(\)"):
        mg.watch(tf.Session())


def test_the_widget_has_a_step_and_a_form_without_a_kernel():
    widget = programs.queue_puzzle().widget()
    assert isinstance(widget, Widget)
    assert widget.step == 39
    widget.step = 8
    data, _ = widget._repr_mimebundle_()
    assert "Step 8:" in data["text/plain"]
    assert "<img" in data["text/html"]
    with pytest.raises(TraitError, match="from 0 to 42"):
        widget.step = 43


def test_plots_follow_a_variable_and_a_queue():
    queue, pair = tf.FIFOQueue(5, tf.int32), tf.Variable([0, 10])
    push, pop = queue.enqueue(pair.assign_add([1, 2])[0]), queue.dequeue()
    with mg.watch() as recording, tf.Session() as session:
        for op in (pair.initializer, push, push, pop):
            session.run(op)

    def plotted(thing):
        return [list(line.get_ydata()) for line in recording.plot(thing, Figure().gca()).lines]

    assert plotted(pair) == [[0, 1, 2, 2], [10, 12, 14, 14]]
    assert plotted(queue) == [[0, 1, 2, 1, 1]]
    with pytest.raises(TypeError, match="variable or a queue"):
        plotted(pop)
    with pytest.raises(ValueError, match="Did any run use it"):
        plotted(tf.Variable(1))


def test_a_comparison_has_both_sides_in_plain_text():
    words = repr(mg.compare(programs.queue_puzzle(), programs.queue_puzzle(copy=True)))
    bug, fix = words.split("The fix:")
    assert "session.run(pop) returns 8" in bug
    assert "session.run(pop) returns 2" in fix
    with pytest.raises(TypeError, match="recordings or drawings"):
        mg.compare(1, 2)
