import pytest

import minigraph as mg
from minigraph import tf
from tests.pictures import programs


def deposit_in_turn(game):
    game.choose("balance + 10")
    game.choose("balance.assign(balance + 10)")


def test_one_deposit_after_the_other_reaches_the_goal_and_leaves_the_session_alone():
    session, final = programs.bank()
    game = mg.play(session, final, goal=1030)
    assert repr(game).splitlines() == [
        "Goal: make the run return 1030.",
        "Which ready op fires next?",
        "  1. balance + 10",
        "  2. balance + 20",
    ]
    deposit_in_turn(game)
    assert game.reached
    assert "Goal reached! The run returns 1030." in repr(game)
    assert game.recording.runs[-1].value == 1030
    assert session.run("Variable:0") == 1000


def test_a_lost_update_misses_the_goal_and_can_be_taken_back():
    game = mg.play(*programs.bank(), goal=1030)
    for choice in ("balance + 10", "balance + 20", 0):
        game.choose(choice)
    assert not game.reached
    assert "not the goal" in repr(game)
    game.undo()
    assert len(game.choices) == 2
    assert "is under way" in repr(game.recording)
    game.reset()
    assert game.choices == ["balance + 10", "balance + 20"]


@pytest.mark.parametrize(
    ("goal", "reached"),
    [
        (1030, True),
        (1030.0, True),
        ([1030, None], True),
        (lambda value: value[0] > 1020, True),
        (1020, False),
        ("1030", False),
        ([1030, 1030, 1030], False),
        (tf.errors.OutOfRangeError, False),
        (None, False),
    ],
)
def test_kinds_of_goal(goal, reached):
    session, final = programs.bank()
    game = mg.play(session, [final, final.op], goal=goal)
    deposit_in_turn(game)
    assert game.reached is reached


def test_a_float_goal_allows_for_rounding():
    assert mg.play(tf.Session(), tf.constant([0.1, 0.2]) * 3, goal=[0.3, 0.6]).reached


def test_a_deadlock_can_be_the_goal():
    game = mg.play(tf.Session(), tf.FIFOQueue(1, tf.int32).dequeue(), goal=tf.errors.OpError)
    assert game.reached
    assert "nothing to choose" in repr(game)


def test_a_goal_that_raises_is_reported():
    game = mg.play(*programs.bank(), goal=lambda value: 1 / 0, goal_text="Break it")
    deposit_in_turn(game)
    assert repr(game).startswith("Break it")
    assert "ZeroDivisionError" in repr(game)


def test_a_wrong_choice_lists_the_right_ones():
    with pytest.raises(ValueError, match=r"balance \+ 20"):
        mg.play(*programs.bank()).choose(5)


def test_a_click_on_a_position_that_has_passed_is_ignored():
    game = mg.play(*programs.bank())
    for _ in range(2):
        game._handle_custom_msg({"move": "choose", "index": 0, "turn": 0}, [])
    assert game.picture["moves"] == 1
