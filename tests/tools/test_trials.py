"""When an edited program is run unasked, and what `--fixes` writes."""

import random
import subprocess

import numpy as np
import pytest

from minigraph.cli import main
from minigraph.tools.pasted import trials

BUG = """\
import tensorflow as tf
v = tf.Variable(41)
sess = tf.Session()
print(sess.run(v) + 1)
"""
SWAP = """\
import tensorflow as t
a, b = t.Variable(1), t.Variable(2)  # caf\u00e9
s = t.Session()
s.run(t.global_variables_initializer())
if True:
\t# Trade them.
\ts.run(t.group(t.assign(a, b), t.assign(b, a)))  # in one run
print(*s.run([a, b]))
"""


@pytest.fixture
def report(tmp_path, monkeypatch, capsys):
    """Runs a text with `minigraph run` in an empty folder, and gives its report on one line."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(trials, "QUICK_SECONDS", 600)

    def run(text, *options):
        (tmp_path / "script.py").write_text(text)
        main(["run", "script.py", *options])
        return " ".join(capsys.readouterr().err.split())

    return run


def test_a_quick_program_is_tried_unasked_and_its_output_is_shown(report):
    assert "was run, and it printed: 42 " in report(BUG)


@pytest.mark.parametrize(
    "effect",
    [
        "open('out.txt', 'w').close()",
        "import numpy as np; np.save('out', [1])",
        "import numpy as np; np.zeros(1).tofile('out')",
        "tf.train.Saver().save(sess, './out')",
        "import os; os.mkdir('out')",
        "import pathlib; pathlib.Path('out').touch()",
        "try: open('out.txt', 'a')\nexcept: pass",
        "import subprocess; subprocess.run(['touch', 'out'])",
        "import sqlite3; sqlite3.connect('out')",
        "import os as system; system.mkfifo('out')",
        "input()",
        "import sys; sys.stdin.read()",
    ],
)
def test_an_effect_that_only_the_edited_program_would_reach_does_not_happen(
    effect, report, tmp_path, monkeypatch
):
    monkeypatch.setattr(subprocess, "run", lambda *_: pytest.fail("a process was started"))
    said = report(f"{BUG}{effect}\n")
    assert "Not tried, because the program" in said
    assert "`--fixes DIR`" in said
    assert "it printed" not in said
    assert [path.name for path in tmp_path.iterdir()] == ["script.py"]


def test_following_the_advice_tries_the_edit(report, tmp_path):
    said = report(BUG + "open('out.txt', 'w').close()\n", "--fixes", "DIR")
    assert "it printed: 42 " in said
    assert "Not tried" not in said
    assert (tmp_path / "DIR/fix-1.py").exists()


def test_a_slow_program_is_not_run_again(report, monkeypatch):
    monkeypatch.setattr(trials, "QUICK_SECONDS", 0)
    assert "Not tried, because the program takes more than" in report(BUG)


def test_an_edited_program_that_never_ends_is_stopped(report, monkeypatch):
    monkeypatch.setattr(trials, "TRIAL_SECONDS", 0.05)
    assert "seconds after the edit" in report(BUG + "while True: pass\n")


def test_a_trial_draws_the_same_numbers_and_leaves_the_generators_alone(report):
    random.seed(1), np.random.seed(1)
    first, second = [(random.random(), np.random.rand()) for _ in range(2)]
    random.seed(1), np.random.seed(1)
    said = report("import random\nprint(random.random(), np.random.rand())\n" + BUG)
    assert f"it printed: {first[0]} {first[1]} 42" in said
    assert (random.random(), np.random.rand()) == second


@pytest.mark.parametrize(
    ("text", "closing"),
    [
        ("print(1)", "so nothing was checked."),
        ("print(tf.Session().run(tf.constant(1)))", "code that did not run."),
        (BUG, "code that did not run."),
        (
            "import threading\nc, s = tf.constant(1), tf.Session()\n"
            "threading.Thread(target=s.run, args=[c]).start()",
            "the order of threads, the optimizer, other feeds, and code that did not run. To try "
            "every order of threads, use `minigraph run --explore`, `%%minigraph --explore` or "
            "`mg.explore(function)`.",
        ),
    ],
)
@pytest.mark.parametrize("options", [[], ["--fixes", "new"]])
def test_the_report_ends_with_what_was_checked(text, closing, options, report):
    assert report(text, *options).endswith(closing)


def test_an_error_that_names_its_cause_is_not_called_unknown(report):
    said = report("x = tf.placeholder(tf.float32)\ntf.Session().run(x)")
    assert "You must feed a value" in said
    assert "known cause" not in said
    assert "No findings" not in said


@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig")])
def test_a_fix_keeps_the_files_ways_and_the_original(newline, encoding, tmp_path):
    script, saved = tmp_path / "swap.py", SWAP.replace("\n", newline).encode(encoding)
    script.write_bytes(saved)
    assert main(["run", str(script), "--fixes", str(tmp_path / "new")]) == 0
    fixed = SWAP.replace(
        "\ts.run(t.group(t.assign(a, b), t.assign(b, a)))",
        "\told_b = b + 0\n\told_a = a + 0\n\twith t.control_dependencies([old_b, old_a]):\n"
        "\t\ts.run(t.group(t.assign(a, old_b), t.assign(b, old_a)))",
    )
    assert (tmp_path / "new/fix-1.py").read_bytes() == fixed.replace("\n", newline).encode(encoding)
    assert script.read_bytes() == saved


def test_a_fix_replaces_no_file_and_is_not_written_twice(report, tmp_path):
    report(BUG, "--fixes", ".")
    repaired = (tmp_path / "fix-1.py").read_text()
    (tmp_path / "fix-1.py").write_text("my own edits")
    for _ in range(2):
        assert "Fix 1 is in fix-2.py." in report(BUG, "--fixes", ".")
    written = {path.name: path.read_text() for path in tmp_path.glob("fix-*")}
    assert written == {"fix-1.py": "my own edits", "fix-2.py": repaired}


def test_a_full_disk_is_reported_with_the_pages_name(report, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("minigraph.tools.showing.Picture.save", fail)
    assert "cannot write run.html: No space left on device" in report(BUG, "--html", "run.html")


def test_the_version_is_shown(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out.startswith("minigraph 0.")
