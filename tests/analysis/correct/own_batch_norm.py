"""Batch normalization written with a moving average and a cond."""

import numpy as np
import tensorflow as tf


def batch_norm(x, is_training):
    mean, variance = tf.nn.moments(x, [0])
    ema = tf.train.ExponentialMovingAverage(0.5)

    def with_update():
        with tf.control_dependencies([ema.apply([mean, variance])]):
            return tf.identity(mean), tf.identity(variance)

    m, v = tf.cond(is_training, with_update, lambda: (ema.average(mean), ema.average(variance)))
    return tf.nn.batch_normalization(x, m, v, tf.Variable(tf.zeros([2])), None, 1e-3)


x, is_training = tf.placeholder(tf.float32, [None, 2]), tf.placeholder(tf.bool, [])
out = batch_norm(tf.layers.dense(x, 2), is_training)
train = tf.train.GradientDescentOptimizer(0.1).minimize(tf.reduce_sum(out**2))
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in range(3):
        sess.run(train, {x: np.eye(2), is_training: True})
    print(sess.run(out, {x: np.eye(2), is_training: False}))
