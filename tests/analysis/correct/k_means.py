"""Move each centre to the mean of its points."""

import tensorflow as tf

points = tf.constant([[0.0, 0.0], [0.0, 1.0], [5.0, 5.0], [5.0, 6.0]])
centres = tf.Variable(tf.slice(tf.random_shuffle(points), [0, 0], [2, 2]))
nearest = tf.argmin(tf.reduce_sum((points[None] - centres[:, None]) ** 2, 2), 0)
sums = tf.unsorted_segment_sum(points, nearest, 2)
counts = tf.unsorted_segment_sum(tf.ones_like(points), nearest, 2)
update = tf.assign(centres, tf.where(counts > 0, sums / tf.maximum(counts, 1), centres))
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in range(3):
        values, groups = sess.run([update, nearest])
