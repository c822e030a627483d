"""What many cases do with the graph that they have built."""

import numpy as np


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


def ramp_of(tf, first=-0.4, last=0.6):
    """An initializer that gives evenly spaced values, for any shape."""

    def initializer(shape, dtype=tf.float32, partition_info=None):
        sizes = [int(size) for size in shape]
        values = np.linspace(first, last, int(np.prod(sizes))).reshape(sizes)
        return tf.constant(values, dtype.base_dtype)

    return initializer


def gradients_of(tf, y, xs):
    """The dense gradients of a sum of y's sines. An x that has none gets the constant -1."""
    gradients = tf.gradients(tf.reduce_sum(tf.sin(y)), xs)
    return [tf.constant(-1) if x is None else tf.convert_to_tensor(x) for x in gradients]


def model_state(tf, sess, feeds):
    """Each variable's value by name, the regularization losses, and what the collections hold."""
    keys = tf.GraphKeys.TRAINABLE_VARIABLES, tf.GraphKeys.MODEL_VARIABLES
    return [
        sess.run({variable.op.name: variable for variable in tf.global_variables()}),
        [sorted(variable.op.name for variable in tf.get_collection(key)) for key in keys],
        sorted(float(x) for x in sess.run(tf.losses.get_regularization_losses(), feeds)),
        len(tf.get_collection(tf.GraphKeys.UPDATE_OPS)),
    ]
