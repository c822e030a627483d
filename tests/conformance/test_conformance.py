"""Every recorded program under conformance/cases, with each of its checks as a test."""

import json
from pathlib import Path

import conformance
import pytest

from minigraph import tf
from minigraph.engine.graph.defaults import fresh_defaults
from minigraph.engine.graph.rewriting import RewrittenGraph
from minigraph.engine.values import nest

CASE_FILES = sorted((Path(__file__).parent / "cases").glob("*.py"))


@pytest.fixture(autouse=True)
def fresh_process():
    with fresh_defaults():
        yield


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


def on_a_copy(session, fetches, feed_dict, optimize=None, request=tf.Session._request):
    """The identity pass: the request, moved to a rewritten graph in which nothing was changed."""
    as_written = request(session, fetches, feed_dict, False)
    graph = RewrittenGraph(session.graph)
    moved = nest.map_leaves(graph.counterpart, as_written.fetches)
    return request(session, moved, feed_dict) if as_written.elements else as_written


@pytest.mark.parametrize(
    ("judge", "program", "recorded"), [x for x in checks() if x.id.startswith(("cases", "races"))]
)
def test_the_identity_pass_changes_no_result(judge, program, recorded, monkeypatch):
    monkeypatch.setattr(tf.Session, "_request", on_a_copy)
    wrong = judge(tf, program, recorded)
    assert wrong is None, wrong
