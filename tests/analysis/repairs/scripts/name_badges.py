import tensorflow as tf

name = tf.Variable("ann")
badges = tf.FIFOQueue(4, tf.string)
stamp = badges.enqueue(name)
with tf.Session() as sess:
    sess.run(name.initializer)
    sess.run(stamp)
    sess.run(name.assign("bo"))
    sess.run(stamp)
    take = badges.dequeue()
    print([sess.run(take).decode() for _ in range(2)])
