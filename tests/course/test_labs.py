"""The labs' stages: right answers pass in any style, and every failure says what is true."""

import re
import textwrap

import pytest

from minigraph import small_engine, tf
from minigraph.course import catalog, cell_history, material
from minigraph.course.cells import namespace_after
from minigraph.course.judging import judge
from minigraph.course.labs import my_engine, plain
from minigraph.course.lessons import lesson_15, lesson_16
from minigraph.course.stages.engine import OURS
from minigraph.course.stages.stage import STAGES
from minigraph.engine.runtime import executor

IMPORTS = """\
from functools import cache, partial
from minigraph import small_engine
from minigraph.course.labs import my_engine, plain
"""
LOOP = """
    execution = begin(graph, fetches, state)
    while tasks := ready_tasks(execution):
        {}
    return results(execution)
"""
RUN_GRAPH = "def run_graph(graph, fetches, state, choose):" + LOOP


@pytest.fixture(autouse=True)
def fewer_programs(monkeypatch):
    monkeypatch.setattr(lesson_15, "PROGRAMS", 20)
    monkeypatch.setattr(lesson_16, "PROGRAMS", 20)
    monkeypatch.setattr(cell_history, "_runs", [])


def solution(name):
    return catalog.find_exercise(name).solution + "\n"


def notebook(source):
    return namespace_after(IMPORTS + textwrap.dedent(source))


def checked(name, source):
    return judge(catalog.find_exercise(name), notebook(source))


# Each turns `work`, the solution under another name, into the answer `{name}`.
STYLES = {
    "helper": "def {name}(*arguments): return work(*arguments)",
    "lambda": "{name} = lambda *arguments: work(*arguments)",
    "closure": "{name} = (lambda inner: lambda *arguments: inner(*arguments))(work)",
    "partial": "{name} = partial(work)",
    "method": "class A:\n  def go(self, *arguments): return work(*arguments)\n{name} = A().go",
    "object": "class A:\n  def __call__(self, *arguments): return work(*arguments)\n{name} = A()",
}


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("name", ["ready_tasks", "reverse_mode"])
def test_an_answer_may_reach_other_stages_through_its_own_code(name, style):
    starters = [x.starter for x in catalog.find_lesson("16") if x.name != name]
    work = solution(name).replace(f"def {name}", "def work")
    judgement = checked(name, "\n".join([*starters, work, STYLES[style].format(name=name)]))
    assert judgement.status == "passed", judgement.message


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("run_graph", RUN_GRAPH.format("small_engine.fire_task(execution, choose(tasks))")),
        ("run_graph", RUN_GRAPH.format("my_engine(globals()).fire_task(execution, choose(tasks))")),
        (
            "run_graph",
            RUN_GRAPH.format("fire_task(execution, (choose if tasks[1:] else min)(tasks))"),
        ),
        (
            "run_graph",
            solution("fire_task").replace("def fire_task", "def mine")
            + RUN_GRAPH.format("mine(execution, (choose if tasks[1:] else min)(tasks))"),
        ),
        ("route_tokens", solution("route_tokens").replace("[:2]", "[: len(node.inputs)]")),
        # A helper may have the name of one of our functions that the lab does not use.
        (
            "next_tag",
            "def after(n): return n + 1\n"
            + solution("next_tag").replace("iteration + 1", "after(iteration)"),
        ),
    ],
)
def test_other_right_answers_pass(name, source):
    judgement = checked(name, source)
    assert judgement.status == "passed", judgement.message


@pytest.mark.parametrize("stage", [x.name for x in catalog.exercises().values() if x in STAGES])
def test_an_answer_that_calls_our_stage_fails(stage):
    judgement = checked(stage, f"def {stage}(*arguments): return small_engine.{stage}(*arguments)")
    assert f"Your `{stage}` calls the small engine's `{stage}`" in judgement.message


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("reverse_mode", "reverse_mode = partial(small_engine.reverse_mode)"),
        ("reverse_mode", "def reverse_mode(g, y, f=small_engine.reverse_mode): return f(g, y)"),
        ("reverse_mode", "e = my_engine({})\ndef reverse_mode(g, y): return e.reverse_mode(g, y)"),
        ("topological_order", "def topological_order(g, f): return begin(g, f, {}).order"),
        ("apply_op", "def apply_op(n, x, s): return route_tokens(n, x, s)[0]"),
        (
            "next_tag",
            solution("next_tag").replace("tag[:-1]\n", "small_engine.next_tag(node, tag)\n"),
        ),
    ],
)
def test_our_stage_is_recognized_under_any_name_and_through_any_function(name, source):
    assert f"calls the small engine's `{name}`" in checked(name, source).message


def test_an_imported_stage_is_not_an_answer():
    judgement = checked("reverse_mode", "from minigraph.small_engine import reverse_mode")
    assert (judgement.status, "Did an import" in judgement.message) == ("failed", True)


@pytest.mark.parametrize(
    "source",
    [
        "def unbroadcast(gradient, shape): return tf.Session().run(tf.reduce_sum(gradient))",
        "x = tf.placeholder(tf.float64)\nrun, total = tf.Session().run, tf.reduce_sum(x)\n"
        "def unbroadcast(gradient, shape): return run(total, {x: gradient})",
    ],
)
def test_an_answer_that_uses_the_real_engine_fails(source):
    assert "uses the real engine" in checked("unbroadcast", source).message


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("[fire_task(execution, task) for task in [choose(tasks)] * 2]", "has already fired"),
        ("[fire_task(execution, choose(tasks)) for _ in tasks]", "has already fired"),
        ("fire_task(execution, tasks[-1])", "`choose` has not picked"),
        ("fire_task(execution, choose(all_tasks(execution)))", "is not ready"),
        ("fire_task(execution, choose(tasks[:1]))", "hides it from `choose`"),
        ("fire_task(execution, choose(tasks)[0])", "which is not a task"),
        ("choose(tasks)", "Fire it"),
        ("pass", "and fires nothing"),
        ("fire_task(execution, choose(tasks)); break", "is ready and has not fired"),
    ],
)  # fmt: skip
def test_a_wrong_loop_is_told_what_it_did(line, words):
    assert words in checked("run_graph", RUN_GRAPH.format(line)).message


@pytest.mark.parametrize(
    ("name", "right", "wrong", "words"),
    [
        ("ready_tasks", "    ]", "    ] * 2", "more than once"),
        ("ready_tasks", "        task\n", "        task[0]\n", "which is not a task"),
        ("fire_task", "fired.append(task)", "fired += [task, task]", "added once"),
        ("apply_op", "state[node.name]", "state[node.name].copy()", "The Variable `v` should pass"),
        ("apply_op", "return NOTHING", "return None", "should send [NOTHING]"),
        ("elementwise_rule", "[gradient, gradient]", "[gradient]", "one edge for each input"),
        ("elementwise_rule", "(node.name, 0)", "node.name", "which is not an edge"),
        ("persistent_set", "[task]", "task", "a list of one or more of them"),
    ],
)
def test_common_mistakes_are_named(name, right, wrong, words):
    assert words in checked(name, solution(name).replace(right, wrong)).message


@pytest.mark.parametrize("stage", catalog.find_lesson("15")[1:-1], ids=lambda x: x.name)
def test_the_stepper_opens_at_the_step_that_the_message_names(stage):
    for judgement in (checked(stage.name, source) for source in stage.wrong):
        if named := re.search(r"(at|after) step (\d+)[^`]*(?:`([^`]+)`)?", judgement.message):
            assert f"\nStep {named[2]}: " in repr(judgement.playback)
            if named[1] == "at":
                assert judgement.playback._trace().steps[int(named[2])].op == named[3]
        else:
            assert judgement.recording is None


def test_a_wrong_gradient_is_shown_as_a_formula_and_with_no_stepper():
    source = solution("elementwise_rule").replace("(node.name, 0)", "node.inputs[0]")
    judgement = checked("elementwise_rule", source)
    assert re.search(r"Mul\(gradient of Exp\w*, value of ", judgement.message)
    assert judgement.recording is None


@pytest.mark.parametrize("ending", ["return []", "1 / 0", "raise KeyboardInterrupt"])
def test_a_check_leaves_the_notebook_and_both_engines_as_they_were(ending):
    names = notebook(f"can_fire = 'mine'\ndef ready_tasks(execution): {ending}")
    before, code = dict(names), OURS["ready_tasks"].__code__
    try:
        assert judge(catalog.find_exercise("ready_tasks"), names).status == "failed"
    except KeyboardInterrupt:
        assert "KeyboardInterrupt" in ending
    assert names == before
    assert small_engine.ready_tasks.__code__ is code
    with tf.Graph().as_default():
        assert tf.Session().run(tf.constant(2) + 3) == 5


def test_a_table_of_the_students_unfinished_stages_gets_ours():
    source = (
        "def matmul_rule(graph, node, gradient): ...\n"
        "RULES = {'MatMul': matmul_rule}\n"
        + solution("reverse_mode").replace("= matmul_rule if", "= RULES[node.type] if")
    )
    assert "RULES[node.type]" in source
    assert checked("reverse_mode", source).status == "passed"


def test_a_sum_that_ignores_a_part_is_not_told_about_repeats():
    source = solution("sum_of_parts").replace(", parts)\n", ", parts[:2])\n")
    message = checked("sum_of_parts", source).message
    assert "should be 7.0" in message
    assert "twice" not in message


def yours(names, capsys):
    my_engine(names)
    return capsys.readouterr().out.splitlines()[0]


def test_my_engine_runs_the_students_stages_and_their_helpers():
    names = notebook(
        "calls = []\n"
        + solution("ready_tasks").replace("def ready_tasks", "def work")
        + "def ready_tasks(execution): calls.append(1); return work(execution)"
    )
    engine = my_engine(names)
    names["calls"].clear()
    with tf.Graph().as_default():
        assert engine.run_graph(*plain(tf.constant(2) + 3), min) == [5]
    assert len(names["calls"]) == 4


def test_my_engine_leaves_out_a_stage_whose_cell_has_since_failed(capsys):
    names = notebook(source := solution("matmul_rule"))
    cell_history.record(source, "cell", None)
    assert yours(names, capsys) == "Yours: matmul_rule."
    cell_history.record(f" {source}", "cell", IndentationError())
    assert yours(names, capsys) == "Yours: nothing yet."


def test_my_engine_checks_a_stage_again_when_a_helper_has_changed(capsys):
    work = solution("matmul_rule").replace("def matmul_rule", "def work")
    names = notebook(work + STYLES["helper"].format(name="matmul_rule"))
    assert yours(names, capsys) == "Yours: matmul_rule."
    names["work"] = lambda *_: []
    assert yours(names, capsys) == "Yours: nothing yet."


def test_the_real_executor_has_the_parts_that_lab_15_names():
    cells = material.read(material.ROOT / "notebooks/15-your-own-executor.ipynb").cells
    methods = re.findall(r"`(?:Execution\.|(?=_))(\w+)`", "".join(x.source for x in cells))
    assert methods
    assert [name for name in methods if not hasattr(executor.Execution, name)] == []
