import tensorflow as tf

box = tf.FIFOQueue(3, tf.int32)
letter = tf.placeholder(tf.int32, [])
post = box.enqueue(letter)
with tf.Session(config=tf.ConfigProto(operation_timeout_in_ms=1000)) as sess:
    for n in range(5):
        sess.run(post, {letter: n})
    print(int(sess.run(box.size())))
