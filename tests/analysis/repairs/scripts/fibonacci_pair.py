import tensorflow as tf

a = tf.Variable(0)
b = tf.Variable(1)
next_a = tf.assign(a, b)
next_b = tf.assign(b, a + b)
step = tf.group(next_a, next_b)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    seen = []
    for _ in range(5):
        sess.run(step)
        seen.append(int(a.eval()))
    print(seen)
