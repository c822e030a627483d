"""Iterations overlap."""

from itertools import accumulate
from random import Random
from typing import Any

from minigraph import tf
from minigraph.analysis.explore import explore
from minigraph.course.authoring import Lesson, Trial, expect, varied
from minigraph.course.inputs import like
from minigraph.course.random_runs import Scenario, compare_runs, solution_of
from minigraph.engine.graph.structure import loop_of

lesson = Lesson("09-slices-and-overlapping-iterations")

SEARCH_SECONDS = 300  # enough for a busy machine, so that the count is never cut short


def _series() -> Any:
    return tf.Variable([1, 1] + [0] * 9)


def _results_of_the_race(**options: Any) -> int:
    def body(i: Any, _: Any) -> Any:
        return i + 1, series[i].assign(series[i - 1] + series[i - 2])

    series, session = _series(), tf.Session()
    _, result = tf.while_loop(lambda i, _: i < 11, body, [2, series], **options)
    session.run(series.initializer)
    return len(explore(session, result, max_seconds=SEARCH_SECONDS).outcomes)


def _length() -> Any:
    return tf.placeholder(tf.int32, [], name="n")


def _loop_over_a_variable(build: Any, random: Random) -> Scenario:
    start = like([0] * 3, random)
    values, n = tf.Variable(start, name="values"), _length()
    return Scenario(
        f"`values` starting at {start}",
        effects={"your loop": build(values, n)},
        vary={values: start, n: lambda _: len(start)},
    )


@lesson.prediction(
    "The loop gave the right numbers. What is the last element of the variable `series` now?",
    choices={
        "0": "The loop read the variable for its starting value, and no op wrote to it.",
        "89": "That would be true if a loop wrote its result back to the variable that it began "
        "from. But `s + ...` allocates a new buffer, and nothing here assigns.",
    },
    right="0",
)
def series_after_one_hot_updates() -> Any:
    def body(i: Any, s: Any) -> Any:
        return i + 1, s + tf.one_hot(i, 11, dtype=tf.int32) * (s[i - 1] + s[i - 2])

    series, trial = _series(), Trial()
    trial.run(tf.while_loop(lambda i, s: i < 11, body, [2, series]))
    (only_result,) = trial.run(series[-1])
    return only_result


@lesson.prediction(
    "Over every schedule, how many different results can this loop give?",
    choices={
        "under 100": "That would be true if the seeds had seen most of them. "
        "But some results need many unlucky picks in a row, and random picks seldom make those.",
        "hundreds": "That would be true if an iteration had just one read that can come too early. "
        "It has two.",
        "thousands": "Two reads in an iteration can each come too early, and every wrong "
        "number is passed on.",
        "millions": "That would be true if each schedule had a result of its own. "
        "But most changes of order make no difference to any read.",
    },
    right="thousands",
)
def results_of_the_fibonacci_race() -> str:
    count = _results_of_the_race()
    floors = {"millions": 10**6, "thousands": 1000, "hundreds": 100, "under 100": 0}
    return next(words for words, floor in floors.items() if count >= floor)


@lesson.prediction(
    "How many results are possible with `parallel_iterations=2`?",
    choices={
        "1": "That would be true if neighbouring iterations were independent. "
        "But each reads what the one just before it writes.",
        "2": "That would be true if the race happened once. But every pair of neighbours has it.",
        "256": "The read of `series[i - 2]` is now safe, and that of `series[i - 1]` is not.",
        "4452": "That needs three iterations at once, so that both reads can come too early.",
    },
    right="256",
)
def two_iterations_at_once() -> int:
    return _results_of_the_race(parallel_iterations=2)


@lesson.exercise(
    starter="""
        def totals_in_place(values, n):
            def body(i, v):
                return i + 1, v[i].assign(v[i - 1] + v[i])

            return tf.while_loop(lambda i, v: i < n, body, [1, values])
    """,
    solution="""
        def totals_in_place(values, n):
            def body(i, _):
                write = values[i].assign(values[i - 1] + values[i])
                with tf.control_dependencies([write]):
                    return i + 1, write

            return tf.while_loop(lambda i, _: i < n, body, [1, values])
    """,
    wrong=[
        """
        def totals_in_place(values, n):
            def body(i, _):
                return i + 1, values[i].assign(values[i - 1] + values[i])

            return tf.while_loop(lambda i, _: i < n, body, [1, values])
        """,
        """
        def totals_in_place(values, n):
            def body(i, _):
                write = values[i].assign(values[i - 1] + values[i])
                return i + 1, write

            return tf.while_loop(lambda i, _: i < n, body, [1, values], parallel_iterations=2)
        """,
        """
        def totals_in_place(values, n):
            def body(i, _):
                write = values[i].assign(values[i - 1] + values[i])
                following = i + 1
                with tf.control_dependencies([write]):
                    return following, tf.identity(write)

            return tf.while_loop(lambda i, _: i < n, body, [1, values])
        """,
        "def totals_in_place(values, n): return tf.assign(values, [3, 4, 8])",
    ],
    hints=[
        "Only a slice of a variable can be assigned to. Which of `v` and `values` is one?",
        "Then, what does the next iteration's read of `values[i - 1]` wait for?",
        "It waits for the counter. So make the counter wait for the write.",
    ],
)
def totals_in_place(answer: Any) -> None:
    for start in varied([3, 1, 4], [2, 7, 1, 8], [5]):
        with Trial(f"`values` starting at {start}") as trial:
            # A length known to be 1 would broadcast, and so refuse a right functional update.
            values, n = tf.Variable(start, name="values", shape=[None]), _length()
            trial.run(answer(values, n), {n: len(start)})
            trial.run(values, gives=list(accumulate(start)), what="afterwards, `values`")

    compare_runs(answer, solution_of(totals_in_place), _loop_over_a_variable)


@lesson.exercise(
    starter='''
        def totals_by_value(values, n):
            """A tensor that gives the running totals of `values`."""
            ...
    ''',
    solution='''
        def totals_by_value(values, n):
            """A tensor that gives the running totals of `values`."""

            def body(i, totals):
                return i + 1, totals + tf.one_hot(i, n, dtype=tf.int32) * totals[i - 1]

            return tf.while_loop(lambda i, totals: i < n, body, [1, values])[1]
    ''',
    wrong=[
        """
        def totals_by_value(values, n):
            def body(i, totals):
                return i + 1, totals + tf.one_hot(i, n, dtype=tf.int32) * values[i - 1]

            return tf.while_loop(lambda i, totals: i < n, body, [1, values])[1]
        """,
        "def totals_by_value(values, n): return tf.constant([3, 4, 8])",
    ],
    hints=[
        "Answer 2 is one way, and `tf.scan` is another. Both carry what the next iteration needs.",
        "Start from `values`. In iteration `i`, add the total before it to place `i` alone.",
        "`tf.one_hot(i, n, dtype=tf.int32)` picks out place `i`. The loop returns all its loop "
        "variables, and you want only the vector.",
    ],
)
def totals_by_value(answer: Any) -> None:
    for numbers in varied([3, 1, 4], [2, 7, 1, 8, -2], [5]):
        with Trial(f"values = {numbers}") as trial:
            values, n = tf.placeholder(tf.int32, [None], name="values"), _length()
            totals = answer(values, n)
            expect(not tf.global_variables(), "Use no `tf.Variable`: let the loop carry the value.")
            feeds = {values: numbers, n: len(numbers)}
            trial.run(totals, feeds, gives=list(accumulate(numbers)), what="the result")


@lesson.exercise(
    starter="""
        def shift_left(values, n):
            def body(i, _):
                neighbour = values[i + 1]
                write = values[i].assign(neighbour)
                return i + 1, write

            return tf.while_loop(lambda i, _: i < n - 1, body, [0, values])
    """,
    solution="""
        def shift_left(values, n):
            def body(i, _):
                neighbour = values[i + 1]
                write = values[i].assign(neighbour)
                with tf.control_dependencies([neighbour]):
                    return i + 1, write

            return tf.while_loop(lambda i, _: i < n - 1, body, [0, values])
    """,
    wrong=[
        """
        def shift_left(values, n):
            def body(i, _):
                return i + 1, values[i].assign(values[i + 1])

            return tf.while_loop(lambda i, _: i < n - 1, body, [0, values], parallel_iterations=1)
        """,
        """
        def shift_left(values, n):
            def body(i, _):
                neighbour = values[i + 1]
                with tf.control_dependencies([neighbour]):
                    write = values[i].assign(neighbour)
                return i + 1, write

            return tf.while_loop(lambda i, _: i < n - 1, body, [0, values])
        """,
        "def shift_left(values, n): return tf.assign(values, [1, 4, 4])",
    ],
    hints=[
        "This time it is a write that comes too early. Whose number does it destroy?",
        "The next iteration must not write until this one has read.",
        "Every op of the next iteration needs the new counter. What should that wait for?",
    ],
)
def shift_left(answer: Any) -> None:
    for start in varied([3, 1, 4], [2, 7, 1, 8]):
        with Trial(f"`values` starting at {start}") as trial:
            values, n = tf.Variable(start, name="values"), _length()
            shift = answer(values, n)
            loops = [loop_of(op.context) for op in values.graph.get_operations()]
            expect(
                all(loop.parallel_iterations > 1 for loop in loops if loop),
                "Leave `parallel_iterations` alone, and find the edge that is missing.",
            )
            trial.run(shift, {n: len(start)})
            trial.run(values, gives=[*start[1:], start[-1]], what="afterwards, `values`")

    compare_runs(answer, solution_of(shift_left), _loop_over_a_variable)
