"""What a finding says and where it points. The recorded causes check which kinds are found."""

import contextlib
import sys
import threading

import pytest

import minigraph as mg
from minigraph import tf
from minigraph.analysis.causes.finding import KINDS
from minigraph.analysis.replay import Fired, replay


def explained(*fetches):
    with mg.watch() as recording, tf.Session() as session:
        session.run(tf.global_variables_initializer())
        for fetch in fetches:
            session.run(fetch)
    return recording, mg.explain(recording)


def op_at(recording, step):
    fired = (moment for moment in replay(recording.tape) if isinstance(moment, Fired))
    return next(moment.task.node.name for moment in fired if moment.step == step)


def test_a_shared_buffer_names_the_ops_the_line_and_the_step_of_the_write():
    queue, counter = tf.FIFOQueue(9, tf.int32), tf.Variable(1, name="counter")
    push = queue.enqueue(counter.assign_add(1, name="bump"), name="push")
    recording, (finding,) = explained(push, push, queue.dequeue(name="pop"))
    assert (finding.kind, finding.ops) == ("shared-buffer", ("bump", "push", "pop"))
    assert "push = queue.enqueue(counter.assign_add(1" in str(finding)
    assert "gave 2" in finding.what
    assert "the value was 3" in finding.what
    assert op_at(recording, finding.step) == "bump"


def test_a_kept_value_that_is_never_used_or_never_changes_is_no_finding():
    queue, counter = tf.FIFOQueue(9, tf.int32), tf.Variable(1)
    push, same, pop = queue.enqueue(counter), counter.assign(1), queue.dequeue()
    assert explained(push, same, pop, push, counter.assign(5))[1] == []


def test_a_race_names_the_pair_that_matters_and_not_a_harmless_one():
    idle, level = tf.Variable(1, name="idle"), tf.Variable(1, name="level")
    harmless = [tf.negative(idle), idle.assign(1)]
    fetches = [*harmless, tf.negative(level, name="look"), level.assign(2, name="set")]
    recording, (finding,) = explained(fetches)
    assert (finding.kind, finding.ops) == ("race", ("look", "set"))
    assert "from 'look' to 'set'" in finding.fix
    assert op_at(recording, finding.step) in finding.ops


@pytest.mark.parametrize("use_resource", [False, True])
def test_the_edge_that_a_lost_update_is_told_to_add_does_mend_it(use_resource):
    balance = tf.Variable(1000, use_resource=use_resource)
    with tf.control_dependencies([balance.assign(balance + 10), balance.assign(balance + 20)]):
        final = balance + 0
    _, (finding,) = explained(final)
    first, second = map(final.graph.get_operation_by_name, finding.ops)
    second.control_inputs.append(first)
    recording, findings = explained(final)
    assert (recording.runs[-1].value, findings) == (1030, [])


def test_a_race_between_iterations_links_to_the_lesson_on_loops(pytestconfig):
    series = tf.Variable([1, 0, 0, 0])

    def body(k, _):
        return k + 1, series[k].assign(series[k - 1] * 2)

    _, (finding,) = explained(tf.while_loop(lambda k, _: k < 4, body, [1, series]))
    assert "overlapping-iterations" in finding.lesson
    assert (pytestconfig.rootpath / "notebooks" / f"{finding.lesson}.ipynb").exists()


def test_a_race_over_what_is_left_behind_counts_only_if_a_later_run_looks():
    mode = tf.Variable(0)
    both = tf.group(mode.assign(1), mode.assign(2))
    assert explained(both)[1] == []
    assert [finding.kind for finding in explained(both, mode)[1]] == ["race"]


def test_a_loop_that_waits_for_its_setup_is_no_finding():
    total = tf.Variable(5)

    def body(k):
        with tf.control_dependencies([total.assign_add(k)]):
            return k + 1

    with tf.control_dependencies([total.assign(0)]):
        loop = tf.while_loop(lambda k: k < 3, body, [0])
    assert explained(loop)[1] == []


def test_a_branch_on_a_dequeued_item_is_no_finding():
    queue = tf.FIFOQueue(1, tf.int32, [()])
    item = queue.dequeue()
    assert explained(queue.enqueue(3), tf.cond(item > 0, lambda: item, lambda: 0))[1] == []


def test_a_py_func_whose_argument_races_is_not_called_again():
    level, calls = tf.Variable(1), []
    note = tf.py_func(calls.append, [level], [], name="note")
    _, (finding,) = explained([note, level.assign(2, name="set").op])
    assert (finding.kind, finding.ops) == ("race", ("note", "set"))
    assert f"a call of 'note' with [{3 - calls[0]}]" in finding.what
    assert len(calls) == 1


def test_a_growing_line_stays_one_line_when_python_speeds_it_up():
    rows = tf.range(20)
    with mg.watch() as recording, tf.Session() as session:
        for k in range(20):
            session.run(rows[k])
    (finding,) = mg.explain(recording)
    assert "The same line added ops before 20 different runs" in finding.what


def test_a_refused_write_is_found_even_if_the_program_catches_it():
    with mg.watch() as recording, contextlib.suppress(AttributeError):
        tf.assign_add(tf.constant(1), 1)
    assert [finding.kind for finding in mg.explain(recording)] == ["not-a-variable"]


def test_an_op_that_ran_before_the_recording_did_run():
    level, session = tf.Variable(0), tf.Session()
    session.run(level.assign(4))
    with mg.watch() as recording:
        session.run(level)
    assert repr(mg.explain(recording)).startswith("No findings in 1 run, as written or optimized")


def test_a_users_text_stays_text():
    tf.Variable(0).assign(1, name="<b>x</b>")
    page = explained()[1]._repr_html_()
    assert "&lt;b&gt;x&lt;/b&gt;" in page
    assert "<b>x</b>" not in page


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_links_to_a_lesson_that_exists(kind, pytestconfig):
    assert (pytestconfig.rootpath / "notebooks" / f"{KINDS[kind][1]}.ipynb").exists()


def kinds(*fetches):
    return [finding.kind for finding in explained(*fetches)[1]]


def test_a_race_is_followed_through_later_runs_until_it_is_seen_or_overwritten():
    mode, copy = tf.Variable(0), tf.Variable(0)
    both = tf.group(mode.assign(1), mode.assign(2))
    store, reset = copy.assign(mode).op, mode.assign(0).op
    assert kinds(both, store, reset, copy) == ["race"]
    assert kinds(both, reset, store, copy, mode) == []


def test_results_that_differ_in_a_hidden_element_are_told_apart():
    series = tf.Variable([float("nan")] + [0.0] * 19)
    fetches = [series[10].assign(1.0).op, series + 0]
    _, (finding,) = explained(fetches)
    assert "with [10] = 0.0" in finding.what
    assert "with [10] = 1.0" in finding.what


def steps_of(sizes):
    level, step = tf.Variable(0), tf.placeholder(tf.int32)
    fetches = [level.assign_add(step).op, level + 0]
    with mg.watch() as recording, tf.Session() as session:
        session.run(level.initializer)
        for size in sizes:
            session.run(fetches, {step: size})
    return mg.explain(recording)


def test_it_says_when_runs_with_conflicts_were_not_searched():
    (note,) = steps_of([0] * 400).unchecked
    assert "of the 400 times that it ran" in note
    assert steps_of([0] * 30).unchecked == []


def test_a_race_that_shows_only_with_one_feed_is_found():
    assert [finding.kind for finding in steps_of([0] * 15 + [5] + [0] * 15)] == ["race"]


def test_the_last_of_many_runs_is_searched():
    assert [finding.kind for finding in steps_of([0] * 10 + [5, 5])] == ["race"]


def test_ops_of_a_cell_that_was_run_again_are_no_finding_but_those_of_a_loop_are():
    def cell():
        return tf.Variable(0).assign_add(1)

    cell()
    assert kinds(cell()) == []
    writes = [tf.Variable(0).assign(1) for _ in range(2)]
    assert kinds(writes[-1]) == ["never-runs"]


def test_a_program_that_exits_cleanly_has_had_its_chance():
    with contextlib.suppress(SystemExit), mg.watch() as recording:
        level = tf.Variable(0)
        level.assign(1)
        tf.Session().run(level.initializer)
        sys.exit(0)
    assert [finding.kind for finding in mg.explain(recording)] == ["never-runs"]


def test_a_write_that_is_fed_over_is_told_so():
    write = tf.Variable(0).assign_add(1)
    with mg.watch() as recording:
        tf.Session().run(write * 2, {write: 3})
    assert "its output was fed" in mg.explain(recording)[0].what


def test_a_dequeued_bound_that_the_body_uses_too_is_no_finding():
    queue = tf.FIFOQueue(1, tf.int32, shapes=[()])
    n = queue.dequeue()
    power = tf.while_loop(lambda k, _: k < n, lambda k, x: (k + 1, x * n), [0, 1])
    assert kinds(queue.enqueue(3), power) == []


def test_polling_a_slow_producer_is_no_finding():
    queue, asked = tf.FIFOQueue(1, tf.int32), threading.Event()
    push, pop = queue.enqueue(1), queue.dequeue()
    with mg.watch() as recording, tf.Session() as session:
        producer = threading.Thread(target=lambda: asked.wait(60) and session.run(push))
        producer.start()
        with pytest.raises(tf.errors.DeadlineExceededError, match="just slow"):
            session.run(pop, options=tf.RunOptions(timeout_in_ms=20))
        asked.set()
        session.run(pop)
        producer.join()
    assert mg.explain(recording) == []
