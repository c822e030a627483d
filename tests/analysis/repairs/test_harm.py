"""Programs on which an edit could remove the finding and still do harm."""

import pytest

import minigraph as mg
from tests.analysis.repairs.test_repairs import ran, repairs_of

AVERAGE = """\
value, average = tf.Variable(4.0), tf.Variable(0.0)
update = average.assign(0.5 * average + 0.5 * value)
report = average * 2.0
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    print(sess.run([update, report])[1])
    print(sess.run(report), sess.run(report))
"""

SAVED = """\
w = tf.Variable(5, name="w")
with tf.Session() as sess:
    sess.run(w.initializer)
    tf.train.Saver().save(sess, "./m")
tf.reset_default_graph()
w, extra = tf.Variable(0, name="w"), tf.Variable(2, name="extra")
with tf.Session() as sess:
"""

# Each program, with everything that its repairs print. An empty list means advice in words.
CASES = {
    "a later read does not move the average": (AVERAGE, ["4.0\n4.0 4.0\n", "0.0\n4.0 4.0\n"]),
    "a name that was bound again is no variable to write to": (
        "step = tf.Variable(5)\nstep += 1\ntf.assign(step, 0)\n",
        [],
    ),
    "a session that is opened for each step is not initialized for each step": (
        """\
w = tf.Variable(0)
grow = w.assign_add(1)
def learn():
    with tf.Session() as sess:
        return sess.run(grow)
print(learn(), learn())
""",
        [],
    ),
    "a second session does not get fresh values in place of trained ones": (
        """\
w = tf.Variable(0)
with tf.Session() as sess:
    sess.run(w.initializer)
    sess.run(w.assign_add(5))
with tf.Session() as sess:
    print(sess.run(w))
""",
        [],
    ),
    "an initializer goes outside a function that only uses the session": (
        """\
def step(sess, op):
    return sess.run(op)
w = tf.Variable(0)
grow = w.assign_add(1)
session = tf.Session()
for _ in range(3):
    print(step(session, grow))
""",
        ["1\n2\n3\n"],
    ),
    "an iterator is initialized for each epoch": (
        """\
iterator = tf.data.Dataset.range(2).make_initializable_iterator()
item = iterator.get_next()
with tf.Session() as sess:
    for epoch in range(2):
        try:
            while True:
                print(epoch, sess.run(item))
        except tf.errors.OutOfRangeError:
            pass
""",
        ["0 0\n0 1\n1 0\n1 1\n"],
    ),
    "a reset is not run where it changes nothing": (
        """\
total = tf.Variable(0)
add, reset = total.assign_add(1), total.assign(0)
with tf.Session() as sess:
    sess.run(total.initializer)
    for epoch in range(2):
        print([sess.run(add) for _ in range(2)])
""",
        [],
    ),
    "a counter is not run once when it should count steps": (
        """\
w, steps = tf.Variable(1.0), tf.Variable(0)
train, count = w.assign(w * 2), steps.assign_add(1)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in range(3):
        sess.run(train)
    print(sess.run(steps))
""",
        [],
    ),
    "a feed is worked out once, although the run is split": (
        """\
data = iter([1, 2, 3, 4])
x, total = tf.placeholder(tf.int32, []), tf.Variable(0)
add = total.assign_add(x)
shown = total * 10
with tf.Session() as sess:
    sess.run(total.initializer)
    for _ in range(2):
        _, seen = sess.run([add, shown], feed_dict={x: next(data)})
        print(seen)
""",
        ["10\n30\n", "0\n10\n"],
    ),
    "a fetch does not move past the code that makes its feed, nor past a use of its result": (
        """\
a, b = tf.data.Dataset.from_tensor_slices(([1, 2], [10, 20])).make_one_shot_iterator().get_next()
scale = tf.placeholder(tf.int32, [])
scaled, feeds = b * scale, {scale: 1}
with tf.Session() as sess:
    first = sess.run(a)
    feeds[scale] = first + 1
    print(sess.run(scaled, feeds))
""",
        [],
    ),
    "a bare enqueue happens once, and not before each use": (
        """\
jobs = tf.FIFOQueue(9, tf.int32)
waiting = jobs.size()
with tf.Session() as sess:
    jobs.enqueue(4)
    jobs.enqueue(5)
    for _ in range(2):
        print(sess.run(waiting))
    print(sess.run(jobs.dequeue()))
""",
        ["2\n2\n4\n"],
    ),
    "writes from before the session keep their order": (
        """\
v = tf.Variable(1)
v.assign(5)
v.assign_add(2)
with tf.Session() as sess:
    sess.run(v.initializer)
    print(sess.run(v), sess.run(v))
""",
        ["7 7\n"],
    ),
    "a write to a row is not aimed at the whole variable": (
        """\
table = tf.Variable([[0, 0], [0, 0]])
row = table[0]
write = tf.scatter_update(row, 1, 5)
with tf.Session() as sess:
    sess.run(table.initializer)
    print(sess.run(write).tolist())
""",
        [],
    ),
    "a function's scratch tensor does not become a variable that remembers": (
        """\
def histogram(rolls):
    counts = tf.zeros([3], tf.int32)
    return tf.scatter_add(counts, rolls, tf.ones_like(rolls))
rolls = tf.placeholder(tf.int32, [None])
result = histogram(rolls)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    print(sess.run(result, {rolls: [0]}), sess.run(result, {rolls: [1]}))
""",
        [],
    ),
    "a saved variable is not initialized in place of being restored": (
        SAVED + "    print(sess.run(w))\n",
        [],
    ),
    "a new variable beside a restored one is initialized": (
        SAVED + "    tf.train.Saver([w]).restore(sess, './m')\n    print(sess.run(w + extra))\n",
        ["7\n"],
    ),
    "a dict of fetches is split, and stays a dict": (
        AVERAGE.replace("[update, report])[1]", "{'new': report, 'step': update})['new']"),
        ["4.0\n4.0 4.0\n", "0.0\n4.0 4.0\n"],
    ),
    "a count inside a model is not run just once": (
        """\
calls, x = tf.Variable(0), tf.placeholder(tf.int32, [])
def model(x):
    calls.assign_add(1)
    return x * 2
y = model(x)
with tf.Session() as sess:
    sess.run(calls.initializer)
    print([sess.run(y, {x: n}) for n in range(3)], sess.run(calls))
""",
        ["[0, 2, 4] 3\n"],
    ),
    "an op that a method builds for each call moves to the constructor": (
        """\
class Agent:
    def __init__(self):
        self.state = tf.placeholder(tf.float32, [2])
        self.sess = tf.Session()
    def act(self, state):
        return self.sess.run(tf.argmax(self.state), {self.state: state})
agent = Agent()
print([agent.act([1.5, n]) for n in range(4)])
""",
        ["[0, 0, 1, 1]\n"],
    ),
    "statements that share a line are kept": (
        "v = tf.Variable(7); n = 1  # two\nsess = tf.Session(); print(sess.run(v) + n); print(0)\n",
        ["8\n0\n"],
    ),
    "a block waits for the op that the name meant": (
        """\
v = tf.Variable(1)
op = v.assign(v + 10)
ops = [op]
op = tf.no_op()
ops += [op]
last = v.assign(v * 2)
with tf.Session() as sess:
    sess.run(v.initializer)
    sess.run([*ops, last])
    print(sess.run(v))
""",
        ["22\n", "12\n"],
    ),
    "a checked value that is fetched is guarded too": (
        """\
x = tf.placeholder(tf.float32, [])
root = tf.sqrt(x)
tf.assert_greater(root, 0.0)
with tf.Session() as sess:
    try:
        print(sess.run(root, {x: -1.0}))
    except tf.errors.InvalidArgumentError:
        print("refused")
""",
        ["refused\n"],
    ),
    "a program without a name for tf gets an import": (
        """\
from tensorflow import Session, Variable
v = Variable(3)
print(Session.run.__name__)
with Session() as sess:
    print(sess.run(v))
""",
        ["run\n3\n"],
    ),
    "a Python 2 program goes on dividing as it did": (
        "v = tf.Variable(7)\nsess = tf.Session()\nprint sess.run(v) / 2\n",
        ["3\n"],
    ),
}


@pytest.mark.parametrize(("text", "printed"), CASES.values(), ids=CASES)
def test_only_harmless_repairs_are_offered(text, printed, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    repairs = repairs_of(text)
    assert [repair.printed for repair in repairs] == printed
    for repair in repairs:
        capsys.readouterr()
        ran(repair.source)
        assert capsys.readouterr().out == repair.printed


def test_a_replay_does_not_make_a_later_read_wait_for_the_write():
    (finding,) = mg.explain(ran(AVERAGE).recording)
    assert [repair.purpose for repair in finding.repairs] == ["read before the write"]


def test_an_initializer_stays_out_of_a_method_even_if_that_is_called_only_once():
    text = """\
class Agent:
    def __init__(self):
        self.sess = tf.Session()
        self.grow = tf.Variable(0).assign_add(1)
    def learn(self):
        return self.sess.run(self.grow)
agent = Agent()
print(agent.learn())
"""
    (repair,) = repairs_of(text)
    assert "    def learn(self):\n        return self.sess.run(self.grow)\n" in repair.source


def test_a_missing_import_is_added():
    (repair,) = repairs_of(CASES["a program without a name for tf gets an import"][0])
    assert repair.source.startswith("import tensorflow as tf\n")


def test_lines_with_semicolons_stay_as_they_were():
    (repair,) = repairs_of(CASES["statements that share a line are kept"][0])
    assert repair.source.startswith("v = tf.Variable(7); n = 1  # two\n")
    assert repair.source.endswith("print(sess.run(v) + n); print(0)\n")
