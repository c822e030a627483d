import tensorflow as tf


def model():
    w = tf.Variable(1.0)
    step = w.assign_add(1.0)
    return w, step


w, step = model()
forecast = w * 10
with tf.Session() as sess:
    sess.run(w.initializer)
    print(float(sess.run({"forecast": forecast, "step": step})["forecast"]))
