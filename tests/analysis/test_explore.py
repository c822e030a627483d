"""What `mg.explore` promises, beyond the counts that the recorded races check."""

import pytest

import minigraph as mg
from minigraph import tf


def values(found):
    return [outcome.value.tolist() for outcome in found.outcomes]


def lost_update():
    balance, session = tf.Variable(1000), tf.Session()
    with tf.control_dependencies([balance.assign(balance + 30), balance.assign(balance + 200)]):
        final = balance + 0
    session.run(balance.initializer)
    return session, final, balance


def hopeless():
    total, session = tf.Variable(1), tf.Session()
    with tf.control_dependencies([total.assign(total * 3 + n) for n in range(14)]):
        final = total + 0
    session.run(total.initializer)
    return session, final


def test_each_outcome_replays_and_the_session_is_left_alone():
    session, final, balance = lost_update()
    found = mg.explore(session, final)
    assert found.complete
    assert values(found) == [1030, 1200, 1230]
    assert session.run(balance) == 1000
    assert [outcome.replay().runs[-1].value for outcome in found.outcomes] == values(found)


def test_a_replay_is_headed_by_the_call_that_asked_for_it():
    session, final, _ = lost_update()
    found = mg.explore(session, final)
    assert "mg.explore(session, final) returns 1030" in repr(found.outcomes[0].replay())


def test_the_marked_outcome_is_what_the_session_gives():
    session, final, _ = lost_update()
    text = repr(mg.explore(session, final))
    assert f"{session.run(final)}  <- the default schedule" in text


def test_a_single_result_is_said_plainly():
    assert repr(mg.explore(tf.Session(), tf.constant(2) * 3)).startswith("Just one result")


def test_every_pick_of_a_shuffle_queue_is_tried():
    queue, session = tf.RandomShuffleQueue(9, 0, tf.int32, [()], seed=1), tf.Session()
    session.run(queue.enqueue_many([[1, 2, 3]]))
    found = mg.explore(session, queue.dequeue_many(2))
    assert values(found) == [[1, 2], [1, 3], [2, 1], [2, 3], [3, 1], [3, 2]]
    assert [outcome.replay().runs[-1].value.tolist() for outcome in found.outcomes] == values(found)


def test_errors_and_deadlocks_are_outcomes():
    queue, session = tf.FIFOQueue(9, tf.int32), tf.Session()
    size = queue.size()
    take = tf.cond(size > 0, queue.dequeue, lambda: queue.dequeue() + queue.dequeue())
    found = mg.explore(session, [queue.enqueue(5), take])
    assert found.outcomes[0].value == [None, 5]
    assert "can never finish" in str(found.outcomes[1].error)
    assert "can never finish" in str(found.outcomes[1].replay().runs[-1].error)


def test_either_of_two_failing_ops_may_fail_first():
    found = mg.explore(tf.Session(), [tf.Variable(0) + 1, tf.placeholder(tf.int32) + 1])
    names = [type(outcome.error).__name__ for outcome in found.outcomes]
    assert names == ["FailedPreconditionError", "InvalidArgumentError"]
    assert [type(o.replay().runs[-1].error).__name__ for o in found.outcomes] == names


@pytest.mark.parametrize("limit", [{"max_states": 200}, {"max_seconds": 0.2}])
def test_at_a_limit_it_gives_what_it_has_and_says_so(limit):
    found = mg.explore(*hopeless(), **limit)
    assert not found.complete
    assert found.outcomes
    assert repr(found).startswith("Incomplete: it reached its limit")


def test_an_endless_loop_is_never_complete():
    endless = tf.while_loop(lambda k: k < 1, lambda k: k + 0, [0])
    found = mg.explore(tf.Session(), endless, max_seconds=0.2)
    assert (found.complete, found.outcomes) == (False, [])
    assert "No result found" in found._repr_html_()


def test_a_search_can_be_interrupted(interrupted):
    session, final = hopeless()
    with interrupted():
        mg.explore(session, final)
    assert session.run(final) > 1


def test_a_long_loop_with_no_race_needs_no_branch():
    series, session = tf.Variable([1.0, 1.0] + [0.0] * 998), tf.Session()

    def body(k):
        with tf.control_dependencies([series[k].assign(series[k - 1] - series[k - 2])]):
            return k + 1

    loop = tf.while_loop(lambda k: k < 1000, body, [2])
    session.run(series.initializer)
    found = mg.explore(session, loop, max_states=0)
    assert (found.complete, values(found)) == (True, [1000])


def test_a_correct_map_needs_no_branch():
    found = mg.explore(tf.Session(), tf.map_fn(lambda n: n * n, tf.range(30)), max_states=0)
    assert found.complete


def test_random_ops_keep_the_sessions_next_draw():
    noise, session = tf.random_uniform([3]), tf.Session()
    found = mg.explore(session, noise)
    assert values(found) == [session.run(noise).tolist()]
    assert "Random ops keep" in repr(found)


@pytest.mark.parametrize("stateful", [True, False])
def test_unordered_python_calls_are_complete_only_if_they_keep_no_state(stateful):
    calls = [tf.py_func(lambda x: x, [n], tf.int32, stateful=stateful) for n in (1, 2)]
    assert mg.explore(tf.Session(), calls).complete is not stateful


def test_a_mistaken_call_is_named_without_the_engines_frames():
    session, final, _ = lost_update()
    with pytest.raises(ValueError, match=r"math\.inf"):
        mg.explore(session, final, max_states=None)
    with pytest.raises(ValueError, match="cannot be interpreted as a Tensor") as raised:
        mg.explore(session, "nope")
    assert len(raised.traceback) <= 2


def test_a_race_over_what_is_left_behind_is_not_called_one_result():
    session, final, _ = lost_update()
    told = repr(mg.explore(session, final.op))
    assert "Just one" not in told
    assert "'balance' can end up as 1030 or 1200 or 1230" in told
