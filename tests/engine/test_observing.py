"""Looking at a program changes nothing, and our own faults look like ours."""

import dataclasses
import traceback

import pytest

import minigraph as mg
from minigraph import tf
from minigraph.course.authoring import Trial
from minigraph.engine.graph.defaults import fresh_defaults
from minigraph.engine.ops.arithmetic import NEG
from minigraph.engine.runtime.executor import Execution
from minigraph.engine.values.errors import EngineFault
from minigraph.tools.pasted.program import run_program


def files_in(error):
    return [frame.filename for frame in traceback.extract_tb(error.__traceback__)]


def test_exploring_an_op_does_not_count_as_running_it():
    count = tf.Variable(0)
    bump = count.assign_add(1)
    with mg.watch() as recording, tf.Session() as session:
        session.run(count.initializer)
        mg.explore(session, bump)
        mg.play(session, bump)
        session.run(count)
    assert [finding.kind for finding in mg.explain(recording)] == ["never-runs"]


def test_an_edge_appended_by_hand_is_seen_by_a_session_that_knew_the_graph():
    v = tf.Variable(1)
    doubled, write = v * 2, v.assign(10)
    session = tf.Session()
    session.run(v.initializer)
    assert len(mg.explore(session, [doubled, write.op]).outcomes) == 2
    doubled.op.control_inputs.append(write.op)
    assert [x.value[0] for x in mg.explore(session, [doubled, write.op]).outcomes] == [20]
    assert session.run([doubled, write.op])[0] == 20


def test_a_trial_leaves_later_random_numbers_alone():
    def draw(after_a_trial):
        with fresh_defaults():
            if after_a_trial:
                with Trial() as trial:
                    trial.run(tf.constant(1), gives=1)
            return tf.Session().run(tf.random_uniform([]))

    assert draw(False) == draw(True)


@pytest.mark.parametrize("run", [lambda s, x: s.run(x), mg.explore, mg.play])
@pytest.mark.parametrize("culprit", ["kernel", "executor"])
def test_our_own_bug_shows_our_frames(run, culprit, monkeypatch):
    def slip(*_):
        raise TypeError("a slip")

    kind = dataclasses.replace(NEG, kernel=slip) if culprit == "kernel" else NEG
    result = tf.get_default_graph().apply(kind, 1.0).outputs[0]
    if culprit == "executor":
        monkeypatch.setattr(Execution, "_send", slip)
    with pytest.raises(EngineFault, match="minigraph has a bug") as caught:
        run(tf.Session(), result)
    assert any(file.endswith("executor.py") for file in files_in(caught.value.__cause__))


@pytest.mark.parametrize("run", [lambda s, x: s.run(x), mg.explore])
def test_an_interrupt_shows_at_most_one_frame_of_ours(run):
    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as caught:
        run(tf.Session(), tf.py_func(interrupt, [], tf.int64))
    assert sum("/minigraph/" in file for file in files_in(caught.value)) <= 1


def test_a_pasted_program_keeps_the_frames_of_our_bug(monkeypatch):
    monkeypatch.setattr(Execution, "_send", lambda *_: [][0])
    error = run_program("tf.Session().run(tf.constant(1))", ["p.py"]).error
    assert any(file.endswith("executor.py") for file in files_in(error.__cause__))


@pytest.mark.parametrize("name", ["pred_id", "switch_t", "v/read", "iteration_counter"])
def test_no_name_makes_an_op_plumbing(name):
    picked = tf.identity(tf.placeholder(tf.float32), name=name)
    assert "picked" in repr(mg.draw(-picked))


def test_control_inputs_that_are_replaced_by_hand_count_from_the_next_run():
    v = tf.Variable(1)
    doubled, write, session = v * 2, v.assign(10), tf.Session()
    session.run(v.initializer)
    assert session.run(doubled) == 2
    doubled.op.control_inputs = [write.op]
    assert session.run(doubled) == 20
