"""Restore the old layers, and initialize only what was added later."""

import tensorflow as tf

w = tf.Variable(2.0, name="w")
old_saver = tf.train.Saver()
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    old_saver.save(sess, "./model")
extra = tf.Variable(1.0, name="extra")
train = tf.train.AdamOptimizer().minimize((w * extra) ** 2)
with tf.Session() as sess:
    old_saver.restore(sess, "./model")
    missing = set(sess.run(tf.report_uninitialized_variables()))
    sess.run(
        tf.variables_initializer(
            [v for v in tf.global_variables() if v.op.name.encode() in missing]
        )
    )
    sess.run(train)
    print(sess.run([w, extra]))
