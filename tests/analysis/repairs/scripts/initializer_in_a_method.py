import tensorflow as tf


class Agent:
    def __init__(self):
        self.w = tf.Variable(5.0)
        self.x = tf.placeholder(tf.float32, [])
        self.loss = tf.square(self.w - self.x)
        self.op = tf.train.GradientDescentOptimizer(0.25).minimize(self.loss)
        self.sess = tf.Session()

    def learn(self, x):
        return self.sess.run([self.op, self.loss], {self.x: x})[1]


agent = Agent()
print(agent.learn(1.0))
print(agent.learn(1.0))
