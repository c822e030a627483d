import tensorflow as tf

w = tf.Variable(5.0)
steps = tf.Variable(0, trainable=False, use_resource=True)
train = tf.train.GradientDescentOptimizer(0.1).minimize(w * w, global_step=steps)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in range(2):
        results = sess.run([train, steps])
        print(int(results[1]))
