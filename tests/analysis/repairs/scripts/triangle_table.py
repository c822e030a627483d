import tensorflow as tf

table = tf.Variable([0, 0, 0, 0, 0])


def step(k, t):
    write = t[k].assign(t[k - 1] + k)
    with tf.control_dependencies([write]):
        return k + 1, t


loop = tf.while_loop(lambda k, t: k < 5, step, [1, table])
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    sess.run(loop)
    print(sess.run(table).tolist())
