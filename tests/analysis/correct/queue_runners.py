"""Train from a shuffling input pipeline, and evaluate on batches of their own."""

import numpy as np
import tensorflow as tf

inputs, labels = np.eye(4, dtype="f"), np.ones((4, 1), "f")
x, y = tf.train.slice_input_producer([inputs, labels], capacity=4)
xs, ys = tf.train.shuffle_batch([x + tf.random_normal([4]), y], 2, 6, 2, num_threads=2)
test_xs, test_ys = tf.train.batch([x, y], 2, capacity=4)
loss = tf.losses.mean_squared_error(ys, tf.layers.dense(xs, 1, name="fit"))
test_loss = tf.losses.mean_squared_error(
    test_ys, tf.layers.dense(test_xs, 1, name="fit", reuse=True)
)
train = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    coord = tf.train.Coordinator()
    threads = tf.train.start_queue_runners(sess, coord)
    print(sess.run([xs, ys]))
    for _ in range(3):
        sess.run([train, loss])
        print(sess.run(test_loss))
    coord.request_stop()
    coord.join(threads)
