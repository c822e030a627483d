"""One function builds the model, for training and again for prediction."""

import numpy as np
import tensorflow as tf


def build():
    x = tf.placeholder(tf.float32, [None, 2])
    out = tf.layers.dense(tf.layers.batch_normalization(x, training=False), 1)
    train = tf.train.AdamOptimizer(0.1).minimize(tf.reduce_mean(out**2))
    return x, out, train


x, out, train = build()
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    sess.run(train, {x: np.eye(2)})
    path = tf.train.Saver().save(sess, "./model")
tf.reset_default_graph()
x, out, _ = build()
with tf.Session() as sess:
    tf.train.Saver().restore(sess, path)
    print(sess.run(out, {x: np.eye(2)}))
