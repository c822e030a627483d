"""Import a trained model, and train a new last layer on top of it."""

import numpy as np
import tensorflow as tf

x = tf.placeholder(tf.float32, [None, 2], name="x")
hidden = tf.identity(tf.layers.dense(x, 2), name="hidden")
out = tf.matmul(hidden, tf.Variable(tf.ones([2, 1]), name="w"))
_, update = tf.metrics.mean(out)
train = tf.train.AdamOptimizer().minimize(tf.reduce_sum(out))
with tf.Session() as sess:
    sess.run([tf.global_variables_initializer(), tf.local_variables_initializer()])
    sess.run(train, {x: np.eye(2)})
    sess.run(update, {x: np.eye(2)})
    tf.train.Saver().save(sess, "./model")
tf.reset_default_graph()
saver = tf.train.import_meta_graph("./model.meta")
hidden = tf.get_default_graph().get_tensor_by_name("hidden:0")
head = tf.Variable(tf.zeros([2, 1]), name="w")
loss = tf.reduce_sum((tf.matmul(tf.stop_gradient(hidden), head) - 1) ** 2)
tune = tf.train.GradientDescentOptimizer(0.1).minimize(loss, var_list=[head])
with tf.Session() as sess:
    saver.restore(sess, "./model")
    sess.run(head.initializer)
    for _ in range(3):
        print(sess.run([tune, loss], {"x:0": np.eye(2)}))
