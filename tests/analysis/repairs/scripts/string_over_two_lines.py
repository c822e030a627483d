import tensorflow as tf

v = tf.Variable("old")
s = tf.Session()
s.run(tf.global_variables_initializer())
set_it = v.assign("new")
text = (
    v
    + """
line"""
)
print(s.run([set_it, text])[1])
