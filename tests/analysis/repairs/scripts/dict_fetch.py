import tensorflow as tf

stock = tf.Variable(0)
report = stock * 1
deliver = stock.assign_add(1)
with tf.Session() as sess:
    sess.run(stock.initializer)
    out = sess.run({"report": report, "deliver": deliver})
    print(int(out["report"]), int(out["deliver"]))
