"""The labs' open problems: two ideas reach each target, and nothing else passes by a trick."""

import re
from pathlib import Path

import pytest

from minigraph import small_engine
from minigraph.classroom.editions import edition_files
from minigraph.course import catalog
from minigraph.course.cells import namespace_after
from minigraph.course.judging import judge
from minigraph.course.labs import larger_races, peak_bytes, peak_values
from minigraph.course.lessons import lesson_17
from minigraph.course.stages.races import WORKERS, RacingWorkers
from minigraph.small_engine import Node

SOLUTIONS = Path(__file__).with_name("open_problem_solutions")
PROBLEMS = ["low_memory_plan", "low_memory_gradients", "explore_cheaply"]

PLAN = """
def low_memory_plan(graph, fetches, sizes):
    order = topological_order(graph, fetches)
    last_use = {{source: name for name in order for source, _ in graph[name].inputs}}
    plan = []
    for name in order:
        plan += [("fire", name), *(("free", x) for x in last_use if last_use[x] == name)]
    {}
"""
GRADIENTS = """
def low_memory_gradients(graph, y, weights):
    edges = reverse_mode(graph, y)
    gradients = {{name: edges[name] for name in weights}}
    order = topological_order(graph, list(gradients.values()))
    {}
    return gradients, order
"""
SEARCH = "def explore_cheaply(execution):\n    {}"


def checked(source):
    (name,) = (name for name in PROBLEMS if f"def {name}(" in source)
    return judge(catalog.find_exercise(name), namespace_after(source))


def test_these_are_the_exercises_with_no_solution():
    assert [x.name for x in catalog.exercises().values() if not x.solution] == PROBLEMS


@pytest.mark.parametrize("name", PROBLEMS)
def test_two_different_solutions_pass_and_are_told_their_figures(name):
    paths = list(SOLUTIONS.glob(f"{name}*.py"))
    assert len(paths) == 2
    for path in paths:
        judgement = checked(path.read_text(encoding="utf-8"))
        assert judgement.status == "passed", judgement.message
        assert re.search(r"\d (bytes|values|visits)\. The target is at most \d", judgement.message)


def test_the_solved_edition_has_only_the_starters():
    text = "".join(edition_files("solved", ["15", "16", "17"]).values())
    for name in PROBLEMS:
        assert re.search(rf"def {name}\((?:(?!def ).)*?\"    \.\.\.\"", text, re.DOTALL)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (PLAN.format("return [x for x in plan if x[0] == 'fire']"), "add up to 147,800 bytes"),
        (PLAN.format("return plan"), "add up to 58,400 bytes"),
        (GRADIENTS.format(""), "Your peak is 125 values. The target is at most 25.\nYou fire 688"),
    ],
)
def test_the_stages_alone_miss_the_target(source, words):
    judgement = checked(source)
    assert judgement.status == "failed"
    assert words in judgement.message


def test_the_stages_alone_visit_too_many_states(monkeypatch):
    monkeypatch.setattr(lesson_17, "MOST_VISITS", 400)  # for a quick test
    judgement = checked(SEARCH.format("return visit_states(execution, persistent_set)[0]"))
    assert judgement.status == "failed"
    assert "You make more than 1,600 visits. The target is at most 1,200." in judgement.message


def test_computing_every_value_again_from_the_start_costs_too_many_ops():
    source = (SOLUTIONS / "low_memory_gradients_by_eviction.py").read_text(encoding="utf-8")
    judgement = checked(source.replace("CAPACITY = 20", "CAPACITY = 7"))
    peak, ops = re.findall(r"(?:peak is|You fire) ([\d,]+)", judgement.message)
    assert (judgement.status, int(peak) <= 25) == ("failed", True)
    assert int(ops.replace(",", "")) > 900


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (PLAN.format("return 100"), "A plan is a list"),
        (PLAN.format("return order"), "a step must be"),
        (PLAN.format("return []"), "never fires the fetch"),
        (PLAN.format("return plan[1:]"), "has not fired yet"),
        (PLAN.format("return plan + plan"), "has already fired"),
        (PLAN.format("return plan + plan[-1:]"), "has already been freed"),
        (PLAN.format("return [*plan, ('free', order[-1])]"), "which is a fetch"),
        (PLAN.format("graph.clear(); fetches.clear(); return []"), "never fires the fetch"),
        (GRADIENTS.format("order = []"), "never fires"),
        (GRADIENTS.format("order.reverse()"), "has not fired yet"),
        (GRADIENTS.format("weights.clear(); gradients = {}"), "no gradient for `w0`"),
        (GRADIENTS.format("gradients['w3'] = gradients['w4']"), "Your gradient for `w3` is"),
        (GRADIENTS.format("graph['z0'] = graph['z0']._replace(type='Identity')"), "change or"),
        (GRADIENTS.format("graph['all'] = graph['z0']._replace(type='Fused')"), "`add_node` makes"),
        (SEARCH.format("return 5"), "a set of strings"),
        (SEARCH.format("return visit_states(execution, lambda _, x: x[:1])[0]"), "1 of the 64"),
        (SEARCH.format("return {'[1]'}"), "no schedule gives that result"),
        (SEARCH.format("execution.graph['worker0/read0'].kernel(1)"), "cannot be counted"),
        (SEARCH.format("tf.constant(1)"), "uses the real engine"),
    ],
)
def test_a_wrong_answer_is_told_why(source, words):
    judgement = checked(source)
    assert judgement.status == "failed"
    assert words in judgement.message


def test_an_answer_uses_the_stages_that_the_student_has_written_and_ours_for_the_rest():
    starters = [stage.starter for stage in catalog.find_lesson("17")[:-1]]
    lossy = "def persistent_set(execution, tasks): return tasks[:1]"
    answer = SEARCH.format("return visit_states(execution, persistent_set)[0]")
    assert "1 of the 64 results" in checked("\n".join([*starters, lossy, answer])).message


def test_results_that_were_found_in_advance_fail():
    known = RacingWorkers(WORKERS["accounts"], seed=0).results()
    assert "with new numbers" in checked(SEARCH.format(f"return {known}")).message


def test_a_races_results_are_those_of_the_small_engine():
    found, _ = small_engine.visit_states(larger_races()["pipeline"], small_engine.persistent_set)
    assert found == RacingWorkers(WORKERS["pipeline"], seed=0).results()


def test_a_buffer_counts_once_and_until_its_last_token_is_freed():
    def node(name, kernel, *inputs):
        return Node(name, "Op", tuple((x, 0) for x in inputs), (), kernel)

    nodes = [
        node("a", lambda: small_engine.np.zeros(10)),
        node("same", lambda x: x, "a"),
        node("half", lambda x: x[:5].copy(), "same"),
    ]
    plan = [("fire", "a"), ("fire", "same"), ("free", "a"), ("fire", "half")]
    assert peak_bytes({x.name: x for x in nodes}, [("half", 0)], plan) == 80 + 40


def test_a_value_that_is_computed_again_is_not_alive_in_between():
    inputs = {"w": "", "a": "w", "b": "a", "c": "b", "d": "ac"}
    graph = {
        name: Node(name, "Op" if sources else "Variable", tuple((x, 0) for x in sources), (), print)
        for name, sources in inputs.items()
    }
    assert peak_values(graph, {"w": ("d", 0)}, list("wabcd")) == 3
    assert peak_values(graph, {"w": ("d", 0)}, list("wabcad")) == 2
