"""Sample actions from a policy, and train on the recorded ones."""

import tensorflow as tf

state, taken = tf.placeholder(tf.float32, [None, 2]), tf.placeholder(tf.int32, [None])
logits, value = tf.layers.dense(state, 2), tf.layers.dense(state, 1)[:, 0]
action = tf.multinomial(logits, 1)[0, 0]
advantage = 1 - value
log_loss = tf.nn.sparse_softmax_cross_entropy_with_logits(labels=taken, logits=logits)
actor = tf.train.AdamOptimizer().minimize(tf.reduce_mean(log_loss * tf.stop_gradient(advantage)))
critic = tf.train.AdamOptimizer().minimize(tf.reduce_mean(advantage**2))
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in range(3):
        feeds = {state: [[1, 0]], taken: [sess.run(action, {state: [[1, 0]]})]}
        sess.run(actor, feeds)
        sess.run(critic, feeds)
