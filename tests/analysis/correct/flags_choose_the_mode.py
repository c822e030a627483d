"""A flag chooses the optimizer, and whether to train at all."""

import tensorflow as tf


class Model:
    def __init__(self):
        self.w = tf.Variable(1.0)
        self.sgd = tf.train.GradientDescentOptimizer(0.1).minimize(self.w**2)
        self.adam = tf.train.AdamOptimizer(0.1).minimize(self.w**2)
        self.decay = self.w.assign(self.w * 0.9)


def main(use_adam=True, use_decay=False):
    model = Model()
    train = model.adam if use_adam else model.sgd
    after = []
    if use_decay:
        after.append(model.decay)
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        sess.run(train)
        sess.run(after)
        print(sess.run(model.w))


if __name__ == "__main__":
    main()
