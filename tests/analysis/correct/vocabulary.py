"""Look words up in a table, inside a dataset. A second dataset is built but not read."""

import tensorflow as tf

table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["a", "b"], [0, 1]), -1)


def ids_of(words):
    iterator = (
        tf.data.Dataset.from_tensor_slices(words).map(table.lookup).make_initializable_iterator()
    )
    return iterator.initializer, iterator.get_next()


(start, ids), _ = ids_of(["a", "c"]), ids_of(["b"])
with tf.Session() as sess:
    sess.run(tf.tables_initializer())
    sess.run(start)
    print(sess.run(ids), sess.run(ids))
