"""What the stepper is given to show."""

import threading

import numpy as np
import pytest

import minigraph as mg
from minigraph import tf
from minigraph.analysis.replay import Fired, replay
from minigraph.pictures.presenters.run import trace as tracing
from minigraph.pictures.presenters.run.trace import trace_of
from tests.pictures import programs


def opening(recording):
    trace = trace_of(recording)
    return trace.steps[trace.opening]


def pointed_at(step, role):
    shelves = (shelf for shelf in step.memory.shelves if shelf.role == role)
    return [holder.buffer for shelf in shelves for holder in shelf.holders]


def sentences(recording):
    return [step.sentence for step in trace_of(recording).steps if not step.plumbing]


def test_the_queue_puzzle_opens_on_seven_slots_and_one_buffer():
    step = opening(programs.queue_puzzle())
    assert pointed_at(step, "queue") == pointed_at(step, "variable") * 7
    assert [contents.cells for contents in step.memory.buffers.values()] == [(("8",),)]


def test_adding_zero_gives_seven_buffers():
    step = opening(programs.queue_puzzle(copy=True))
    held = [step.memory.buffers[buffer].cells[0][0] for buffer in pointed_at(step, "queue")]
    assert held == list("2345678")


def test_a_write_says_who_else_changes_and_keeps_the_old_value():
    steps = trace_of(programs.queue_puzzle()).steps
    write = [step for step in steps if step.op == "AssignAdd"][2]
    assert write.sentence == (
        "counter.assign_add(1) adds 1 to counter, in place: "
        "2 items in queue share that buffer, so they now hold 4 too."
    )
    assert write.line == "bumped = counter.assign_add(1)"
    assert [contents.old for contents in write.memory.buffers.values()] == [{(0, 0): "3"}]


def test_a_resource_variable_leaves_its_old_buffer_to_the_queue():
    queue, counter = tf.FIFOQueue(3, tf.int32), tf.Variable(1, use_resource=True)
    push = queue.enqueue(counter.assign_add(1))
    with mg.watch() as recording, tf.Session() as session:
        for op in (counter.initializer, push, push):
            session.run(op)
    assert any("so 1 item in queue keeps the old one, with 2" in s for s in sentences(recording))
    assert len(set(pointed_at(opening(recording), "queue"))) == 2


def test_a_pending_fetch_is_a_holder():
    v = tf.Variable(1)
    write = v.assign(v + 1)
    with mg.watch() as recording, tf.Session() as session:
        session.run(v.initializer)
        session.run([v, write])
    step = opening(recording)
    assert pointed_at(step, "fetch") == pointed_at(step, "variable")
    assert "the fetch of v" in step.sentence


def test_steps_have_the_numbers_of_the_replay():
    recording = programs.fibonacci(seed=1)
    fired = {m.step: m.task.node.op.name for m in replay(recording.tape) if isinstance(m, Fired)}
    assert dict(enumerate(step.op for step in trace_of(recording).steps)) == {0: None} | fired


@pytest.mark.parametrize("seed", range(8))
def test_the_series_is_wrong_just_when_a_read_came_too_early(seed):
    recording = programs.fibonacci(seed=seed)
    steps = trace_of(recording).steps
    early = [step for step in steps if step.lane and step.lane.too_early_for]
    assert bool(early) == (recording.runs[0].value[1][-1] != 89)
    for read in early:
        write = steps[read.lane.too_early_for].lane
        assert (write.access, write.element) == ("write", read.lane.element)
        assert write.iteration < read.lane.iteration


def test_one_iteration_at_a_time_never_overlaps():
    steps = trace_of(programs.fibonacci(seed=3, parallel_iterations=1)).steps
    iterations = [step.lane.iteration for step in steps if step.lane]
    assert iterations == sorted(iterations)
    assert not any(step.lane.too_early_for for step in steps if step.lane)


def test_ops_are_dead_blocked_or_pruned():
    trace, states, history = trace_of(programs.branch_and_empty_queue()), {}, {}
    for step in trace.steps:
        history[step.run] = states = states | step.states
    assert (history[0]["cond/add"], history[0]["cond/mul"]) == ("dead", "done")
    assert (history[1]["cond/add"], history[1]["fifo_queue_Dequeue"]) == ("pruned", "blocked")
    assert "is blocked: fifo_queue is empty. The run is cut short" in trace.steps[-1].sentence


def test_a_failed_run_opens_on_the_op_that_failed():
    v = tf.Variable(1)
    with pytest.raises(tf.errors.FailedPreconditionError), mg.watch() as recording:
        tf.Session().run([v + 1, tf.constant(1) * 2])
    assert "Attempting to use uninitialized value" in opening(recording).sentence
    assert pointed_at(opening(recording), "variable") == [None]


def test_a_large_tensor_is_abbreviated_and_a_hidden_write_still_shows():
    v = tf.Variable(np.zeros((200, 300)))
    with mg.watch() as recording, tf.Session() as session:
        session.run(v.initializer)
        session.run(v[100, 150].assign(1).op)
    (contents,) = opening(recording).memory.buffers.values()
    assert (len(contents.cells), len(contents.cells[0]), contents.caption) == (4, 12, "(200x300)")
    assert list(contents.old.values()) == ["…"]


def test_a_long_queue_shows_its_front_and_counts_the_rest():
    step = opening(programs.queue_puzzle(pushes=25))
    assert [(len(s.holders), s.more) for s in step.memory.shelves if s.role == "queue"] == [
        (10, 15)
    ]
    assert "25 items in queue" in step.sentence


def test_past_the_limit_it_shows_the_first_steps_and_says_so(monkeypatch):
    monkeypatch.setattr(tracing, "MAX_STEPS_SHOWN", 20)
    trace = trace_of(programs.queue_puzzle())
    assert (len(trace.steps), trace.note) == (21, "Showing the first 20 steps.")


def test_runs_of_several_threads_share_one_memory():
    queue = tf.FIFOQueue(1, tf.int32)
    push, pop = queue.enqueue(7), queue.dequeue()
    with mg.watch() as recording, tf.Session() as session:
        feeder = threading.Thread(target=lambda: [session.run(push) for _ in range(3)])
        feeder.start()
        for _ in range(3):
            session.run(pop)
        feeder.join()
    assert sum("takes 7 from the queue" in sentence for sentence in sentences(recording)) == 3


def test_each_graph_gets_its_own_diagram():
    with mg.watch() as recording:
        programs.queue_puzzle(pushes=1)
        programs.awkward_text()
    assert [run.diagram for run in trace_of(recording).runs] == [0, 0, 0, 1]


def test_a_cell_that_was_run_again_shows_only_its_latest_ops():
    for _ in range(2):
        counter = tf.Variable(0)
        bump = counter.assign_add(1)
        init = tf.global_variables_initializer()
    with mg.watch() as recording, tf.Session() as session:
        session.run(init)
        session.run(bump)
    outline = trace_of(recording).diagrams[0].as_written
    assert [node.label for node in outline.nodes] == [
        "counter",
        "bump = counter.assign_add(1)",
        "init",
    ]
    assert "unrelated to these runs" in outline.note
    assert len(pointed_at(opening(recording), "variable")) == 1


def test_an_unrelated_op_of_a_small_program_shows_as_pruned():
    wanted, unwanted = tf.constant(1) + 1, tf.constant(2) * 2
    with mg.watch() as recording:
        tf.Session().run(wanted)
    trace = trace_of(recording)
    assert unwanted.op.name in [node.name for node in trace.diagrams[0].as_written.nodes]
    assert trace.steps[0].states[unwanted.op.name] == "pruned"


def test_every_component_of_an_item_is_told():
    push = tf.FIFOQueue(1, [tf.int32, tf.float32]).enqueue([4, 0.5])
    with mg.watch() as recording:
        tf.Session().run(push)
    assert "puts (4, 0.5) in the queue" in opening(recording).sentence


@pytest.mark.parametrize(
    ("number", "written"),
    [
        (np.float32(1.00001), "1.00001"),
        (np.float32(1.0000001), "≈1"),
        (np.float32(0.1) + np.float32(0.2), "0.3"),
        (np.float64(0.1) + np.float64(0.2), "≈0.3"),
        (np.float32(1 / 3), "≈0.3333"),
        (np.float16(0.1), "0.1"),
        (np.float64(1234567), "1234567"),
        (np.float64(1234567.25), "1234567.25"),
        (np.float64(1234567.2501), "≈1234567"),
        (np.float32("nan"), "nan"),
        (np.float32("-inf"), "-inf"),
    ],
)
def test_a_rounded_number_never_passes_for_an_exact_one(number, written):
    is_one = tf.equal(tf.constant(number), 1)
    with mg.watch() as recording:
        tf.Session().run(is_one)
    assert f"tests {written} == 1, giving False" in sentences(recording)[1]


def test_an_array_shows_each_value_at_its_own_place():
    array = tf.TensorArray(tf.int32, 4).write(3, 30).write(0, 10)
    with mg.watch() as recording:
        tf.Session().run(array.read(0))
    shown = [
        [(holder.label, step.memory.buffers[holder.buffer].cells[0][0]) for holder in shelf.holders]
        for step in trace_of(recording).steps
        for shelf in step.memory.shelves
        if shelf.role == "queue" and step.changes_state
    ]
    assert shown == [
        [("place 3", "30")],
        [("place 0", "10"), ("place 3", "30")],
        [("place 3", "30")],
    ]


@pytest.mark.parametrize(
    ("new", "told"),
    [
        ([9], "copies [9] into a new buffer for it, so 1 item in queue keeps the old one"),
        ([[8], [9]], "storage: 1 item in queue shares that buffer, so it now holds [8 9] too"),
    ],
)
def test_an_assign_of_another_shape_says_which_buffer_it_writes(new, told):
    v, queue = tf.Variable([1, 2]), tf.FIFOQueue(1, tf.int32)
    with mg.watch() as recording, tf.Session() as session:
        for op in (v.initializer, queue.enqueue(v), tf.assign(v, new, validate_shape=False).op):
            session.run(op)
    assert told in sentences(recording)[-1]


def test_two_loops_are_told_apart_in_the_lanes_and_in_memory():
    steps = trace_of(programs.squares_and_sums()).steps
    assert {step.lane.loop for step in steps if step.lane} == {"map", "scan"}
    shelves = [shelf for step in steps for shelf in step.memory.shelves]
    arrays = {shelf.title for shelf in shelves if shelf.role == "queue"}
    assert arrays == {"map input", "map output", "scan input", "scan output"}
    tensors = {h.label for shelf in shelves if shelf.role == "tensor" for h in shelf.holders}
    assert tensors == {"xs", "x in map", "x * x", "squares", "a", "x in scan", "a + x", "sums"}


def test_the_result_of_map_fn_is_in_memory_only_once_it_is_whole():
    held = {
        step.memory.buffers[holder.buffer].cells
        for step in trace_of(programs.squares_and_sums()).steps
        for shelf in step.memory.shelves
        for holder in shelf.holders
        if holder.label == "squares"
    }
    assert held == {(("1", "4", "9"),)}
