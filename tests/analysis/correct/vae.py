"""An autoencoder whose two heads come from one helper, in a scope that reuses."""

import numpy as np
import tensorflow as tf


def head(x):
    return tf.layers.dense(x, 2)


x = tf.placeholder(tf.float32, [None, 2])
with tf.variable_scope("vae", reuse=tf.AUTO_REUSE):
    hidden = head(x)
    mean, log_sd = head(hidden), head(hidden)
    z = mean + tf.exp(log_sd) * tf.random_normal(tf.shape(mean))
    out = head(z)
loss = tf.reduce_mean((out - x) ** 2 + mean**2 + tf.exp(log_sd) - log_sd)
train = tf.train.AdamOptimizer().minimize(loss)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    sess.run(train, {x: np.eye(2)})
    print(sess.run(z, {x: np.eye(2)}), sess.run(out, {x: np.eye(2)}))
    print(sess.run(out, {z: np.zeros((1, 2))}))
