"""Train a classifier, and write summaries at every step: python summaries.py STEPS"""

import sys
import tempfile

import numpy as np
import tensorflow as tf

steps, rng = int(sys.argv[1]), np.random.RandomState(0)
x, y = tf.placeholder(tf.float32, [None, 20]), tf.placeholder(tf.float32, [None, 3])
h = x
for name, width, units in ("hidden", 20, 32), ("output", 32, 3):
    with tf.name_scope(name):
        w = tf.Variable(rng.randn(width, units).astype("float32") * 0.1)
        b = tf.Variable(tf.zeros([units]))
        h = tf.matmul(h, w) + b
        h = tf.nn.relu(h) if name == "hidden" else h
        tf.summary.histogram("weights", w)
        tf.summary.histogram("biases", b)
loss = tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits(labels=y, logits=h))
accuracy = tf.reduce_mean(tf.cast(tf.equal(tf.argmax(h, 1), tf.argmax(y, 1)), tf.float32))
tf.summary.scalar("loss", loss)
tf.summary.scalar("accuracy", accuracy)
step, merged = tf.train.GradientDescentOptimizer(0.1).minimize(loss), tf.summary.merge_all()
xs = rng.randn(20, 50, 20).astype("float32")
ys = np.eye(3, dtype="float32")[xs[..., :3].argmax(-1)]
with tf.Session() as session, tempfile.TemporaryDirectory() as logs:
    writer = tf.summary.FileWriter(logs, session.graph)
    session.run(tf.global_variables_initializer())
    for k in range(steps):
        _, summary = session.run([step, merged], {x: xs[k % len(xs)], y: ys[k % len(ys)]})
        writer.add_summary(summary, k)
    writer.close()
    print("done", session.run(accuracy, {x: xs[0], y: ys[0]}) > 0.8)
