"""A verdict says no more than was checked, and what is no fault is only a note."""

import contextlib
import threading

import numpy as np
import pytest

import minigraph as mg
from minigraph import tf
from minigraph.analysis.search.search import Search
from minigraph.engine.runtime import session as sessions
from minigraph.tools.pasted.program import run_program, stop_threads

START = "v = tf.Variable(0)\nup = v.assign_add(1)\ns = tf.Session()\ns.run(v.initializer)\n"


def explained(text):
    return mg.explain(run_program(text, ["p.py"]).recording)


@pytest.mark.parametrize("ending", ["undefined", "tf.no_such_thing"])
def test_a_program_that_died_gets_no_all_clear(ending):
    findings = explained(START + "s.run(up)\n" + ending)
    assert "No findings" not in repr(findings) + findings._repr_html_()
    assert "stopped with" in findings.unchecked[0]


@pytest.mark.parametrize(
    ("program", "words"),
    [
        ("print(s.run([v, up]))", "shows the value after that write"),
        ("reset = v.assign(0)\nif s.run(up) > 9:\n    s.run(reset)", "'reset' never ran"),
        ("s.run(up)\nfor f in tf.abs, tf.square, tf.sign:\n    s.run(f(v))", "3 different ops"),
        (
            "s.run(up)\ntry:\n    s.run(tf.FIFOQueue(1, tf.int32).dequeue(), "
            "options=tf.RunOptions(timeout_in_ms=5))\nexcept tf.OpError:\n    pass",
            "timed out",
        ),
    ],
)
def test_what_is_no_fault_is_a_note(program, words):
    findings = explained(START + program)
    assert findings == []
    assert words in " ".join(findings.notes)


def test_an_interrupted_loop_has_its_condition_named(interrupted):
    endless = tf.while_loop(lambda i, n: i < 10, lambda i, n: (i, n + 1), [0, 0])
    with interrupted(), mg.watch() as recording:
        tf.Session().run(endless)
    (note,) = mg.explain(recording).notes
    assert "'i < 10'" in note
    assert "0 and 10 in every recorded iteration" in note


def test_an_interrupted_run_is_not_run_again(interrupted):
    endless = tf.data.Dataset.range(5).repeat().filter(lambda x: x > 9)
    element = endless.make_one_shot_iterator().get_next()
    with interrupted(), mg.watch() as recording:
        tf.Session().run(element)
    assert not mg.explain(recording)


def test_a_race_after_ten_thousand_steps_is_found():
    w = tf.Variable(5.0)
    train = tf.train.GradientDescentOptimizer(1e-5).minimize(w * w)
    with mg.watch() as recording, tf.Session() as session:
        session.run(w.initializer)
        for _ in range(10_000):
            session.run(train)
        session.run([w * 2, w.assign(0).op])
    assert [finding.kind for finding in mg.explain(recording)] == ["race"]
    assert len(recording.runs) == 10_002
    assert recording.tape.steps < 10_000
    assert "run 10002 of 10002" in recording.at(-1)._svg()


def test_a_race_lists_and_opens_every_result():
    v = tf.Variable(1.0)
    with mg.watch() as recording, tf.Session() as session:
        session.run(v.initializer)
        session.run([v * 1.0 + 0.5, v.assign_add(1.0).op, v.assign_add(2.0).op][::-1])
    findings = mg.explain(recording)
    assert all(f"None, {x}]" in findings[0].what for x in (1.5, 2.5, 3.5, 4.5))
    assert findings._repr_html_().count('data-picture="') == 4


def test_a_long_table_of_results_has_headings_and_the_rest():
    queue, session = tf.RandomShuffleQueue(12, 0, tf.int32, [()]), tf.Session()
    session.run(queue.enqueue_many([list(range(100, 112))]))
    page = mg.explore(session, queue.dequeue())._repr_html_()
    assert all(f">{words}<" in page for words in ["Result", *range(100, 112)])


@pytest.mark.parametrize(
    ("value", "goal", "reached"),
    [(50000.01, 50000.03, False), (50000.01, 50000.01, True), (1.0, lambda x: np.array([]), False)],
)
def test_a_goal_is_reached_only_if_it_is(value, goal, reached):
    assert mg.play(tf.Session(), tf.constant(value), goal=goal).reached is reached


def test_the_search_looks_at_its_clock_at_every_step(monkeypatch):
    steps, fire = [], Search._fire
    monkeypatch.setattr(Search, "_fire", lambda *args: steps.append(1) or fire(*args))
    found = mg.explore(tf.Session(), tf.constant(1) + 2 + 3, max_seconds=0)
    assert (found.complete, len(steps)) == (False, 1)


def test_a_thread_that_a_program_left_hides_no_later_deadlock(monkeypatch):
    done = threading.Event()
    monkeypatch.setattr(tf, "done", done, raising=False)
    text = "import threading\ndef idle():\n  while not tf.done.wait(0.01): pass\n"
    stop_threads(run_program(text + "threading.Thread(target=idle, daemon=True).start()", ["p.py"]))
    with contextlib.ExitStack() as later, pytest.raises(tf.OpError, match="never finish"):
        later.callback(done.set)
        tf.Session().run(tf.FIFOQueue(1, tf.int32).dequeue())


def test_a_long_wait_for_a_thread_is_explained(monkeypatch, capsys):
    monkeypatch.setattr(sessions, "SILENT_SECONDS", 0)
    queue, session = tf.FIFOQueue(1, tf.int32), tf.Session()
    said, say = threading.Event(), sessions.deadlock.say_why_it_waits
    monkeypatch.setattr(sessions.deadlock, "say_why_it_waits", lambda *x: (say(*x), said.set()))
    push = queue.enqueue(1)
    threading.Thread(target=lambda: said.wait(60) and session.run(push), name="late").start()
    assert session.run(queue.dequeue()) == 1
    assert "another thread is alive ('late')" in capsys.readouterr().err


def test_a_lessons_link_works_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    findings = explained(START)
    assert 'download="03-only-what-is-needed.ipynb"' in findings._repr_html_()
    (tmp_path / "course").mkdir()
    (tmp_path / "course/03-only-what-is-needed.ipynb").touch()
    assert 'href="course/03-only-what-is-needed.ipynb"' in findings._repr_html_()
