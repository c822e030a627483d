"""Races."""

from collections.abc import Callable
from graphlib import CycleError, TopologicalSorter
from random import Random
from typing import Any

from minigraph import tf
from minigraph.course.authoring import Lesson, Trial, expect, varied
from minigraph.course.expectations import Failure
from minigraph.course.inputs import like
from minigraph.course.random_runs import Scenario, compare_runs, solution_of

lesson = Lesson("07-edges-are-the-only-order")

_ENOUGH_EDGES = 4
# The six ops of `fewest_edges`: what builds each, and from what.
_UPDATE: dict[str, tuple[Callable[..., Any], str, str]] = {
    "new_x": (tf.add, "y", "z"),
    "new_y": (tf.multiply, "x", "z"),
    "new_z": (tf.subtract, "x", "y"),
    "set_x": (tf.assign, "x", "new_x"),
    "set_y": (tf.assign, "y", "new_y"),
    "set_z": (tf.assign, "z", "new_z"),
}


def _closing_balances(*, ordered_writes: bool = False, use_resource: bool = False) -> str:
    balance = tf.Variable(1000, use_resource=use_resource)
    plus_10, plus_20 = balance + 10, balance + 20
    first = balance.assign(plus_10)
    with tf.control_dependencies([first] if ordered_writes else []):
        second = balance.assign(plus_20)
    trial = Trial()
    trial.run([first, second])
    *others, largest = map(str, sorted(trial.run(balance)))
    return f"{', '.join(others)} or {largest}" if others else f"only {largest}"


@lesson.prediction(
    "Which closing balances can one run of `two_deposits` give?",
    choices={
        "only 1030": "That would be true if ops fired in the order of your lines. "
        "Which edge makes the second deposit wait for the first?",
        "only 1020": "That would be true if both additions had to read the opening balance, and "
        "the later line had to write last. That can happen, but no edge forces it.",
        "1010, 1020 or 1030": "Either deposit can overwrite the other, or both can count.",
        "1000, 1010, 1020 or 1030": "That would be true if a write could be skipped. "
        "Both fire, and whichever is last has added something.",
    },
    right="1010, 1020 or 1030",
)
def possible_balances() -> str:
    return _closing_balances()


@lesson.prediction(
    "Which closing balances can `writes_in_order` give?",
    choices={
        "only 1030": "That would be true if the block also delayed an op's inputs. "
        "`plus_20` is built outside the block, and may fire at once.",
        "only 1020": "That would be true if `plus_20` had to fire early, because its line is "
        "early. It may also fire after `first`.",
        "1020 or 1030": "`second` is always last, but its sum may be older than `first`.",
        "1010, 1020 or 1030": "That would be true if `first` could still write last. "
        "The edge prevents that.",
    },
    right="1020 or 1030",
)
def balances_with_ordered_writes() -> str:
    return _closing_balances(ordered_writes=True)


@lesson.prediction(
    "Which closing balances can `two_deposits` give with `use_resource=True`?",
    choices={
        "only 1030": "That would be true if a resource variable put its reads and writes in order. "
        "It only avoids overwriting a buffer that is shared.",
        "1010 or 1020": "That would be true if every read came at the start of the run. "
        "A read is an op, and can fire after the other deposit's write.",
        "1010, 1020 or 1030": "There is still no edge between the deposits.",
    },
    right="1010, 1020 or 1030",
)
def balances_of_a_resource() -> str:
    return _closing_balances(use_resource=True)


@lesson.exercise(
    starter='''
        def deposit_then_double(balance, amount):
            """An op that adds the amount to `balance`, and then doubles `balance`."""
            deposit = balance.assign_add(amount)
            doubled = balance * 2
            with tf.control_dependencies([deposit]):
                return balance.assign(doubled)
    ''',
    solution='''
        def deposit_then_double(balance, amount):
            """An op that adds the amount to `balance`, and then doubles `balance`."""
            deposit = balance.assign_add(amount)
            with tf.control_dependencies([deposit]):
                doubled = balance * 2
            return balance.assign(doubled)
    ''',
    wrong=[
        """
        def deposit_then_double(balance, amount):
            return tf.group(balance.assign_add(amount), balance.assign(balance * 2))
        """,
        "def deposit_then_double(balance, amount): return balance.assign(2020)",
    ],
    hints=[
        "Which op reads the balance? What does that op wait for?",
        "The multiplication must come after the deposit, by a control edge or by a data edge.",
    ],
)
def deposit_then_double(answer: Any) -> None:
    for start, amount in varied((1000, 10), (3, 4)):
        with Trial(f"a balance of {start} and a deposit of {amount}") as trial:
            balance = tf.Variable(start, name="balance")
            trial.run(answer(balance, tf.constant(amount, name="amount")))
            trial.run(balance, gives=(start + amount) * 2, what="after one run, `balance`")

    def scenario(build: Any, random: Random) -> Scenario:
        start, amount = like((0, 0), random)
        balance = tf.Variable(start, name="balance")
        return Scenario(
            f"a balance of {start} and a deposit of {amount}",
            effects={"your op": build(balance, tf.constant(amount, name="amount"))},
            vary={balance: 0},
        )

    compare_runs(answer, solution_of(deposit_then_double), scenario)


@lesson.exercise(
    starter='''
        def audited_transfer(source, target, amount):
            """source + target. Each run of it also moves the amount from source to target."""
            total = source + target
            moves = [source.assign_sub(amount), target.assign_add(amount)]
            with tf.control_dependencies(moves):
                return tf.identity(total)
    ''',
    solution='''
        def audited_transfer(source, target, amount):
            """source + target. Each run of it also moves the amount from source to target."""
            moves = [source.assign_sub(amount), target.assign_add(amount)]
            with tf.control_dependencies(moves):
                return source + target
    ''',
    wrong=[
        """
        def audited_transfer(source, target, amount):
            with tf.control_dependencies([source.assign_sub(amount)]):
                total, arrival = source + target, target.assign_add(amount)
            with tf.control_dependencies([arrival]):
                return tf.identity(total)
        """,
        "def audited_transfer(source, target, amount): return source + target",
    ],
    hints=[
        "The identity waits for both moves. Does the addition?",
        "The addition must come after both writes, or else before both.",
    ],
)
def audited_transfer(answer: Any) -> None:
    for paying, paid, amount in varied((100, 50, 30), (7, 0, 2)):
        with Trial(f"accounts of {paying} and {paid}, and the amount {amount}") as trial:
            source, target = tf.Variable(paying, name="source"), tf.Variable(paid, name="target")
            total = answer(source, target, tf.constant(amount, name="amount"))
            trial.run(total, gives=paying + paid, what="the total")
            what = "after one run, `[source, target]`"
            trial.run([source, target], gives=[paying - amount, paid + amount], what=what)

    def scenario(build: Any, random: Random) -> Scenario:
        paying, paid, amount = like((0, 0, 0), random)
        source, target = tf.Variable(paying, name="source"), tf.Variable(paid, name="target")
        return Scenario(
            f"accounts of {paying} and {paid}, and the amount {amount}",
            results={"the total": build(source, target, tf.constant(amount, name="amount"))},
            vary={source: 0, target: 0},
        )

    compare_runs(answer, solution_of(audited_transfer), scenario)


@lesson.exercise(
    starter='''
        def rotate_three(a, b, c):
            """A list of ops that do a, b, c = b, c, a, with no control edge."""
            return [a.assign(b), b.assign(c), c.assign(a)]
    ''',
    solution='''
        def rotate_three(a, b, c):
            """A list of ops that do a, b, c = b, c, a, with no control edge."""
            old = tf.stack([a, b, c])
            return [a.assign(old[1]), b.assign(old[2]), c.assign(old[0])]
    ''',
    wrong=[
        "def rotate_three(a, b, c): return [a.assign(b + 0), b.assign(c + 0), c.assign(a + 0)]",
        """
        def rotate_three(a, b, c):
            old = [a + 0, b + 0, c + 0]
            with tf.control_dependencies(old):
                return [a.assign(old[1]), b.assign(old[2]), c.assign(old[0])]
        """,
        "def rotate_three(a, b, c): return [a.assign(2), b.assign(3), c.assign(1)]",
    ],
    hints=[
        "Every read must come before every write. What if there were only one read?",
        "Let one op copy all three values, and let each write take its value from that op.",
    ],
)
def rotate_three(answer: Any) -> None:
    for values in varied([1, 2, 3], [40, -5, 17]):
        with Trial(f"a, b, c = {values}") as trial:
            variables = [tf.Variable(x, name=name) for name, x in zip("abc", values, strict=True)]
            rotation = answer(*variables)
            for op in tf.get_default_graph().get_operations():
                expect(not op.control_inputs, f"`{op.name}` has a control edge. Use none.")
            trial.run(rotation)
            trial.run(variables, gives=[*values[1:], values[0]], what="after one run, `[a, b, c]`")

    def scenario(build: Any, random: Random) -> Scenario:
        variables = [tf.Variable(x, name=name) for x, name in enumerate("abc", 1)]
        return Scenario(
            "a, b, c = 1, 2, 3",
            effects={"your ops": build(*variables)},
            vary=dict.fromkeys(variables, 0),
        )

    compare_runs(answer, solution_of(rotate_three), scenario)


@lesson.exercise(
    starter="""
        fewest_edges = [
            ("new_y", "set_x"),
            ("new_z", "set_x"),
            ("new_x", "set_y"),
            ("new_z", "set_y"),
            ("new_x", "set_z"),
            ("new_y", "set_z"),
        ]
    """,
    solution="""
        fewest_edges = [
            ("new_x", "new_z"),
            ("new_y", "new_z"),
            ("new_z", "set_x"),
            ("new_z", "set_y"),
        ]
    """,
    wrong=[
        'fewest_edges = [("set_x", "set_y"), ("set_y", "set_z")]',
        'fewest_edges = [("new_x", "new_y"), ("new_y", "new_z"), ("new_z", "set_x")]',
        'fewest_edges = [("set_x", "new_x")]',
        'fewest_edges = [("x", "set_x")]',
        """
        fewest_edges = [("new_x", "new_y"), ("new_y", "new_z")]
        fewest_edges += [("new_z", "set_x"), ("new_z", "set_y"), ("new_z", "set_z")]
        """,
    ],
    hints=[
        "A write needs a path from each read of its variable. It need not be a single edge.",
        "An edge may join two ops that do not conflict, such as two reads.",
        "Make one of the three reads the last. Which write already waits for it, by a data edge?",
    ],
)
def fewest_edges(answer: Any) -> None:
    _expect_edges(answer)
    for x, y, z in varied((2, 3, 7), (-4, 9, 5)):
        with Trial(f"x, y, z = {x}, {y}, {z}") as trial:
            start = {"x": x, "y": y, "z": z}
            variables = {name: tf.Variable(value, name=name) for name, value in start.items()}
            trial.run(_update_with(answer, variables))
            what = "after one run, `[x, y, z]`"
            trial.run(list(variables.values()), gives=[y + z, x * z, x - y], what=what)
    message = f"That is right on every schedule, with {len(answer)} edges. {_ENOUGH_EDGES} suffice."
    expect(len(answer) <= _ENOUGH_EDGES, message)


def _expect_edges(edges: Any) -> None:
    form = 'Give a list of pairs of names, such as `[("new_y", "set_x")]`.'
    expect(isinstance(edges, list | tuple | set), form)
    for edge in edges:
        expect(isinstance(edge, list | tuple) and len(edge) == 2, form)
        for name in edge:
            expect(isinstance(name, str), form)
            expect(name in _UPDATE, f"`{name}` is not one of the six ops: {', '.join(_UPDATE)}.")


def _update_with(edges: Any, variables: dict[str, Any]) -> list[Any]:
    """Build the six ops with these control edges, each after the ops that it waits for."""
    waits = {name: [earlier for earlier, later in edges if later == name] for name in _UPDATE}
    needs = {name: [*inputs, *waits[name]] for name, (_, *inputs) in _UPDATE.items()}
    try:
        order = [name for name in TopologicalSorter(needs).static_order() if name in _UPDATE]
    except CycleError as error:
        cycle = " → ".join(error.args[1])
        raise Failure(f"These ops wait in a cycle, so none can fire: {cycle}.") from None
    built = dict(variables)
    for name in order:
        build, left, right = _UPDATE[name]
        with tf.control_dependencies([built[earlier] for earlier in waits[name]]):
            built[name] = build(built[left], built[right], name=name)
    return [built[name].op for name in _UPDATE]
