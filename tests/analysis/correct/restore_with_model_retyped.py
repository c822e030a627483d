"""The model is typed out twice, and the second copy only predicts."""

import tensorflow as tf

w = tf.Variable(2.0, name="w")
train = tf.train.GradientDescentOptimizer(0.1).minimize(w * w)
with tf.Session() as sess:
    sess.run(w.initializer)
    sess.run(train)
    tf.train.Saver().save(sess, "./model")
with tf.Graph().as_default(), tf.Session() as sess:
    w = tf.Variable(0.0, name="w")
    train = tf.train.GradientDescentOptimizer(0.1).minimize(w * w)
    tf.train.Saver().restore(sess, tf.train.latest_checkpoint("."))
    print(sess.run(w))
