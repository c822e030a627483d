"""Fit a line one sample at a time, and print the cost now and then."""

import numpy as np
import tensorflow as tf

xs = np.linspace(0, 1, 8)
ys = 2 * xs + 1
X, Y = tf.placeholder("float"), tf.placeholder("float")
W, b = tf.Variable(0.3, name="weight"), tf.Variable(0.1, name="bias")
pred = tf.add(tf.multiply(X, W), b)
cost = tf.reduce_sum(tf.pow(pred - Y, 2)) / 16
optimizer = tf.train.GradientDescentOptimizer(0.1).minimize(cost)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in range(4):
        for x, y in zip(xs, ys):
            sess.run(optimizer, feed_dict={X: x, Y: y})
        print(sess.run(cost, feed_dict={X: xs, Y: ys}), sess.run(W), sess.run(b))
    print(sess.run(tf.reduce_mean(tf.abs(pred - Y)), {X: xs, Y: ys}))
