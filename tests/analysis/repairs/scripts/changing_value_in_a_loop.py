import tensorflow as tf

readings = iter([1.0, 2.0, 3.0, 4.0])
level = tf.Variable(0.0)
with tf.Session() as sess:
    sess.run(level.initializer)
    for _ in range(4):
        sess.run(level.assign(next(readings)))
        print(sess.run(level))
