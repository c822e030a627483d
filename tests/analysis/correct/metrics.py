"""Streaming metrics, reset for each epoch. One is read from its update op."""

import tensorflow as tf

labels, guesses = tf.placeholder(tf.int32, [None]), tf.placeholder(tf.int32, [None])
precision, update_precision = tf.metrics.precision(labels, guesses)
recall, update_recall = tf.metrics.recall(labels, guesses)
accuracy = tf.metrics.accuracy(labels, guesses)[1]
reset = tf.variables_initializer(tf.local_variables())
with tf.Session() as sess:
    for _ in range(3):
        sess.run(reset)
        for batch in [0, 1], [1, 1]:
            sess.run([update_precision, update_recall, accuracy], {labels: [1, 0], guesses: batch})
        print(sess.run([precision, recall]))
