import tensorflow as tf

q = tf.FIFOQueue(10, tf.int32, shapes=[[]])
fill = q.enqueue_many([[1, 2, 3, 4]])
ticket = q.dequeue()
_, total = tf.while_loop(lambda i, t: i < 4, lambda i, t: (i + 1, t + ticket), [0, 0])
with tf.Session() as sess:
    sess.run(fill)
    print(int(sess.run(total)))
