"""A loop with a TensorArray, an assertion, a fed switch and a print."""

import numpy as np
import tensorflow as tf

x, negate = tf.placeholder(tf.float32, [None]), tf.placeholder_with_default(False, [])
with tf.control_dependencies([tf.assert_positive(x)]):
    logs = tf.log(x)


def body(i, squares):
    return i + 1, squares.write(i, logs[i] ** 2)


_, squares = tf.while_loop(
    lambda i, _: i < tf.size(x), body, [0, tf.TensorArray(tf.float32, tf.size(x))]
)
total = tf.scan(tf.add, squares.stack())[-1]
result = tf.Print(tf.cond(negate, lambda: -total, lambda: total), [total], "total: ")
with tf.Session() as sess:
    for n in range(1, 4):
        print(sess.run(result, {x: np.arange(n) + 1, negate: n == 2}))
