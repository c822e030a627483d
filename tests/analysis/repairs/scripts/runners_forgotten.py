import tensorflow as tf

numbers = tf.train.range_input_producer(3, shuffle=False)
head = numbers.dequeue()
with tf.Session(config=tf.ConfigProto(operation_timeout_in_ms=2000)) as sess:
    print([int(sess.run(head)) for _ in range(3)])
