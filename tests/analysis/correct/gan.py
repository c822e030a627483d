"""A generator and a discriminator, trained in turn on noise drawn in the graph."""

import numpy as np
import tensorflow as tf


def generator(z):
    with tf.variable_scope("g", reuse=tf.AUTO_REUSE):
        for _ in range(2):
            z = tf.layers.dense(z, 2, tf.tanh)
        return z


def discriminator(x):
    with tf.variable_scope("d", reuse=tf.AUTO_REUSE):
        return tf.layers.dense(tf.layers.dense(x, 2), 1)


real = (
    tf.data.Dataset.from_tensor_slices(np.eye(2, dtype="f"))
    .repeat()
    .batch(2)
    .make_one_shot_iterator()
    .get_next()
)
noise = tf.random_normal([2, 2])
fake = generator(noise)
d_loss = tf.reduce_mean(tf.nn.softplus(discriminator(fake)) + tf.nn.softplus(-discriminator(real)))
g_loss = tf.reduce_mean(tf.nn.softplus(-discriminator(fake)))
d_step = tf.train.AdamOptimizer().minimize(d_loss, var_list=tf.trainable_variables("d"))
g_step = tf.train.AdamOptimizer().minimize(g_loss, var_list=tf.trainable_variables("g"))
clip = [v.assign(tf.clip_by_value(v, -1, 1)) for v in tf.trainable_variables("d")]
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    fixed = sess.run(noise)
    for _ in range(3):
        sess.run(d_step)
        sess.run(clip)
        sess.run(g_step)
        print(sess.run(d_loss), sess.run(g_loss), sess.run(fake), sess.run(fake, {noise: fixed}))
