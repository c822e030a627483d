"""Two towers share their variables, and their gradients are averaged."""

import numpy as np
import tensorflow as tf


def tower(x):
    w = tf.get_variable("w", [2, 1], regularizer=tf.nn.l2_loss)
    return tf.reduce_mean(tf.matmul(x, w) ** 2)


x, optimizer, grads = tf.placeholder(tf.float32, [2, 2]), tf.train.AdamOptimizer(), []
with tf.variable_scope(tf.get_variable_scope()):
    for number, part in enumerate(tf.split(x, 2)):
        with tf.name_scope(f"tower_{number}"):
            grads.append(
                optimizer.compute_gradients(tower(part) + tf.losses.get_regularization_loss())
            )
            tf.get_variable_scope().reuse_variables()
train = optimizer.apply_gradients([((a + b) / 2, v) for (a, v), (b, _) in zip(*grads)])
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    sess.run(train, {x: np.eye(2)})
