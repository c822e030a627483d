"""Every prediction and exercise of the course, against the engine."""

from collections import Counter

import pytest

from minigraph import tf
from minigraph.course import catalog, lesson
from minigraph.course.authoring import Trial
from minigraph.course.cells import defines, namespace_after
from minigraph.course.judging import judge

# Worked notebooks use these names, so they can never change. A release adds its own.
RELEASED_EXERCISES = """
    to_fahrenheit roll_and_double cubes_of evaluate_once
    piggy_bank line_with_init lap_counter trade_places
    counted_square tracked ops_needed mean_then_reset
    queue_for next_bill feed_all mean_of_the_latest
    walk_and_log place_order best_weights make_checkpoint
    make_recorder safe_counter post_increment swap_values
    deposit_then_double audited_transfer rotate_three fewest_edges
    write_squares count_votes looped_factorial fill_then_sum
    totals_in_place totals_by_value shift_left
    job_if_wanted lookup_or_default sum_of_next try_withdrawal
    descent_step loss_after_step distance_moved step_both
    edges_per_variable pure_momentum pure_enqueue fewest_inferred_edges
"""
RELEASED_PREDICTIONS = """
    three_tickets
    printing_a_tensor what_one_fetch_fires run_without_a_feed ops_after_a_python_loop
    ops_in_three_lines first_run_of_a_variable read_beside_a_write variable_in_a_second_session
    unfetched_update nothing_built_in_the_block needed_twice
    fetching_an_enqueue feeding_during_a_dequeue halves_of_a_pair dequeue_from_an_empty_queue
    two_pops pop_after_a_restart pop_through_identity
    which_wrapper_copies copy_after_the_pop resource_counter
    possible_balances balances_with_ordered_writes balances_of_a_resource
    calls_of_a_loop_body table_as_a_loop_variable scatter_with_no_edge table_fetched_beside_the_loop
    series_after_one_hot_updates results_of_the_fibonacci_race two_iterations_at_once
    score_after_one_win score_with_identities score_with_where
    what_gradients_returns loss_and_weight_beside_the_step forecast_beside_the_step
        loss_that_waits_for_the_step
    bank_as_traced bank_with_every_op_needed tickets_from_a_stale_state
"""


def each(entries):
    entries = list(entries)
    return pytest.mark.parametrize("it", entries, ids=[f"{x.lesson}-{x.name}" for x in entries])


each_exercise = each(catalog.exercises().values())
# The labs' open problems have no published solution. test_open_problems.py tests them.
each_solved = each(x for x in catalog.exercises().values() if x.solution)
each_prediction = each(catalog.predictions().values())


@each_exercise
def test_the_starter_fails_and_is_known_for_the_starter(it):
    assert defines(it.starter, it.name)
    judgement = judge(it, namespace_after(it.starter))
    assert judgement.status == "not started", judgement.message


@each_solved
def test_the_solution_passes(it):
    judgement = judge(it, namespace_after(it.solution))
    assert judgement.status == "passed", judgement.message


@each_solved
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
    assert not it.solution or it.solution not in "\n".join(it.hints)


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


def test_there_are_at_least_forty_exercises():
    assert len(catalog.exercises()) >= 40


def test_no_released_name_has_vanished():
    assert set(catalog.exercises()) >= set(RELEASED_EXERCISES.split())
    assert set(catalog.predictions()) >= set(RELEASED_PREDICTIONS.split())
