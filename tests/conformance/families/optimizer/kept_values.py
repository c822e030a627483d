"""Programs that keep a value across a write, in the same run or in a queue, and then use it.

Each has one result as written. The operations are those that graph optimizers rewrite.
"""

from writing import family

CONSTANTS = ["0.0", "1.0", "0.0", "1.0", "2.0", "0.5", "3.0", "tf.constant(2.0) - 2"]
# Each of these gives x again, and may turn from a copy into no copy.
LIKE_X = [
    "({x} + 0.0)", "(0.0 + {x})", "({x} - 0.0)", "({x} * 1.0)", "({x} / 1.0)", "({x} ** 1.0)",
    "(-(-{x}))", "(0.0 - (0.0 - {x}))", "({x} * 2.0 / 2.0)", "({x} + 3.0 - 3.0)",
    "tf.identity({x})", "({x} + tf.zeros_like({y}))", "({x} + {y} * 0.0)",
    "tf.stack([{x}, {y}])[0]",
    "tf.transpose(tf.transpose({x}))", "tf.reshape({x}, shape)", "tf.stop_gradient({x})",
    "tf.cond(tf.constant(True), lambda: {x}, lambda: {y})",
]  # fmt: skip
FORMS = [
    "({x} + ({c}))", "(({c}) + {x})", "({x} - ({c}))", "(({c}) - {x})", "({x} * ({c}))",
    "({x} / 2.0)", "(-{x})", "({x} + {y})", "({x} - {y})", "({x} * {y})", "({x} + -{y})",
    "(2.0 * {x} + 2.0 * {y})", "tf.maximum({x}, {y})", "tf.add_n([{x}, {y}])",
]  # fmt: skip
WRITES = ["a.assign({x})", "a.assign_add({x})", "b.assign({x})", "b.assign_sub({x})"]

START = """\
    shape = {shape}
    a = tf.Variable(tf.fill(shape, 3.0), use_resource={is_resource})
    b = tf.Variable(tf.fill(shape, 5.0))
    fed = tf.placeholder(tf.float32, shape)
    feeds = {{fed: np.full(shape, 7.0)}}
    sess = tf.Session()
    sess.run(tf.global_variables_initializer())
    kept = {kept}
"""
IN_ONE_RUN = """\
    with tf.control_dependencies([kept]):
        write = {write}
    with tf.control_dependencies([write]):
        result = tf.reduce_sum({use})
    return sess.run(result, feeds), sess.run([a, b])
"""
THROUGH_A_QUEUE = """\
    queue = tf.FIFOQueue(1, tf.float32)
    sess.run(queue.enqueue(kept), feeds)
    sess.run({write}, feeds)
    return sess.run(queue.dequeue()), sess.run([a, b])
"""


def expression(rng, leaves, depth):
    if not depth:
        return rng.choice(leaves)
    x, y = expression(rng, leaves, depth - 1), expression(rng, leaves, rng.randrange(depth))
    return rng.choice(rng.choice([FORMS, LIKE_X, LIKE_X])).format(x=x, y=y, c=rng.choice(CONSTANTS))


@family(mark="case(as_written=True)")
def kept_value(rng):
    return (START + rng.choice([IN_ONE_RUN, THROUGH_A_QUEUE])).format(
        shape=rng.choice([[], [2], [2, 2]]),
        is_resource=rng.random() < 0.15,
        kept=expression(rng, ["a", "a", "b", "b", "fed"], rng.choice([1, 1, 2, 3])),
        write=rng.choice(WRITES).format(x=rng.choice(["fed", "tf.fill(shape, 11.0)"])),
        use=expression(rng, ["kept", "kept", "fed"], rng.randrange(3)),
    )
