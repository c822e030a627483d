"""Lab: an executor for variables, queues, branches and loops."""

from copy import deepcopy
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from minigraph import small_engine, tf
from minigraph.course.authoring import Lesson, expect, expect_equal
from minigraph.course.expectations import shown
from minigraph.course.stages.lockstep import Lockstep
from minigraph.course.stages.plain_graph import plain
from minigraph.course.stages.programs import EVERYTHING, Program, stateful_programs
from minigraph.course.stages.stage import Engine, stage, try_each
from minigraph.engine.graph.traversal import ancestors
from minigraph.small_engine import DEAD, NOTHING, Node

lesson = Lesson("15-your-own-executor")

PROGRAMS = 120


def _follow(engine: Engine, features: tuple[str, ...]) -> None:
    def attempt(program: Program) -> None:
        lockstep = Lockstep(engine, program.runs[0][0], seed=len(program.source))
        for fetches in program.runs:
            lockstep.run(fetches)

    try_each(stateful_programs(features, PROGRAMS), attempt)


def _node(type_: str) -> Node:
    return Node("node", type_, (), (), np.add, loop="letters" if type_ == "Enter" else "")


def _expect_as_ours(engine: Engine, function: str, node: Node, *arguments: Any) -> None:
    """For the cases that a program would have to be large to meet."""
    yours, ours = (getattr(x, function)(node, *arguments) for x in (engine, small_engine))
    expect_equal(yours, ours, f"for a {node.type} with {shown(arguments[0])}, your result")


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
    def copying(node: small_engine.Node, inputs: list[object], state: small_engine.State) -> object:
        copies = [inputs[0], deepcopy(inputs[1])] if node.type == "Enqueue" else inputs
        return small_engine.apply_op(node, copies, state)

    queue = tf.FIFOQueue(3, tf.int32)
    graph, (join, serve), state = plain(
        queue.enqueue(tf.Variable(0).assign_add(1)), queue.dequeue()
    )
    run = partial(Engine({"apply_op": copying}).run_graph, graph, state=state, choose=min)
    return [run([fetch])[0] for fetch in [join] * 3 + [serve] * 3][3:]


@stage(
    lesson,
    hints=[
        "Write a helper `visit(name)` that visits the node's sources, and then appends the name.",
        "`node.sources` has the control inputs too. Each source is a pair, and its name is first.",
        "Keep a set of the names met. Add a name to it before you visit its sources, or a loop's "
        "cycle never ends.",
    ],
    slips={
        ".sources": ".inputs",
        "in fetches": "in fetches[:1]",
        "return order": "return order[::-1]",
    },
)
def topological_order(engine: Engine) -> None:
    def attempt(program: Program) -> None:
        graph, fetches, _ = plain(*program.runs[0])
        order = engine.topological_order(graph, fetches)
        expect(isinstance(order, list), f"It should give a list, and gives {shown(order)}.")
        real = program.runs[0][0].graph
        needed = {op.name for op in ancestors(map(real.op_behind, program.runs[0]))}
        for name in sorted(needed | set(order)):
            times = f"`{name}` is in your order {order.count(name)} times"
            why = "once: the first run needs it" if name in needed else "never: it is not needed"
            expect(order.count(name) == (name in needed), f"{times}. It should be there {why}.")
        if all(graph[name].type != "NextIteration" for name in order):
            for place, name in enumerate(order):
                for source, _ in graph[name].sources:
                    how = ", along a control edge" * (source in graph[name].control_inputs)
                    words = f"`{name}` comes before `{source}`, which is in its `sources`{how}."
                    expect(source in order[:place], words)

    try_each(stateful_programs(EVERYTHING, PROGRAMS), attempt)


@stage(
    lesson,
    hints=[
        "It is one list comprehension over `all_tasks(execution)`, with two conditions.",
        "A task's node is `execution.graph[task[0]]`, and its tokens `arrived(execution, task)`.",
    ],
    slips={"task not in fired and ": "", "    ]": "    ][:1]"},
)
def ready_tasks(engine: Engine) -> None:
    _follow(engine, EVERYTHING)


@stage(
    lesson,
    hints=[
        "Start with `begin(graph, fetches, state)`, and end with `results(execution)`.",
        "Ask `ready_tasks` again after each `fire_task`: firing one makes others ready.",
    ],
    slips={
        "choose(tasks)": "tasks[0]",
        "while tasks": "if tasks",
        "fetches, state)": "fetches, deepcopy(state))",
    },
)
def run_graph(engine: Engine) -> None:
    _follow(engine, ("variables", "queues"))


@stage(
    lesson,
    hints=[
        "`buffer = buffer + value` makes a new array, and the variable never hears of it.",
        "`buffer[...] = value` writes in place, even to an array with no axes.",
        "A write gives the buffer itself, and a queue keeps the item itself. Copy nothing.",
    ],
    slips={
        "buffer += value": "buffer = buffer + value",
        "append(item)": "append(item.copy())",
        "pop(0)": "pop()",
        "pop(0)\n": "pop(0).copy()\n",
        "[index] = value\n": "[index] = value\n            buffer = buffer.copy()\n",
        "[...] = value\n            return buffer": "[...] = value\n            return value",
    },
)
def apply_op(engine: Engine) -> None:
    _follow(engine, ("variables", "queues"))


@stage(
    lesson,
    hints=[
        "Test a token with `is None` and `is DEAD`. With `==` or `in`, arrays compare elements.",
        "Deal first with a Merge that has a live token. All other cases need every token.",
        "A Dequeue's first token is the queue's list. If any token is dead, it need not wait.",
    ],
    slips={
        " and token is not DEAD": "",
        " or tokens[0] != []": " or True",
        '== "Merge"': '== "Switch"',
    },
)
def can_fire(engine: Engine) -> None:
    _follow(engine, EVERYTHING)
    for queue, control in product([[], [np.array(1)], DEAD, None], [NOTHING, DEAD, None]):
        _expect_as_ours(engine, "can_fire", _node("Dequeue"), [queue, control])


@stage(
    lesson,
    hints=[
        "Take the cases in this order: a Merge; any dead token; a Switch; all others.",
        "A Switch's output 0 is the false side. A dead Switch still has two outputs.",
        "`apply_op` wants only the inputs: the first `len(node.inputs)` of the tokens.",
    ],
    slips={
        "if predicate": "if not predicate",
        "DEAD for token in tokens)": "DEAD for token in tokens[: len(node.inputs)])",
        "[DEAD, value] if": "[DEAD, deepcopy(value)] if",
    },
)
def route_tokens(engine: Engine) -> None:
    _follow(engine, EVERYTHING)
    for predicate, control in product([True, False], [NOTHING, DEAD]):
        tokens = [np.array(7), np.array(predicate), control]
        _expect_as_ours(engine, "route_tokens", _node("Switch"), tokens, {})


@stage(
    lesson,
    hints=[
        "Only three types change the tag: one adds a pair, one changes the last, and one drops it.",
        "Loops nest, so keep the pairs of the outer loops: `tag[:-1]`.",
    ],
    slips={"(*tag, (node.loop, 0))": "((node.loop, 0),)", "return tag[:-1]": "return ()"},
)
def next_tag(engine: Engine) -> None:
    _follow(engine, EVERYTHING)
    tag = (("pages", 4), ("rows", 2), ("columns", 7))
    for type_, depth in product(["Enter", "NextIteration", "Exit", "Add"], [1, 2, 3]):
        _expect_as_ours(engine, "next_tag", _node(type_), tag[:depth])


@stage(
    lesson,
    hints=[
        "Get the outputs from `route_tokens`, and store them under `(name, next_tag(node, tag))`.",
        "A task that sends nothing has still fired.",
    ],
    slips={
        '("NextIteration", "Exit")': '("NextIteration",)',
        "next_tag(node, tag)": "tag",
        'outputs[0] is not DEAD or node.type not in ("NextIteration", "Exit")': "node.type not in "
        '("NextIteration", "Exit") or outputs != [DEAD]',
    },
)
def fire_task(engine: Engine) -> None:
    _follow(engine, EVERYTHING)
