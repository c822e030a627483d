"""A loop variable is a value."""

import math
from random import Random
from typing import Any

from minigraph import tf
from minigraph.course.authoring import Lesson, Trial, expect, varied
from minigraph.course.inputs import between, like
from minigraph.course.random_runs import Scenario, compare_runs, solution_of

lesson = Lesson("08-scatter-update-in-a-loop")


def _length() -> Any:
    return tf.placeholder(tf.int32, [], name="n")


@lesson.prediction(
    "The loop made six iterations. How many items are in the Python list `given`?",
    choices={
        "0": "That would be true if the body were not called until a run. "
        "But a run fires ops, and something has to build them first.",
        "1": "`tf.while_loop` calls the body once, to build its ops. A run never calls it.",
        "6": "That would be true if each iteration called your Python function. "
        "But an iteration fires ops, and `given.append` is not one.",
    },
    right="1",
)
def calls_of_a_loop_body() -> int:
    given = []

    def body(i: Any, total: Any) -> Any:
        given.append(i)
        return i + 1, total + i

    tf.Session().run(tf.while_loop(lambda i, total: i < 6, body, [0, 0]))
    return len(given)


@lesson.prediction(
    "We call `fill(table)`, and run what it returns. When does it go wrong?",
    choices={
        "while building": "Building the loop calls the body, and its `t` is not a variable.",
        "during the run": "That would be true if only a run could tell what `t` is. "
        "But the body is called, and `tf.scatter_update` looks at `t`, before any run.",
        "never": "That would be true if `t` were another name for `table`, as in a Python call. "
        "But the loop reads `table`, and passes on only its value.",
    },
    right="while building",
)
def table_as_a_loop_variable() -> str:
    def body(i: Any, t: Any) -> Any:
        return i + 1, tf.scatter_update(t, i, i)

    table = tf.Variable([0] * 6)
    try:
        filled = tf.while_loop(lambda i, t: i < 6, body, [0, table])
    except AttributeError:
        return "while building"
    Trial().run(filled)
    return "never"


@lesson.prediction(
    "After one run of this loop, what does `table` hold?",
    choices={
        "[0 1 2 3 4 5]": "That would be true if an iteration fired every op of the body. "
        "But in a loop, as outside one, an op fires only if it is needed.",
        "[0 0 0 0 0 5]": "That would be true if the write ran once, with the last `i`. "
        "But what would make it run at all?",
        "[0 0 0 0 0 0]": "Nothing that the body returns needs the write, so it is pruned.",
    },
    right="[0 0 0 0 0 0]",
)
def scatter_with_no_edge() -> Any:
    def body(i: Any) -> Any:
        tf.scatter_update(table, i, i)
        return i + 1

    table, trial = tf.Variable([0] * 6), Trial()
    trial.run(tf.while_loop(lambda i: i < 6, body, [0]))
    (only_result,) = trial.run(table)
    return only_result


@lesson.prediction(
    "Over every schedule, how many different tables can a run of `[table, done]` give?",
    choices={
        "1": "The fetch holds the variable's own buffer, and is copied out when the run ends.",
        "2": "That would be true if the fetch copied the table, and the loop were a single step. "
        "Neither is true.",
        "6": "That would be true if the fetch copied the table at some moment during the loop. "
        "When does a fetch make its copy?",
    },
    right="1",
)
def table_fetched_beside_the_loop() -> int:
    def body(i: Any) -> Any:
        with tf.control_dependencies([tf.scatter_update(table, i, i)]):
            return i + 1

    table = tf.Variable([0] * 6)
    return len(Trial().run([table, tf.while_loop(lambda i: i < 6, body, [0])]))


@lesson.exercise(
    starter="""
        def write_squares(table, n):
            def body(i, t):
                return i + 1, tf.scatter_update(t, i, i * i)

            return tf.while_loop(lambda i, t: i < n, body, [0, table])
    """,
    solution="""
        def write_squares(table, n):
            def body(i):
                with tf.control_dependencies([tf.scatter_update(table, i, i * i)]):
                    return i + 1

            return tf.while_loop(lambda i: i < n, body, [0])
    """,
    wrong=[
        """
        def write_squares(table, n):
            def body(i):
                tf.scatter_update(table, i, i * i)
                return i + 1

            return tf.while_loop(lambda i: i < n, body, [0])
        """,
        """
        def write_squares(table, n):
            return tf.assign(table, [0, 1, 4, 9])
        """,
    ],
    hints=[
        "Which of `t` and `table` is a variable?",
        "Carry only `i`. Write to `table`, and build `i + 1` in a block that waits for the write.",
    ],
)
def write_squares(answer: Any) -> None:
    for size, count in (4, 4), (5, 3), (2, 0), (3, 1), (6, 5):
        with Trial(f"n = {count} and a table of {size} sevens") as trial:
            table, n = tf.Variable([7] * size, name="table"), _length()
            trial.run(answer(table, n), {n: count})
            wanted = [i * i if i < count else 7 for i in range(size)]
            trial.run(table, gives=wanted, what="afterwards, `table`")

    def scenario(build: Any, random: Random) -> Scenario:
        start = like([0] * 4, random)
        table, n = tf.Variable(start, name="table"), _length()
        return Scenario(
            f"`table` starting at {start}",
            effects={"your loop": build(table, n)},
            vary={table: start, n: between(0, 4)},
        )

    compare_runs(answer, solution_of(write_squares), scenario)


@lesson.exercise(
    starter="""
        def count_votes(tally, votes, n):
            def body(i):
                following = i + 1
                with tf.control_dependencies([tf.scatter_add(tally, votes[i], 1)]):
                    return following

            return tf.while_loop(lambda i: i < n, body, [0])
    """,
    solution="""
        def count_votes(tally, votes, n):
            def body(i):
                with tf.control_dependencies([tf.scatter_add(tally, votes[i], 1)]):
                    return i + 1

            return tf.while_loop(lambda i: i < n, body, [0])
    """,
    wrong=[
        """
        def count_votes(tally, votes, n):
            def body(i):
                with tf.control_dependencies([tf.scatter_update(tally, votes[i], 1)]):
                    return i + 1

            return tf.while_loop(lambda i: i < n, body, [0])
        """,
        """
        def count_votes(tally, votes, n):
            count = tf.scatter_add(tally, votes[0], 1)

            def body(i):
                with tf.control_dependencies([count]):
                    return i + 1

            return tf.while_loop(lambda i: i < n, body, [0])
        """,
    ],
    hints=[
        "A block puts its edge on the ops that are built inside it. Which are those?",
        "The new counter has to be built inside the block, not just returned from it.",
    ],
)
def count_votes(answer: Any) -> None:
    for start, cast in varied(([0, 0, 0], [2, 0, 2]), ([5, 1], [1, 1, 0, 1]), draw=_election):
        with Trial(f"the votes {cast} and `tally` starting at {start}") as trial:
            tally, n = tf.Variable(start, name="tally"), _length()
            trial.run(answer(tally, tf.constant(cast, name="votes"), n), {n: len(cast)})
            wanted = [earlier + cast.count(k) for k, earlier in enumerate(start)]
            trial.run(tally, gives=wanted, what="afterwards, `tally`")

    def scenario(build: Any, random: Random) -> Scenario:
        start, cast = _election(random)
        tally, n = tf.Variable(start, name="tally"), _length()
        return Scenario(
            f"the votes {cast} and `tally` starting at {start}",
            effects={"your loop": build(tally, tf.constant(cast, name="votes"), n)},
            vary={tally: lambda x: x.choices(range(9), k=4), n: lambda _: len(cast)},
        )

    compare_runs(answer, solution_of(count_votes), scenario)


@lesson.exercise(
    starter='''
        def looped_factorial(n):
            """A tensor that gives 1 * 2 * ... * n."""
            ...
    ''',
    solution='''
        def looped_factorial(n):
            """A tensor that gives 1 * 2 * ... * n."""

            def body(i, product):
                return i + 1, product * i

            _, product = tf.while_loop(lambda i, product: i <= n, body, [1, 1])
            return product
    ''',
    wrong=[
        """
        def looped_factorial(n):
            return tf.while_loop(lambda i, p: i < n, lambda i, p: (i + 1, p * i), [1, 1])[1]
        """,
        """
        def looped_factorial(n):
            product = tf.Variable(1)

            def body(i):
                with tf.control_dependencies([tf.assign(product, product * i)]):
                    return i + 1

            with tf.control_dependencies([tf.while_loop(lambda i: i <= n, body, [1])]):
                return product + 0
        """,
        "def looped_factorial(n): return tf.constant(24)",
    ],
    hints=[
        "Start from the first loop of this lesson.",
        "Carry a counter and a product, both from 1. The loop returns both; you return one.",
    ],
)
def looped_factorial(answer: Any) -> None:
    for number in 4, 0, 1, 2, 7, 10:
        with Trial(f"n = {number}") as trial:
            n = _length()
            product = answer(n)
            expect(not tf.global_variables(), "Use no `tf.Variable`: let the loop carry the value.")
            trial.run(product, {n: number}, gives=math.factorial(number), what="the product")


@lesson.exercise(
    starter="""
        def fill_then_sum(table, n):
            def body(i):
                with tf.control_dependencies([tf.scatter_update(table, i, i)]):
                    return i + 1

            done = tf.while_loop(lambda i: i < n, body, [0])
            total = tf.reduce_sum(table)
            with tf.control_dependencies([done]):
                return tf.identity(total)
    """,
    solution="""
        def fill_then_sum(table, n):
            def body(i):
                with tf.control_dependencies([tf.scatter_update(table, i, i)]):
                    return i + 1

            done = tf.while_loop(lambda i: i < n, body, [0])
            with tf.control_dependencies([done]):
                return tf.reduce_sum(table)
    """,
    wrong=[
        """
        def fill_then_sum(table, n):
            def body(i):
                with tf.control_dependencies([tf.scatter_update(table, i, i)]):
                    return i + 1

            return tf.reduce_sum(table) + 0 * tf.while_loop(lambda i: i < n, body, [0])
        """,
        "def fill_then_sum(table, n): return n * (n - 1) // 2",
    ],
    hints=[
        "The identity waits for the loop. But which op looks at the table's numbers?",
        "It is the sum that must wait for `done`.",
    ],
)
def fill_then_sum(answer: Any) -> None:
    for start, count in varied(
        ([0, 0, 0, 0], 4), ([9, 9, 9], 2), draw=lambda x: (like([0] * 4, x), x.randint(0, 3))
    ):
        with Trial(f"n = {count} and `table` starting at {start}") as trial:
            table, n = tf.Variable(start, name="table"), _length()
            wanted = [*range(count), *start[count:]]
            trial.run(answer(table, n), {n: count}, gives=sum(wanted), what="the sum")
            trial.run(table, gives=wanted, what="afterwards, `table`")

    def scenario(build: Any, random: Random) -> Scenario:
        start = like([0] * 4, random)
        table, n = tf.Variable(start, name="table"), _length()
        return Scenario(
            f"`table` starting at {start}",
            results={"the sum": build(table, n)},
            vary={table: start, n: between(0, 3)},
        )

    compare_runs(answer, solution_of(fill_then_sum), scenario)


def _election(random: Random) -> tuple[list[int], list[int]]:
    return random.choices(range(9), k=4), random.choices(range(4), k=random.randint(1, 3))
