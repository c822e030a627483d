import tensorflow as tf

x, y = (
    tf.data.Dataset.from_tensor_slices(([1, 2, 3, 4, 5, 6], [10, 20, 30, 40, 50, 60]))
    .make_one_shot_iterator()
    .get_next()
)
k = tf.placeholder(tf.int32, [])
z = y * k
with tf.Session() as s:
    scale = 1
    for i in range(3):
        a = s.run(x)
        scale = 10**i
        b = s.run(z, {k: scale})
        print(a, b)
