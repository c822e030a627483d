import tensorflow as tf

running = tf.Variable(0)
sums = tf.map_fn(lambda x: tf.assign_add(running, x), tf.constant([1, 2, 3]), parallel_iterations=1)
with tf.Session() as sess:
    sess.run(running.initializer)
    print(sess.run(sums).tolist())
