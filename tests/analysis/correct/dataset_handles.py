"""A fed handle chooses between two iterators."""

import tensorflow as tf

sets = [tf.data.Dataset.range(n).repeat().batch(2) for n in (3, 5)]
handle = tf.placeholder(tf.string, [])
batch = tf.data.Iterator.from_string_handle(handle, tf.int64, [None]).get_next()
total, largest = tf.reduce_sum(batch), tf.reduce_max(batch)
with tf.Session() as sess:
    train, test = sess.run([x.make_one_shot_iterator().string_handle() for x in sets])
    for _ in range(3):
        print(sess.run(total, {handle: train}), sess.run(largest, {handle: test}))
