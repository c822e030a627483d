import tensorflow as tf

counter = tf.Variable(0, collections=[tf.GraphKeys.LOCAL_VARIABLES])
tick = counter.count_up_to(5)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    print([int(sess.run(tick)) for _ in range(2)])
