"""Whole NumPy, PyTorch and JAX programs: what they print, what is found, and what repairs give."""

import re
from pathlib import Path

import pytest

from minigraph.tools.pasted.program import run_program
from minigraph.tools.pasted.trials import Program, ProgramRepairs

LIBRARY = r"import (?:\w+, )*(torch|jax)"


def cases():
    text = Path(__file__).with_name("programs.txt").read_text()
    for name, kind, body in re.findall(r"(?ms)^### (.*?): ([\w-]+)[^\n]*\n(.*?)(?=^###|\Z)", text):
        program, _, repaired = body.partition("--- ")
        marks = [pytest.mark.slow] if re.search(LIBRARY, program) else []
        yield pytest.param(program, kind, repaired.strip(), id=name, marks=marks)


@pytest.mark.parametrize(("text", "kind", "repaired"), list(cases()))
def test_program(text, kind, repaired, capsys):
    for library in re.findall(LIBRARY, text):
        pytest.importorskip(library)
    ending = run_program(text, ["program.py"])
    printed = capsys.readouterr().out
    findings = ProgramRepairs(Program(text, ["program.py"], False), ending, "").findings(True)

    assert "Watching stopped" not in repr(findings)
    assert {found.kind for found in findings} == {kind} - {"none"}, findings
    if kind == "none":
        assert "No findings in" in repr(findings)
    if repaired:
        assert [repair.printed.strip() for repair in findings[0].repairs] == [repaired], findings
    if not ending.error:
        exec(text, {"__name__": "plain"})
        assert printed == capsys.readouterr().out
    assert "<img" in ending.picture._repr_html_()


@pytest.mark.slow
def test_the_readmes_cell(pytestconfig):
    pytest.importorskip("torch")
    readme = (pytestconfig.rootpath / "README.md").read_text(encoding="utf-8")
    text = re.search(r"(?s)%%minigraph(\nimport torch.*?)```", readme)[1]
    ending = run_program(text, ["program.py"])
    findings = ProgramRepairs(Program(text, ["program.py"], False), ending, "").findings()
    assert "writes into the buffer that model.weight and best['weight'] share" in repr(
        ending.picture
    )
    assert "+best = copy.deepcopy(model.state_dict())" in repr(findings)
    assert findings[0].repairs == []  # it is shown, but a PyTorch program is not run unasked
