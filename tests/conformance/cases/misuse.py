"""Programs at the edges of the libraries, where a simpler engine would succeed or lose a write."""

import glob
import os
import tempfile

import numpy as np
from conformance import case, generated, race
from running import drain, evaluate, started


@case()
def function_writes_in_the_condition_of_a_loop_that_never_runs(tf):
    v = tf.Variable(0, use_resource=True)

    def condition(i):
        v.assign_add(1)
        return i < 0

    @tf.function(autograph=False)
    def tick():
        return tf.while_loop(condition, lambda i: i + 1, [0])

    ticked, sess = tick(), started(tf)
    return [sess.run(ticked), sess.run(v)]


def after_close(tf, use, dynamic_size=False):
    array = tf.TensorArray(tf.float32, 2, dynamic_size).write(0, 1.0)
    with tf.control_dependencies([array.flow]):
        closed = array.close()
    with tf.control_dependencies([closed]):
        return evaluate(tf, use(array))


@case(says="has already been closed")
def closed_array_is_read(tf):
    return after_close(tf, lambda array: array.read(0))


@case(says="has already been closed")
def closed_array_is_written(tf):
    return after_close(tf, lambda array: array.write(1, 2.0).flow)


@case(says="has already been closed")
def closed_array_that_can_grow_is_counted(tf):
    return after_close(tf, lambda array: array.size(), dynamic_size=True)


@case()
def array_is_closed_after_its_last_read(tf):
    array = tf.TensorArray(tf.float32, 1).write(0, 1.0)
    value = array.read(0)
    with tf.control_dependencies([value]):
        return evaluate(tf, [value, array.close()])


def leaked_tensor(tf):
    leaked = []

    @tf.function(autograph=False)
    def double(x):
        leaked.append(x + 1)
        return x * 2

    double(tf.constant(1))
    return leaked[0]


@generated
def leaked_tensor_is_fetched(tf):
    return evaluate(tf, leaked_tensor(tf))


@generated
def leaked_tensor_is_used(tf):
    return evaluate(tf, leaked_tensor(tf) * 2 + 1)


@case()
def training_goes_through_a_function_with_a_loop(tf):
    made = []

    @tf.function(autograph=False)
    def model(x):
        if not made:
            made.append(tf.Variable(tf.ones([2]) * 2))
        rows = tf.map_fn(lambda row: row * tf.gather(made[0], [1, 0]), x)
        return tf.cond(x[0, 0] > 0, lambda: tf.reduce_sum(rows), lambda: 0.0)

    loss = model(tf.ones([3, 2])) + model(tf.ones([3, 2]) * 2)
    (gradient,) = tf.gradients(loss, made)
    step, sess = tf.train.MomentumOptimizer(0.1, 0.5).minimize(loss, var_list=made), started(tf)
    return [sess.run(x) for x in (tf.convert_to_tensor(gradient), step, loss)]


@case()
def contrib_batch_norm_orders_its_variables(tf):
    for shape in [2, 3], [2, 2, 3], [2, 2, 2, 3]:
        for updates in None, tf.GraphKeys.UPDATE_OPS, "mine":
            for fused in None, False:
                options = {"scale": True, "updates_collections": updates, "fused": fused}
                tf.contrib.layers.batch_norm(tf.ones(shape), **options)
    return [variable.op.name for variable in tf.trainable_variables()]


@case()
def variable_made_in_a_function_is_fetched(tf):
    made = []

    @tf.function(autograph=False)
    def scale(x):
        if not made:
            made.append(tf.Variable(3.0))
            with tf.init_scope():
                made.append(tf.constant(4.0) + 1)
        return x * made[0]

    y = scale(tf.constant(2.0))
    return evaluate(tf, [y, made, tf.gradients(y, made[0])])


def read_as_pairs(tf, transform, shape):
    """Feed rows of three numbers to an iterator that was made for `shape`."""
    rows = tf.placeholder(tf.int32, [None, None])
    iterator = tf.data.Iterator.from_structure(tf.int32, tf.TensorShape(shape))
    start = iterator.make_initializer(transform(tf.data.Dataset.from_tensor_slices(rows)))
    sess = tf.Session()
    sess.run(start, {rows: np.arange(9).reshape(3, 3)})
    return drain(tf, sess, iterator.get_next())


@case(says="Incompatible shapes at component 0")
def fed_rows_contradict_the_iterator(tf):
    return read_as_pairs(tf, lambda rows: rows, [2])


@case(says="Incompatible shapes at component 0")
def fed_batches_contradict_the_iterator(tf):
    return read_as_pairs(tf, lambda rows: rows.shuffle(3).repeat(2).batch(2).prefetch(1), [None, 2])


@case()
def map_hides_the_fed_shape_from_the_iterator(tf):
    return read_as_pairs(tf, lambda rows: rows.map(lambda x: x + 1), [2])


@case()
def last_batch_is_smaller_than_the_iterator_says(tf):
    return read_as_pairs(tf, lambda rows: rows.batch(2), [2, 3])


@case()
def imported_strings_get_the_scope(tf):
    tf.Variable(1)
    tf.add_to_collection("names", "x:0")
    tf.add_to_collection("names", "^y")
    tf.add_to_collection("bytes", b"z")
    found = []
    with tempfile.TemporaryDirectory() as folder:
        path = tf.train.Saver().save(started(tf), folder + "/m")
        for scope in "net", None:
            with tf.Graph().as_default():
                tf.train.import_meta_graph(path + ".meta", import_scope=scope)
                found.append([tf.get_collection("names"), tf.get_collection("bytes")])
    return found


@case()
def script_finds_its_checkpoints_by_their_files(tf):
    tf.Variable(1)
    saver, sess = tf.train.Saver(max_to_keep=2), started(tf)
    with tempfile.TemporaryDirectory() as folder:
        for step in range(3):
            saver.save(sess, folder + "/m", step, write_meta_graph=step < 2)
        found = [glob.glob(folder + "/*" + end) for end in (".meta", ".index", ".data-*")]
        return [sorted(map(os.path.basename, paths)) for paths in found]


def race_on_a_dataset(tf, how, use_resource=False):
    v = tf.Variable(1, use_resource=use_resource)
    dataset = tf.data.Dataset.from_tensors(10).map(lambda x: x * v)
    sess, feeds = started(tf), {}
    if how == "structure":
        iterator = tf.data.Iterator.from_structure(tf.int32, tf.TensorShape([]))
        element = iterator.get_next()
        sess.run(iterator.make_initializer(dataset))
    else:
        iterator = dataset.make_initializable_iterator()
        sess.run(iterator.initializer)
        if how == "handle":
            handle = tf.placeholder(tf.string, [])
            feeds[handle] = sess.run(iterator.string_handle())
            iterator = tf.data.Iterator.from_string_handle(handle, tf.int32, tf.TensorShape([]))
        element = iterator.get_next()
    return sess, [element, v.assign(2).op], feeds


@race(outcomes=2)
def get_next_races_with_a_write_to_a_ref_variable(tf):
    return race_on_a_dataset(tf, "initializable")


@race(outcomes=2)
def get_next_that_was_built_first_races_with_a_write(tf):
    return race_on_a_dataset(tf, "structure")


@race(outcomes=2)
def get_next_through_a_handle_races_with_a_write(tf):
    return race_on_a_dataset(tf, "handle", use_resource=True)
