"""Building computes nothing."""

import operator
from typing import Any
from unittest.mock import Mock

import numpy as np

from minigraph import tf
from minigraph.analysis.recording import Recording
from minigraph.course.authoring import Lesson, Trial, expect, expect_equal, varied
from minigraph.engine.values import nest

lesson = Lesson("01-build-then-run")


@lesson.prediction(
    "What does `print(total)` show?",
    choices={
        "7": "That is what NumPy would do. But `tf.add` only records that there is a sum to do.",
        "7, wrapped up as a tensor": "That is what PyTorch and TensorFlow 2 would do. "
        "In TensorFlow 1, not even constants are added until you ask.",
        "a description with no 7 in it": "`total` names a result that nothing has computed yet.",
    },
    right="a description with no 7 in it",
)
def printing_a_tensor() -> str:
    shown = str(tf.add(tf.constant(3), tf.constant(4), name="total"))
    return shown if "7" in shown else "a description with no 7 in it"


@lesson.prediction(
    "Which of `total`, `product` and `answer` fire in `session.run(answer)`?",
    choices={
        "answer": "That would be true if `total` had kept its value from before. "
        "But a tensor never holds a value, so each run has to compute it.",
        "total, answer": "`answer` needs `total`, and nothing that was fetched needs `product`.",
        "total, product, answer": "That would be true if a run went through your lines in order. "
        "But it has only the graph, and no edge leads from `product` to `answer`.",
    },
    right="total, answer",
)
def what_one_fetch_fires() -> str:
    fired = []

    def noted(name: str, tensor: Any) -> Any:
        def note(value: Any) -> Any:
            fired.append(name)
            return value

        return tf.py_func(note, [tensor], tensor.dtype)

    a, b = tf.constant(3), tf.constant(4)
    total, _ = noted("total", a + b), noted("product", a * b)
    tf.Session().run(noted("answer", total * 6))
    return ", ".join(fired)


@lesson.prediction(
    "You run `square` with `x` fed as 5, and then again with no feed. What does the second give?",
    choices={
        "25": "That would be true if a feed were an assignment. But it lasts for just one run.",
        "0": "That would be true if a placeholder had a default. It has no value of its own.",
        "an error": "Every run that needs a placeholder has to feed it.",
    },
    right="an error",
)
def run_without_a_feed() -> Any:
    x = tf.placeholder(tf.int32, [])
    square, session = x * x, tf.Session()
    session.run(square, {x: 5})
    try:
        return session.run(square)
    except tf.errors.InvalidArgumentError:
        return "an error"


@lesson.prediction(
    "Starting from an empty graph, how many ops are there after `squares_the_slow_way`?",
    choices={
        "0": "That would be true if a run removed its ops. But running never changes the graph.",
        "2": "That would be true if a new `value` replaced the old one. "
        "The Python name gets a new tensor, and the old op stays in the graph.",
        "12": "Each of the six iterations builds a constant and a product.",
    },
    right="12",
)
def ops_after_a_python_loop() -> int:
    session = tf.Session()
    for number in range(6):
        value = tf.constant(number)
        session.run(value * value)
    return len(session.graph.get_operations())


@lesson.exercise(
    starter='''
        def to_fahrenheit(celsius):
            """A tensor for the same temperature in Fahrenheit."""
            ...
    ''',
    solution='''
        def to_fahrenheit(celsius):
            """A tensor for the same temperature in Fahrenheit."""
            return celsius * 1.8 + 32.0
    ''',
    wrong=[
        "def to_fahrenheit(celsius): return tf.constant(212.0)",
        "def to_fahrenheit(celsius): return tf.Session().run(celsius) * 1.8 + 32",
        "def to_fahrenheit(celsius): return tf.placeholder(tf.float32) * 1.8 + 32",
    ],
    hints=[
        "You need no session, and no new placeholder.",
        "`*` and `+` on a tensor build ops, and plain numbers become constants by themselves.",
    ],
)
def to_fahrenheit(answer: Any) -> None:
    for given in varied(100.0, -40.0, 20.0):
        wanted = given * 1.8 + 32
        with Trial(f"`celsius` fed as {given}") as trial:
            celsius = tf.placeholder(tf.float32, [], name="celsius")
            trial.run(answer(celsius), {celsius: given}, gives=wanted, what="the temperature")


@lesson.exercise(
    starter='''
        def roll_and_double(session, die):
            """One roll of the die, and twice that roll."""
            doubled = die * 2
            return session.run(die), session.run(doubled)
    ''',
    solution='''
        def roll_and_double(session, die):
            """One roll of the die, and twice that roll."""
            doubled = die * 2
            return session.run([die, doubled])
    ''',
    wrong=[
        "def roll_and_double(session, die): return 3, 6",
        "def roll_and_double(session, die): return die, die * 2",
        "def roll_and_double(session, die): return session.run(die), session.run(die) * 2",
    ],
    hints=[
        "How many runs are there, and how often does the die fire?",
        "One run can fetch a list of tensors.",
    ],
)
def roll_and_double(answer: Any) -> None:
    for rolls in varied([3, 5, 1], [6, 2, 4], draw=lambda dice: dice.sample(range(1, 7), 3)):
        with Trial(f"a die whose next rolls are {rolls}"), tf.Session() as session:
            loaded = tf.FIFOQueue(len(rolls), tf.int32, shapes=[[]])
            session.run(loaded.enqueue_many([rolls]))
            session.run(loaded.close())
            pair = answer(session, loaded.dequeue(name="die"))
            expect_equal(pair, [rolls[0], 2 * rolls[0]], "what you returned")


@lesson.exercise(
    starter='''
        def cubes_of(session, numbers):
            """A list with the cube of each whole number."""
            cubes = []
            for number in numbers:
                x = tf.constant(number)
                cubes.append(session.run(x * x * x))
            return cubes
    ''',
    solution='''
        def cubes_of(session, numbers):
            """A list with the cube of each whole number."""
            x = tf.placeholder(tf.int32, [])
            cube = x * x * x
            return [session.run(cube, {x: number}) for number in numbers]
    ''',
    wrong=[
        "def cubes_of(session, numbers): return [number**3 for number in numbers]",
        """
        def cubes_of(session, numbers):
            x = tf.placeholder(tf.int32, [])
            return [session.run(x * x * x, {x: number}) for number in numbers]
        """,
    ],
    hints=[
        "Which parts of the loop build ops? There is more than `tf.constant`.",
        "Build a placeholder and its cube before the loop. In the loop, only run and feed.",
    ],
)
def cubes_of(answer: Any) -> None:
    sizes = []
    for numbers in varied([2, 3], [5, -1, 0, 4, 10, 7]):
        with Trial(f"the numbers {numbers}"), tf.Session() as session, Recording() as recording:
            cubes = answer(session, list(numbers))
            expect_equal(cubes, [number**3 for number in numbers], "the list of cubes")
            expect(recording.runs, "Nothing was run. Let the session do the arithmetic.")
            expect(
                _computed_numbers(recording) >= set(map(int, cubes)) - {*numbers, 3},
                "The cubes are right, but no op computed them. Feed the numbers as they are.",
            )
            sizes.append(len(session.graph.get_operations()))
    expect(
        sizes[0] == sizes[1],
        f"The cubes are right, but two numbers leave {sizes[0]} ops in the graph, "
        f"and six leave {sizes[1]}.",
    )


def _computed_numbers(recording: Recording) -> set[Any]:
    """Return the numbers that the runs gave, except those that were fed or are constants."""

    def numbers(values: Any) -> set[Any]:
        return {number for value in nest.flatten(values) for number in np.ravel(value).tolist()}

    ops = [op for graph in recording.graphs for op in graph.get_operations()]
    constants = [op.get_attr("value") for op in ops if op.type == "Const"]
    fed = [list(run.request.feeds.values()) for run in recording.runs]
    return numbers([run.value for run in recording.runs]) - numbers([constants, fed])


@lesson.exercise(
    starter='''
        def evaluate_once(tensor, feeds, kernels):
            """The tensor's value. `kernels` has a function for each type of op but "Const"."""
            ...
    ''',
    solution='''
        def evaluate_once(tensor, feeds, kernels):
            """The tensor's value. `kernels` has a function for each type of op but "Const"."""
            known = dict(feeds)

            def value_of(wanted):
                op = wanted.op
                if wanted not in known and op.type == "Const":
                    known[wanted] = op.get_attr("value")
                elif wanted not in known:
                    known[wanted] = kernels[op.type](*map(value_of, op.inputs))
                return known[wanted]

            return value_of(tensor)
    ''',
    wrong=[
        """
        def evaluate_once(tensor, feeds, kernels):
            if tensor in feeds:
                return feeds[tensor]
            if tensor.op.type == "Const":
                return tensor.op.get_attr("value")
            inputs = [evaluate_once(x, feeds, kernels) for x in tensor.op.inputs]
            return kernels[tensor.op.type](*inputs)
        """,
        """
        def evaluate_once(tensor, feeds, kernels, known={}):
            if tensor.op.type == "Const":
                return tensor.op.get_attr("value")
            if tensor not in feeds and tensor not in known:
                inputs = [evaluate_once(x, feeds, kernels) for x in tensor.op.inputs]
                known[tensor] = kernels[tensor.op.type](*inputs)
            return feeds[tensor] if tensor in feeds else known[tensor]
        """,
        """
        def evaluate_once(tensor, feeds, kernels):
            if tensor.op.type == "Const":
                return tensor.op.get_attr("value")
            if tensor not in feeds:
                inputs = [evaluate_once(x, feeds, kernels) for x in tensor.op.inputs]
                feeds[tensor] = kernels[tensor.op.type](*inputs)
            return feeds[tensor]
        """,
        """
        def evaluate_once(tensor, feeds, kernels):
            by_type = {"Placeholder": next(iter(feeds.values()))}

            def value_of(wanted):
                op = wanted.op
                if op.type == "Const":
                    return op.get_attr("value")
                if op.type not in by_type:
                    by_type[op.type] = kernels[op.type](*map(value_of, op.inputs))
                return by_type[op.type]

            return value_of(tensor)
        """,
        "def evaluate_once(tensor, feeds, kernels): return tf.Session().run(tensor, feeds)",
    ],
    hints=[
        "Start from `evaluate`. It needs a way to remember the values that it has computed.",
        "`feeds` is already a dictionary of tensors whose values are known. Add to a copy of it.",
        "Make the copy once, and do the recursion in an inner function that shares it.",
    ],
)
def evaluate_once(answer: Any) -> None:
    with Trial("s = x + 1, t = x + 2 and y = s * t + s, in a graph that also has x * x"):
        x = tf.placeholder(tf.int32, [], name="x")
        s, t = tf.add(x, 1, name="s"), tf.add(x, 2, name="t")
        tf.multiply(x, x, name="unneeded")
        y = tf.add(tf.multiply(s, t), s, name="y")
        for number in varied(4, -4):
            wanted = (number + 1) * (number + 3)
            add, multiply = Mock(wraps=operator.add), Mock(wraps=operator.mul)
            feeds = {x: number}
            value = answer(y, feeds, {"Add": add, "Mul": multiply})
            expect_equal(value, wanted, f"with x fed as {number}, y")
            expect_equal(add.call_count, 3, "the number of calls of the `Add` kernel")
            expect_equal(multiply.call_count, 1, "the number of calls of the `Mul` kernel")
            expect(feeds == {x: number}, "You changed the caller's `feeds`. Work on a copy.")
