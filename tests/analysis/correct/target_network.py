"""A Q network and its target come from one class. The target is only copied to."""

import numpy as np
import tensorflow as tf


class Network:
    def __init__(self, name):
        with tf.variable_scope(name):
            self.state = tf.placeholder(tf.float32, [None, 2])
            self.goal = tf.placeholder(tf.float32, [None])
            self.action = tf.placeholder(tf.int32, [None])
            self.q = tf.layers.dense(tf.layers.dense(self.state, 3, tf.nn.relu), 2)
            chosen = tf.reduce_sum(self.q * tf.one_hot(self.action, 2), 1)
            self.loss = tf.losses.huber_loss(self.goal, chosen)
            self.update = tf.train.AdamOptimizer(0.01).minimize(self.loss)
        self.variables = tf.trainable_variables(name)


main, target = Network("main"), Network("target")
sync = [t.assign(0.9 * t + 0.1 * m) for m, t in zip(main.variables, target.variables)]
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in range(3):
        goal = sess.run(target.q, {target.state: np.eye(2)}).max(1)
        sess.run(main.update, {main.state: np.eye(2), main.goal: goal, main.action: [0, 1]})
        for op in sync:
            sess.run(op)
