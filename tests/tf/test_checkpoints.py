"""What a Saver writes, and which files it leaves alone."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import minigraph as mg
from minigraph import tf

# Commit f5d87cb wrote this folder. Its graph had a mutable table, which it did not save.
OLD = Path(__file__).parent / "old-checkpoints"


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with tf.Graph().as_default(), tf.Session() as session:
        values = [tf.Variable([1.5, 2.5], name="w"), tf.Variable([b"a\0", b""], name="words")]
        session.run(tf.global_variables_initializer())
        yield session, tf.train.Saver(), values


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def files_of(prefix):
    return {prefix + end for end in (".minigraph.npz", ".meta", ".index", ".data-00000-of-00001")}


@pytest.fixture(params=[(".index", ".data-00000-of-00001", ".meta"), ("", ".meta")])
def tensorflows_files(model, request):
    """The files of a TensorFlow run, in each of its two formats."""
    for suffix in request.param:
        Path(f"mé-300{suffix}").write_text("weights")
    name = r'"m\303\251-300"'
    Path("checkpoint").write_text(
        f"model_checkpoint_path: {name}\nall_model_checkpoint_paths: {name}\n"
    )
    return files()


@pytest.mark.parametrize(
    "read",
    [
        lambda *_: tf.train.latest_checkpoint("."),
        lambda *_: tf.train.get_checkpoint_state("."),
        lambda *_: tf.train.checkpoint_exists("mé-300"),
        lambda *_: tf.train.list_variables("."),
        lambda *_: tf.train.import_meta_graph("mé-300.meta"),
        lambda session, saver: saver.restore(session, "mé-300"),
        lambda session, saver: saver.save(session, "mé", 300, write_state=False),
    ],
)
def test_tensorflows_checkpoint_stops_the_program(model, tensorflows_files, read):
    with pytest.raises(NotImplementedError, match="TensorFlow"):
        read(*model[:2])
    assert files() == tensorflows_files


def test_tensorflows_index_is_not_replaced(model, tensorflows_files):
    session, saver, _ = model
    with pytest.raises(FileExistsError, match="TensorFlow needs it"):
        saver.save(session, "./other", 100)
    assert files() == tensorflows_files


def test_tensorflows_folder_is_recognized_after_a_move(model, tensorflows_files):
    Path("checkpoint").write_text('model_checkpoint_path: "/elsewhere/mé-300"\n', "utf-8")
    with pytest.raises(NotImplementedError, match="TensorFlow"):
        tf.train.latest_checkpoint(".")


@pytest.mark.parametrize("text", ["my notes", "", 'model_checkpoint_path: "gone"'])
def test_unknown_file_named_checkpoint_is_not_replaced(model, text):
    session, saver, _ = model
    Path("checkpoint").write_text(text)
    with pytest.raises(FileExistsError, match="move this file"):
        saver.save(session, "./model")
    assert files() == {"checkpoint": text.encode()}
    os.rename("checkpoint", "notes")
    assert saver.save(session, "./model") == tf.train.latest_checkpoint(".")


def test_users_files_with_a_checkpoints_prefix_are_kept(model):
    session, _, _ = model
    np.savez("run-1", losses=[3.0], format=1, names=["a"])
    Path("run-1.meta").write_text("notes")
    before = files()
    assert not tf.train.checkpoint_exists("run-1")
    saver = tf.train.Saver(max_to_keep=1)
    for step in 1, 2:
        saver.save(session, "./run", step)
    assert files().keys() == {*before, "checkpoint", *files_of("run-2")}
    assert before.items() <= files().items()


def test_users_file_with_an_archives_name_is_not_replaced(model):
    session, saver, _ = model
    np.savez("run.minigraph.npz", losses=[3.0])
    before = files()
    with pytest.raises(tf.errors.UnknownError, match="did not write it"):
        saver.save(session, "./run")
    assert files() == before


def test_saving_goes_on_after_the_program_deletes_its_archives(model):
    session, saver, _ = model
    os.remove(saver.save(session, "./model", 1) + ".minigraph.npz")
    assert saver.save(session, "./model", 2) == tf.train.latest_checkpoint(".")


def test_markers_without_their_archive_do_not_restart_the_training(model):
    session, saver, _ = model
    os.remove(saver.save(session, "./model") + ".minigraph.npz")
    with pytest.raises(tf.errors.NotFoundError, match=r"model\.minigraph\.npz"):
        saver.restore(session, tf.train.latest_checkpoint("."))


def test_marker_is_not_taken_for_a_graph(model):
    session, saver, _ = model
    shutil.copy(saver.save(session, "./model") + ".meta", "copy.meta")
    with pytest.raises(NotImplementedError, match="Build the model again"):
        tf.train.import_meta_graph("copy.meta")


def test_latest_checkpoint_is_not_deleted_under_another_spelling(model):
    session, _, _ = model
    saver = tf.train.Saver(max_to_keep=1)
    saver.save(session, "./model")
    assert tf.train.checkpoint_exists(saver.save(session, "model"))


@pytest.mark.parametrize(
    "text",
    [
        'model_checkpoint_path: "m-1"\nall_model_checkpoint_paths: "m-2"\n',
        "\ufeff# go back\r\n\r\n model_checkpoint_path : 'm-1'  # the best\r\n",
    ],
)
def test_edited_index_chooses_the_checkpoint(model, text):
    session, saver, _ = model
    for step in 1, 2:
        saver.save(session, "./m", step)
    Path("checkpoint").write_bytes(text.encode())
    assert tf.train.latest_checkpoint(".") == os.path.join(".", "m-1")
    assert saver.save(session, "./m", 3) == "./m-3"


def test_mistyped_index_names_its_line(model):
    Path("checkpoint").write_text('\nmodel_checkpoint_path: "m-1\n')
    with pytest.raises(ValueError, match="Line 2"):
        tf.train.latest_checkpoint(".")


def test_old_folder_restores_and_training_goes_on(model):
    session, _, (w, words) = model
    shutil.copytree(OLD, "old")
    tf.contrib.lookup.MutableHashTable(tf.string, tf.int64, -1)
    saver = tf.train.Saver(max_to_keep=2)
    session.run([w.assign([0, 0]), words.assign(["x", "y"])])
    saver.restore(session, tf.train.latest_checkpoint("old"))
    assert [x.tolist() for x in session.run([w, words])] == [[3.5, 4.5], [b"a\0", b""]]
    assert tf.train.load_variable("old/model-100", "w").tolist() == [1.5, 2.5]

    saver.recover_last_checkpoints(tf.train.get_checkpoint_state("old").all_model_checkpoint_paths)
    saver.save(session, "old/model", 300)
    assert set(os.listdir("old")) == {"checkpoint", "model-200.npz", *files_of("model-300")}


def test_new_archive_is_preferred_to_an_old_one(model):
    session, saver, _ = model
    shutil.copy(OLD / "model-200.npz", ".")
    assert tf.train.load_variable(saver.save(session, "./model", 200), "w").tolist() == [1.5, 2.5]


def test_checkpoint_holds_no_pickle(model):
    session, saver, _ = model
    with np.load(saver.save(session, "./model") + ".minigraph.npz", allow_pickle=False) as archive:
        assert dict(archive)["format"] == 1


@pytest.mark.parametrize("name", ["model.npz", "model.minigraph.npz"])
@pytest.mark.parametrize("damage", [lambda data: data[:40], lambda data: b"", lambda data: b"text"])
def test_damaged_checkpoint_is_named_and_changes_nothing(model, name, damage):
    session, saver, (w, _) = model
    Path(name).write_bytes(damage((OLD / "model-200.npz").read_bytes()))
    with pytest.raises(tf.errors.DataLossError, match=name):
        saver.restore(session, "model")
    assert session.run(w).tolist() == [1.5, 2.5]


def test_later_format_asks_for_an_upgrade(model):
    session, saver, _ = model
    np.savez("model.minigraph.npz", format=2)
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
