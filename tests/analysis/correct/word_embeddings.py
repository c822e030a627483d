"""Skip-gram embeddings, with sparse updates and a look at the nearest words."""

import tensorflow as tf

words, contexts = tf.placeholder(tf.int32, [None]), tf.placeholder(tf.int32, [None])
table = tf.Variable(tf.random_uniform([5, 2], -1, 1))
logits = tf.layers.dense(tf.nn.embedding_lookup(table, words), 5)
loss = tf.losses.sparse_softmax_cross_entropy(contexts, logits)
train = tf.train.GradientDescentOptimizer(0.5).minimize(loss)
unit = tf.nn.l2_normalize(table, 1)
similarity = tf.matmul(unit, unit, transpose_b=True)
with tf.Session() as sess:
    tf.global_variables_initializer().run()
    for n in range(15):
        _, value = sess.run([train, loss], {words: [n % 5, 1], contexts: [2, n % 3]})
    print(similarity.eval().argsort())
