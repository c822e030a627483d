"""A classifier made with helper functions, with dropout and a decaying rate."""

import numpy as np
import tensorflow as tf


def weight(shape):
    return tf.Variable(tf.truncated_normal(shape, stddev=0.1))


def layer(x, n, m):
    return tf.matmul(x, weight([n, m])) + tf.Variable(tf.zeros([m]))


x, y = tf.placeholder(tf.float32, [None, 3]), tf.placeholder(tf.float32, [None, 3])
keep = tf.placeholder_with_default(1.0, [])
logits = layer(tf.nn.dropout(tf.nn.relu(layer(x, 3, 3)), keep), 3, 3)
loss = tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits(logits=logits, labels=y))
step = tf.Variable(0, trainable=False)
rate = tf.train.exponential_decay(0.1, step, 2, 0.9)
train = tf.train.MomentumOptimizer(rate, 0.9).minimize(loss, global_step=step)
accuracy = tf.reduce_mean(tf.cast(tf.equal(tf.argmax(logits, 1), tf.argmax(y, 1)), tf.float32))
sess = tf.InteractiveSession()
tf.global_variables_initializer().run()
for _ in range(4):
    _, value = sess.run([train, loss], {x: np.eye(3), y: np.eye(3), keep: 0.8})
    print(step.eval(), value, accuracy.eval({x: np.eye(3), y: np.eye(3)}))
sess.close()
