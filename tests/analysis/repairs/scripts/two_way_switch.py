import tensorflow as tf

left = tf.Variable(0)
right = tf.Variable(0)
go_left = tf.placeholder(tf.bool, [])
step_left = tf.assign_add(left, 1)
step_right = tf.assign_add(right, 1)
move = tf.cond(go_left, lambda: step_left, lambda: step_right)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for way in (True, False):
        sess.run(move, feed_dict={go_left: way})
        print(int(sess.run(left)), int(sess.run(right)))
