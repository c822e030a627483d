"""Summaries for training and for testing, each merged by itself."""

import tensorflow as tf

x = tf.placeholder(tf.float32, [None])
w = tf.Variable(1.0)
loss = tf.reduce_mean((w * x - 1) ** 2)
tf.summary.scalar("loss", loss)
tf.summary.histogram("w", w)
merged = tf.summary.merge_all()
test_summary = tf.summary.scalar("test_loss", loss)
train = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
with tf.Session() as sess:
    writer = tf.summary.FileWriter("logs", sess.graph)
    sess.run(tf.global_variables_initializer())
    for step in range(3):
        _, summary = sess.run([train, merged], {x: [1, 2]})
        writer.add_summary(summary, step)
    writer.add_summary(sess.run(test_summary, {x: [3]}))
    writer.close()
