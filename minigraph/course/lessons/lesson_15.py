"""Lab: an executor for variables, queues, branches and loops."""

from functools import partial
from itertools import product
from typing import Any

import numpy as np

from minigraph import small_engine, tf
from minigraph.course.authoring import Lesson, expect
from minigraph.course.expectations import same, shown
from minigraph.course.stages.engine import CheckedEngine
from minigraph.course.stages.lockstep import Lockstep, LoopLockstep
from minigraph.course.stages.memory_plans import memory_graphs, peak_bytes
from minigraph.course.stages.plain_graph import plain
from minigraph.course.stages.programs import ALL_FEATURES, SampleProgram, stateful_programs
from minigraph.course.stages.stage import open_problem, stage, try_each, trying
from minigraph.course.stages.wording import tokens_text
from minigraph.engine.graph.traversal import ancestors
from minigraph.small_engine import DEAD, NOTHING, Node

lesson = Lesson("15-your-own-executor")

PROGRAMS = 120
TARGET_BYTES = 40_000  # for the peaks of all the open problem's graphs, added up


def _follow(
    engine: CheckedEngine, features: tuple[str, ...], follower: type[Lockstep] = Lockstep
) -> None:
    """Compare the engine with the real one, step by step, on programs with these features."""

    def attempt(program: SampleProgram) -> None:
        lockstep = follower(engine, program.runs[0][0], seed=len(program.source))
        for fetches in program.runs:
            lockstep.run(fetches)

    try_each(engine, stateful_programs(features, PROGRAMS), attempt)


def _node(type_: str, inputs: int) -> Node:
    """Return a node with a control input, for a case that only a large program would contain."""
    edges = tuple((f"input{number}", 0) for number in range(inputs))
    return Node("node", type_, edges, ("earlier",), np.add, "letters" if type_ == "Enter" else "")


def _expect_result(case: str, yours: Any, ours: Any) -> None:
    written = tokens_text if isinstance(ours, list) else repr
    message = f"For {case}, you return {written(yours)}. It should be {written(ours)}."
    expect(same(yours, ours), f"{message} The last token came along a control edge.")


@lesson.prediction(
    "Suppose that `Enqueue` did `queue.append(item.copy())`. What would three customers be served?",
    choices={
        "[3, 3, 3]": "That is what happens with no copy, when all three items are one buffer.",
        "[1, 2, 3]": "The whole puzzle of lesson 5 is one missing `.copy()`, left out for speed.",
        "[0, 1, 2]": "The copy is made of what `AssignAdd` gave, which is the count after adding.",
    },
    right="[1, 2, 3]",
)
def tickets_with_a_copying_queue() -> list[int]:
    queue = tf.FIFOQueue(3, tf.int32)
    graph, (join, serve), state = plain(
        queue.enqueue(tf.Variable(0).assign_add(1)), queue.dequeue()
    )
    run = partial(small_engine.run_graph, graph, state=state, choose=min)
    (items,) = (held for held in state.values() if isinstance(held, list))
    for _ in range(3):
        run([join])
        items[-1] = items[-1].copy()
    return [run([serve])[0] for _ in range(3)]


@stage(
    lesson,
    hints=[
        "Write a helper `visit(name)` that visits the node's sources, and then appends the name.",
        "`node.sources` has the control inputs too. Each source is a pair, and its name is first.",
        "Keep a set of the names that you have seen. Add a name to it before you visit its "
        "sources. Otherwise you follow a loop's cycle forever.",
    ],
    mistakes={
        ".sources": ".inputs",
        "in fetches": "in fetches[:1]",
        "return order": "return order[::-1]",
    },
)
def topological_order(engine: CheckedEngine) -> None:
    def attempt(program: SampleProgram) -> None:
        graph, fetches, _ = plain(*program.runs[0])
        order = engine.topological_order(graph, fetches)
        is_names = isinstance(order, list) and all(isinstance(name, str) for name in order)
        expect(is_names, f"It should return a list of names, and returns {shown(order)}.")
        real = program.runs[0][0].graph
        needed = {op.name for op in ancestors(map(real.op_behind, program.runs[0]))}
        for name in sorted(needed | set(order)):
            expect(name in order, f"`{name}` is not in your order, but the first run needs it.")
            expect(
                name in needed, f"`{name}` is in your order, but the first run does not need it."
            )
            expect(order.count(name) == 1, f"`{name}` is in your order more than once.")
        if all(graph[name].type != "NextIteration" for name in order):
            for place, name in enumerate(order):
                for source, _ in graph[name].sources:
                    kind = "control input" if source in graph[name].control_inputs else "input"
                    words = f"In your order, `{name}` comes before its {kind} `{source}`."
                    expect(source in order[:place], words)

    try_each(engine, stateful_programs(ALL_FEATURES, PROGRAMS), attempt)


@stage(
    lesson,
    hints=[
        "It is one list comprehension over `all_tasks(execution)`, with two conditions.",
        "A task's node is `execution.graph[task[0]]`, and its tokens `arrived(execution, task)`.",
    ],
    mistakes={"task not in fired and ": "", "    ]": "    ][:1]"},
)
def ready_tasks(engine: CheckedEngine) -> None:
    _follow(engine, ALL_FEATURES)


@stage(
    lesson,
    hints=[
        "Start with `begin(graph, fetches, state)`, and end with `results(execution)`.",
        "Ask `ready_tasks` again after each `fire_task`: firing one makes others ready.",
    ],
    mistakes={
        "choose(tasks)": "tasks[0]",
        "while tasks": "if tasks",
        "fetches, state)": "fetches, deepcopy(state))",
    },
)
def run_graph(engine: CheckedEngine) -> None:
    _follow(engine, ("variables", "queues"), LoopLockstep)


@stage(
    lesson,
    hints=[
        "`buffer = buffer + value` makes a new array, and the variable does not change.",
        "`buffer[...] = value` writes in place, even to an array with no axes.",
        "A write returns the buffer itself, and a queue keeps the item itself. Copy nothing.",
    ],
    mistakes={
        "buffer += value": "buffer = buffer + value",
        "append(item)": "append(item.copy())",
        "pop(0)": "pop()",
        "pop(0)\n": "pop(0).copy()\n",
        "[index] = value\n": "[index] = value\n            buffer = buffer.copy()\n",
        "[...] = value\n            return buffer": "[...] = value\n            return value",
    },
)
def apply_op(engine: CheckedEngine) -> None:
    _follow(engine, ("variables", "queues"))


@stage(
    lesson,
    hints=[
        "Test a token with `is None` and `is DEAD`. With `==` or `in`, arrays compare elements.",
        "Deal first with a Merge that has a live token. All other cases need every token.",
        "A Dequeue's first token is the queue's list. If any token is dead, it need not wait.",
    ],
    mistakes={
        " and token is not DEAD": "",
        " or tokens[0] != []": " or True",
        '== "Merge"': '== "Switch"',
    },
)
def can_fire(engine: CheckedEngine) -> None:
    _follow(engine, ALL_FEATURES)
    for queue, control in product([[], [np.array(1)], DEAD, None], [NOTHING, DEAD, None]):
        node, tokens = _node("Dequeue", 1), [queue, control]
        case, ours = f"a Dequeue with {tokens_text(tokens)}", small_engine.can_fire(node, tokens)
        _expect_result(case, bool(engine.can_fire(node, tokens)), ours)


@stage(
    lesson,
    hints=[
        "Take the cases in this order: a Merge; any dead token; a Switch; all others.",
        "A Switch's output 0 is the false side. A dead Switch still has two outputs.",
        "`apply_op` wants only the inputs: the first `len(node.inputs)` of the tokens.",
    ],
    mistakes={
        "if predicate": "if not predicate",
        "DEAD for token in tokens)": "DEAD for token in tokens[: len(node.inputs)])",
        "[DEAD, value] if": "[DEAD, deepcopy(value)] if",
    },
)
def route_tokens(engine: CheckedEngine) -> None:
    _follow(engine, ALL_FEATURES)
    for predicate, control in product([True, False], [NOTHING, DEAD]):
        node, tokens = _node("Switch", 2), [np.array(7), np.array(predicate), control]
        case = f"a Switch with {tokens_text(tokens)}"
        ours = small_engine.route_tokens(node, tokens, {})
        _expect_result(case, engine.route_tokens(node, tokens, {}), ours)


@stage(
    lesson,
    hints=[
        "Only three types change the tag: one adds a pair, one changes the last, and one drops it.",
        "Loops nest, so keep the pairs of the outer loops: `tag[:-1]`.",
    ],
    mistakes={"(*tag, (node.loop, 0))": "((node.loop, 0),)", "return tag[:-1]": "return ()"},
)
def next_tag(engine: CheckedEngine) -> None:
    loops = (("pages", 4), ("rows", 2), ("columns", 7))
    for depth, type_ in product(range(4), ["Identity", "Enter", "NextIteration", "Exit"]):
        if depth or type_ in ("Identity", "Enter"):
            node, tag = _node(type_, 1), loops[:depth]
            yours, ours = engine.next_tag(node, tag), small_engine.next_tag(node, tag)
            loop = f" of the loop `{node.loop!r}`" if node.loop else ""
            expect(
                yours == ours,
                f"For the {type_}{loop} at the tag `{tag}`, you return `{yours!r}`. "
                f"It should be `{ours}`.",
            )
    _follow(engine, ALL_FEATURES)


@stage(
    lesson,
    hints=[
        "Get the outputs from `route_tokens`, and store them under `(name, next_tag(node, tag))`.",
        "A task that sends nothing has still fired.",
    ],
    mistakes={
        '("NextIteration", "Exit")': '("NextIteration",)',
        "next_tag(node, tag)": "tag",
        'outputs[0] is not DEAD or node.type not in ("NextIteration", "Exit")': "node.type not in "
        '("NextIteration", "Exit") or outputs != [DEAD]',
    },
)
def fire_task(engine: CheckedEngine) -> None:
    _follow(engine, ALL_FEATURES)


@open_problem(
    lesson,
    starter='''
        def low_memory_plan(
            graph: Graph, fetches: list[Edge], sizes: dict[str, int]
        ) -> list[tuple[str, str]]:
            """Return the steps, each ("fire", name) or ("free", name), of a run with a low peak."""
            ...
    ''',
    hints=[
        "First get a legal plan, from any topological order. Then free each token as early as you "
        "can. After that, only the order is left to choose.",
        "Take the graph on which you do worst. Print the bytes held after each step. What is held "
        "at the peak, and did it have to exist already?",
        "A rule that suits one family of graphs may be bad for another. You have time to try "
        "thousands of orders, if you can compute an order's peak from `sizes` alone.",
    ],
)
def low_memory_plan(engine: CheckedEngine) -> str:
    peaks, copies = {}, memory_graphs()  # the answer may change what it is given
    for name, (graph, fetches, _) in memory_graphs().items():
        with trying(engine, f"The graph is `memory_graphs()[{name!r}]`."):
            peaks[name] = peak_bytes(graph, fetches, engine.answer(*copies[name]))
    total = sum(peaks.values())
    lines = [f"Your peaks add up to {total:,} bytes. The target is at most {TARGET_BYTES:,}."]
    lines += [f"{name}: a legal plan, with a peak of {x:,} bytes." for name, x in peaks.items()]
    expect(total <= TARGET_BYTES, "\n".join(lines))
    return "\n".join(lines)
