"""Order can be inferred, and state can become values."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import combinations
from random import Random
from typing import Any

from minigraph import tf
from minigraph.course.authoring import Lesson, Trial, expect, varied
from minigraph.course.inputs import like

lesson = Lesson("12-state-today")

Edge = tuple[Any, Any]  # an earlier op, and a later one


def _bank(a: Any, b: Any) -> Any:
    a.assign_add(100)
    a.assign(a * 2)
    b.assign_add(1)
    return a.read_value()


def _reads_then_a_write(a: Any, b: Any) -> Any:
    total = a * 2 + a * 3
    a.assign(0)
    return total + b


def _crossed_writes(a: Any, b: Any) -> Any:
    b.assign(a + 1)
    a.assign(b * 2)
    return a - b


# Statements for random programs: the text, the graph's version, and the new `(a, b)` in Python.
_STATEMENTS: list[tuple[str, Callable[[Any, Any], Any], Callable[[int, int], Any]]] = [
    ("a += 3", lambda a, b: a.assign_add(3), lambda a, b: (a + 3, b)),
    ("b += 5", lambda a, b: b.assign_add(5), lambda a, b: (a, b + 5)),
    ("a = 7", lambda a, b: a.assign(7), lambda a, b: (7, b)),
    ("b *= 3", lambda a, b: b.assign(b * 3), lambda a, b: (a, b * 3)),
    ("a = b - 1", lambda a, b: a.assign(b - 1), lambda a, b: (b - 1, b)),
    ("b = a * 2", lambda a, b: b.assign(a * 2), lambda a, b: (a, a * 2)),
]


def _random_program(seed: int) -> tuple[str, Callable[[Any, Any], Any], list[int]]:
    statements = Random(seed).sample(_STATEMENTS, 4)

    def program(a: Any, b: Any) -> Any:
        for _, build, _ in statements:
            build(a, b)
        return a + b

    a, b = 10, 0
    for _, _, update in statements:
        a, b = update(a, b)
    return "; ".join([*(text for text, _, _ in statements), "return a + b"]), program, [a + b, a, b]


# Each program in words, its function, and its result, `a` and `b` if they start at 10 and 0.
_PROGRAMS = [
    ("a += 100; a *= 2; b += 1; return a", _bank, [220, 220, 1]),
    ("total = a * 2 + a * 3; a = 0; return total + b", _reads_then_a_write, [50, 0, 0]),
    ("b = a + 1; a = b * 2; return a - b", _crossed_writes, [11, 22, 11]),
    *map(_random_program, range(5)),
]


def _trace(program: Callable[[Any, Any], Any]) -> tuple[Any, list[Any], list[Any]]:
    """Build the program. Return its result, its ops that touch a variable, and the variables."""
    variables = [tf.Variable(x, name=name, use_resource=True) for name, x in (("a", 10), ("b", 0))]
    graph = tf.get_default_graph()
    already_built = len(graph.get_operations())
    result = program(*variables)
    ops = graph.get_operations()[already_built:]
    return result, [op for op in ops if op.inputs and op.inputs[0].dtype == tf.resource], variables


def _waiting_for(ops: list[Any], result: Any) -> Any:
    with tf.control_dependencies(ops):
        return tf.identity(result, name="result")


def _edges_from(answer: Any, ops: list[Any]) -> list[Edge]:
    given = answer(list(ops))
    expect(given is not None, "Return a list of pairs. Is a `return` missing?")
    form = "Return one flat list of pairs of ops from `ops`, such as `[(ops[0], ops[2])]`."
    expect(isinstance(given, Iterable), form)
    edges = []
    for edge in given:
        expect(isinstance(edge, list | tuple) and len(edge) == 2, form)
        earlier, later = edge
        expect(earlier in ops and later in ops, form)
        message = f"The edge {_ends(ops, earlier, later)} does not lead to a later op."
        expect(ops.index(earlier) < ops.index(later), message)
        edges.append((earlier, later))
    return edges


@contextmanager
def _ordered_by(
    answer: Any, words: str, program: Any, wanted: list[int]
) -> Iterator[tuple[list[Any], list[Edge]]]:
    """Add the answer's edges to a program, and try every schedule. Gives its ops and the edges."""
    with Trial(f"the program `{words}`, from a = 10 and b = 0") as trial:
        result, ops, variables = _trace(program)
        edges = _edges_from(answer, ops)
        for earlier, later in edges:
            later.control_inputs.append(earlier)
        advice = "Step through it, and find a read and a write, or two writes, that swap places."
        trial.run(_waiting_for(ops, result), gives=wanted[0], what="the result", advice=advice)
        trial.run(variables, gives=wanted[1:], what="afterwards, `[a, b]`", advice=advice)
        yield ops, edges


def _just_before(op: Any) -> list[Any]:
    return [*(tensor.op for tensor in op.inputs), *op.control_inputs]


def _leads_to(earlier: Any, ops: list[Any]) -> bool:
    """Return whether the earlier op is one of these ops, or has a path to one."""
    reached, frontier = set(), set(ops)
    while frontier:
        reached |= frontier
        frontier = {before for op in frontier for before in _just_before(op)} - reached
    return earlier in reached


def _same_variable(one: Any, other: Any) -> bool:
    return one.inputs[0] is other.inputs[0]


def _conflict(one: Any, other: Any) -> bool:
    return _same_variable(one, other) and {one.type, other.type} != {"ReadVariableOp"}


def _ends(ops: list[Any], earlier: Any, later: Any) -> str:
    def described(op: Any) -> str:
        access = "a read of" if op.type == "ReadVariableOp" else "a write to"
        return f"`ops[{ops.index(op)}]` ({access} `{op.inputs[0].op.name}`)"

    return f"from {described(earlier)} to {described(later)}"


def _expect_no_variable() -> None:
    expect(not tf.global_variables(), "Use no `tf.Variable`: return the new state as new tensors.")


@lesson.prediction(
    "We run what `bank` returned, and nothing else. What does it give?",
    choices={
        "10": "The last read needs none of the writes, so they are all pruned.",
        "220": "That would be true if the graph kept the order of the lines. "
        "We have listed the ops in that order, but a list is not an edge.",
        "it depends on the schedule": "That would be true if the writes ran in no fixed order. "
        "But do they run?",
    },
    right="10",
)
def bank_as_traced() -> Any:
    result, _, _ = _trace(_bank)
    results = Trial().run(result)
    return results[0] if len(results) == 1 else "it depends on the schedule"


@lesson.prediction(
    "Now the result waits for every read and write. What does it give?",
    choices={
        "always 10": "That would be true if the last read had to come first. No edge forces that.",
        "always 220": "That would be true if the ops in the block's list ran in that order. "
        "But the result waits for each, and they do not wait for one another.",
        "it depends on the schedule": "Every op runs now, and hardly any edge orders them.",
    },
    right="it depends on the schedule",
)
def bank_with_every_op_needed() -> str:
    result, ops, _ = _trace(_bank)
    results = Trial().run(_waiting_for(ops, result))
    return f"always {results[0]}" if len(results) == 1 else "it depends on the schedule"


@lesson.prediction(
    "What does a run of `[first, second]` give?",
    choices={
        "2 and 2": "Both calls were given the same state, and a pure function has no memory.",
        "2 and 3": "That would be true if `tick` changed `state`. "
        "But it returns a new one, and we did not use it.",
        "it depends on the schedule": "That would be true if there were a write to race with. "
        "Without one, every order gives the same result.",
    },
    right="2 and 2",
)
def tickets_from_a_stale_state() -> str:
    state = tf.constant(1)
    ((first, second),) = Trial().run([state + 1, state + 1])
    return f"{first} and {second}"


@lesson.exercise(
    starter='''
        def edges_per_variable(ops):
            """The edges to add, each as (earlier, later)."""
            return [(ops[k - 1], ops[k]) for k in range(1, len(ops))]
    ''',
    solution='''
        def edges_per_variable(ops):
            """The edges to add, each as (earlier, later)."""
            edges, latest = [], {}
            for op in ops:
                variable = op.inputs[0].name
                if variable in latest:
                    edges.append((latest[variable], op))
                latest[variable] = op
            return edges
    ''',
    wrong=[
        """
        def edges_per_variable(ops):
            return [(x, y) for x, y in zip(ops, ops[1:]) if x.inputs[0] is y.inputs[0]]
        """,
        """
        def edges_per_variable(ops):
            return [
                (x, y)
                for k, x in enumerate(ops)
                for y in ops[k + 1 :]
                if x.inputs[0] is y.inputs[0] and x.type != "ReadVariableOp"
            ]
        """,
        "def edges_per_variable(ops): return []",
        "def edges_per_variable(ops): return ops",
        "def edges_per_variable(ops): return [(ops[1], ops[0])]",
    ],
    hints=[
        "The op before this one on the same variable need not be its neighbour in the list.",
        "Go through `ops` with a dict that holds the latest op on each handle.",
    ],
)
def edges_per_variable(answer: Any) -> None:
    for program in _PROGRAMS:
        with _ordered_by(answer, *program) as (ops, edges):
            for edge in edges:
                expect(_same_variable(*edge), f"The edge {_ends(ops, *edge)} joins two variables.")


@lesson.exercise(
    starter='''
        def pure_momentum(w, velocity, slope):
            """The new `w` and the new `velocity`."""
            ...
    ''',
    solution='''
        def pure_momentum(w, velocity, slope):
            """The new `w` and the new `velocity`."""
            new_velocity = 0.5 * velocity + slope
            return w - 0.1 * new_velocity, new_velocity
    ''',
    wrong=[
        "def pure_momentum(w, velocity, slope): return w - 0.1 * velocity, 0.5 * velocity + slope",
        "def pure_momentum(w, velocity, slope): return w - 0.1 * slope, slope",
        """
        def pure_momentum(w, velocity, slope):
            stored = tf.Variable(0.0).assign(0.5 * velocity + slope)
            return w - 0.1 * stored, stored
        """,
    ],
    hints=[
        "Each write becomes a new tensor with a name of its own.",
        "The second line reads `velocity` after the first has written it. Which tensor is that?",
    ],
)
def pure_momentum(answer: Any) -> None:
    for w, velocity, slope in varied((1.0, 0.0, 4.0), (0.6, 4.0, -1.0)):
        with Trial(f"w = {w}, velocity = {velocity} and slope = {slope}") as trial:
            state = answer(tf.constant(w), tf.constant(velocity), tf.constant(slope))
            _expect_no_variable()
            new_velocity = 0.5 * velocity + slope
            wanted = [w - 0.1 * new_velocity, new_velocity]
            trial.run(state, gives=wanted, what="the new `[w, velocity]`")


@lesson.exercise(
    starter='''
        def pure_enqueue(items, size, x):
            """The new `items` and the new `size`."""
            ...
    ''',
    solution='''
        def pure_enqueue(items, size, x):
            """The new `items` and the new `size`."""
            place = tf.one_hot(size, 5, dtype=tf.int32)
            return items + place * (x - items), size + 1
    ''',
    wrong=[
        """
        def pure_enqueue(items, size, x):
            return items + tf.one_hot(size, 5, dtype=tf.int32) * x, size + 1
        """,
        """
        def pure_enqueue(items, size, x):
            return items + tf.one_hot(size, 5, dtype=tf.int32) * (x - items), size
        """,
    ],
    hints=[
        "Lesson 9 changed one place of a vector with no write, by a functional update.",
        "Adding `x` times a `tf.one_hot` is right only if the place holds 0. What if it does not?",
        "Add the difference between `x` and what the place holds.",
    ],
)
def pure_enqueue(answer: Any) -> None:
    for items, size, x in varied(
        ([0, 0, 0, 0, 0], 0, 4),
        ([4, 8, 9, 9, 9], 2, 5),
        ([1, 2, 3, 4, 5], 4, 0),
        draw=lambda x: (like([0] * 5, x), x.randrange(5), like(0, x)),
    ):
        with Trial(f"items = {items}, size = {size} and x = {x}") as trial:
            state = answer(tf.constant(items), tf.constant(size), tf.constant(x))
            _expect_no_variable()
            wanted = [*items[:size], x, *items[size + 1 :]]
            trial.run(state, gives=[wanted, size + 1], what="the new `[items, size]`")


@lesson.exercise(
    starter='''
        def fewest_inferred_edges(ops):
            """The edges to add, each as (earlier, later)."""
            ...
    ''',
    solution='''
        def fewest_inferred_edges(ops):
            """The edges to add, each as (earlier, later)."""
            edges = []

            def ancestors(op):
                parents = [tensor.op for tensor in op.inputs] + list(op.control_inputs)
                parents += [earlier for earlier, later in edges if later is op]
                return set(parents).union(*map(ancestors, parents))

            for k, later in enumerate(ops):
                for earlier in reversed(ops[:k]):
                    same_variable = earlier.inputs[0] is later.inputs[0]
                    both_read = earlier.type == later.type == "ReadVariableOp"
                    if same_variable and not both_read and earlier not in ancestors(later):
                        edges.append((earlier, later))
            return edges
    ''',
    wrong=[
        """
        def fewest_inferred_edges(ops):
            return [
                (x, y)
                for k, x in enumerate(ops)
                for y in ops[k + 1 :]
                if x.inputs[0] is y.inputs[0] and not x.type == y.type == "ReadVariableOp"
            ]
        """,
        """
        def fewest_inferred_edges(ops):
            chains = [[op for op in ops if op.inputs[0].op.name == name] for name in "ab"]
            return [edge for chain in chains for edge in zip(chain, chain[1:])]
        """,
        "def fewest_inferred_edges(ops): return []",
    ],
    hints=[
        "Start with an edge for every conflicting pair. That is right, but has too many.",
        "Write `ancestors(op)`: all the ops with a path to it, counting your edges so far.",
        "For each op in turn, look at the earlier ones, nearest first. "
        "Add an edge from one that conflicts, unless it is an ancestor already.",
    ],
)
def fewest_inferred_edges(answer: Any) -> None:
    unneeded = "is not needed: your other edges, or the graph's own, already make that path."
    for program in _PROGRAMS:
        with _ordered_by(answer, *program) as (ops, edges):
            for earlier, later in combinations(ops, 2):
                is_safe = not _conflict(earlier, later) or _leads_to(earlier, [later])
                ends = _ends(ops, earlier, later)
                expect(is_safe, f"There is no path {ends}, and they conflict.")
            for earlier, later in edges:
                edge = f"The edge {_ends(ops, earlier, later)}"
                expect(_conflict(earlier, later), f"{edge} joins ops that do not conflict.")
                others = _just_before(later)
                others.remove(earlier)
                expect(not _leads_to(earlier, others), f"{edge} {unneeded}")
