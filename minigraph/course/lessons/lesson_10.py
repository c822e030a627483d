"""Where an op is built decides when it runs."""

from collections.abc import Callable
from random import Random
from typing import Any

from minigraph import tf
from minigraph.course.authoring import Lesson, Trial, varied
from minigraph.course.inputs import between, like
from minigraph.course.random_runs import Scenario, compare_runs, solution_of

lesson = Lesson("10-both-branches")


def _score_after_a_win(choose: Callable[[Any, Any, Any], Any]) -> str:
    """Return the score. `choose` is given the condition, and two updates that are built already."""
    won, wins, losses = tf.placeholder(tf.bool, []), tf.Variable(0), tf.Variable(0)
    trial = Trial()
    trial.run(choose(won, wins.assign_add(1), losses.assign_add(1)), {won: True})
    ((win_count, loss_count),) = trial.run([wins, losses])
    return f"wins {win_count}, losses {loss_count}"


@lesson.prediction(
    "After one run of `built_before` with `won` true, what is the score?",
    choices={
        "wins 1, losses 0": "That would be true if naming an op in a branch put it in the branch. "
        "On which line is `count_loss` built?",
        "wins 1, losses 1": "Both updates are built before the `cond`, and it needs them both.",
        "wins 0, losses 0": "That would be true if the updates were pruned. "
        "But the result of the `cond` depends on them.",
    },
    right="wins 1, losses 1",
)
def score_after_one_win() -> str:
    return _score_after_a_win(lambda won, win, loss: tf.cond(won, lambda: win, lambda: loss))


@lesson.prediction(
    "After one run of `identity_inside` with `won` true, what is the score?",
    choices={
        "wins 1, losses 0": "That would be true if skipping an op also skipped its inputs. "
        "Only what comes after a Switch can be dead.",
        "wins 1, losses 1": "The identities are in the branches. The updates are still outside.",
        "wins 2, losses 1": "That would be true if the identity ran its input a second time. "
        "Outside a loop, an op fires at most once in a run.",
    },
    right="wins 1, losses 1",
)
def score_with_identities() -> str:
    return _score_after_a_win(
        lambda won, win, loss: tf.cond(won, lambda: tf.identity(win), lambda: tf.identity(loss))
    )


@lesson.prediction(
    "After one run of `with_where` with `won` true, what is the score?",
    choices={
        "wins 1, losses 0": "That would be true if `tf.where` had branches. "
        "But it is given tensors, not functions, so it cannot change how they are built.",
        "wins 1, losses 1": "`tf.where` waits for all its inputs, like any ordinary op.",
    },
    right="wins 1, losses 1",
)
def score_with_where() -> str:
    return _score_after_a_win(tf.where)


def _queue_of(numbers: list[int], trial: Trial, name: str) -> Any:
    queue = tf.FIFOQueue(len(numbers), tf.int32, shapes=[[]], name=name)
    trial.run(queue.enqueue_many([numbers]))
    return queue


def _queue_scenario(build: Any, request: Any, values: Any, result: str) -> Scenario:
    """Return a scenario in which the answer takes from a queue that is refilled now and then."""
    queue = tf.FIFOQueue(9, tf.int32, shapes=[[]], name="queue")
    items = tf.placeholder(tf.int32, [3], name="items")
    return Scenario(
        "a queue that is empty at first",
        results={result: build(queue, request), "the queue's size": queue.size()},
        effects={"`enqueue_many`": queue.enqueue_many([items])},
        vary={request: values, items: [0, 0, 0]},
        first="`enqueue_many`",
    )


@lesson.exercise(
    starter='''
        def job_if_wanted(jobs, wanted):
            """The next job if `wanted` is true. Otherwise -1, and no job is taken."""
            job = jobs.dequeue()
            return tf.cond(wanted, lambda: job, lambda: tf.constant(-1))
    ''',
    solution='''
        def job_if_wanted(jobs, wanted):
            """The next job if `wanted` is true. Otherwise -1, and no job is taken."""
            return tf.cond(wanted, lambda: jobs.dequeue(), lambda: tf.constant(-1))
    ''',
    wrong=[
        "def job_if_wanted(jobs, wanted): return tf.where(wanted, jobs.dequeue(), -1)",
        """
        def job_if_wanted(jobs, wanted):
            job = jobs.dequeue()
            return tf.cond(wanted, lambda: job + 0, lambda: tf.constant(-1))
        """,
    ],
    hints=[
        "Does the dequeue fire in a run where `wanted` is false?",
        "The call that builds the dequeue must happen while `tf.cond` is calling your function.",
    ],
)
def job_if_wanted(answer: Any) -> None:
    for numbers, requests in varied(
        ([11, 12, 13], [False, True, True]),
        ([7], [True, False]),
        draw=lambda x: (like([0] * 4, x), like([True] * 4, x)),
    ):
        with Trial(f"the jobs {numbers}, and `wanted` fed as {requests} in turn") as trial:
            wanted = tf.placeholder(tf.bool, [], name="wanted")
            job = answer(_queue_of(numbers, trial, "jobs"), wanted)
            waiting = iter(numbers)
            for turn, request in enumerate(requests, 1):
                right = next(waiting) if request else -1
                trial.run(job, {wanted: request}, gives=right, what=f"the job on turn {turn}")

    def scenario(build: Any, random: Random) -> Scenario:
        wanted = tf.placeholder(tf.bool, [], name="wanted")
        return _queue_scenario(build, wanted, True, "the job")

    compare_runs(answer, solution_of(job_if_wanted), scenario)


@lesson.exercise(
    starter='''
        def lookup_or_default(table, index, default):
            """table[index], or `default` where the index is negative or too big."""
            ...
    ''',
    solution='''
        def lookup_or_default(table, index, default):
            """table[index], or `default` where the index is negative or too big."""
            inside = tf.logical_and(index >= 0, index < tf.size(table))
            return tf.cond(inside, lambda: table[index], lambda: default)
    ''',
    wrong=[
        """
        def lookup_or_default(table, index, default):
            inside = tf.logical_and(index >= 0, index < tf.size(table))
            return tf.where(inside, table[index], default)
        """,
        """
        def lookup_or_default(table, index, default):
            return tf.cond(index < tf.size(table), lambda: table[index], lambda: default)
        """,
        """
        def lookup_or_default(table, index, default):
            inside = tf.logical_and(index >= 0, index < 3)
            return tf.cond(inside, lambda: table[index], lambda: default)
        """,
    ],
    hints=[
        "The lookup is an op, and it fails if it fires with a bad index.",
        "Build the condition outside the `cond`, and the lookup inside.",
    ],
)
def lookup_or_default(answer: Any) -> None:
    for table, default in varied(([5, 8, 13], 0), ([4, 2, 9, 6], -1)):
        with Trial(f"the table {table} and the default {default}") as trial:
            index = tf.placeholder(tf.int32, [], name="index")
            found = answer(tf.constant(table, name="table"), index, tf.constant(default))
            for position in *range(len(table) + 3), -1, -2, -len(table) - 1, 1000, -1000:
                right = table[position] if 0 <= position < len(table) else default
                trial.run(found, {index: position}, gives=right, what=f"the entry at {position}")


@lesson.exercise(
    starter='''
        def sum_of_next(queue, n):
            """The sum of the next n numbers, which a run takes out of the queue."""
            number = queue.dequeue()

            def body(k, total):
                return k + 1, total + number

            return tf.while_loop(lambda k, total: k < n, body, [0, 0])[1]
    ''',
    solution='''
        def sum_of_next(queue, n):
            """The sum of the next n numbers, which a run takes out of the queue."""

            def body(k, total):
                return k + 1, total + queue.dequeue()

            return tf.while_loop(lambda k, total: k < n, body, [0, 0])[1]
    ''',
    wrong=[
        """
        def sum_of_next(queue, n):
            number = queue.dequeue()
            body = lambda k, total: (k + 1, total + tf.identity(number))
            return tf.while_loop(lambda k, total: k < n, body, [0, 0])[1]
        """,
        "def sum_of_next(queue, n): return queue.dequeue() + queue.dequeue()",
    ],
    hints=[
        "How often does an op fire that is built before the loop?",
        "An op fires once in each iteration if `body` builds it.",
    ],
)
def sum_of_next(answer: Any) -> None:
    for numbers, counts in varied(
        ([1, 20, 300, 4000], [3, 1]),
        ([5, 7, 9], [0, 2]),
        draw=lambda x: (like([0] * 5, x), x.sample(range(4), 2)),
    ):
        with Trial(f"the queue {numbers}, and `n` fed as {counts} in turn") as trial:
            n = tf.placeholder(tf.int32, [], name="n")
            total = answer(_queue_of(numbers, trial, "queue"), n)
            waiting = iter(numbers)
            for count in counts:
                right = sum(next(waiting) for _ in range(count))
                trial.run(total, {n: count}, gives=right, what=f"the sum of the next {count}")

    def scenario(build: Any, random: Random) -> Scenario:
        n = tf.placeholder(tf.int32, [], name="n")
        return _queue_scenario(build, n, between(0, 3), "the sum")

    compare_runs(answer, solution_of(sum_of_next), scenario)


@lesson.exercise(
    starter='''
        def try_withdrawal(balance, refusals, amount):
            """True, with the amount taken from `balance`. Or False, with 1 added to `refusals`."""
            ...
    ''',
    solution='''
        def try_withdrawal(balance, refusals, amount):
            """True, with the amount taken from `balance`. Or False, with 1 added to `refusals`."""

            def pay():
                with tf.control_dependencies([balance.assign_sub(amount)]):
                    return tf.constant(True)

            def refuse():
                with tf.control_dependencies([refusals.assign_add(1)]):
                    return tf.constant(False)

            return tf.cond(balance >= amount, pay, refuse)
    ''',
    wrong=[
        """
        def try_withdrawal(balance, refusals, amount):
            enough = balance >= amount
            tf.cond(enough, lambda: balance.assign_sub(amount), lambda: refusals.assign_add(1))
            return enough
        """,
        """
        def try_withdrawal(balance, refusals, amount):
            pay, refuse = balance.assign_sub(amount), refusals.assign_add(1)
            enough = balance >= amount
            with tf.control_dependencies([tf.cond(enough, lambda: pay, lambda: refuse)]):
                return tf.identity(enough)
        """,
        """
        def try_withdrawal(balance, refusals, amount):
            def pay():
                with tf.control_dependencies([balance.assign_sub(amount)]):
                    return True

            def refuse():
                with tf.control_dependencies([refusals.assign_add(1)]):
                    return False

            return tf.cond(balance >= amount, pay, refuse)
        """,
    ],
    hints=[
        "Write each branch as a `def`, and build its update there.",
        "Each branch's result must wait for that branch's update, by a control edge.",
        "A plain `True` builds no op for a block to affect. `tf.constant(True)` does.",
    ],
)
def try_withdrawal(answer: Any) -> None:
    for start, amounts in varied((100, [30, 80, 70]), (5, [6, 2])):
        with Trial(f"a balance of {start}, and the amounts {amounts} in turn") as trial:
            balance, refusals = tf.Variable(start, name="balance"), tf.Variable(0, name="refusals")
            amount = tf.placeholder(tf.int32, [], name="amount")
            paid = answer(balance, refusals, amount)
            left, refused = start, 0
            for asked in amounts:
                enough = left >= asked
                left, refused = (left - asked, refused) if enough else (left, refused + 1)
                trial.run(paid, {amount: asked}, gives=enough, what=f"the reply to {asked}")
                what = f"after the request for {asked}, `[balance, refusals]`"
                trial.run([balance, refusals], gives=[left, refused], what=what)

    def scenario(build: Any, random: Random) -> Scenario:
        balance, refusals = tf.Variable(9, name="balance"), tf.Variable(0, name="refusals")
        amount = tf.placeholder(tf.int32, [], name="amount")
        return Scenario(
            "a balance of 9 and no refusals",
            results={"the reply": build(balance, refusals, amount)},
            vary={balance: between(0, 20), refusals: between(0, 20), amount: between(0, 12)},
        )

    compare_runs(answer, solution_of(try_withdrawal), scenario)
