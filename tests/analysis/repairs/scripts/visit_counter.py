import tensorflow as tf

visits = tf.Variable(0)
bump = tf.assign_add(visits, 1)
with tf.control_dependencies([bump]):
    shown = visits

sess = tf.Session()
sess.run(tf.global_variables_initializer())
for _ in range(3):
    print(int(sess.run(shown)))
