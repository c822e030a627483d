"""docs/names.md lists exactly the names that exist."""

import runpy
import subprocess
import sys
from pathlib import Path

from minigraph import tf


def test_page_of_names_is_current():
    script = runpy.run_path(str(Path(__file__).parents[2] / "docs" / "write_names.py"))
    committed = script["PAGE"].read_text(encoding="utf-8")
    assert committed == script["page"](), "Run: uv run python docs/write_names.py"


def test_compat_v1_has_the_same_names():
    assert tf.compat.v1 is tf


def test_a_new_process_loads_only_numpy_and_has_every_gradient_rule():
    program = """
import sys
before = set(sys.modules)
from minigraph import tf
from minigraph.tf._core.gradient_registry import RULES
packages = {name.partition(".")[0] for name in set(sys.modules) - before}
print(sorted(x for x in packages - sys.stdlib_module_names if x[0] != "_"))
early = set(RULES)
[getattr(tf, name) for name in dir(tf)]
from minigraph.engine.ops import nn  # only tf.nn builds these, and it brings their rules
late = set(RULES) - early - {x for x in vars(nn).values() if isinstance(x, nn.OpType)}
print(len(late), "train" in vars(tf))
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.splitlines() == ["['minigraph', 'numpy']", "0 True"]


def test_gradients_of_tf_nn_are_known_before_it_is_used():
    program = """
from minigraph import tf

x = tf.constant([-1.0, 2.0])
with tf.get_default_graph().gradient_override_map({"Identity": "Relu"}):
    y = tf.identity(x)
print(tf.Session().run(tf.gradients(y, x))[0])
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[0. 1.]\n"
    program = "from minigraph import tf; tf.RegisterGradient('Relu')"
    refused = subprocess.run([sys.executable, "-c", program], text=True, capture_output=True)
    assert "Registering two gradient with name 'Relu'" in refused.stderr
