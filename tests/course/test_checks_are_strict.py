"""No check passes a wrong answer: not a mutant of its solution, nor one aimed at its gaps."""

from dataclasses import replace

import pytest

from minigraph.course import catalog
from minigraph.course.cells import namespace_after
from minigraph.course.inputs import varied
from minigraph.course.judging import judge
from tests.course.mutants import mutants

EXERCISES = catalog.exercises()
PATIENCE = 3  # seconds: some mutants never end

# The mutants that are right answers too, by the line that was changed.
STILL_RIGHT = {
    "evaluate_once": ["if op.type == 'Const':"],
    "trade_places": ["old_a = tf.Variable(1.0, name='old_a')"],
    "queue_for": ["queue = tf.FIFOQueue(6, [slot.dtype for slot in slots])"],
    "walk_and_log": ["return trail.enqueue(moved - 0)"],
    "best_weights": ["if loss <= lowest:"],
    "swap_values": ["old_a, old_b = (a - 0, b + 0)", "old_a, old_b = (a + 0, b - 0)"],
    "write_squares": ["return tf.abs(tf.while_loop(lambda i: i < n, body, [0]))"],
    "count_votes": ["return tf.abs(tf.while_loop(lambda i: i < n, body, [0]))"],
    "looped_factorial": ["_, product = tf.while_loop(lambda i, product: i <= n, body, [2, 1])"],
    "totals_by_value": ["return tf.while_loop(lambda i, totals: i <= n, body, [1, values])[1]"],
    "descent_step": ["return tf.abs(tf.assign_sub(w, rate * slope))"],
    "distance_moved": ["old = w - 0"],
    "square_products": ["return tf.abs(tf.square(op.inputs[0]))", "return tf.square(op.inputs[1])"],
    "reverse_mode": [
        "for edge, part in zip(node.inputs, rule(graph, node, gradients[name]), strict=False):"
    ],
    "stale_variables": ["version[variable] -= 1", "version[variable] += 2"],
}

AIMED_AT_GAPS = [
    "def to_fahrenheit(c): return tf.cast(c * 1.8 + 32, tf.int32)",
    "def to_fahrenheit(c): return tf.round(c * 1.8 + 32)",
    "def roll_and_double(s, die): r = s.run(die); return r, {3: 6, 6: 12}[r]",
    "def cubes_of(s, xs): s.run(tf.constant(0)); return [x**3 for x in xs]",
    "def cubes_of(s, xs): return s.run(tf.constant([x**3 for x in xs]))",
    "def cubes_of(s, xs): p = tf.placeholder(tf.int32); return [s.run(p, {p: x**3}) for x in xs]",
    "def ops_needed(op): return {op}.union(*map(ops_needed, "
    "[x.op for x in op.inputs][:1] + op.control_inputs))",
    "def ops_needed(op): return {op}.union(*map(ops_needed, "
    "[x.op for x in op.inputs] + op.control_inputs[:1]))",
    "def lookup_or_default(table, index, default): return tf.concat([table, [default]], 0)[index]",
    "def next_bill(orders): q, p = orders.dequeue(); return tf.abs(q) * p",
    "def safe_counter(start): return tf.Variable(float(int(start)), use_resource=True)",
    "def rotate_three(a, b, c): o = tf.stack([a, b, c]); "
    "return [a.assign(o[1]), b.assign(tf.abs(o[2])), c.assign(o[0])]",
    "def make_recorder(level, tape): return tape.enqueue(tf.round(level * 2) / 2), tape.dequeue()",
]
ALSO_RIGHT = [
    "def to_fahrenheit(c): return (c + 40) * 9 / 5 - 40",
    "def cubes_of(s, xs): return s.run(tf.constant(xs) ** 3)",
    "def cubes_of(s, xs): p = tf.placeholder(tf.float32); return s.run(tf.pow(p, 3), {p: xs})",
    "def lookup_or_default(t, i, default): n = tf.size(t); "
    "return tf.concat([t, [default]], 0)[tf.where((i >= 0) & (i < n), i, n)]",
    "def descent_step(loss, w, r): return tf.train.GradientDescentOptimizer(r).minimize(loss)",
    "def pure_momentum(w, v, slope): return w - v / 20 - slope / 10, v / 2 + slope",
    "def pure_enqueue(items, n, x): return tf.concat([items[:n], [x], items[n + 1 :]], 0), n + 1",
    "def totals_by_value(values, n): return tf.cumsum(values)",
]


def status(source, exercise=None):
    exercise = exercise or EXERCISES[source.removeprefix("def ").partition("(")[0]]
    return judge(exercise, namespace_after(source)).status


@pytest.mark.parametrize("it", EXERCISES.values(), ids=lambda it: f"{it.lesson}-{it.name}")
def test_mutants_of_the_solution_fail(it):
    hurried = replace(it, seconds=it.seconds if "your-own" in it.lesson else PATIENCE)
    for line, source in mutants(it.solution).items():
        if line not in STILL_RIGHT.get(it.name, []):
            assert status(source, hurried) != "passed", line


@pytest.mark.parametrize(
    ("name", "line"), [(name, line) for name, lines in STILL_RIGHT.items() for line in lines]
)
def test_mutants_that_are_still_right_pass(name, line):
    assert status(mutants(EXERCISES[name].solution)[line]) == "passed"


@pytest.mark.parametrize("source", AIMED_AT_GAPS)
def test_answers_that_are_right_only_for_round_inputs_fail(source):
    assert status(source) == "failed"


@pytest.mark.parametrize("source", ALSO_RIGHT)
def test_other_right_answers_pass(source):
    assert status(source) == "passed"


def test_varied_inputs_start_with_the_examples_and_are_built_like_them():
    examples = (1, [2.0, 3.0]), (4, [5.0])
    inputs = varied(*examples)
    assert inputs == varied(*examples)
    assert inputs[:2] == list(examples)
    assert [len(reals) for _, reals in inputs] == [2, 1] * 3
    assert all(type(whole) is int and reals[0] % 1 for whole, reals in inputs[2:])
