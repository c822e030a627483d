"""Using the optimizer. What its rules do is held to TensorFlow by the conformance cases."""

import numpy as np
import pytest

import minigraph as mg
from minigraph import tf
from minigraph.course import catalog
from minigraph.course.cells import namespace_after
from minigraph.course.judging import judge, optimizer_note
from minigraph.tools.pasted.program import run_program


def kept_across_a_write(config=None, copy=lambda v: v + 0):
    v, queue = tf.Variable(1), tf.FIFOQueue(1, tf.int32)
    session = tf.Session(config=config)
    for step in v.initializer, queue.enqueue(copy(v)), v.assign(9):
        session.run(step)
    return session.run(queue.dequeue())


def config(**rewrite_options):
    made = tf.ConfigProto()
    for name, value in rewrite_options.items():
        setattr(made.graph_options.rewrite_options, name, value)
    return made


@pytest.mark.parametrize(
    ("options", "kept"),
    [({}, 9), ({"disable_meta_optimizer": True}, 1), ({"constant_folding": 2}, 1)],
)
def test_a_config_that_turns_it_off_is_obeyed(options, kept):
    with mg.watch(optimize=True) as recording:
        assert kept_across_a_write(config(**options)) == kept
    assert [finding.kind for finding in mg.explain(recording)] == ["optimizer"] * (kept == 9)


def test_the_finding_names_the_rewrite_and_both_results_and_its_repair_survives():
    with mg.watch() as recording:
        kept_across_a_write()
    (finding,) = mg.explain(recording)
    assert "gives 1. A default TensorFlow Session gives 9" in finding.what
    assert "'v + 0' (neutral element)" in finding.what
    assert "+def kept_across_a_write(config=None, copy=lambda v: tf.raw_ops.DeepCopy(x=v))" in (
        finding.repairs[0].diff
    )
    with mg.watch(optimize=True):
        assert kept_across_a_write(copy=lambda v: tf.raw_ops.DeepCopy(x=v)) == 1


def test_last_digits_are_no_finding():
    v = tf.Variable(np.arange(1, 200, dtype=np.float32))
    with mg.watch() as recording, tf.Session() as session:
        session.run(v.initializer)
        as_written = session.run(v / 55)
        with mg.watch(optimize=True):
            assert (session.run(v / 55) != as_written).any()
    assert mg.explain(recording) == []


@pytest.fixture
def refill():
    level = tf.Variable(30)
    before = tf.negative(-level)
    with tf.control_dependencies([before]):
        write = level.assign(100)
    with tf.control_dependencies([write]):
        added = 100 - before
    session = tf.Session()
    session.run(level.initializer)
    return session, added


def test_one_result_says_which_graph_it_is_about(refill):
    written, optimized = mg.explore(*refill), mg.explore(*refill, optimize=True)
    assert [x.outcomes[0].value for x in (written, optimized)] == [70, 0]
    assert "Just one result is possible in the graph as written" in repr(written)
    assert "once the optimizer has rewritten" in repr(optimized)
    assert "as written" not in repr(mg.explore(refill[0], tf.constant(1) + 2))


def test_the_stepper_says_what_became_of_an_op(refill):
    session, added = refill
    with mg.watch(optimize=True) as recording:
        session.run(added)
    assert "was removed. Two negations cancel" in recording._trace().diagrams[0].as_written.note


def test_a_learners_pass_runs_beside_ours_and_may_replace_a_fetch():
    def halve(op):
        """Doubling is adding."""
        return op.inputs[0] + op.inputs[0] if op.type == "Mul" else None

    x = tf.placeholder(tf.int32, [])
    done = mg.optimize({"y": x * (tf.constant(5) - 3)}, ["constant_folding", halve])
    assert [x.rule for x in done.rewrites] == ["constant_folding", "halve"]
    assert done.fetches["y"].op.type == "AddV2"
    assert tf.Session().run(done.fetches, {x: 4}) == {"y": 8}
    assert "Doubling is adding" in done._svg()


@pytest.mark.parametrize(
    ("passes", "words"),
    [
        (["folding"], "Ours are: constant_folding"),
        ("involution", "is a list"),
        ([lambda op: 3], "Give None, or a tensor"),
        ([lambda op: tf.cast(op.outputs[0], tf.bool)], "cannot stand for"),
    ],
)
def test_a_mistaken_pass_is_named(passes, words):
    with pytest.raises((TypeError, ValueError), match=words):
        mg.optimize(tf.constant(1) + 2, passes)


def test_a_pasted_program_can_be_optimized(capsys):
    text = (
        "v = tf.Variable(float('inf'))\ns = tf.Session()\ns.run(v.initializer)\nprint(s.run(v * 0))"
    )
    for optimize in False, True:
        run_program(text, ["p.py"], optimize=optimize)
    assert capsys.readouterr().out == "nan\n0.0\n"


def test_an_answer_that_holds_only_as_written_passes_with_a_note():
    exercise = catalog.exercises()["place_order"]
    names = namespace_after("def place_order(p, orders): return orders.enqueue([p + 0, p])")
    assert judge(exercise, names).status == "passed"
    assert "not on a default TensorFlow Session" in optimizer_note(exercise, names)


@pytest.mark.slow
@pytest.mark.parametrize("name", catalog.exercises())
def test_every_solution_holds_both_ways(name):
    exercise = catalog.exercises()[name]
    assert optimizer_note(exercise, namespace_after(exercise.solution)) == ""


def test_an_aligned_row_is_shared_in_the_search_and_in_the_memory_panel():
    m = tf.Variable(np.zeros((3, 16), np.float32))
    row, queue = m[1], tf.FIFOQueue(1, tf.float32)
    session = tf.Session()
    session.run(m.initializer)
    for written, results in (1, [0, 16]), (2, [0]):
        fetches = tf.reduce_sum(row), m[written].assign(tf.ones(16)).op
        assert [x.value[0] for x in mg.explore(session, fetches).outcomes] == results
    with mg.watch() as recording:
        session.run(queue.enqueue(row))
        session.run(m.assign(tf.ones((3, 16))))
    last = recording._trace().steps[-1]
    variable, item = (shelf.holders[0] for shelf in last.memory.shelves[:2])
    assert (item.buffer, item.part, {row for row, _ in item.cells}) == (variable.buffer, "[1]", {1})


def test_a_rewritten_op_looks_different_afterwards():
    v = tf.Variable(1)
    before, after = (x.as_written.nodes for x in mg.optimize(v + 0)._shown.diagrams)
    assert (before[-1].label, after[-1].label) == ("v + 0", "Identity (was v + 0)")


def test_the_note_gives_one_account_of_an_op_that_is_rewritten_twice():
    v, session = tf.Variable(1), tf.Session()
    session.run(v.initializer)
    with mg.watch(optimize=True) as recording:
        session.run(tf.square(v + 0))
    note = recording._trace().diagrams[0].as_written.note
    assert "'v + 0' became an Identity, and then was removed." in note
    assert note.count("'v + 0'") == 1
