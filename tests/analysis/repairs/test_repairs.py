"""Each model-written script has one bug. wanted.json has what its author meant it to print."""

import json
import random
from pathlib import Path

import pytest

import minigraph as mg
from minigraph import tf
from minigraph.analysis.repairs.repair import results_of
from minigraph.tools.pasted.program import run_program, stop_threads
from minigraph.tools.pasted.trials import Program, ProgramRepairs
from tests.analysis.repairs.restyling import STYLES

HERE = Path(__file__).parent
WANTED = json.loads((HERE / "wanted.json").read_text())
SEED = 0


def script(name):
    return (HERE / "scripts" / name).read_text()


def ran(text, optimize=False):
    ending = run_program(text, ["script.py"], optimize=optimize)
    stop_threads(ending)
    return ending


def diagnosed(text):
    return ProgramRepairs(Program(text, ["script.py"], False), ran(text), "").findings(True)


def repairs_of(text):
    findings = diagnosed(text)
    assert findings
    return [repair for found in findings for repair in found.repairs]


def cases():
    """Each script as it is and in one style that the seed picks. The other styles are slow."""
    for name in WANTED:
        quick = "plain", random.Random(f"{SEED} {name}").choice(list(STYLES))
        for style in STYLES:
            marks = [] if style in quick else [pytest.mark.slow]
            yield pytest.param(name, style, id=f"{name}-{style}", marks=marks)


@pytest.mark.parametrize(("name", "style"), list(cases()))
def test_each_repair_prints_what_its_card_says_and_one_is_wanted(name, style, capsys):
    restyle, times = STYLES[style]
    findings = diagnosed(restyle(script(name)))
    repairs = [repair for found in findings for repair in found.repairs]
    assert WANTED[name] * times in [repair.printed for repair in repairs]
    assert len(repairs) <= 4
    # Only a race leaves a choice to the author.
    assert len({x.printed for x in repairs}) == 1 or findings[0].kind == "race"
    card = repr(findings)
    for repair in repairs:
        assert all(f"    {line}\n" in card for line in repair.printed.splitlines())
        capsys.readouterr()
        assert mg.explain(ran(repair.source).recording) == []
        assert capsys.readouterr().out == repair.printed
        ran(repair.source, optimize=True)
        assert capsys.readouterr().out == repair.printed


@pytest.mark.parametrize(("name", "style"), list(cases()))
def test_an_edit_that_was_only_replayed_gives_what_the_replay_promised(name, style):
    def told(runs):
        return [type(x) if isinstance(x, Exception) else repr(x) for x in results_of(runs)]

    text = STYLES[style][0](script(name))
    findings = mg.explain(ran(text).recording)
    assert findings
    for repair in [repair for found in findings for repair in found.repairs]:
        assert repair.source.count(".run(") == text.count(".run(")
        given, promised = told(ran(repair.source).recording.runs), told(repair.runs)
        assert given[: len(promised)] == promised, repair.diff  # it may now go further


def test_explaining_calls_none_of_the_users_python(capsys):
    findings = mg.explain(ran(script("another_module_imported_first.py")).recording)
    capsys.readouterr()
    assert [repair.gives for repair in findings[0].repairs] == ["[2, 1]"]
    assert capsys.readouterr() == ("", "")


def test_a_result_that_is_fed_back_is_promised_only_with_the_recorded_feeds():
    text = """\
state, gain = tf.placeholder(tf.float32, []), tf.Variable(0.0)
learn = gain.assign(1.0)
output = 0.5 * state + gain * 1.0
with tf.Session() as sess:
    sess.run(gain.initializer)
    h = 0.0
    for _ in range(4):
        h = sess.run([learn, output], {state: h})[1]
        print(h)
"""
    assert "With the recorded feeds, that gives" in mg.explain(ran(text).recording)[0].fix
    assert repairs_of(text)[0].printed == "1.0\n1.5\n1.75\n1.875\n"


def test_a_recording_gets_no_edit_that_adds_a_run():
    (finding,) = mg.explain(ran(script("set_and_forget.py")).recording)
    assert finding.repairs == []
    assert "`%%minigraph`" in str(finding)


def test_with_no_source_to_edit_the_advice_says_that_it_is_unchecked():
    with mg.watch() as recording:
        exec("v = tf.Variable(0); v.assign(1); tf.Session().run(v.initializer)", {"tf": tf})
    (finding,) = mg.explain(recording)
    assert finding.repairs == []
    assert "unchecked" in str(finding)


def test_a_finding_speaks_in_the_users_names():
    (finding,) = mg.explain(ran(script("fit_spring_stiffness.py")).recording)
    assert "the fetch of 'k' reads 'k', and 'step' changes 'k'" in finding.what
    assert "ReadVariableOp" not in str(finding)
