import tensorflow as tf


def build():
    w = tf.get_variable("w", initializer=3)
    b = tf.get_variable("b", initializer=4)
    return w * b


product = build()
with tf.Session():
    print(int(product.eval()))
