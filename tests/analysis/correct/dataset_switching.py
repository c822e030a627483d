"""One iterator serves the training set and the test set, with streaming metrics."""

import numpy as np
import tensorflow as tf


def dataset(n):
    return tf.data.Dataset.from_tensor_slices((np.ones((n, 2), "f"), np.zeros(n, "i"))).batch(2)


train_set, test_set = dataset(4), dataset(2)
iterator = tf.data.Iterator.from_structure(train_set.output_types, train_set.output_shapes)
use_train, use_test = iterator.make_initializer(train_set), iterator.make_initializer(test_set)
x, y = iterator.get_next()
logits = tf.layers.dense(x, 2)
train = tf.train.AdamOptimizer().minimize(tf.losses.sparse_softmax_cross_entropy(y, logits))
accuracy, update = tf.metrics.accuracy(y, tf.argmax(logits, 1))
reset = tf.local_variables_initializer()
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in range(3):
        sess.run(use_train)
        for _ in range(2):
            sess.run(train)
        sess.run([use_test, reset])
        sess.run(update)
        print(sess.run(accuracy))
