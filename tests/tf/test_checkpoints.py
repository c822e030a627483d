"""What a Saver writes, and when it writes nothing."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import minigraph as mg
from minigraph import tf

STORED = Path(__file__).parent / "checkpoint-format-1.npz"


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with tf.Graph().as_default(), tf.Session() as session:
        values = [tf.Variable([1.5, 2.5], name="w"), tf.Variable([b"a\0", b""], name="words")]
        session.run(tf.global_variables_initializer())
        yield session, tf.train.Saver(), values


def test_format_1_is_read(model):
    session, saver, (w, words) = model
    session.run([w.assign([0, 0]), words.assign(["x", "y"])])
    shutil.copy(STORED, "model.npz")
    saver.restore(session, "model")
    assert [x.tolist() for x in session.run([w, words])] == [[1.5, 2.5], [b"a\0", b""]]


def test_checkpoint_holds_no_pickle(model):
    session, saver, _ = model
    with np.load(saver.save(session, "./model") + ".npz", allow_pickle=False) as archive:
        assert dict(archive)["format"] == 1


@pytest.mark.parametrize("damage", [lambda data: data[:40], lambda data: b"", lambda data: b"text"])
def test_damaged_checkpoint_is_named_and_changes_nothing(model, damage):
    session, saver, (w, _) = model
    Path("model.npz").write_bytes(damage(STORED.read_bytes()))
    with pytest.raises(tf.errors.DataLossError, match=r"model\.npz"):
        saver.restore(session, "model")
    assert session.run(w).tolist() == [1.5, 2.5]


def test_later_format_asks_for_an_upgrade(model):
    session, saver, _ = model
    np.savez("model.npz", format=2)
    with pytest.raises(tf.errors.DataLossError, match="Upgrade"):
        saver.restore(session, "model")


def test_replaying_and_explaining_write_no_file(model):
    session, saver, (w, _) = model
    with mg.watch() as recording:
        saver.save(session, "./model")
        session.run(w.assign([7, 7]))
        saver.restore(session, "./model")
        session.run(w)
    for file in Path().iterdir():
        file.unlink()
    assert not mg.explain(recording)
    assert recording._repr_html_()
    assert not list(Path().iterdir())
