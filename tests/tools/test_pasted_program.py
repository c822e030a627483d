"""A pasted program finds minigraph under TensorFlow's name, and leaves no trace."""

import os
import sys
import traceback
import types

import pytest

from minigraph import tf
from minigraph.tools.pasted.program import run_program


def run(text, name="pasted.py"):
    return run_program(text, [str(name)])


@pytest.mark.parametrize(
    "imports",
    [
        "import tensorflow as t",
        "import tensorflow.compat.v1 as t; t.disable_v2_behavior()",
        "import tensorflow; t = tensorflow.compat.v1; t.disable_eager_execution()",
        "import tensorflow.compat.v1; t = tensorflow.compat.v1",
        "from tensorflow.compat import v1 as t",
        "from tensorflow import *; import __main__ as t",
        "from tensorflow.compat.v1 import Session, constant; import __main__ as t",
        "from tensorflow.train import Coordinator; import tensorflow as t",
        "import importlib; t = importlib.import_module('tensorflow')",
        "def load():\n    import tensorflow\n    return tensorflow\nt = load()",
    ],
)
def test_every_form_of_import_gives_minigraph(imports):
    ending = run(f"{imports}\nt.Session().run(t.constant(6) * 7)")
    assert ending.error is None
    assert ending.recording.runs[-1].value == 42
    assert not [name for name in sys.modules if name.startswith("tensorflow")]


@pytest.mark.parametrize(
    "imports", ["from tensorflow import keras", "from tensorflow.python.ops.nn_ops import conv2d"]
)
def test_import_of_a_missing_part_says_that_minigraph_lacks_it(imports):
    error = run(imports).error
    assert isinstance(error, ImportError)
    assert "minigraph" in str(error)


def test_real_tensorflow_is_hidden_inside_and_back_afterwards(monkeypatch):
    real = {name: types.ModuleType(name) for name in ("tensorflow", "tensorflow.compat")}
    for name, module in real.items():
        monkeypatch.setitem(sys.modules, name, module)
    error = run("import tensorflow.compat.v1 as tf\ntf.constant(1)\n1 / 0").error
    assert isinstance(error, ZeroDivisionError)
    assert {name: m for name, m in sys.modules.items() if name.startswith("tensorflow")} == real


@pytest.mark.parametrize("imports", ["import tensorflow as tf", "from tensorflow import constant"])
def test_module_beside_the_script_gets_minigraph_and_is_forgotten(imports, tmp_path):
    (tmp_path / "my_model.py").write_text(imports)
    assert run("import my_model", tmp_path / "script.py").error is None
    assert "my_model" not in sys.modules


def test_program_starts_fresh_and_leaves_the_defaults_alone(capsys):
    program = (
        "print(tf.constant(1).name, tf.get_default_session())\n"
        "tf.reset_default_graph()\n"
        "tf.InteractiveSession()\n"
    )
    with tf.Graph().as_default() as graph, tf.Session() as session:
        tf.constant(0)
        assert [run(program).error for _ in range(2)] == [None, None]
        assert (tf.get_default_graph(), tf.get_default_session()) == (graph, session)
        assert len(graph.get_operations()) == 1
    assert capsys.readouterr().out == "Const:0 None\n" * 2


def test_interpreter_is_put_back(tmp_path):
    def state():
        return os.getcwd(), sys.argv[:], sys.path[:], sys.meta_path[:], sys.modules["__main__"]

    before = state()
    program = f"import os, sys\nos.chdir({str(tmp_path)!r})\nsys.path += ['x']\nsys.argv += ['y']"
    assert run(program).error is None
    assert state() == before


def test_thread_that_is_not_joined_is_still_recorded():
    program = (
        "import threading\nthreading.Timer(0.05, tf.Session().run, [tf.constant(5)]).start()\n"
    )
    assert [call.value for call in run(program).recording.runs] == [5]


def test_traceback_holds_only_the_users_frames():
    program = "def build():\n    tf.matmul([1.0], [2.0])\n\nbuild()\n"
    frames = traceback.extract_tb(run(program).error.__traceback__)
    assert [(frame.filename, frame.line) for frame in frames] == [
        ("pasted.py", "build()"),
        ("pasted.py", "tf.matmul([1.0], [2.0])"),
    ]


def test_op_remembers_the_pasted_line():
    error = run(">>> 1\n1\n>>> x = tf.placeholder(tf.int32)\n>>> tf.Session().run(x + 1)").error
    assert "line 3: x = tf.placeholder(tf.int32)" in str(error)


@pytest.mark.parametrize(
    "program",
    [
        "tf.constant(1, name='so_far') + 0.5",
        "tf.constant(1)\ntf.reset_default_graph()\ntf.constant(1, name='so_far') + 0.5",
        "graph = tf.Graph()\nwith graph.as_default():\n tf.constant(1, name='so_far') + 0.5",
        "def f():\n with tf.Graph().as_default():\n  so_far = tf.ones(1); so_far.oops\nf()",
    ],
)
def test_failed_build_leaves_the_graph_so_far(program):
    ending = run(program)
    assert ending.error is not None
    assert "so_far" in repr(ending.picture)
