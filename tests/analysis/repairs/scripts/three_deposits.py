import tensorflow as tf


def deposit(account, amount):
    return tf.assign(account, account + amount)


account = tf.Variable(100)
first = deposit(account, 10)
second = deposit(account, 20)
third = deposit(account, 30)
everything = tf.group(first, second, third)
with tf.Session() as sess:
    sess.run(account.initializer)
    sess.run(everything)
    print(int(sess.run(account)))
