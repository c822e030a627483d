"""One class is built twice under reuse, and only one copy is trained."""

import numpy as np
import tensorflow as tf


class Model:
    def __init__(self, is_training):
        self.x = tf.placeholder(tf.float32, [None, 2])
        hidden = tf.layers.batch_normalization(tf.layers.dense(self.x, 2), training=is_training)
        self.loss = tf.reduce_mean(tf.layers.dense(hidden, 1) ** 2)
        self.step = tf.Variable(0, trainable=False)
        self.epoch = tf.Variable(0.0)  # never read
        self.rate = tf.Variable(0.1, trainable=False)
        self.new_rate = tf.placeholder(tf.float32, [])
        self.set_rate = tf.assign(self.rate, self.new_rate)
        with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
            self.train = tf.train.GradientDescentOptimizer(self.rate).minimize(self.loss, self.step)

    def assign_rate(self, sess, value):
        sess.run(self.set_rate, {self.new_rate: value})


with tf.variable_scope("model"):
    learner = Model(True)
with tf.variable_scope("model", reuse=True):
    judge = Model(False)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for epoch in range(3):
        learner.assign_rate(sess, 0.1 / (epoch + 1))
        sess.run(learner.train, {learner.x: np.eye(2)})
        print(sess.run(judge.loss, {judge.x: np.eye(2)}))
