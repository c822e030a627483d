import tensorflow as tf

people = tf.FIFOQueue(4, [tf.string, tf.int32], shapes=[[], []])
who, age = people.dequeue()
with tf.Session() as sess:
    sess.run(people.enqueue_many([["ann", "bo"], [31, 47]]))
    print(sess.run(who).decode(), int(sess.run(age)))
