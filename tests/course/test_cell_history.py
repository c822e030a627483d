"""A check never passes an old definition that the notebook no longer has."""

import gc
import sys

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from minigraph.course import cell_history, reminders

ANSWER = "def to_fahrenheit(celsius):\n    scaled = celsius * 1.8\n    return scaled + 32"
TYPOS = [
    ("def to", "# my answer\n  def to"),
    ("def to", "x = 1\n  def to"),
    ("def to", "deff to"),
    ("def to", "Def to"),
    ("def to", "defto"),
    ("def to", "to"),
    ("def to", ".def to"),
    ("(celsius):", "(celsius)"),
    ("+ 32", "+"),
    ("def to", "1 / 0\ndef to"),
]


@pytest.fixture
def run(monkeypatch):
    """Runs a cell in IPython, and gives its result."""
    monkeypatch.setattr(cell_history, "_runs", [])
    for name in "__main__", "__mp_main__":  # IPython replaces them
        monkeypatch.setitem(sys.modules, name, sys.modules["__main__"])
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    monkeypatch.setattr(shell, "showtraceback", lambda *_, **__: None)
    reminders.load_ipython_extension(shell)
    shell.run_cell("import minigraph as mg")
    yield lambda source, cell_id=None: shell.run_cell(source, cell_id=cell_id).result
    InteractiveShell.clear_instance()


def verdict(run):
    return run('mg.check("to_fahrenheit")', "check")


@pytest.mark.parametrize("ids", [("a", "a"), ("a", "b"), (None, None)], ids=str)
@pytest.mark.parametrize(("old", "new"), TYPOS)
def test_an_edit_that_does_not_run_is_not_passed(run, old, new, ids):
    run(ANSWER, ids[0])
    run(ANSWER.replace(old, new), ids[1])
    assert "Fix that cell" in verdict(run).message
    run(ANSWER, ids[1])
    assert cell_history.why_outdated("to_fahrenheit") is None


@pytest.mark.parametrize("cell_id", ["a", None])
def test_a_broken_cell_is_known_even_with_the_name_misspelled(run, cell_id):
    run(ANSWER, cell_id)
    run(ANSWER.replace("_fahrenheit", " farenheit"), cell_id)
    assert "stopped with SyntaxError" in verdict(run).message


def test_a_cell_that_runs_but_has_lost_the_name_is_not_passed(run):
    run(ANSWER, "a")
    run(ANSWER.replace("fahrenheit", "farenheit"), "a")
    assert "no longer does" in verdict(run).message
    run(ANSWER, "b")
    assert verdict(run)


@pytest.mark.parametrize(
    ("source", "cell_id"),
    [
        ("to_fahrenheit(3", "b"),
        ("print to_fahrenheit(3)", "b"),
        ("if to_fahrenheit(3) > 0:", "b"),
        ("# def to_fahrenheit(c):\n1 +", "b"),
        (ANSWER.replace("to_fahrenheit", "another") + " +", "b"),
        (f"{ANSWER}\nto_fahrenheit(None)", "a"),
        (f"%%time\n{ANSWER}", "a"),
    ],
)
def test_a_mistake_elsewhere_does_not_fail_the_answer(run, source, cell_id):
    run(ANSWER, "a")
    run(source, cell_id)
    assert verdict(run)


def test_a_failed_cell_keeps_no_variables_alive(run):
    run("import weakref\nclass Big: pass")
    run("def f():\n    global seen\n    big = Big()\n    seen = weakref.ref(big)\n    1 / 0\nf()")
    run("pass")  # IPython itself keeps the latest result
    gc.collect()
    assert run("seen() is None")
