"""What a student hears from mg.check, mg.hint, mg.progress and mg.predict."""

import re
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import minigraph as mg
from minigraph import tf
from minigraph.course import catalog, checking, open_notebook
from minigraph.course import lesson as registry
from minigraph.course import trial as trials
from minigraph.course.authoring import Lesson, Trial, expect, expect_equal, verify
from minigraph.course.cells import namespace_after
from minigraph.course.expectations import Failure, same, shown
from minigraph.course.judging import judge

STARTER = """
def deposit_twice(balance):
    return tf.group(tf.assign(balance, balance + 10), tf.assign(balance, balance + 20))
"""
SOLUTION = """
def deposit_twice(balance):
    return tf.group(tf.assign_add(balance, 10), tf.assign_add(balance, 20))
"""


@pytest.fixture(autouse=True)
def lesson(monkeypatch):
    mg.progress("03")  # the course's own must be in the lists before they are copied
    monkeypatch.setattr(registry, "exercises", list(registry.exercises))
    monkeypatch.setattr(registry, "predictions", list(registry.predictions))
    lesson = Lesson("bank")

    @lesson.exercise(starter=STARTER, solution=SOLUTION, hints=["Look.", "Leap."], seconds=1)
    def deposit_twice(answer):
        with Trial("a balance of 1000") as trial:
            balance = tf.Variable(1000, name="balance")
            trial.run(answer(balance))
            trial.run(balance, gives=1030, what="the balance")

    @lesson.exercise(starter="nodes = ...", solution="nodes = 4")
    def nodes(answer):
        expect(answer + 1 == 5, "Count again.")

    return lesson


def checked(cell, name="deposit_twice"):
    return eval(f"mg.check({name!r})", namespace_after(cell) | {"mg": mg})


def body(*lines):
    return "\n    ".join(["def deposit_twice(balance):", *lines])


def test_a_right_answer_passes():
    verdict = checked(SOLUTION)
    assert verdict
    assert repr(verdict) == "✓ Passed: `deposit_twice`\n1 of 2 passed in this lesson."


def test_an_answer_that_is_right_by_luck_fails_with_its_schedule():
    lucky = body(
        "first = tf.assign(balance, balance + 10)",
        "return first, tf.assign(balance, tf.identity(tf.identity(tf.identity(balance))) + 20)",
    )
    with Trial(), tf.Session() as session:
        balance = tf.Variable(1000)
        session.run(balance.initializer)
        session.run(namespace_after(lucky)["deposit_twice"](balance))
        assert session.run(balance) == 1030

    verdict = checked(lucky)
    assert not verdict
    assert "only by luck" in verdict.message
    assert verdict.message.endswith("Tried with a balance of 1000.")
    _, last = verdict.recording.runs
    assert last.value in (1010, 1020)
    assert f"The balance is {last.value}, but should be 1030." in verdict.message
    assert f"returns {last.value}" in repr(verdict.recording)
    assert "mg-output" in verdict._repr_html_()


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ("", "There is no `deposit_twice` yet"),
        (STARTER, "This is still the starter."),
        (f"{STARTER}    # I do not know", "This is still the starter."),
        ("deposit_twice = 1030", "should be a function, but it is 1030"),
        ("def deposit_twice(): pass", "`def deposit_twice(balance):`"),
        (body("tf.assign_add(balance, 30)"), "Is a `return` missing?"),
        (body("return 1030"), "got 1030 where it needs a tensor or an op"),
        (body("return object()"), "where it needs a tensor or an op"),
        (body("return 1 / 0"), "crashed at line 2: `return 1 / 0`\nZeroDivisionError"),
        (body("return balance + 0.5"), "crashed at line 2: `return balance + 0.5`\nTypeError"),
        (body("return deposit_twice(balance)"), "RecursionError"),
        (body("raise SystemExit"), "SystemExit"),
        (body("raise BaseException"), "BaseException"),
        (body("while True: print('again')"), "stopped at the time limit"),
        (body("return tf.while_loop(lambda i: i > -1, lambda i: i * 1, [0])"), "never finished"),
        (body("return tf.FIFOQueue(1, tf.int32, name='empty').dequeue()"), "queue 'empty'"),
        (body("return tf.placeholder(tf.int32)"), "InvalidArgumentError"),
        ("old = tf.constant(1)\n" + body("return old"), "belongs to another graph"),
        ("old = tf.constant(1)\n" + body("return old + balance"), "starts a fresh graph"),
    ],
)
def test_a_broken_answer_gets_its_own_message(cell, words):
    graph = tf.get_default_graph()
    before = len(graph.get_operations())
    verdict = checked(cell)
    assert not verdict.passed
    assert words in verdict.message
    assert len(repr(verdict)) < 4000
    assert not re.search(r" at 0x|/minigraph/", repr(verdict))
    assert verdict._repr_html_()
    assert tf.get_default_graph() is graph
    assert len(graph.get_operations()) == before


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ("nodes = ...", "Replace the `...`"),
        ("nodes = 3", "Count again."),
        ("nodes = 'four'", "gave 'four', which the check cannot use"),
    ],
)
def test_a_value_can_be_an_answer(cell, words):
    assert words in checked(cell, "nodes").message
    assert checked("nodes = 4", "nodes")


def test_what_an_answer_prints_is_shown_as_text():
    verdict = checked(body("print('<script>é')"))
    assert "<script>é" in repr(verdict)
    assert "&lt;script&gt;é" in verdict._repr_html_()


def test_an_interrupt_is_not_taken_for_a_wrong_answer():
    with pytest.raises(KeyboardInterrupt):
        checked(body("raise KeyboardInterrupt"))


CATCHES_ALL = ["while True:", "    try:", "        while True: pass", "    except: pass"]
NEVER_ENDS = {
    "loop": ["while True: pass"],
    "sleep": ["import time", "time.sleep(3600)"],
    "wait": ["import threading", "threading.Event().wait()"],
    "catch": CATCHES_ALL,
    "catch twice": ["while True:", "  try:", *(f"    {x}" for x in CATCHES_ALL), "  except: pass"],
    "sleep and catch": ["import time", "while True:", "  try: time.sleep(3600)", "  except: pass"],
}


@pytest.fixture(params=["with SIGALRM", "without SIGALRM"])
def any_platform(request, monkeypatch):
    if request.param == "without SIGALRM":
        monkeypatch.delattr(signal, "SIGALRM", raising=False)


@pytest.mark.parametrize("kind", NEVER_ENDS)
def test_an_answer_that_never_ends_is_stopped(kind, any_platform):
    exercise, before = catalog.find_exercise("deposit_twice"), set(threading.enumerate())
    judgement = judge(replace(exercise, seconds=0.2), namespace_after(body(*NEVER_ENDS[kind])))
    assert "stopped at the time limit" in judgement.message
    assert checked(SOLUTION)
    if kind not in (
        "sleep",
        "wait",
        "sleep and catch",
    ):  # a blocked thread stays, and uses no processor time
        for thread in set(threading.enumerate()) - before:
            thread.join(30)
            assert not thread.is_alive()


def test_the_thread_of_a_check_changes_no_message(any_platform):
    blocked = checked(body("tf.Session().run(tf.FIFOQueue(1, tf.int32).dequeue())"))
    assert "DeadlockError: This run can never finish" in blocked.message
    mixed = checked("old = tf.constant(1)\n" + body("return old + balance"))
    assert "starts a fresh graph" in mixed.message
    assert "thread" not in mixed.message


def test_a_check_returns_when_it_is_not_called_from_the_main_thread():
    with ThreadPoolExecutor() as pool:
        verdict = pool.submit(checked, body(*CATCHES_ALL)).result()
    assert "stopped at the time limit" in verdict.message


def test_a_pass_shows_what_the_check_returns(lesson):
    @lesson.exercise(starter="peak = ...", solution="peak = 3")
    def peak(answer):
        return f"Your peak is {answer}."

    assert checked("peak = 3", "peak").message == "Your peak is 3."


def test_a_pass_from_before_a_restart_is_counted_and_kept(monkeypatch):
    def restart(*verdicts):
        outputs = [{"data": {"text/plain": repr(verdict)}} for verdict in verdicts]
        monkeypatch.setattr(
            open_notebook, "as_first_seen", lambda: {"cells": [{"outputs": outputs}]}
        )
        monkeypatch.setattr(checking, "_statuses", {})

    restart(checked(SOLUTION), checked("nodes = 4", "nodes"))
    assert repr(mg.progress("bank")).startswith("bank: 2 of 2 passed before the restart, and")
    too_early = checked("")
    assert not too_early
    restart(too_early)  # its output has replaced the saved pass
    assert checked("nodes = 4", "nodes")
    assert repr(mg.progress("bank")).splitlines()[:3] == [
        "bank: 2 of 2 passed (1 before the restart)",
        "✓ `deposit_twice`: passed before the restart, and not checked since",
        "✓ `nodes`: passed",
    ]
    checked(body("return balance"))
    assert repr(mg.progress("bank")).startswith("bank: 1 of 2 passed\n✗ `deposit_twice`")


def test_later_runs_start_from_every_state_that_earlier_ones_leave():
    with Trial() as trial:
        queue = tf.FIFOQueue(2, tf.int32)
        assert trial.run([queue.enqueue(1), queue.enqueue(2)]) == [[None, None]]
        assert sorted(trial.run(queue.dequeue())) == [1, 2]
        trial.run(queue.dequeue())
        trial.expect(lambda results: sorted(results[1:]) == [1, 2], "Both must come out.")
        with pytest.raises(Failure, match=r"only by luck.*In order.*2, 1\]"):
            trial.expect(lambda results: results[1:] == [1, 2], "In order.")


def test_an_error_can_be_what_is_wanted():
    with Trial(initialize=False) as trial:
        variable = tf.Variable(1)
        trial.run(variable, raises=tf.errors.FailedPreconditionError)
        with pytest.raises(Failure, match="should raise NotFoundError"):
            trial.run(variable.initializer, raises=tf.errors.NotFoundError)


def test_a_search_that_was_cut_short_is_never_a_pass(monkeypatch):
    monkeypatch.setattr(trials, "MAX_HISTORIES", 3)
    with Trial() as trial, pytest.raises(Failure, match="could not try every schedule"):
        variable = tf.Variable(0)
        trial.run([variable.assign(number).op for number in range(5)])


def test_values_are_compared_as_a_person_would():
    assert same((np.float32(0.1), {"a": np.arange(2)}), [0.1, {"a": [0, 1]}])
    assert not same(np.ones(1), 1)
    assert not same([1, 1], [1])
    assert not same(1_000_001, 1_000_000)
    assert not same(None, 0)
    assert shown([np.float32(0.1), {"b", "a"}]) == "[0.1, {'a', 'b'}]"
    with pytest.raises(Failure, match=r"^The sum is 3, but should be 4\. Add again\.$"):
        expect_equal(3, 4, "the sum", "Add again.")


def test_hints_come_one_at_a_time():
    assert "Look." not in repr(checked(STARTER))
    first, second, third = (repr(mg.hint("deposit_twice")) for _ in range(3))
    assert "Hint 1 of 2: Look." in first
    assert "Leap." not in first
    assert "Hint 2 of 2: Leap." in second
    assert third == second


def test_progress_follows_the_latest_checks():
    checked(SOLUTION), checked("nodes = 3", "nodes")
    assert repr(mg.progress("bank")).splitlines() == [
        "bank: 1 of 2 passed",
        "✓ `deposit_twice`: passed",
        "✗ `nodes`: not yet",
    ]
    checked(STARTER)
    assert "0 of 2" in repr(mg.progress("bank"))


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(LookupError, match="Did you mean 'deposit_twice'"):
        mg.check("deposit_twise")


def test_an_instructors_exercise_hides_ours_of_the_same_name(lesson):
    @lesson.exercise(starter="tracked = ...", solution="tracked = 1")
    def tracked(answer):
        assert answer == 1, "It is 1."

    assert checked("tracked = 1", "tracked")
    assert checked("tracked = 2", "tracked").message.startswith("It is 1.")


def test_a_prediction_reveals_nothing_until_it_is_answered(lesson):
    @lesson.prediction("How many?", choices={"1": "Too few.", "<2>": "Just so."}, right="<2>")
    def how_many():
        return "<2>"

    question = mg.predict("how_many")
    assert repr(question) == "Predict. How many?\n  A. 1\n  B. <2>"
    (_, a, b), reply = question.children[0].children, question.children[1]
    assert reply.value == ""
    a.click()
    assert "Too few." in reply.value
    assert "Just so." not in reply.value
    b.click()
    assert "Yes, B." in reply.value
    assert repr(question.answer("a")) == "✗ Not A. Too few. Try again."


def test_verify_names_each_fault_of_a_lesson(lesson, capsys):
    verify(lesson)
    assert capsys.readouterr().out == "bank: verified deposit_twice, nodes.\n"

    @lesson.exercise(starter="odd = 5", solution="odd = 2", wrong=["odd = 4", "odd = 7"])
    def odd(answer):
        expect(answer % 2, "It is even.")

    @lesson.prediction("How many?", choices={"1": "No.", "2": "Yes."}, right="2")
    def how_many():
        return 1

    with pytest.raises(AssertionError) as raised:
        verify(lesson)
    assert str(raised.value).splitlines() == [
        "odd: the solution fails. It is even.",
        "odd: this should fail, but it passes:",
        "odd = 5",
        "odd: this should fail, but it passes:",
        "odd = 7",
        "how_many: the function gives '1', but `right` is '2'.",
    ]


def test_the_examples_in_the_guide_work():
    guide = (Path(__file__).parents[2] / "docs/exercises.md").read_text(encoding="utf-8")
    ours = len(registry.exercises)
    exec("\n".join(re.findall(r"```python\n(.*?)```", guide, re.DOTALL)), {"__name__": "homework"})
    assert len(registry.exercises) == ours + 3
    assert registry.predictions[-1].lesson == "homework"
    verify(Lesson("homework"))


def test_the_runs_of_a_failed_check_are_headed_in_the_students_words():
    verdict = checked(body("deposit = balance.assign_add(10)", "return deposit"))
    assert "run(deposit) returns 1010" in repr(verdict.recording)
