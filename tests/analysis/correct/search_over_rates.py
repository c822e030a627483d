"""Try three learning rates, each with a new graph."""

import tensorflow as tf


def experiment(rate):
    tf.reset_default_graph()
    w = tf.get_variable("w", initializer=1.0)
    train = tf.train.GradientDescentOptimizer(rate).minimize(w * w)
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        sess.run(train)
        return sess.run(w)


print([experiment(rate) for rate in (0.1, 0.2, 0.3)])
