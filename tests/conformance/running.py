"""What many cases do with the graph that they have built."""


def evaluate(tf, fetches, feeds=None):
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        return sess.run(fetches, feeds)


def started(tf):
    """A session in which all variables and tables are initialized."""
    sess = tf.Session()
    sess.run([tf.global_variables_initializer(), tf.local_variables_initializer()])
    sess.run(tf.tables_initializer())
    return sess


def drain(tf, sess, element, feed=None):
    """Every element that is left, one for each run."""
    taken = []
    while True:
        try:
            taken.append(sess.run(element, feed))
        except tf.errors.OutOfRangeError:
            return taken


def fed(tf, feeds, value, dtype, shape):
    """A new placeholder, whose value is added to `feeds`."""
    placeholder = tf.placeholder(dtype, shape)
    feeds[placeholder] = value
    return placeholder


def in_cond(tf, build):
    """The float32 tensor `build()`, built in the taken branch of a cond."""
    return tf.cond(tf.placeholder_with_default(True, []), build, lambda: tf.constant(0.0))


def in_loop(tf, build):
    """The sum of the float32 tensor `build()` over the two iterations of a loop."""
    return tf.while_loop(
        lambda i, total: i < 2,
        lambda i, total: (i + 1, total + build()),
        [tf.constant(0), tf.constant(0.0)],
        [tf.TensorShape([]), tf.TensorShape(None)],
        parallel_iterations=1,
    )[1]
