import tensorflow as tf

d = tf.placeholder(tf.float32, [])
positive = tf.assert_positive(d)
share = 10.0 / d
with tf.Session() as sess:
    try:
        print(float(sess.run(share, {d: -2.0})))
    except tf.errors.InvalidArgumentError:
        print("refused")
