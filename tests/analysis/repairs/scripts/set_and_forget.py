import tensorflow as tf

x = tf.Variable(0)
x.assign(7)
init = tf.global_variables_initializer()
with tf.Session() as sess:
    sess.run(init)
    print(int(x.eval()))
