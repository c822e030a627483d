"""`minigraph run --explore` and `--json`."""

import json
from pathlib import Path

import pytest

from minigraph.cli import main

MODEL = """
import tensorflow as tf
count = tf.Variable(0)
bump = count.assign(count + 1)
"""
SCRIPT = """
from threading import Lock, Thread
import tensorflow as tf
from counter_model import bump, count

lock = Lock()

def work():
    sess.run(bump)

with tf.Session() as sess:
    sess.run(count.initializer)
    threads = [Thread(target=work) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    print("count", sess.run(count))
    assert sess.run(count) == 2
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def report_of(text, *options):
    Path("script.py").write_text(text)
    main(["run", "script.py", "--json", "report.json", *options])
    return json.loads(Path("report.json").read_text())


def test_it_lists_each_result_of_a_script_that_imports_its_model(capsys):
    Path("counter_model.py").write_text(MODEL)
    report = report_of(SCRIPT, "--explore", "--html", "page.html")
    results = [(result["stdout"], result["error"]) for result in report["results"]]
    assert report["complete"]
    assert results == [("count 2\n", None), ("count 1\n", "AssertionError")]
    assert [finding["kind"] for finding in report["findings"]] == ["race"]
    assert "2 different results are possible. The list is complete." in capsys.readouterr().out
    assert Path("page.html").read_text(encoding="utf-8").count("Step through it") == 2


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("    sess.run(bump)", "    with lock:\n        sess.run(bump)"),
        ("count.assign(count + 1)", "count.assign_add(1)"),
    ],
)
def test_following_the_advice_removes_the_race(old, new):
    script = SCRIPT.replace("from counter_model import bump, count", MODEL)
    assert [finding["kind"] for finding in report_of(script)["findings"]] == ["race"]
    assert report_of(script.replace(old, new))["findings"] == []
    report = report_of(script.replace(old, new), "--explore")
    assert [result["stdout"] for result in report["results"]] == ["count 2\n"]


@pytest.mark.parametrize(
    "options", [["--fixes", "out"], ["--seconds", "0"], ["--json", "script.py"]]
)
def test_options_that_cannot_work_are_refused(options):
    Path("script.py").write_text("open('ran', 'w').close()")
    assert main(["run", "script.py", "--explore", *options]) == 2
    assert not Path("ran").exists()
