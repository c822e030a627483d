"""Choices that were made in an earlier kernel."""

import json
from dataclasses import replace
from types import SimpleNamespace

import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from minigraph.course import choice_store, open_notebook, predicting
from minigraph.course.lesson import Prediction
from minigraph.pictures.view_models.choices import Choices

SUM = Prediction("week 1", "sum", "1 + 1?", {"1": "No.", "2": "Yes.", "11": "No."}, "2", int)
ASKING = 'mg.predict("sum")'


@pytest.fixture
def notebook(tmp_path, monkeypatch):
    """The path of a saved notebook, with a new kernel that has run the prediction's cell."""
    history = SimpleNamespace(input_hist_raw=[ASKING])
    shell = SimpleNamespace(kernel=None, history_manager=history)
    monkeypatch.setattr(open_notebook, "get_ipython", lambda: shell)
    monkeypatch.setattr(open_notebook, "_first_seen", {"cells": []})
    monkeypatch.delenv("JPY_SESSION_NAME", raising=False)
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "work.ipynb")
    return tmp_path / "work.ipynb"


def save(path, *chosen):
    outputs = [new_output("display_data", Choices("sum", *chosen).as_output())]
    path.write_text(json.dumps(new_notebook(cells=[new_code_cell(ASKING, outputs=outputs)])))


@pytest.mark.parametrize(
    ("in_notebook", "in_file", "expected"),
    [
        ((), (), ()),
        (("1", "2"), (), ("1", "2")),
        ((), ("1", "2"), ("1", "2")),
        (("1", "1"), ("1", "2"), ("1", "2")),  # the last click was not saved
        (("11", "11"), ("1", "2"), ("11", "11")),  # the file is from another copy
        (("gone", "2"), ("gone", "2"), ()),  # the question was changed
    ],
)
def test_choices_come_from_the_notebook_and_the_file(notebook, in_notebook, in_file, expected):
    save(notebook, *in_notebook)
    if in_file:
        assert choice_store.save(SUM, Choices("sum", *in_file))
    assert choice_store.load(SUM) == Choices("sum", *expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"prediction": "sum", "first": "1", "last": "2"}', ("1", "2")),  # as version 0.1.0 wrote
        ('{"prediction": "sum", "fir', ()),
        ("[]", ()),
    ],
)
def test_an_old_file_is_read_and_a_damaged_one_is_ignored(notebook, text, expected):
    notebook.with_name(".choices-sum.json").write_text(text)
    assert choice_store.load(SUM) == Choices("sum", *expected)


def test_another_lesson_with_the_same_name_does_not_share_choices(notebook):
    choice_store.save(SUM, Choices("sum", "1", "2"))
    assert choice_store.load(replace(SUM, lesson="week 2")) == Choices("sum")


def test_forgotten_choices_are_asked_again(notebook):
    choice_store.save(SUM, Choices("sum", "1", "2"))
    choice_store.forget(notebook)
    assert choice_store.load(SUM) == Choices("sum")


def test_the_notebook_is_looked_for_again_until_it_is_found(notebook):
    save(notebook, "1", "2")
    save(notebook.with_name("same-cells.ipynb"))
    assert open_notebook.as_first_seen()["cells"] == []
    notebook.with_name("same-cells.ipynb").unlink()
    assert choice_store.load(SUM) == Choices("sum", "1", "2")


@pytest.mark.parametrize("obstacle", [None, "no notebook in sight", "cannot write"])
def test_the_card_says_that_choices_are_kept_only_if_they_are(notebook, monkeypatch, obstacle):
    monkeypatch.setattr(predicting.catalog, "find_prediction", lambda _: replace(SUM))
    if obstacle == "no notebook in sight":
        notebook.unlink()
    elif obstacle == "cannot write":
        notebook.with_name(".choices-sum.json").mkdir()
    question = predicting.predict("sum")
    question.answer("A")
    says_kept = "choices are kept" in question._without_kernel()["text/plain"]
    assert says_kept == (choice_store.load(SUM).first == "1") == (obstacle is None)
