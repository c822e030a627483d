"""A variable is storage plus ops."""

from random import Random
from typing import Any

from minigraph import tf
from minigraph.course.authoring import Lesson, Trial, expect, varied
from minigraph.course.expectations import same
from minigraph.course.inputs import like
from minigraph.course.random_runs import InTurn, Scenario, compare_runs, solution_of
from minigraph.engine.graph.traversal import ancestors

lesson = Lesson("02-variable-or-constant")


def _program() -> tuple[Any, Any]:
    weights = tf.Variable([1.0, 2.0])
    return weights, tf.add(weights, tf.constant([10.0, 20.0]))


def _whole_numbers(array: Any) -> list[int]:
    return [int(number) for number in array]


@lesson.prediction(
    "How many ops are in the graph now?",
    choices={
        "3": "That would be one op for each line. But a variable has to be filled and read, "
        "and in a graph only an op can do either.",
        "4": "The starting numbers do get an op of their own. "
        "But what puts them into the variable, and what takes them out?",
        "6": "One for the constant, one for the sum, and four for the variable.",
    },
    right="6",
)
def ops_in_three_lines() -> int:
    _, y = _program()
    return len(y.graph.get_operations())


@lesson.prediction(
    "In a new session, what does `session.run(y)` give?",
    choices={
        "[11, 22]": "That would be true if `tf.Variable` had stored its numbers. "
        "It only built an op that can store them. Does `y` need that op?",
        "[10, 20]": "That would be true if storage started as zeros. It starts with nothing in it.",
        "an error": "The storage is empty until `W/Assign` fires, and `y` does not need that op.",
    },
    right="an error",
)
def first_run_of_a_variable() -> Any:
    _, y = _program()
    try:
        return _whole_numbers(tf.Session().run(y))
    except tf.errors.FailedPreconditionError:
        return "an error"


@lesson.prediction(
    "`bump` adds 100. What does `session.run([W.value(), bump])` give for `W.value()`?",
    choices={
        "[1, 2]": "That would be true if `W/read` made a copy before the write. It makes none.",
        "[101, 102]": "The read points at the same numbers that `bump` overwrites.",
        "either, depending on which op fires first": "No edge orders the two ops. "
        "But the order would matter only if `W/read` made a copy.",
    },
    right="[101, 102]",
)
def read_beside_a_write() -> Any:
    weights, _ = _program()
    ((read, _),) = Trial().run([weights.value(), tf.assign_add(weights, [100.0, 100.0])])
    return _whole_numbers(read)


@lesson.prediction(
    "After `bump` has run in the first session, what is `W` in the second?",
    choices={
        "[1, 2]": "The sessions share the graph, but each has its own storage.",
        "[101, 102]": "That would be true if the numbers were in the graph, or in the Python "
        "object `W`. Both only describe the storage.",
        "an error": "Any number of sessions can run one graph, and this one was initialized too.",
    },
    right="[1, 2]",
)
def variable_in_a_second_session() -> Any:
    weights, _ = _program()
    with tf.Session() as first, tf.Session() as second:
        first.run(weights.initializer)
        second.run(weights.initializer)
        first.run(tf.assign_add(weights, [100.0, 100.0]))
        return _whole_numbers(second.run(weights))


@lesson.exercise(
    starter='''
        def piggy_bank(coin):
            """The savings so far. Each run of it adds `coin` to them."""
            savings = tf.Variable(0, name="savings")
            return savings + coin
    ''',
    solution='''
        def piggy_bank(coin):
            """The savings so far. Each run of it adds `coin` to them."""
            savings = tf.Variable(0, name="savings")
            return tf.assign_add(savings, coin)
    ''',
    wrong=[
        "def piggy_bank(coin): return tf.assign(tf.Variable(0), coin)",
        "def piggy_bank(coin): return tf.assign_add(tf.Variable(0), 5)",
        """
        def piggy_bank(coin):
            savings = tf.Variable(0)
            tf.assign_add(savings, coin)
            return savings
        """,
    ],
    hints=[
        "`savings + coin` reads the storage. Does any op write to it?",
        "Return an op that adds to the storage itself.",
    ],
)
def piggy_bank(answer: Any) -> None:
    for coins in varied([5, 10, 2], [1, -20, 50]):
        with Trial(f"the coins {coins}") as trial:
            coin = tf.placeholder(tf.int32, [], name="coin")
            savings = answer(coin)
            for count, value in enumerate(coins, start=1):
                what = f"after {coins[:count]}, the total"
                trial.run(savings, {coin: value}, gives=sum(coins[:count]), what=what)

    def scenario(build: Any, random: Random) -> Scenario:
        coin = tf.placeholder(tf.int32, [], name="coin")
        return Scenario("a new bank", results={"the total": build(coin)}, vary={coin: 0})

    compare_runs(answer, solution_of(piggy_bank), scenario)


@lesson.exercise(
    starter='''
        def line_with_init(x):
            """An op that initializes the variables, and the tensor 2x + 1."""
            slope = tf.Variable(2.0, name="slope")
            init = tf.global_variables_initializer()
            line = slope * x + tf.Variable(1.0, name="offset")
            return init, line
    ''',
    solution='''
        def line_with_init(x):
            """An op that initializes the variables, and the tensor 2x + 1."""
            slope = tf.Variable(2.0, name="slope")
            line = slope * x + tf.Variable(1.0, name="offset")
            init = tf.global_variables_initializer()
            return init, line
    ''',
    wrong=[
        "def line_with_init(x): return tf.no_op(), 2.0 * x + 1.0",
        """
        def line_with_init(x):
            slope, offset = tf.Variable(2.0), tf.Variable(1.0)
            return offset.initializer, slope * x + offset
        """,
    ],
    hints=[
        "Which variables exist at the moment when `init` is built?",
        "Build `init` after the last variable.",
    ],
)
def line_with_init(answer: Any) -> None:
    with Trial("a new session that runs `init` and then `line`", initialize=False) as trial:
        x = tf.placeholder(tf.float32, [], name="x")
        init, line = answer(x)
        expect(len(tf.global_variables()) >= 2, "Keep both `slope` and `offset` as variables.")
        trial.run(init)
        for number in varied(0.0, 3.0, -1.5):
            trial.run(line, {x: number}, gives=2 * number + 1, what=f"at x = {number}, `line`")

    def scenario(build: Any, random: Random) -> Scenario:
        x = tf.placeholder(tf.float32, [], name="x")
        init, line = build(x)
        slope, offset = (_variable_holding(value, init, line) for value in (2, 1))
        return Scenario(
            "other values in your two variables",
            results={"`line`": line},
            vary={x: 0.0, slope: 0, offset: 0},
            setup=init,
        )

    compare_runs(answer, solution_of(line_with_init), scenario)


def _variable_holding(value: float, init: Any, line: Any) -> Any:
    """Find one of the answer's variables by its value, since the student may have renamed it."""
    session, used = tf.Session(), set(ancestors([line.op]))
    session.run(init)
    variables = [x for x in tf.global_variables() if x.op in used]
    found = [x for x in variables if same(session.run(x), value)]
    expect(
        found,
        f"`line` reads no variable that holds {value}. Compute it from `slope` and `offset`.",
    )
    return found[0]


@lesson.exercise(
    starter='''
        def lap_counter(start):
            """The pair `tick, reset`."""
            ...
    ''',
    solution='''
        def lap_counter(start):
            """The pair `tick, reset`."""
            laps = tf.Variable(start, name="laps")
            return tf.assign_add(laps, 1), laps.initializer
    ''',
    wrong=[
        """
        def lap_counter(start):
            laps = tf.Variable(start)
            return tf.assign_add(laps, 1), tf.global_variables_initializer()
        """,
        """
        def lap_counter(start):
            laps = tf.Variable(start)
            return tf.assign_add(laps, 1), tf.assign(laps, 0)
        """,
        """
        def lap_counter(start):
            laps = tf.Variable(start)
            return tf.assign_add(laps, 1), laps.initial_value
        """,
    ],
    hints=[
        "You need one variable, and two ops that write to it.",
        "One of the variable's own four ops already does what `reset` must do.",
    ],
)
def lap_counter(answer: Any) -> None:
    for start in varied(0, 40):
        with Trial(f"two counters that start at {start}") as trial:
            (other_tick, _), (tick, reset) = answer(start), answer(start)
            trial.run(tick, gives=start + 1, what="the first tick")
            trial.run(tick, gives=start + 2, what="the second tick")
            trial.run(other_tick, gives=start + 1, what="the other counter's first tick")
            trial.run(reset)
            trial.run(tick, gives=start + 1, what="the tick after a reset")
            advice = "Only the counter that was reset should start again."
            trial.run(other_tick, gives=start + 2, what="the other's second tick", advice=advice)

    def scenario(build: Any, random: Random) -> Scenario:
        start = like(0, random)
        (tick, reset), (other_tick, _) = build(start), build(start)
        return Scenario(
            f"two counters that start at {start}",
            results={"`tick`": tick, "the other counter's `tick`": other_tick},
            effects={"`reset`": reset},
        )

    compare_runs(answer, solution_of(lap_counter), scenario)


@lesson.exercise(
    starter='''
        def trade_places(a, b):
            """Ops that swap `a` and `b` when they are run one after another."""
            old_a = a.value()
            return [tf.assign(a, b), tf.assign(b, old_a)]
    ''',
    solution='''
        def trade_places(a, b):
            """Ops that swap `a` and `b` when they are run one after another."""
            old_a = tf.Variable(0.0, name="old_a")
            return [tf.assign(old_a, a), tf.assign(a, b), tf.assign(b, old_a)]
    ''',
    wrong=[
        """
        def trade_places(a, b):
            old_a = a + 0
            return [old_a, tf.assign(a, b), tf.assign(b, old_a)]
        """,
        "def trade_places(a, b): return [tf.assign(a, b), tf.assign(b, a.initial_value)]",
        "def trade_places(a, b): return [[tf.assign(a, b), tf.assign(b, a)]]",
    ],
    hints=[
        "`old_a` is a tensor, so each run computes it again. What does it give in the second?",
        "The old value has to last from one run to a later one. What can do that?",
        "Make a third variable, and start your list with an op that saves `a` in it.",
    ],
)
def trade_places(answer: Any) -> None:
    for left, right in varied((1.0, 2.0), (-7.5, 30.0)):
        with Trial(f"a = {left} and b = {right}") as trial:
            a, b = tf.Variable(left, name="a"), tf.Variable(right, name="b")
            ops = answer(a, b)
            expect(isinstance(ops, list | tuple), "Return a list of ops, one for each run.")
            for when, wanted in ("one swap", [right, left]), ("two swaps", [left, right]):
                for op in ops:
                    trial.run(op)
                trial.run([a, b], gives=wanted, what=f"after {when}, `[a, b]`")

    def scenario(build: Any, random: Random) -> Scenario:
        a, b = tf.Variable(1.0, name="a"), tf.Variable(2.0, name="b")
        swap = InTurn(build(a, b))
        return Scenario("a = 1.0 and b = 2.0", effects={"your swap": swap}, vary={a: 0.0, b: 0.0})

    compare_runs(answer, solution_of(trade_places), scenario)
