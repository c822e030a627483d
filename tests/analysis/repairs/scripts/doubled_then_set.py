import tensorflow as tf

x = tf.Variable(1.0)
y = x * 2
up = tf.assign(x, 10.0)
with tf.control_dependencies([up]):
    z = y + 1
with tf.Session() as sess:
    sess.run(x.initializer)
    print(float(sess.run(z)))
