"""Look at one batch, then train for some epochs with an initializable iterator."""

import numpy as np
import tensorflow as tf

data = tf.data.Dataset.from_tensor_slices((np.eye(4, dtype="f"), np.ones((4, 1), "f")))
iterator = data.shuffle(4).batch(2).make_initializable_iterator()
x, y = iterator.get_next()
loss = tf.losses.mean_squared_error(y, tf.layers.dense(x, 1))
train = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
with tf.Session() as sess:
    sess.run([tf.global_variables_initializer(), iterator.initializer])
    print(sess.run([x, y]))
    print("before training", sess.run(loss))
    for _ in range(3):
        sess.run(iterator.initializer)
        try:
            while True:
                sess.run([train, loss])
        except tf.errors.OutOfRangeError:
            pass
