import tensorflow as tf

odd = tf.Variable(0)
n = tf.placeholder(tf.int32, [])


def count():
    tf.assign_add(odd, 1)
    return n


result = tf.cond(tf.equal(n % 2, 1), count, lambda: n)
with tf.Session() as sess:
    sess.run(odd.initializer)
    for k in (1, 2, 3):
        sess.run(result, {n: k})
    print(int(sess.run(odd)))
