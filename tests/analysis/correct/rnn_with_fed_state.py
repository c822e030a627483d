"""An LSTM whose final state is fed back, with clipped gradients."""

import tensorflow as tf

ids, lengths = tf.placeholder(tf.int32, [2, None]), tf.placeholder(tf.int32, [2])
embedded = tf.nn.embedding_lookup(tf.get_variable("embedding", [4, 2]), ids)
cell = tf.nn.rnn_cell.LSTMCell(2)
start = cell.zero_state(2, tf.float32)
outputs, final = tf.nn.dynamic_rnn(cell, embedded, lengths, initial_state=start)
loss = tf.reduce_mean(
    tf.nn.sparse_softmax_cross_entropy_with_logits(labels=ids, logits=tf.layers.dense(outputs, 4))
)
variables = tf.trainable_variables()
grads, _ = tf.clip_by_global_norm(tf.gradients(loss, variables), 5)
train = tf.train.AdagradOptimizer(0.1).apply_gradients(zip(grads, variables))
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    state = sess.run(start)
    for n in (1, 2, 2):
        feeds = {ids: [[0, 1], [2, 1]], lengths: [n, 1], start: state}
        _, state, value = sess.run([train, final, loss], feeds)
