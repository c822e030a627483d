"""A monitored session trains until its dataset ends, and is then resumed."""

import tensorflow as tf


def train_on(n):
    with tf.Graph().as_default():
        x = tf.to_float(tf.data.Dataset.range(n).make_one_shot_iterator().get_next())
        w = tf.get_variable("w", [])
        step = tf.train.get_or_create_global_step()
        train = tf.train.GradientDescentOptimizer(0.1).minimize((w - x) ** 2, step)
        with tf.train.MonitoredTrainingSession() as sess:
            while not sess.should_stop():
                sess.run(train)


train_on(3)
train_on(2)
