"""Correct programs in the styles of tutorials get no finding. Each also runs in TensorFlow 1.15."""

from pathlib import Path

import pytest

from minigraph.analysis.explain import explain
from minigraph.tools.pasted.program import run_program, stop_threads

PROGRAMS = sorted(Path(__file__).with_name("correct").glob("*.py"))


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_a_correct_program_gets_no_finding(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ending = run_program(path.read_text(), [str(path)])
    stop_threads(ending)
    assert ending.error is None
    assert [found.what for found in explain(ending.recording).findings] == []
