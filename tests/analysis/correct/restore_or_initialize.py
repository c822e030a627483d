"""Try the variable, and initialize it if the session has no value for it."""

import tensorflow as tf

count = tf.Variable(0)
bump = count.assign_add(1)
with tf.Session() as sess:
    try:
        sess.run(count)
    except tf.errors.FailedPreconditionError:
        sess.run(count.initializer)
    print(sess.run(bump))
