"""Read the inputs in one pass and the labels in another."""

import tensorflow as tf

iterator = tf.data.Dataset.from_tensor_slices(([1, 2], [10, 20])).make_initializable_iterator()
x, y = iterator.get_next()
with tf.Session() as sess:
    sess.run(iterator.initializer)
    print(sess.run(tf.shape(x)))
    for part in x, y, x + y:
        sess.run(iterator.initializer)
        print([sess.run(part) for _ in range(2)])
