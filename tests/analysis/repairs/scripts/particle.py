import tensorflow as tf


class Particle:
    def __init__(self):
        self.x = tf.Variable(0.0)
        self.v = tf.Variable(0.0)

    def step(self):
        speed_up = self.v.assign_add(1.0)
        move = self.x.assign_add(self.v)
        return tf.group(speed_up, move)


p = Particle()
tick = p.step()
sess = tf.Session()
sess.run(tf.global_variables_initializer())
for _ in range(2):
    sess.run(tick)
    print(float(sess.run(p.x)), float(sess.run(p.v)))
