"""Wanted: the printed sum to equal the two matrices printed before it."""

import numpy as np
import tensorflow as tf

sess = tf.Session()
P = tf.truncated_normal([2, 2])
p = sess.run(P)
Q = tf.fill([2, 2], 7.0)
q = sess.run(Q)
total = sess.run(P + Q)
print("adds up:", np.allclose(total, p + q))
