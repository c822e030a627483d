"""Lab: reverse-mode differentiation, as a pass over a graph."""

from copy import deepcopy
from itertools import product
from random import Random

import numpy as np

from minigraph import small_engine, tf
from minigraph.course.authoring import Lesson, expect, expect_equal
from minigraph.course.cells import namespace_after
from minigraph.course.expectations import Failure, shown
from minigraph.course.stages import deep_network
from minigraph.course.stages.engine import CheckedEngine
from minigraph.course.stages.gradients import compare_gradients, require_edges, value_on
from minigraph.course.stages.plain_graph import initialized, plain
from minigraph.course.stages.programs import SampleProgram, differentiable_programs
from minigraph.course.stages.stage import open_problem, stage, try_each
from minigraph.small_engine import Execution

lesson = Lesson("16-your-own-gradients")

PROGRAMS = 80
TARGET_VALUES, TARGET_OPS = 25, 900  # for the open problem


def _differentiate(engine: CheckedEngine, rule: str = "") -> None:
    """Compare the engine's gradients with the real ones. `rule` names a rule to inspect first."""

    def attempt(program: SampleProgram) -> None:
        graph, (y, *_), state = plain(*program.runs[0])
        for node in graph.values():
            if rule == ("matmul_rule" if node.type == "MatMul" else "elementwise_rule"):
                scratch = dict(graph)
                parts = getattr(engine, rule)(scratch, node, y)
                expect(
                    isinstance(parts, list | tuple) and len(parts) == len(node.inputs),
                    f"For the {node.type} `{node.name}`, you return `{parts!r}`. It should be a "
                    f"list with one edge for each input, and the node has {len(node.inputs)}.",
                )
                require_edges(scratch, parts, f"Your list for the {node.type} `{node.name}` holds")
        forward = dict(graph)
        compare_gradients(program, forward, graph, engine.reverse_mode(graph, y), state)

    try_each(engine, differentiable_programs(PROGRAMS), attempt)


@lesson.prediction(
    "`w` is 3, and `y = w * w` has been computed. Then `w` becomes 10, and then the gradient's "
    "nodes fire. What gradient do they give?",
    choices={
        "6.0": "That is the gradient at 3, where `y` was computed. You would get it if the forward "
        "pass had kept a copy of `w`.",
        "13.0": "That needs one factor to be read before the write and one after. It can happen, "
        "but here both come after.",
        "20.0": "The rule for Mul reads its inputs' buffers when it fires, and they are `w`'s own.",
    },
    right="20.0",
)
def gradient_after_a_write() -> float:
    w = tf.Variable(3.0)
    y = w * w
    with tf.control_dependencies([y]):
        write = w.assign(10.0)
    with tf.control_dependencies([write]):
        (gradient,) = tf.gradients(y, w)
    return float(initialized(w.graph).run(gradient))


@stage(
    lesson,
    hints=[
        "Each answer is the gradient times the op's derivative. For Add, that is just 1.",
        "For `x * y`, the derivative with respect to `x` is `y`, which is `node.inputs[1]`.",
        "The derivative of Exp is its own output: the edge `(node.name, 0)`.",
    ],
    mistakes={
        "(node.name, 0)": "node.inputs[0]",
        "(x, y):": "(y, x):",
        '[gradient, add_node(graph, "Neg", gradient)]': "[gradient, gradient]",
    },
)
def elementwise_rule(engine: CheckedEngine) -> None:
    _differentiate(engine, "elementwise_rule")


@stage(
    lesson,
    hints=["Start with the first part, and add each other one to it with an Add node."],
    mistakes={", parts)": ", parts[:2])", '"Add"': '"Mul"', "part), parts)": "part), set(parts))"},
)
def sum_of_parts(engine: CheckedEngine) -> None:
    for repeats, count in product([0, 1], range(1, 7)):
        numbers = [2.0**n for n in range(count)]
        graph, edges, state = plain(*map(tf.constant, numbers))
        total = engine.sum_of_parts(graph, edges + edges[:repeats])
        require_edges(graph, [total], "You return")
        parts = numbers + numbers[:repeats]
        value = value_on(total, graph, state)
        skips_the_repeat = repeats and np.array_equal(value, sum(numbers))
        note = "One edge is in the list twice, and counts twice." if skips_the_repeat else ""
        expect_equal(value, sum(parts), f"your sum of {parts}", note)
    _differentiate(engine)


@stage(
    lesson,
    hints=[
        "Broadcasting adds axes at the front, and stretches axes of size 1. Undo each with a sum.",
        "Sum away the first `gradient.ndim - len(shape)` axes. Then sum over each axis where "
        "`shape` has a 1, with `keepdims=True`.",
    ],
    mistakes={
        ", keepdims=True": "",
        ".sum(axis=stretched": ".mean(axis=stretched",
        "ndim - len(shape))": "ndim > len(shape))",
    },
)
def unbroadcast(engine: CheckedEngine) -> None:
    random = np.random.default_rng(0)
    for whole in (2, 3), (3, 3), (3,), (), (1, 3), (2, 1), (4, 2, 3), (2, 4, 2, 3):
        for first_axis in range(len(whole) + 1):
            for shape in product(*(dict.fromkeys([size, 1]) for size in whole[first_axis:])):
                gradient = np.array(random.integers(1, 9, size=whole), float)
                case = f"From the shape {whole} down to {shape}"
                wanted = small_engine.unbroadcast(gradient, shape)
                got = engine.unbroadcast(gradient.copy(), shape)
                is_array = isinstance(got, np.ndarray | np.generic)
                expect(is_array, f"{case}, you return {shown(got)}, which is not a NumPy array.")
                expect(got.shape == shape, f"{case}, your result has the shape {got.shape}.")
                expect_equal(got, wanted, f"{case}, your result for {shown(gradient)}")


@stage(
    lesson,
    hints=[
        "If `a` is 2x3 and `b` is 3x4, the gradient is 2x4. Which product with `b` is 2x3?",
        "The gradient of `a` is `gradient @ b.T`. The gradient of `b` uses `a.T` in a similar way.",
    ],
    mistakes={"a, b = ": "b, a = ", '"MatMul", a, gradient': '"MatMul", gradient, a'},
)
def matmul_rule(engine: CheckedEngine) -> None:
    _differentiate(engine, "matmul_rule")


@stage(
    lesson,
    hints=[
        "Keep a list of parts for each node's name. At first only y has one, the OnesLike.",
        "Go through `reversed(topological_order(graph, [y]))`. When you reach a node, you have "
        "already handled all of its consumers, so its list is complete.",
        "`zip(node.inputs, rule(graph, node, gradient))` pairs each input with its part.",
    ],
    mistakes={
        'add_node(graph, "Unbroadcast", part, edge)': "part",
        "sum_of_parts(graph, parts[name])": "parts[name][-1]",
        'add_node(graph, "OnesLike", y)': "y",
    },
)
def reverse_mode(engine: CheckedEngine) -> None:
    _differentiate(engine)


@stage(
    lesson,
    hints=[
        "Go through `execution.fired` in order, and through `touched(execution, task)`.",
        "Keep two dicts: each variable's version now, and its version at its first forward read.",
        "There are three cases: a write, a forward read, and a backward read.",
    ],
    mistakes={
        "saved.setdefault(variable, version[variable])": "saved[variable] = version[variable]",
        "saved.get(variable, version[variable]) != version[variable]": "version[variable]",
        "+= 1": "= 1",
    },
)
def stale_variables(engine: CheckedEngine) -> None:
    def attempt(program: SampleProgram) -> None:
        y, *xs = namespace_after(program.source)["runs"][0]
        writes = [x.assign_add(np.ones(x.shape.as_list())) for x in xs[:2] * 2]
        graph, (y_edge, *write_edges), state = plain(y, *writes)
        gradients = small_engine.reverse_mode(graph, y_edge)
        fetches = [*(gradients[name] for name in state), *write_edges]
        for random in map(Random, range(6)):
            execution = small_engine.begin(graph, fetches, deepcopy(state))
            while tasks := small_engine.ready_tasks(execution):
                small_engine.fire_task(execution, random.choice(tasks))
            wanted = small_engine.stale_variables(execution)
            got = engine.stale_variables(small_engine.fork_execution(execution))
            expect(isinstance(got, set | frozenset), f"It should return a set, not {shown(got)}.")
            if got != wanted:
                raise Failure(
                    f"You return {shown(got)}, and it should be {shown(wanted)}. The check added "
                    "some writes to the program below. In order, the run did these:\n"
                    f"{_accesses(execution)}."
                )

    try_each(engine, differentiable_programs(PROGRAMS)[::2], attempt)


def _accesses(execution: Execution) -> str:
    """List a finished run's reads and writes of variables, in order."""
    accesses = []
    for task in execution.fired:
        kind = "backward read" if task[0].startswith("gradients/") else "forward read"
        if execution.graph[task[0]].type in small_engine.WRITES:
            kind = "write"
        accesses += [f"{kind} of `{x}`" for x in sorted(small_engine.touched(execution, task))]
    return ", ".join(accesses)


@open_problem(
    lesson,
    starter='''
        def low_memory_gradients(
            graph: Graph, y: Edge, weights: list[str]
        ) -> tuple[dict[str, Edge], list[str]]:
            """Add the weights' gradients to the graph. Return them, and an order of firing."""
            ...
    ''',
    hints=[
        "Start from `reverse_mode` and a topological order. Which values are alive at the peak, "
        "and which nodes are they waiting for?",
        "The check drops a value as soon as nothing reads it before it is computed again. So to "
        "drop a value early, put its node in the order a second time.",
        "To compute a value again, you need its inputs. Keeping more values costs memory, and "
        "keeping fewer costs ops. Make that balance a parameter, and measure both figures.",
    ],
)
def low_memory_gradients(engine: CheckedEngine) -> str:
    forward, y, weights, _ = deep_network.deep_network()
    graph = dict(forward)
    match engine.answer(graph, y, list(weights)):
        case [dict(built), order]:
            for weight in weights:
                expect(weight in built, f"Your dict has no gradient for `{weight}`.")
            gradients = {weight: built[weight] for weight in weights}
        case other:
            raise Failure(
                f"It should return a pair, a dict and a list, and returns {shown(other)}."
            )
    require_edges(graph, list(gradients.values()), "Your dict holds")
    graph = deep_network.with_our_kernels(graph, forward)
    peak = deep_network.peak_values(graph, gradients, order)
    first, *_, last = losses = deep_network.train(graph, gradients, order)
    figures = (
        f"Your peak is {peak:,} values. The target is at most {TARGET_VALUES}.\n"
        f"You fire {len(order):,} ops. The budget is {TARGET_OPS}.\n"
        f"Your gradients were right in all {len(losses)} training steps, and the loss fell from "
        f"{first:.2f} to {last:.2f}."
    )
    expect(peak <= TARGET_VALUES and len(order) <= TARGET_OPS, figures)
    return figures
