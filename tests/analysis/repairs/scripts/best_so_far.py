import tensorflow as tf

weights = tf.Variable([1.0, 2.0])
before = tf.identity(weights, name="before")
with tf.control_dependencies([before]):
    after = weights.assign_add([10.0, 10.0])
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    old, new = sess.run([before, after])
    print(old.tolist(), new.tolist())
