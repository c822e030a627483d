"""`minigraph run`."""

import subprocess
import sys
from pathlib import Path

import pytest

from minigraph.cli import main

FORGOTTEN_ASSIGN = """\
import tensorflow as tf
level = tf.Variable(0, name="level")
level.assign(1)
with tf.Session() as sess:
    sess.run(level.initializer)
    print(sess.run(level))
"""


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Save a script and run the command on it; give the status, the output and the errors."""
    monkeypatch.chdir(tmp_path)

    def run(text, *arguments, encoding="utf-8"):
        Path("script.py").write_bytes(text.encode(encoding))
        return main(["run", *(arguments or ["script.py"])]), *capsys.readouterr()

    return run


def test_findings_go_to_standard_error_and_do_not_fail(run):
    status, out, err = run(FORGOTTEN_ASSIGN)
    assert (status, out) == (0, "0\n")
    assert "never-runs" in err
    assert "level.assign(1)" in err


def test_correct_script_saved_on_windows_prints_only_its_output(run):
    text = FORGOTTEN_ASSIGN.replace("level.assign(1)", "# café").replace("\n", "\r\n")
    assert run(text, encoding="utf-8-sig") == (0, "0\n", "")


@pytest.mark.parametrize(
    ("ending", "expected"), [("", 0), ("tf.Session().run(level)", 1), ("level + 0.5", 1)]
)
def test_page_is_written_however_the_program_ends(run, ending, expected):
    status, out, _ = run(FORGOTTEN_ASSIGN + ending, "script.py", "--html", "run.html")
    assert (status, out) == (expected, "0\n")
    assert "level" in Path("run.html").read_text(encoding="utf-8")


def test_page_shows_the_graph_so_far_if_building_failed(run):
    status, _, err = run("tf.constant(1, name='so_far') + 0.5", "script.py", "--html", "run.html")
    assert status == 1
    assert 'File "script.py", line 1' in err
    assert err.count("File ") == 1
    assert "so_far" in Path("run.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("call", "status", "err"), [("exit()", 0, ""), ("exit(3)", 3, ""), ("exit('no')", 1, "no\n")]
)
def test_exit_sets_the_status(run, call, status, err):
    assert run(f"import sys\nsys.{call}") == (status, "", err)


def test_script_is_main_and_gets_its_arguments(run):
    text = "import sys\nprint(__name__, sys.argv)"
    assert run(text, "script.py", "--", "-n", "3")[1] == "__main__ ['script.py', '-n', '3']\n"


@pytest.mark.parametrize(
    ("arguments", "encoding", "cause"),
    [
        (["absent.py"], "utf-8", "cannot read absent.py: No such file"),
        (["script.py"], "utf-16", "Save it again as UTF-8"),
        (["script.py"], "cp1252", "Save it again as UTF-8"),
        (["script.py", "--html", "absent/run.html"], "utf-8", "there is no folder absent"),
        (["script.py", "--html", "script.py"], "utf-8", "must end in .html"),
    ],
)
def test_bad_files_are_refused_before_the_program_runs(run, arguments, encoding, cause):
    status, out, err = run("print('café')", *arguments, encoding=encoding)
    assert (status, out) == (2, "")
    assert cause in err


def test_page_that_cannot_be_written_loses_no_output(run):
    Path("run.html").mkdir()
    status, out, err = run(FORGOTTEN_ASSIGN, "script.py", "--html", "run.html")
    assert (status, out) == (2, "0\n")
    assert "cannot write run.html" in err


def test_python_2_at_a_prompt_is_quoted_without_the_prompt(run):
    status, _, err = run(">>> x = 1\n>>> print x\n1\n")
    assert status == 1
    assert err.startswith('  File "script.py", line 2\n    print x\n')
    assert "Python 2" in err


def run_in_a_new_process(folder, text):
    (folder / "tensorflow.py").write_text("raise SystemExit('the real one was imported')")
    (folder / "script.py").write_text(text)
    command = [sys.executable, "-m", "minigraph", "run", "script.py"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)
    return done.returncode, done.stdout, done.stderr


def test_tensorboard_does_not_mistake_minigraph_for_tensorflow(tmp_path):
    text = "import tensorflow as tf\ntf.summary.FileWriter('logs', tf.constant(1).graph).close()"
    assert run_in_a_new_process(tmp_path, text) == (0, "", "")
    assert len(list(tmp_path.glob("logs/events.*"))) == 1


def test_process_ends_although_queue_runners_are_left_running(tmp_path):
    text = (
        "import tensorflow as tf\n"
        "head = tf.train.range_input_producer(3, shuffle=False).dequeue()\n"
        "sess = tf.InteractiveSession()\n"
        "tf.train.start_queue_runners()\n"
        "print(head.eval(), head.eval())\n"
    )
    assert run_in_a_new_process(tmp_path, text) == (0, "0 1\n", "")
