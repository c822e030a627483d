"""`minigraph run`."""

import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from minigraph.cli import main

NOTHING_RAN = "\nNo tf.Session ran anything, so nothing was checked.\n"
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


def test_correct_script_saved_on_windows_gets_an_all_clear(run):
    text = FORGOTTEN_ASSIGN.replace("level.assign(1)", "# café").replace("\n", "\r\n")
    status, out, err = run(text, encoding="utf-8-sig")
    assert (status, out) == (0, "0\n")
    assert err.startswith("\nNo findings in 2 runs")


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
    assert run(f"import sys\nsys.{call}") == (status, "", err + NOTHING_RAN)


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


def test_python_2_at_a_prompt_runs(run):
    status, out, err = run(">>> x = 1\n>>> print x\n1\n")
    assert (status, out) == (0, "1\n")
    assert "Python 2" in err


def test_arguments_after_the_options_go_to_the_script(run):
    text = FORGOTTEN_ASSIGN + "import sys\nprint(sys.argv[1:])"
    status, out, _ = run(text, "script.py", "--html", "run.html", "--", "3", "--html")
    assert (status, out) == (0, "0\n['3', '--html']\n")
    assert Path("run.html").exists()


def test_flags_are_read_from_the_arguments(run):
    text = "tf.app.flags.DEFINE_integer('steps', 1, 'how many')\nprint(tf.app.flags.FLAGS.steps)"
    assert run(text, "script.py", "--", "--steps=4")[:2] == (0, "4\n")
    assert run(text)[:2] == (0, "1\n")


def test_notebook_runs_cell_by_cell(run):
    cells = [
        nbformat.v4.new_markdown_cell("print('prose')"),
        nbformat.v4.new_code_cell(
            "%matplotlib inline\nimport tensorflow as tf\nx = tf.constant(2)"
        ),
        nbformat.v4.new_code_cell("print(tf.Session().run(x * 3))"),
    ]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), "work.ipynb")
    assert run("", "work.ipynb")[:2] == (0, "6\n")


def test_inner_modules_are_answered_from_the_public_names(run):
    text = (
        "from tensorflow.python.framework import ops, dtypes\n"
        "from tensorflow.python.ops import control_flow_ops as flow\n"
        "ops.reset_default_graph()\n"
        "x = ops.convert_to_tensor(2, dtypes.int64)\n"
        "print(tf.Session().run(flow.cond(x > 1, lambda: x, lambda: -x)))"
    )
    assert run(text)[:2] == (0, "2\n")


def test_every_missing_name_is_listed_at_once(run):
    status, _, err = run("x = tf.nn.conv2d(1)\ny = tf.SparseTensor(x)\ntf.keras.Model()")
    assert status == 1
    assert all(name in err for name in ["tf.nn.conv2d", "tf.SparseTensor", "tf.keras"])


@pytest.mark.parametrize(
    "use",
    [
        "tf.data.TextLineDataset('a')",
        "tf.data.Dataset.list_files('a')",
        "tf.data.Dataset.range(2).window(2)",
        "tf.layers.conv2d(1)",
        "tf.train.Server",
        "tf.Session().list_devices()",
        "tf.train.Saver([tf.Variable(1)]).to_proto()",
        "tf.get_default_graph().switch_to_thread_local(); tf.WholeFileReader()",
    ],
)
def test_what_is_left_out_says_so(run, use):
    status, _, err = run(use)
    assert status == 1
    assert "minigraph does not" in err


def test_huge_array_of_tensors_is_refused_before_it_is_allocated(run):
    array = "tf.TensorArray(tf.float32, size=10**8, element_shape=[4])"
    status, _, err = run(f"tf.Session().run({array}.stack())")
    assert status == 1
    assert "ResourceExhaustedError" in err


def run_in_a_new_process(folder, text):
    (folder / "tensorflow.py").write_text("raise SystemExit('the real one was imported')")
    (folder / "script.py").write_text(text)
    command = [sys.executable, "-m", "minigraph", "run", "script.py"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)
    return done.returncode, done.stdout, done.stderr


def test_tensorboard_does_not_mistake_minigraph_for_tensorflow(tmp_path):
    text = "import tensorflow as tf\ntf.summary.FileWriter('logs', tf.constant(1).graph).close()"
    assert run_in_a_new_process(tmp_path, text) == (0, "", NOTHING_RAN)
    assert len(list(tmp_path.glob("logs/events.*"))) == 1


def test_process_ends_although_queue_runners_are_left_running(tmp_path):
    text = (
        "import tensorflow as tf\n"
        "head = tf.train.range_input_producer(3, shuffle=False).dequeue()\n"
        "sess = tf.InteractiveSession()\n"
        "tf.train.start_queue_runners()\n"
        "print(head.eval(), head.eval())\n"
    )
    status, out, err = run_in_a_new_process(tmp_path, text)
    assert (status, out) == (0, "0 1\n")
    assert err.startswith("\nNo findings")
