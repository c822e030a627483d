"""A tape is enough to do everything again."""

import threading
import time

import minigraph as mg
from minigraph import tf
from minigraph.analysis.replay import Ending, replay
from minigraph.engine.runtime import recorder as tape


def replayed(recording):
    """What each run gives when it is replayed."""
    endings = (moment for moment in replay(recording.tape) if isinstance(moment, Ending))
    return {end.run: repr(end.run.request.result(end.execution)) for end in endings}


def as_recorded(recording):
    return {run: repr(run.value) for run in recording.runs}


def test_sharing_from_before_the_recording_is_kept():
    queue, counter, session = tf.FIFOQueue(9, tf.int32), tf.Variable(1), tf.Session()
    push, pop = queue.enqueue(counter.assign_add(1)), queue.dequeue()
    session.run(counter.initializer)
    session.run(push)
    with mg.watch() as recording:
        session.run(push)
        assert session.run(pop) == 3
    session.run(push)
    session.close()
    assert replayed(recording) == replayed(recording) == as_recorded(recording)


def test_random_numbers_repeat_and_python_is_not_called_again(capsys):
    calls = []
    noted = tf.py_func(lambda x: calls.append(x) or x, [tf.random_uniform([2])], tf.float32)
    printed, session = tf.Print(noted, [1]), tf.Session()
    with mg.watch(seed=1) as recording:
        session.run(printed)
        session.run(printed)
    capsys.readouterr()
    assert replayed(recording) == as_recorded(recording)
    assert mg.explain(recording) == []
    assert len(calls) == 2
    assert capsys.readouterr() == ("", "")


def test_threads_replay_in_their_order_even_if_they_began_before_the_recording():
    first, second, session = tf.FIFOQueue(1, tf.int32), tf.FIFOQueue(1, tf.int32), tf.Session()
    item = tf.placeholder(tf.int32)
    put, relay, take = first.enqueue(item), second.enqueue(first.dequeue() * 2), second.dequeue()
    worker = threading.Thread(target=lambda: [session.run(relay) for _ in range(5)])
    worker.start()
    while not session._under_way:
        time.sleep(0.01)
    with mg.watch() as recording:
        for number in range(5):
            session.run(put, {item: number})
            assert session.run(take) == 2 * number
        worker.join()
    assert len(recording.runs) == 15
    assert replayed(recording) == as_recorded(recording)


def test_a_full_tape_stops_and_says_so_but_still_has_the_last_run(monkeypatch):
    monkeypatch.setattr(tape, "MAX_STEPS", 50)
    counter, session = tf.Variable(0), tf.Session()
    bump = counter.assign_add(1)
    with mg.watch() as recording:
        session.run(counter.initializer)
        for _ in range(100):
            session.run(bump)
    assert recording.tape.steps == 50
    assert len(recording.runs) < 20
    assert recording.runs[-1].value == 100
    assert "stopped after 50 steps" in repr(recording)
    assert "stopped after 50 steps" in repr(mg.explain(recording))


def test_changing_a_result_does_not_change_the_recording():
    with mg.watch() as recording:
        (result,) = tf.Session().run([tf.ones(2)])
    result -= 5
    assert recording.runs[-1].value[0].tolist() == [1, 1]
