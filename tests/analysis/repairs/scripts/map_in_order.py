import tensorflow as tf

number = tf.Variable(0, use_resource=True)


def push(digit):
    with tf.control_dependencies([number.assign(number * 10 + digit)]):
        return tf.identity(digit)


done = tf.map_fn(push, tf.constant([1, 2, 3]))
with tf.Session() as sess:
    sess.run(number.initializer)
    sess.run(done)
    print(int(sess.run(number)))
