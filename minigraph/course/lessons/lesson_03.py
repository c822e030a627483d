"""Unneeded ops never run."""

from random import Random
from typing import Any

from minigraph import tf
from minigraph.course.authoring import Lesson, Trial, expect, expect_equal, varied
from minigraph.course.inputs import between
from minigraph.course.random_runs import Scenario, compare_runs, solution_of
from minigraph.engine.graph.traversal import ancestors

lesson = Lesson("03-only-what-is-needed")


def _program() -> tuple[Any, Any, Any]:
    calls = tf.Variable(0)
    return calls, tf.assign_add(calls, 1), tf.constant(3.0) * 2


def _calls_after(runs: int, fetches: Any, calls: Any) -> Any:
    trial = Trial()
    for _ in range(runs):
        trial.run(fetches)
    (only_result,) = trial.run(calls)
    return only_result


@lesson.prediction(
    "After three runs of `double`, what does `calls` hold?",
    choices={
        "0": "`double` does not depend on `count`, so no run had a reason to fire it.",
        "1": "That would be true if `tf.assign_add` added when Python reached its line. "
        "But that line only builds an op.",
        "3": "That would be true if a run went through the whole program. "
        "But a run starts from what you fetch, not from the first line.",
    },
    right="0",
)
def unfetched_update() -> Any:
    calls, _, double = _program()
    return _calls_after(3, double, calls)


@lesson.prediction(
    "After three runs of `result`, what does `calls` hold?",
    choices={
        "0": "The block puts its edge on ops that are built inside it, and none is.",
        "1": "That would be true if entering the block ran `count`. But `with` runs no op.",
        "3": "That would be true if the block changed every tensor that is named inside it. "
        "Which new op does `result = double` build?",
    },
    right="0",
)
def nothing_built_in_the_block() -> Any:
    calls, count, double = _program()
    with tf.control_dependencies([count]):
        result = double
    return _calls_after(3, result, calls)


@lesson.prediction(
    "`left` and `right` both wait for `count`. What does `calls` hold after one run of both?",
    choices={
        "0": "That was true while nothing needed `count`. A control edge makes it needed.",
        "1": "However many ops need it, an op fires once in a run.",
        "2": "That would be true if an edge were a call. But it only says what must be done first.",
    },
    right="1",
)
def needed_twice() -> Any:
    calls, count, double = _program()
    with tf.control_dependencies([count]):
        left, right = double - 1, double + 1
    return _calls_after(1, [left, right], calls)


@lesson.exercise(
    starter='''
        def counted_square(x, calls):
            """x squared. Each run of it adds 1 to the variable `calls`."""
            tf.assign_add(calls, 1, name="count")
            return x * x
    ''',
    solution='''
        def counted_square(x, calls):
            """x squared. Each run of it adds 1 to the variable `calls`."""
            count = tf.assign_add(calls, 1, name="count")
            with tf.control_dependencies([count]):
                return x * x
    ''',
    wrong=[
        """
        def counted_square(x, calls):
            square = x * x
            with tf.control_dependencies([tf.assign_add(calls, 1)]):
                return square
        """,
        """
        def counted_square(x, calls):
            with tf.control_dependencies([tf.assign(calls, 1)]):
                return x * x
        """,
    ],
    hints=[
        "Follow the edges back from `x * x`. Do you ever reach `count`?",
        "Give the update a Python name, and build the product inside a block that waits for it.",
    ],
)
def counted_square(answer: Any) -> None:
    for start, number in varied((0, 3.0), (10, -1.5)):
        with Trial(f"x = {number} and `calls` starting at {start}") as trial:
            calls = tf.Variable(start, name="calls")
            x = tf.placeholder(tf.float32, [], name="x")
            square = answer(x, calls)
            for _ in range(2):
                trial.run(square, {x: number}, gives=number**2, what="the square")
            trial.run(calls, gives=start + 2, what="after two runs, `calls`")

    def scenario(build: Any, random: Random) -> Scenario:
        calls, x = tf.Variable(0, name="calls"), tf.placeholder(tf.float32, [], name="x")
        return Scenario(
            "`calls` starting at 0",
            results={"the square": build(x, calls)},
            vary={x: 0.0, calls: 0},
        )

    compare_runs(answer, solution_of(counted_square), scenario)


@lesson.exercise(
    starter='''
        def tracked(loss, total, count):
            """The loss. Each run of it adds the loss to `total` and 1 to `count`."""
            updates = [tf.assign_add(total, loss), tf.assign_add(count, 1)]
            with tf.control_dependencies(updates):
                return loss
    ''',
    solution='''
        def tracked(loss, total, count):
            """The loss. Each run of it adds the loss to `total` and 1 to `count`."""
            updates = [tf.assign_add(total, loss), tf.assign_add(count, 1)]
            with tf.control_dependencies(updates):
                return tf.identity(loss)
    ''',
    wrong=[
        """
        def tracked(loss, total, count):
            with tf.control_dependencies([tf.assign_add(count, 1)]):
                return tf.assign_add(total, loss)
        """,
        """
        def tracked(loss, total, count):
            same_loss = tf.identity(loss)
            with tf.control_dependencies([tf.assign_add(total, loss), tf.assign_add(count, 1)]):
                return same_loss
        """,
    ],
    hints=[
        "Which op is built inside the block?",
        "You need a new op whose value is the same as its input's.",
    ],
)
def tracked(answer: Any) -> None:
    for losses in varied([4.0, 2.0], [0.5, 1.0, 8.0]):
        with Trial(f"the losses {losses}") as trial:
            total, count = tf.Variable(0.0, name="total"), tf.Variable(0, name="count")
            loss = tf.placeholder(tf.float32, [], name="loss")
            result = answer(loss, total, count)
            for number in losses:
                trial.run(result, {loss: number}, gives=number, what="the tracked loss")
            trial.run(total, gives=sum(losses), what="at the end, `total`")
            trial.run(count, gives=len(losses), what="at the end, `count`")

    def scenario(build: Any, random: Random) -> Scenario:
        total, count = tf.Variable(0.0, name="total"), tf.Variable(0, name="count")
        loss = tf.placeholder(tf.float32, [], name="loss")
        return Scenario(
            "`total` and `count` starting at 0",
            results={"the tracked loss": build(loss, total, count)},
            vary={loss: 0.0, total: 0.0, count: between(0, 50)},
        )

    compare_runs(answer, solution_of(tracked), scenario)


@lesson.exercise(
    starter='''
        def ops_needed(op):
            """The set of ops that fire when `op` is fetched, itself among them."""
            ...
    ''',
    solution='''
        def ops_needed(op):
            """The set of ops that fire when `op` is fetched, itself among them."""
            needed = {op}
            for earlier in [tensor.op for tensor in op.inputs] + list(op.control_inputs):
                needed |= ops_needed(earlier)
            return needed
    ''',
    wrong=[
        """
        def ops_needed(op):
            return {op}.union(*(ops_needed(tensor.op) for tensor in op.inputs))
        """,
        """
        def ops_needed(op):
            return {op, *(tensor.op for tensor in op.inputs), *op.control_inputs}
        """,
        """
        def ops_needed(op):
            return set(op.graph.get_operations())
        """,
    ],
    hints=[
        "An op needs the ops just before it, and whatever they need.",
        "`op.inputs` holds tensors, and `op.control_inputs` holds ops. Follow both.",
    ],
)
def ops_needed(answer: Any) -> None:
    with Trial("a graph where b = a + a, c = b + b, and e is the identity of d that waits for c"):
        a = tf.constant(1, name="a")
        b = tf.add(a, a, name="b")
        c = tf.add(b, b, name="c")
        d = tf.constant(2, name="d")
        with tf.control_dependencies([c]):
            e = tf.identity(d, name="e")
        for fetch, names in (a, "a"), (c, "abc"), (d, "d"), (e, "abcde"):
            ops = answer(fetch.op)
            expect(all(isinstance(op, tf.Operation) for op in ops), "Put only ops in the set.")
            what = f"what you found for `{fetch.op.name}`"
            expect_equal({op.name for op in ops}, set(names), what)
    for edges in varied([[], [], [0, 1]], draw=_random_edges):
        _expect_what_is_needed(answer, edges)


def _random_edges(random: Random) -> list[list[int]]:
    """Return, for each of ten ops, the earlier ones that it needs."""
    return [random.sample(range(n), min(n, random.choice([0, 2, 3, 5]))) for n in range(10)]


def _expect_what_is_needed(answer: Any, edges: list[list[int]]) -> None:
    with Trial():
        tensors: list[Any] = []
        for number, earlier in enumerate(edges):
            sources, name = [tensors[n] for n in earlier], f"op{number}"
            with tf.control_dependencies(sources[3:]):
                tensors.append(
                    tf.add_n(sources[:3], name) if sources[1:] else tf.constant(1, name=name)
                )
            op = tensors[-1].op
            inputs, controls = [x.op.name for x in op.inputs], [x.name for x in op.control_inputs]
            expect_equal(
                {found.name for found in answer(op)},
                {needed.name for needed in ancestors([op])},
                f"for `{name}`, with the inputs {inputs} and control inputs {controls}, your set",
            )


@lesson.exercise(
    starter='''
        def mean_then_reset(total, count):
            """total / count. Each run of it then sets both variables back to 0."""
            ...
    ''',
    solution='''
        def mean_then_reset(total, count):
            """total / count. Each run of it then sets both variables back to 0."""
            mean = total / count
            with tf.control_dependencies([mean]):
                resets = [tf.assign(total, 0.0), tf.assign(count, 0.0)]
            with tf.control_dependencies(resets):
                return tf.identity(mean)
    ''',
    wrong=[
        """
        def mean_then_reset(total, count):
            mean = total / count
            with tf.control_dependencies([tf.assign(total, 0.0), tf.assign(count, 0.0)]):
                return tf.identity(mean)
        """,
        """
        def mean_then_reset(total, count):
            mean = total / count
            with tf.control_dependencies([mean]):
                tf.assign(total, 0.0), tf.assign(count, 0.0)
            return mean
        """,
        """
        def mean_then_reset(total, count):
            mean = total / count
            with tf.control_dependencies([mean]):
                resets = [total.initializer, count.initializer]
            with tf.control_dependencies(resets):
                return tf.identity(mean)
        """,
    ],
    hints=[
        "Two things must be true: the resets are needed, and they come after the division.",
        "That takes two blocks. The resets wait for the mean; what you return waits for them.",
        "A block affects only new ops. Build the resets inside it, with `tf.assign`.",
    ],
)
def mean_then_reset(answer: Any) -> None:
    for added, items in varied((12.0, 4.0), (5.0, 2.0)):
        with Trial(f"total = {added} and count = {items}") as trial:
            total, count = tf.Variable(0.0, name="total"), tf.Variable(0.0, name="count")
            mean = answer(total, count)
            trial.run([total.assign(added), count.assign(items)])
            trial.run(mean, gives=added / items, what="the mean")
            trial.run([total, count], gives=[0, 0], what="afterwards, `[total, count]`")

    def scenario(build: Any, random: Random) -> Scenario:
        total, count = tf.Variable(12.0, name="total"), tf.Variable(4.0, name="count")
        return Scenario(
            "total = 12.0 and count = 4.0",
            results={"the mean": build(total, count)},
            vary={total: 0.0, count: between(1, 50)},
        )

    compare_runs(answer, solution_of(mean_then_reset), scenario)
