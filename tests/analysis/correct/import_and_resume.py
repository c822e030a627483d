"""Import a saved graph, and go on training it through its collections."""

import tensorflow as tf

w = tf.get_variable("w", initializer=3.0)
tf.add_to_collection("train", tf.train.RMSPropOptimizer(0.1).minimize(w * w))
reset = w.assign(3.0)
with tf.Session() as sess:
    sess.run(w.initializer)
    sess.run(tf.global_variables_initializer())
    sess.run(reset)
    sess.run(tf.get_collection("train"))
    tf.train.Saver().save(sess, "./model", global_step=1)
with tf.Session(graph=tf.Graph()) as sess:
    tf.train.import_meta_graph("./model-1.meta").restore(sess, "./model-1")
    sess.run(tf.get_collection("train")[0])
    print(sess.run("w:0"))
