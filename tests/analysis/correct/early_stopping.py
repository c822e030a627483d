"""Save the best model, and lower the rate if the loss goes up, which it never does."""

import numpy as np
import tensorflow as tf

w, rate = tf.Variable(3.0), tf.Variable(0.1, trainable=False)
loss = w * w
train = tf.train.GradientDescentOptimizer(rate).minimize(loss)
ops = {"lower": rate.assign(rate / 2)}
saver, best = tf.train.Saver(max_to_keep=2), np.inf
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for epoch in range(4):
        sess.run(train)
        if sess.run(loss) < best:
            best = sess.run(loss)
            path = saver.save(sess, "./best", global_step=epoch)
        else:
            sess.run(ops["lower"])
    saver.restore(sess, path)
    print(sess.run(w))
