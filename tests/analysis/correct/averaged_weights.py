"""Keep moving averages of the weights, and evaluate with them after a restore."""

import tensorflow as tf

w = tf.Variable(1.0, name="w")
step = tf.Variable(0, trainable=False, name="step")
ema = tf.train.ExponentialMovingAverage(0.9, step)
with tf.control_dependencies([tf.train.GradientDescentOptimizer(0.1).minimize(w * w, step)]):
    train = ema.apply([w])
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in range(3):
        sess.run(train)
    print(sess.run([w, ema.average(w)]))
    tf.train.Saver().save(sess, "./model")
with tf.Session() as sess:
    tf.train.Saver(ema.variables_to_restore()).restore(sess, "./model")
    print(sess.run(w))
