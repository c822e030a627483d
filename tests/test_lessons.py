"""Every prediction and exercise of the course, against the engine."""

from collections import Counter

import pytest

from minigraph import tf
from minigraph.course import catalog, lesson
from minigraph.course.authoring import Trial
from minigraph.course.cells import defines, namespace_after
from minigraph.course.judging import judge


def each(entries):
    entries = list(entries)
    return pytest.mark.parametrize("it", entries, ids=[f"{x.lesson}-{x.name}" for x in entries])


each_exercise = each(catalog.exercises().values())
each_prediction = each(catalog.predictions().values())


@each_exercise
def test_the_starter_fails_and_is_known_for_the_starter(it):
    assert defines(it.starter, it.name)
    judgement = judge(it, namespace_after(it.starter))
    assert judgement.status == "not started", judgement.message


@each_exercise
def test_the_solution_passes(it):
    judgement = judge(it, namespace_after(it.solution))
    assert judgement.status == "passed", judgement.message


@each_exercise
def test_tempting_wrong_answers_fail_for_what_they_do(it):
    assert it.wrong
    for source in it.wrong:
        judgement = judge(it, namespace_after(source))
        assert judgement.status == "failed", source
        assert "NameError" not in judgement.message


@each_exercise
def test_an_answer_that_does_nothing_fails(it):
    for nothing in None, lambda *_: None, lambda *_: tf.no_op():
        assert judge(it, {it.name: nothing}).status != "passed"


@each_exercise
def test_hints_are_there_and_do_not_quote_the_solution(it):
    assert it.hints
    assert it.solution not in "\n".join(it.hints)


@each_prediction
def test_the_right_choice_is_what_the_engine_does(it):
    with Trial():
        assert str(it.compute()) == it.right


@each_prediction
def test_each_choice_has_a_reply_of_its_own(it):
    assert all(it.replies.values())
    assert len(set(it.replies.values())) == len(it.replies)


@pytest.mark.parametrize("entries", [lesson.exercises, lesson.predictions])
def test_no_name_is_used_twice(entries):
    assert [name for name, n in Counter(x.name for x in entries).items() if n > 1] == []
