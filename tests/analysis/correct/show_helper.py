"""A tour of some ops, each shown by one helper."""

import tensorflow as tf


def show(tensor):
    print(sess.run(tensor))


sess = tf.Session()
a = tf.constant([[1.0, 2.0], [3.0, 4.0]])
show(a + 1)
show(tf.matmul(a, a))
show(tf.reduce_sum(a, 0))
for axis in 0, 1:
    show(tf.argmax(a, axis))
noise = tf.random_uniform([2])
show(noise)
show(noise)
