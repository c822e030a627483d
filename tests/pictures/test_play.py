import re

import numpy as np
import pytest

import minigraph as mg
from minigraph import tf
from minigraph.analysis.game import Game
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


def close_results(start, small, other):
    """Two writes that race, so that the result is `start + small` or `start + other`."""
    balance = tf.Variable(start)
    with tf.control_dependencies([balance.assign(start + small), balance.assign(start + other)]):
        final = balance + 0
    session = tf.Session()
    session.run(balance.initializer)
    return session, final


def endings(game):
    for choice in 0, 1:
        game.reset()
        game.choose(choice)
        yield game.reached, re.search(r"returns (.*?)\.( |$)", repr(game))[1]


@pytest.mark.parametrize(
    ("start", "small", "other"),
    [(1000000.0, 0.25, 0.375), (0.3, 0.0, 3e-8), (np.zeros(50), 0, np.eye(50)[25])],
)
def test_close_results_differ_in_the_game_and_in_its_words(start, small, other):
    session, final = close_results(start, small, other)
    assert len(mg.explore(session, final).outcomes) == 2
    for goal in start + small, start + other:
        reached, texts = zip(*endings(mg.play(session, final, goal=goal)), strict=True)
        assert sorted(reached) == [False, True]
        assert texts[0] != texts[1]


def test_a_goal_that_a_float_can_equal_allows_no_rounding():
    assert not mg.play(tf.Session(), tf.constant(1000000.25), goal=1000000.375).reached
    assert mg.play(tf.Session(), tf.constant(0.1, tf.float64) + 0.2, goal=0.3).reached


def shuffled(items):
    queue, session = tf.RandomShuffleQueue(9, 0, tf.int32, [()]), tf.Session()
    session.run(queue.enqueue_many([items]))
    return session, queue


def test_the_player_chooses_each_pick_of_a_shuffle_queue():
    session, queue = shuffled([10, 20, 20, 30])
    game = mg.play(session, queue.dequeue_many(2), goal=[30, 10])
    assert [choice.partition(", ")[2] for choice in game.choices] == [
        "picking 10",
        "picking 20",
        "picking 30",
    ]
    game.choose(1)
    game.undo()
    game.choose(2)
    game.choose("queue.dequeue_many(2), picking 30 then 10")
    assert game.reached
    assert "returns [30 10]" in repr(game.recording)
    assert session.run(queue.size()) == 4


def test_the_game_can_reach_every_result_that_the_explorer_finds():
    session, queue = shuffled([1, 2])
    fetches = [queue.dequeue(), queue.dequeue_many(2), queue.enqueue([3])]
    game, reached = Game(session, fetches), set()

    def play_on():
        if game.outcome:
            reached.add(repr(game.outcome.value))
        for number in range(len(game.options)):
            game.choose(number)
            play_on()
            game.undo()

    play_on()
    assert reached == {repr(outcome.value) for outcome in mg.explore(session, fetches).outcomes}
    assert len(reached) == 6
