"""docs/names.md lists exactly the names that exist."""

import runpy
from pathlib import Path

from minigraph import tf


def test_page_of_names_is_current():
    script = runpy.run_path(str(Path(__file__).parents[1] / "docs" / "write_names.py"))
    committed = script["PAGE"].read_text(encoding="utf-8")
    assert committed == script["page"](), "Run: uv run python docs/write_names.py"


def test_compat_v1_has_the_same_names():
    assert tf.compat.v1 is tf
