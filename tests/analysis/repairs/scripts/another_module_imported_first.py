import tensorflow as tf

a, b = tf.Variable(1), tf.Variable(2)
swap = tf.group(tf.assign(a, b), tf.assign(b, a))
s = tf.Session()
s.run(tf.global_variables_initializer())
s.run(swap)
print(s.run([a, b]))
