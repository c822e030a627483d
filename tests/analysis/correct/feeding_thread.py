"""A Python thread feeds a queue, which the main thread trains from."""

import threading

import tensorflow as tf

value = tf.placeholder(tf.float32, [])
queue = tf.FIFOQueue(2, tf.float32, shapes=[()])
put, close = queue.enqueue(value), queue.close()
w = tf.Variable(0.0)
train = tf.train.GradientDescentOptimizer(0.1).minimize((w - queue.dequeue()) ** 2)


def feed():
    for n in range(5):
        sess.run(put, {value: n})
    sess.run(close)


with tf.Session() as sess:
    sess.run(w.initializer)
    thread = threading.Thread(target=feed)
    thread.start()
    try:
        while True:
            sess.run(train)
    except tf.errors.OutOfRangeError:
        print(sess.run(w))
    thread.join()
