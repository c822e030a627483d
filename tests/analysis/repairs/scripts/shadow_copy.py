import tensorflow as tf

w = tf.Variable(0.0)
shadow = tf.Variable(0.0)
learn = tf.assign_add(w, 1.0)
follow = tf.assign(shadow, 0.5 * shadow + 0.5 * w)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in range(2):
        sess.run(learn)
        print(float(sess.run(shadow)))
