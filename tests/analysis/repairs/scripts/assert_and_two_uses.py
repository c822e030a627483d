import tensorflow as tf

x = tf.placeholder(tf.float32, [])
tf.assert_positive(x)
y = tf.log(x)
with tf.Session() as sess:
    print(sess.run(y, {x: 1.0}))
    try:
        print(sess.run(y, {x: -1.0}))
    except tf.errors.InvalidArgumentError:
        print("refused")
