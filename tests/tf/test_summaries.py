"""What tf.summary writes is read back with TensorBoard's own loader."""

import io
import random
import subprocess
import sys

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.summary.writer.record_writer import RecordWriter

from minigraph import tf
from minigraph.tf.summary._checksums import with_checksums


@pytest.fixture(autouse=True)
def graph():
    with tf.Graph().as_default():
        yield


def loaded(directory):
    return EventAccumulator(str(directory)).Reload()


def test_graph_is_on_disk_even_if_the_writer_is_never_closed(tmp_path):
    weight = tf.Variable([1.0, 2.0], name="größe")
    tf.placeholder(tf.float32, [None, 3], name="x")
    tf.global_variables_initializer()
    writer = tf.summary.FileWriter(tmp_path / "new", weight.graph)
    nodes = {node.name: node for node in loaded(tmp_path / "new").Graph().node}
    writer.close()
    assert list(nodes) == [op.name for op in weight.graph.get_operations()]
    assert nodes["größe/Assign"].input == ["größe", "größe/initial_value"]
    assert nodes["init"].input == ["^größe/Assign"]
    assert [dim.size for dim in nodes["x"].attr["_output_shapes"].list.shape[0].dim] == [-1, 3]


def test_merged_summaries_arrive_step_by_step(tmp_path):
    x = tf.placeholder(tf.float32, [])
    tf.summary.scalar("twice x", 2 * x)
    tf.summary.histogram("spread", [x, 4.0])
    merged = tf.summary.merge_all()
    with tf.Session() as sess, tf.summary.FileWriter(tmp_path) as writer:
        for step in range(3):
            writer.add_summary(sess.run(merged, {x: step}), step)
    events = loaded(tmp_path)
    assert [(e.step, e.value) for e in events.Scalars("twice_x")] == [(0, 0), (1, 2), (2, 4)]
    assert events.Histograms("spread")[-1].histogram_value.sum == 2 + 4


def test_summary_must_be_run_before_it_is_added(tmp_path):
    with tf.summary.FileWriter(tmp_path) as writer, pytest.raises(TypeError, match="Run the"):
        writer.add_summary(tf.summary.scalar("one", 1.0))


def test_without_tensorboard_the_error_says_what_to_install(tmp_path, monkeypatch):
    for name in [name for name in sys.modules if name.startswith("tensorboard")]:
        monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(ImportError, match="pip install tensorboard"):
        tf.summary.FileWriter(tmp_path, tf.get_default_graph())
    assert not list(tmp_path.iterdir())


def test_summaries_are_built_and_run_without_tensorboard():
    program = """
import sys
sys.modules["tensorboard"] = sys.modules["google"] = None
from minigraph import tf
tf.summary.scalar("one", 1.0), tf.summary.histogram("many", [1.0, 2.0])
assert b"many" in tf.Session().run(tf.summary.merge_all())
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("size", [0, 1, 3, 4, 5, 1023, 1024, 1025, 1027, 5000])
def test_records_have_the_checksums_that_tensorboard_writes(size):
    data, file = random.Random(size).randbytes(size), io.BytesIO()
    RecordWriter(file).write(data)
    assert with_checksums(data) == file.getvalue()


def test_writing_never_reaches_for_an_installed_tensorflow(tmp_path):
    (tmp_path / "tensorflow.py").write_text("raise SystemExit('TensorFlow was imported')")
    program = """
from minigraph import tf
summary = tf.Session().run(tf.summary.scalar("one", 1.0))
tf.summary.FileWriter("logs", tf.get_default_graph()).add_summary(summary)
"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    assert [event.value for event in loaded(tmp_path / "logs").Scalars("one")] == [1]
