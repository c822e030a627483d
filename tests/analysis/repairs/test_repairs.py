"""Each model-written script has one bug. wanted.json has what its author meant it to print."""

import json
from pathlib import Path

import pytest

import minigraph as mg
from minigraph import tf
from minigraph.analysis.repairs.search import results_of
from minigraph.cli import main
from minigraph.engine.graph.defaults import fresh_defaults
from minigraph.tools.explanation import explain
from minigraph.tools.pasted.program import run_program, stop_threads

HERE = Path(__file__).parent
WANTED = json.loads((HERE / "wanted.json").read_text())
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


def ran(text, optimize=False):
    ending = run_program(text, ["script.py"], optimize=optimize)
    stop_threads(ending)
    return ending.recording


@pytest.mark.parametrize("name", WANTED)
def test_a_written_repair_prints_what_was_wanted_and_each_is_sound(name, tmp_path, capsys):
    main(["run", str(HERE / "scripts" / name), "--fixes", str(tmp_path)])
    capsys.readouterr()
    printed = []
    for fix in tmp_path.iterdir():
        assert explain(ran(fix.read_text())) == []
        printed.append(capsys.readouterr().out)
        ran(fix.read_text(), optimize=True)
        assert capsys.readouterr().out == printed[-1]
    assert WANTED[name] in printed
    assert len(printed) <= 4


@pytest.mark.parametrize("name", WANTED)
def test_an_edited_script_gives_what_the_replay_promised(name):
    findings = explain(ran((HERE / "scripts" / name).read_text()))
    assert findings
    for repair in [repair for finding in findings for repair in finding.repairs]:
        results = results_of(ran(repair.source).runs)
        promised = [type(x) if isinstance(x, Exception) else repr(x) for x in repair.values]
        given = [type(x) if isinstance(x, Exception) else repr(x) for x in results]
        # A program that had stopped early now goes on, and one may ask which variables are empty.
        remaining = iter(given)
        assert all(value in remaining for value in promised), repair.diff


def test_explaining_calls_none_of_the_users_python(capsys):
    findings = explain(ran(SWAP))
    capsys.readouterr()
    assert findings[0].repairs[0].gives == "[2, 1]"
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig")])
def test_a_fix_keeps_the_files_ways_and_the_original(newline, encoding, tmp_path):
    script, saved = tmp_path / "swap.py", SWAP.replace("\n", newline).encode(encoding)
    script.write_bytes(saved)
    assert main(["run", str(script), "--fixes", str(tmp_path / "new")]) == 0
    mended = SWAP.replace(
        "\ts.run(t.group(t.assign(a, b), t.assign(b, a)))",
        "\told_b = b + 0\n\told_a = a + 0\n\twith t.control_dependencies([old_b, old_a]):\n"
        "\t\ts.run(t.group(t.assign(a, old_b), t.assign(b, old_a)))",
    )
    assert (tmp_path / "new/fix-1.py").read_bytes() == mended.replace("\n", newline).encode(
        encoding
    )
    assert script.read_bytes() == saved


def test_a_fix_is_never_written_over_the_script(tmp_path, capsys):
    (tmp_path / "fix-1.py").write_text(SWAP)
    assert main(["run", str(tmp_path / "fix-1.py"), "--fixes", str(tmp_path)]) == 2
    assert "would replace" in capsys.readouterr().err


def test_with_no_source_to_edit_the_advice_says_that_it_is_unchecked():
    with fresh_defaults(), mg.watch() as recording:
        exec("v = tf.Variable(0); v.assign(1); tf.Session().run(v.initializer)", {"tf": tf})
    (finding,) = mg.explain(recording)
    assert finding.repairs == []
    assert "unchecked" in str(finding)


def test_a_finding_speaks_in_the_users_names():
    (finding,) = explain(ran((HERE / "scripts/fit_spring_stiffness.py").read_text()))
    assert "the fetch of 'k' reads 'k', and 'step' changes 'k'" in finding.what
    assert "ReadVariableOp" not in str(finding)
