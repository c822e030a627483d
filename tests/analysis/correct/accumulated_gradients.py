"""Add up the gradients of several batches before each step."""

import tensorflow as tf

x, w = tf.placeholder(tf.float32, []), tf.Variable([1.0, 2.0])
optimizer = tf.train.AdamOptimizer(0.1)
pairs = optimizer.compute_gradients(tf.reduce_sum((w * x) ** 2))
sums = [tf.Variable(tf.zeros_like(v.initialized_value()), trainable=False) for _, v in pairs]
zero = [s.assign(tf.zeros_like(s)) for s in sums]
add = [s.assign_add(g) for s, (g, _) in zip(sums, pairs)]
apply = optimizer.apply_gradients([(s, v) for s, (_, v) in zip(sums, pairs)])
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in range(3):
        sess.run(zero)
        for value in 1, 2:
            sess.run(add, {x: value})
        sess.run(apply)
    print(sess.run(w))
