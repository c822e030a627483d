"""A GRU keeps its state in a variable, and has a reset that is not needed here."""

import tensorflow as tf


class Stepper:
    def __init__(self):
        self.x = tf.placeholder(tf.float32, [1, 2])
        self.state = tf.Variable(tf.zeros([1, 2]), trainable=False)
        output, new = tf.nn.rnn_cell.GRUCell(2)(self.x, self.state)
        with tf.control_dependencies([self.state.assign(new)]):
            self.output = tf.identity(output)
        self.reset_op = self.state.assign(tf.zeros([1, 2]))
        self.sess = tf.Session()
        self.sess.run(tf.global_variables_initializer())

    def step(self, x):
        return self.sess.run(self.output, {self.x: x})

    def reset(self):
        self.sess.run(self.reset_op)


stepper = Stepper()
for _ in range(3):
    print(stepper.step([[1, 2]]))
