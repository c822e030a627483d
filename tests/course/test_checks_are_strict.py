"""No check passes a wrong answer: not a mutant of its solution, nor one aimed at its gaps."""

import re
import threading
from dataclasses import replace

import pytest

from minigraph.course import catalog
from minigraph.course.authoring import expect
from minigraph.course.cells import namespace_after
from minigraph.course.inputs import varied
from minigraph.course.judging import judge
from minigraph.course.lesson import Exercise
from tests.course.mutants import mutants

EXERCISES = catalog.exercises()
FIRST_TRY_SECONDS = 0.3
OUT_OF_TIME = re.compile("stopped at the time limit|never finished|could not try every schedule")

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
    "descent_step": ["return tf.abs(tf.assign_sub(w, rate * gradient))"],
    "distance_moved": ["old = w - 0"],
    "square_products": ["return tf.abs(tf.square(op.inputs[0]))", "return tf.square(op.inputs[1])"],
    "reverse_mode": [
        "for edge, part in zip(node.inputs, rule(graph, node, gradients[name]), strict=False):"
    ],
    "stale_variables": ["version[variable] -= 1", "version[variable] += 2"],
}

# The mutants that never end. For any other, running out of time does not count as being caught.
ENDLESS = {
    "write_squares": ["return i", "return 1"],
    "count_votes": ["return i", "return 1"],
    "looped_factorial": [f"return ({i}, product * i)" for i in ("i - 1", "i", "1")],
    "fill_then_sum": ["return i", "return 1"],
    "totals_in_place": ["return (i, write)", "return (1, write)"],
    "totals_by_value": [
        f"return ({i}, totals + tf.one_hot(i, n, dtype=tf.int32) * totals[i - 1])" for i in "i1"
    ],
    "shift_left": ["return (i, write)", "return (1, write)"],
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
# Each of these is right for the one history of runs that its exercise's written trials have.
RIGHT_FOR_ONE_HISTORY = [
    "def piggy_bank(coin): n = tf.Variable(0).assign_add(1); "
    "return tf.Variable(0).assign_add(coin) * tf.cast(n < 4, tf.int32)",
    "def line_with_init(x): tf.Variable(2.0), tf.Variable(1.0); "
    "return tf.global_variables_initializer(), 2 * x + 1",
    "def line_with_init(x): a, b = tf.Variable(2.0), tf.Variable(1.0); "
    "return tf.global_variables_initializer(), a * x + b * b",
    "def lap_counter(start): v = tf.Variable(start); return v.assign_add(1), v.assign_sub(2)",
    "def trade_places(a, b): s = a.initial_value + b.initial_value; "
    "return [a.assign(s - a), b.assign(s - b)]",
    "def tracked(loss, total, count): n = tf.Variable(0).assign_add(1); "
    "return tf.tuple([loss], control_inputs=[total.assign_add(loss), count.assign(n)])[0]",
    "def walk_and_log(p, stride, trail): n = tf.Variable(0.0).assign_add(1); "
    "return trail.enqueue(p.assign(p.initial_value + n * stride) + 0)",
    "def make_checkpoint(w): n = tf.Variable(-1.0); return n.assign_add(2), w.initial_value + n",
    "def post_increment(c): n = tf.Variable(0).assign_add(1); "
    "return c.assign(c.initial_value + n) - 1",
    "def swap_values(a, b): s = a.initial_value + b.initial_value; "
    "return tf.group(a.assign(s - a), b.assign(s - b))",
    "def deposit_then_double(b, amount): return b.assign((b.initial_value + amount) * 2)",
    "def audited_transfer(s, t, x): "
    "return s.assign(s.initial_value - x) + t.assign(t.initial_value + x)",
    "def rotate_three(a, b, c): "
    "return [a.assign(b.initial_value), b.assign(c.initial_value), c.assign(a.initial_value)]",
    "def write_squares(t, n): i = tf.range(tf.size(t)); "
    "return t.assign(tf.where(i < n, i * i, t.initial_value))",
    "def count_votes(t, votes, n): "
    "return t.assign(t.initial_value + tf.unsorted_segment_sum(votes * 0 + 1, votes, tf.size(t)))",
    "def fill_then_sum(t, n): i = tf.range(tf.size(t)); "
    "return tf.reduce_sum(t.assign(tf.where(i < n, i, t.initial_value)))",
    "def totals_in_place(v, n): return v.assign(tf.cumsum(v.initial_value))",
    "def shift_left(v, n): x = v.initial_value; return v.assign(tf.concat([x[1:], x[-1:]], 0))",
    "def loss_after_step(loss_of, w): return loss_of(w.assign((w + 3) / 2))",
    "def distance_moved(loss, w): "
    "return w.assign_sub(tf.gradients(loss, w)[0] / 4) - w.initial_value",
    "def resumable(loss): return tf.trainable_variables()[0].assign(1.046), tf.train.Saver()",
]
ALSO_RIGHT = [
    "def line_with_init(x): m, c = tf.Variable(2), tf.Variable(0.0, use_resource=True); "
    "return tf.group(m.initializer, c.assign(1.0)), c + x * tf.cast(m, tf.float32)",
    "def lap_counter(start): n = tf.Variable(0); return n.assign_add(1) + start, n.assign(0)",
    "def trade_places(a, b): return [a.assign_add(b), b.assign(a - b), a.assign_sub(b)]",
    "def trade_places(a, b): q = tf.FIFOQueue(1, tf.float32, [[]]); "
    "return q.enqueue(a + 0), a.assign(b), b.assign(q.dequeue())",
    "def mean_then_reset(t, c): m = tf.div_no_nan(t, c); "
    "return m + t.assign(m * 0) + c.assign(m * 0)",
    "def queue_for(slots): q = tf.FIFOQueue(99, [x.dtype for x in slots]); "
    "return q.enqueue(slots), q.dequeue()",
    "def make_checkpoint(w): kept = tf.Variable(w.initialized_value()); "
    "return kept.assign(w).op, kept + 0",
    "def post_increment(c): return c.assign_add(1) - 1",
    "def deposit_then_double(b, amount): return b.assign((b + amount) * 2)",
    # Its own two variables race, and so leave more states after each run. That does no harm.
    "def deposit_then_double(b, amount): v = tf.Variable(1); "
    "return b.assign((b + amount) * 2), v.assign(v * 3 + 1), v.assign(v * 5 + 2)",
    "def write_squares(t, n): return tf.scatter_update(t, tf.range(n), tf.range(n) ** 2)",
    "def count_votes(t, votes, n): return tf.scatter_add(t, votes, tf.ones_like(votes))",
    "def totals_in_place(v, n): return v.assign(tf.cumsum(v))",
    "def sum_of_next(queue, n): return tf.reduce_sum(queue.dequeue_many(n))",
    "def step_both(loss, a, b): return tf.train.GradientDescentOptimizer(1 / 8).minimize(loss)",
    "def running_mean(x): add = lambda y: tf.Variable(0.0).assign_add(tf.reduce_sum(y)); "
    "return add(x) / add(tf.ones_like(x))",
    "def training_step(loss, o): "
    "return tf.group(o.minimize(loss), tf.get_collection('update_ops'))",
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


def judged(source, exercise=None):
    exercise = exercise or EXERCISES[source.removeprefix("def ").partition("(")[0]]
    return judge(exercise, namespace_after(source))


def result_of(source, exercise):
    judgement = judged(source, exercise)
    if judgement.status == "passed":
        return "passed"
    return "endless" if OUT_OF_TIME.search(judgement.message) else "caught"


def faults_of(exercise):
    """Return what mutating its solution shows to be wrong with a check."""
    if judged(exercise.solution, exercise).status != "passed":
        return ["the solution fails"]
    faults, found = [], mutants(exercise.solution)
    still_right, endless = (table.get(exercise.name, []) for table in (STILL_RIGHT, ENDLESS))
    for line, source in found.items():
        wanted = "passed" if line in still_right else "endless" if line in endless else "caught"
        result = result_of(source, replace(exercise, seconds=FIRST_TRY_SECONDS))
        if result != wanted:  # it may only have needed more time
            result = result_of(source, exercise)
        if result != wanted:
            faults.append(f"{result}: {line}")
    return faults + [f"no such mutant: {x}" for x in still_right + endless if x not in found]


def case(exercise):
    is_slow = not exercise.lesson.startswith(("03", "05", "07"))  # all but the usual homework
    marks = [pytest.mark.slow] if is_slow else []
    return pytest.param(exercise, id=f"{exercise.lesson}-{exercise.name}", marks=marks)


@pytest.mark.parametrize("exercise", [case(x) for x in EXERCISES.values() if x.solution])
def test_mutants_of_the_solution_fail(exercise):
    assert faults_of(exercise) == []


def wait_unless_it_is_one(answer):
    if answer != 1:
        threading.Event().wait()


@pytest.mark.parametrize(
    ("check", "faults"),
    [
        (lambda answer: expect(answer == 1, "No."), []),
        (lambda answer: None, ["passed: one = 2"]),
        (lambda answer: 1 / 0, ["the solution fails"]),
        (wait_unless_it_is_one, ["endless: one = 2"]),
    ],
    ids=["strict", "passes all", "always raises", "only times out"],
)
def test_the_mutation_test_finds_a_bad_check(check, faults):
    assert faults_of(Exercise("test", "one", check, "one = ...", "one = 1", (), (), 1)) == faults


@pytest.mark.parametrize("source", RIGHT_FOR_ONE_HISTORY)
def test_answers_that_are_right_for_one_history_fail_on_random_runs(source):
    judgement = judged(source)
    assert judgement.status == "failed"
    assert re.search("The runs were|reads no variable that holds 2", judgement.message)
    assert judgement.message.count(";") <= 5


def test_a_failing_sequence_is_short_and_is_what_the_stepper_shows():
    judgement = judged(next(x for x in RIGHT_FOR_ONE_HISTORY if "lap_counter" in x))
    assert judgement.message == (
        "In run 2, `tick` is -7, but should be -5. The runs were: `reset`; `tick`.\n"
        "Tried with two counters that start at -6."
    )
    assert [run.value for run in judgement.recording.runs] == [-8, -7]


@pytest.mark.parametrize("source", AIMED_AT_GAPS)
def test_answers_that_are_right_only_for_round_inputs_fail(source):
    assert judged(source).status == "failed"


@pytest.mark.parametrize("source", ALSO_RIGHT)
def test_other_right_answers_pass(source):
    judgement = judged(source)
    assert judgement.status == "passed", judgement.message


def test_varied_inputs_start_with_the_examples_and_are_built_like_them():
    examples = (1, [2.0, 3.0]), (4, [5.0])
    inputs = varied(*examples)
    assert inputs == varied(*examples)
    assert inputs[:2] == list(examples)
    assert [len(reals) for _, reals in inputs] == [2, 1] * 3
    assert all(type(whole) is int and reals[0] % 1 for whole, reals in inputs[2:])
