"""Every recorded program under conformance/cases, with each of its checks as a test."""

import json
from pathlib import Path

import conformance
import pytest

from minigraph import tf

CASE_FILES = sorted((Path(__file__).parent / "conformance" / "cases").glob("*.py"))


def checks():
    for path in CASE_FILES:
        recorded = json.loads(path.with_suffix(".json").read_text())
        for name, program in conformance.cases_in(path, "").items():
            for kind, (judge, applies) in conformance.CHECKS.items():
                if applies(program.conformance):
                    label = f"{kind}-{path.stem}-{name}"
                    yield pytest.param(judge, program, recorded.get(name), id=label)


@pytest.mark.parametrize(("judge", "program", "recorded"), list(checks()))
def test_agrees_with_tensorflow(judge, program, recorded):
    assert recorded is not None, "not recorded: see tests/conformance/README.md"
    wrong = judge(tf, program, recorded)
    assert wrong is None, wrong
