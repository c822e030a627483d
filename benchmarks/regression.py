"""Fit a line, feeding one sample in each run: python regression.py EPOCHS"""

import sys

import numpy as np
import tensorflow as tf

epochs, rng = int(sys.argv[1]), np.random.RandomState(0)
xs = rng.uniform(3, 11, 20)
ys = 0.25 * xs + 0.8 + rng.randn(20) * 0.1
x, y = tf.placeholder("float"), tf.placeholder("float")
w, b = tf.Variable(rng.randn(), name="weight"), tf.Variable(rng.randn(), name="bias")
cost = tf.reduce_sum(tf.pow(tf.add(tf.multiply(x, w), b) - y, 2)) / (2 * len(xs))
step = tf.train.GradientDescentOptimizer(0.01).minimize(cost)
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    for _ in range(epochs):
        for k in range(len(xs)):
            session.run(step, feed_dict={x: xs[k], y: ys[k]})
    print("done", session.run(cost, feed_dict={x: xs, y: ys}) < 1)
