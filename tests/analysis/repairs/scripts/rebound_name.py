import tensorflow as tf

total = tf.Variable(5)
shown = tf.identity(total)
grow = tf.assign_add(shown, 1)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    print(int(sess.run(grow)))
