"""Copy weights from NumPy into each variable, and print each one."""

import numpy as np
import tensorflow as tf

x = tf.placeholder(tf.float32, [None, 2])
out = tf.layers.dense(tf.layers.dense(x, 2), 1)
with tf.Session() as sess:
    for variable in tf.trainable_variables():
        sess.run(variable.assign(np.ones(variable.shape.as_list())))
    for variable in tf.trainable_variables():
        print(variable.name, sess.run(tf.reduce_mean(variable)))
    print(sess.run(out, {x: np.eye(2)}))
