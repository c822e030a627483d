"""Each cause is found in programs that have it, and not in their corrected twins."""

import pytest

from minigraph import tf
from minigraph.analysis.explain import explain
from minigraph.analysis.explore import explore
from minigraph.tools.pasted.program import run_program, stop_threads


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def explained(text):
    ending = run_program("s = tf.Session()\n" + text, ["p.py"])
    stop_threads(ending)
    assert ending.error is None
    return explain(ending.recording)


def kinds(text):
    return [found.kind for found in explained(text).findings]


INITIALIZE = "s.run(tf.global_variables_initializer())\n"

# Races

RARE_BRANCH = """
step, v = tf.placeholder(tf.int32, []), tf.Variable(0)
sync = tf.cond(tf.equal(step, {at}), lambda: v.assign(100) + 0, lambda: tf.constant(0))
out = v + 1
s.run(v.initializer)
for i in range({steps}):
    s.run([sync, out], {{step: i}})
"""


@pytest.mark.parametrize(("at", "steps"), [(15, 30), (700, 1500)])
def test_a_race_in_a_branch_that_is_taken_once_is_found(at, steps):
    assert kinds(RARE_BRANCH.format(at=at, steps=steps)) == ["race"]


def test_runs_that_take_a_searched_route_with_no_conflict_are_covered():
    explanation = explained(RARE_BRANCH.format(at=-1, steps=600))
    assert (explanation.findings, explanation.unchecked) == ([], [])
    assert explanation.searched < 10


CELLS = """
i, v = tf.placeholder(tf.int32, []), tf.Variable([0, 0, 0])
fetches = [tf.scatter_add(v, i, 1).op, tf.gather(v, 0)]
s.run(v.initializer)
for n in range({steps}):
    s.run(fetches, {{i: 0 if n == {at} else 1}})
"""


def test_a_race_over_an_index_is_found_or_else_listed_as_unchecked():
    assert kinds(CELLS.format(at=20, steps=40)) == ["race"]
    (unchecked,) = explained(CELLS.format(at=800, steps=1600)).unchecked
    assert "Races were not ruled out. The run at line 7" in unchecked


@pytest.mark.parametrize("show", ["tf.Print(0, [v], 'v is ')", "tf.print('v is', v)"])
def test_a_race_that_changes_only_a_printed_value_is_a_race(show):
    text = f"v = tf.Variable(1)\nshow, up = {show}, v.assign(2).op\n{INITIALIZE}"
    (race,) = explained(text + "s.run([show, up])").findings
    assert race.kind == "race"
    assert "it can print 'v is " in race.what
    assert kinds(text + "s.run(up)\ns.run(show)") == []


def test_a_print_that_is_switched_off_shows_no_race():
    text = "v = tf.Variable(1)\nshow = tf.Print(0, [v], first_n=1)\n" + INITIALIZE
    assert kinds(text + "s.run(show)\ns.run([show, v.assign(2).op])") == []


def test_a_later_print_shows_what_a_race_left_behind():
    text = "v = tf.Variable(0)\n" + INITIALIZE + "s.run([v.assign(1).op, v.assign(2).op])\n"
    assert kinds(text + "s.run(tf.print(v))") == ["race"]


def test_an_optimizer_that_changes_only_a_printed_value_is_found():
    text = """
v, queue = tf.Variable(1), tf.FIFOQueue(1, tf.int32)
s.run(v.initializer)
s.run(queue.enqueue(v + 0))
s.run(v.assign(2).op)
s.run(tf.print(queue.dequeue()))
"""
    (found,) = explained(text).findings
    assert (found.kind, "the printed line '2'" in found.what) == ("optimizer", True)


def test_explore_counts_printed_values_and_not_their_order():
    v, session = tf.Variable(1), tf.Session()
    session.run(v.initializer)
    found = explore(session, [tf.print(v), tf.print("done"), v.assign(2).op])
    assert [sorted(outcome.printed) for outcome in found.outcomes] == [["1", "done"], ["2", "done"]]


def test_lines_in_no_order_are_a_note():
    explanation = explained("s.run([tf.print('a'), tf.print('b')])")
    assert explanation.findings == []
    assert "'a' and 'b'" in explanation.notes[0]
    ordered = "with tf.control_dependencies([tf.print('a')]):\n    s.run(tf.print('b'))"
    assert explained(ordered).notes == []


def test_a_summary_beside_a_training_step_is_a_note_and_hides_no_race():
    text = """
w = tf.Variable([1.0, 2.0])
summary = tf.summary.histogram("w", w)
train = tf.train.GradientDescentOptimizer(0.1).minimize(w * w)
s.run(w.initializer)
"""
    explanation = explained(text + "s.run([train, summary])")
    assert explanation.findings == []
    assert "before or after that step" in explanation.notes[0]
    assert kinds(text + "s.run([train, summary, w + 1])") == ["race"]


def test_a_race_over_long_strings_is_described_briefly():
    text = "v = tf.Variable('a' * 999)\n" + INITIALIZE + "s.run([v + '', v.assign('b' * 999).op])"
    assert len(explained(text).findings[0].what) < 500


# taken-again

PAIRS = """
pairs = tf.data.Dataset.from_tensor_slices(([1, 2, 3], [10, 20, 30]))
x, y = pairs.make_one_shot_iterator().get_next()
count = tf.Variable(0)
s.run(count.initializer)
"""
PRODUCER = """
x, y = tf.train.slice_input_producer([[1, 2, 3], [10, 20, 30]], capacity=2)
{batches}
tf.train.start_queue_runners(s)
print(s.run([xs, ys]))
"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (PAIRS + "a = s.run(x)\ns.run(count.assign_add(1))\nb = s.run(y)", ["taken-again"]),
        (
            "r = tf.random_normal([2])\na = s.run(r)\ns.run(tf.ones(1))\nb = s.run(r + 1)",
            ["taken-again"],
        ),
        (PAIRS + "a, b = s.run([x, y])\ns.run(count)\na, b = s.run([x, y])", []),
        (PAIRS + "print(s.run(x).shape, s.run(y).shape)", []),
        (PAIRS + "s.run(x)  # skip one\nb = s.run(y)", []),
        (
            PRODUCER.format(batches="xs, ys = tf.train.batch([x], 2, capacity=2), y"),
            ["taken-again"],
        ),
        (
            PRODUCER.format(
                batches="xs, ys = [tf.train.batch([z], 2, capacity=2) for z in (x, y)]"
            ),
            ["taken-again"],
        ),
        (PRODUCER.format(batches="xs, ys = tf.train.batch([x, y], 2, capacity=2)"), []),
    ],
)
def test_taken_again(text, expected):
    assert kinds(text) == expected


# not-shared

TWICE = """
def net(x, reuse):
    with tf.variable_scope("net", reuse=reuse):
        return x * {variable}
a, b = net(1.0, {first}), net(2.0, {second})
s.run(tf.global_variables_initializer())
print(s.run([a, b]))
"""


@pytest.mark.parametrize(("first", "second"), [(False, True), ("tf.AUTO_REUSE", "tf.AUTO_REUSE")])
def test_a_plain_variable_under_reuse_is_not_shared(first, second):
    text = TWICE.format(variable="tf.Variable(tf.random_normal([]))", first=first, second=second)
    (found,) = explained(text).findings
    assert (found.kind, found.ops) == ("not-shared", ("net_1/Variable", "net/Variable"))
    assert [line for line, _ in found.lines] == [5, 6]
    advised = "tf.get_variable('w', initializer=tf.random_normal([]))"
    shared = TWICE.format(variable=advised, first=first, second=second)
    assert kinds(shared + "assert len(tf.global_variables()) == 1") == []


def test_untrained_state_under_reuse_is_no_finding():
    assert kinds(TWICE.format(variable="tf.Variable(1.0, False)", first=False, second=True)) == []


SIAMESE = """
def embed(x):
    return tf.layers.dense(tf.layers.dense(x, 2{0}), 1{1})
left, right = tf.placeholder(tf.float32, [1, 2]), tf.placeholder(tf.float32, [1, 2])
with tf.variable_scope("net", reuse=tf.AUTO_REUSE):
    distance = embed(left) - embed(right)
s.run(tf.global_variables_initializer())
print(s.run(distance, {{left: [[1, 2]], right: [[1, 2]]}}))
"""


def test_an_unnamed_layer_under_reuse_is_not_shared(capsys):
    assert kinds(SIAMESE.format("", "")) == ["not-shared"]
    assert kinds(SIAMESE.format(", name='a'", ", name='b'")) == []
    assert capsys.readouterr().out.endswith("[[0.]]\n")


IMPORTED = """
w = tf.Variable(5.0, name="w")
s.run(w.initializer)
tf.train.Saver().save(s, "./model")
with tf.Graph().as_default(), tf.Session() as s:
    saver = tf.train.import_meta_graph("./model.meta")
    w = {}
    s.run(tf.global_variables_initializer())
    saver.restore(s, "./model")
    print(s.run(w))
"""


@pytest.mark.parametrize("again", ["tf.Variable(0.0, name='w')", "tf.get_variable('w', [])"])
def test_a_variable_beside_a_restored_one_is_not_shared(again, capsys):
    assert kinds(IMPORTED.format(again)) == ["not-shared"]
    assert kinds(IMPORTED.format("[v for v in tf.global_variables() if v.name == 'w:0'][0]")) == []
    assert capsys.readouterr().out.endswith("5.0\n")


# never-runs


@pytest.mark.parametrize(
    "text",
    [
        """
a, b = tf.Variable(1.0), tf.Variable(1.0)
step_a = tf.train.AdamOptimizer().minimize(a * b, var_list=[a])
step_b = tf.train.AdamOptimizer().minimize(a * b, var_list=[b])
s.run(tf.global_variables_initializer())
s.run(step_a)
""",
        """
class Counter:
    def __init__(self):
        self.n = tf.Variable(0)
        self.bump = self.n.assign_add(1)
    def read(self):
        return s.run(self.n)
def unrelated(bump):
    return bump
counter = Counter()
s.run(counter.n.initializer)
counter.read()
""",
        """
labels = tf.constant([1, 0])
accuracy, update = tf.metrics.accuracy(labels, labels)
s.run(tf.local_variables_initializer())
if True:
    print(update, s.run(accuracy))
""",
    ],
)
def test_a_forgotten_op_is_still_a_finding(text):
    assert kinds(text) == ["never-runs"]


def test_a_check_of_an_input_that_is_never_fed_is_only_a_note():
    text = "x, y = tf.placeholder(tf.int32), tf.placeholder(tf.int32)\ntf.assert_positive(x)\n"
    assert kinds(text + "s.run(x + 1, {x: 1})") == ["never-runs"]
    assert kinds(text + "s.run(y + 1, {y: 1})") == []


# Notes

RESTARTS = """
iterator = tf.data.Dataset.range(3).make_initializable_iterator()
item = iterator.get_next()
for _ in range(3):
    s.run(iterator.initializer)
    print([s.run(item) for _ in range({})])
"""
AVERAGE = """
x = tf.constant(10.0) + 0
ema = tf.train.ExponentialMovingAverage(0.9, zero_debias={})
update = ema.apply([x])
s.run(tf.global_variables_initializer())
s.run(update)
print(round(float(s.run(ema.average(x))), 3))
"""


@pytest.mark.parametrize(
    ("text", "words", "corrected"),
    [
        (
            "r = tf.random_normal([])\ns.run([r, r, r])",
            "lists 'r' 3 times",
            "c = tf.ones([])\ns.run([c, c])",
        ),
        (RESTARTS.format(1), "before it has reached its end", RESTARTS.format(3)),
        (AVERAGE.format(False), "starts at 0", AVERAGE.format(True)),
    ],
)
def test_notes(text, words, corrected):
    explanation = explained(text)
    (note,) = explanation.notes
    assert (explanation.findings, words in note) == ([], True)
    assert explained(corrected).notes == []
