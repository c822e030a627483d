"""State inside traced functions, datasets, tables and checkpoints."""

import os
import tempfile

from conformance import case
from running import drain, evaluate, started


def counter(tf):
    return tf.Variable(0, use_resource=True)


def elements(tf, dataset):
    iterator, sess = dataset.make_initializable_iterator(), started(tf)
    sess.run(iterator.initializer)
    return drain(tf, sess, iterator.get_next())


def pattern(orders):
    """For each order, the place of the first one that is equal to it."""
    orders = [order.tolist() for order in orders]
    return [orders.index(order) for order in orders]


# tf.function


@case(cause="none")
def function_runs_a_write_in_a_cond(tf):
    v = counter(tf)

    @tf.function(autograph=False)
    def tick(x):
        tf.cond(x > 0, lambda: v.assign_add(1), lambda: v.assign_sub(10))
        return v * 1

    up, down, sess = tick(tf.constant(1)), tick(tf.constant(0)), started(tf)
    return [sess.run(x) for x in (up, up, down)]


@case(cause="none")
def function_runs_the_writes_of_a_loop_in_order(tf):
    v = counter(tf)

    def test(i):
        v.assign_add(1)
        return i < 12

    def body(i):
        v.assign(v * 2 + i)
        return i + 1

    @tf.function(autograph=False)
    def f():
        v.assign(5)
        tf.while_loop(test, body, [0])
        return v * 1

    return evaluate(tf, f())


@case(cause="none")
def function_is_traced_once_for_all_loops_and_branches(tf):
    v, step, traces = counter(tf), tf.constant(1), []

    @tf.function(autograph=False)
    def f(x):
        traces.append(x)
        tf.cond(x > 1, lambda: v.assign_add(x), lambda: v.assign_add(100))
        return x + step

    first = tf.while_loop(lambda i: i < 4, f, [0], parallel_iterations=1)
    last = f(tf.cond(first > 0, lambda: f(first), lambda: f(-first)))
    sess = started(tf)
    return sess.run(last), sess.run(v), len(traces)


@case()
def gradient_runs_the_functions_writes(tf):
    calls, w = counter(tf), tf.Variable(2.0, use_resource=True)
    f = tf.function(lambda x: (calls.assign_add(1), x * w)[1], autograph=False)
    gradient, sess = tf.gradients(f(tf.constant(3.0)), w), started(tf)
    return sess.run(gradient), sess.run(calls)


@case(says="input types")
def function_cannot_write_to_a_ref_variable(tf):
    v = tf.Variable(0)
    tf.function(lambda: v.assign_add(1), autograph=False)()


@case(says="tried to create variables on non-first call")
def function_cannot_make_a_variable_in_each_trace(tf):
    tf.function(lambda: tf.Variable(1) * 2, autograph=False)()


@case(cause="none")
def method_with_a_signature_takes_a_list_and_makes_its_variable(tf):
    class Scaler:
        def __init__(self, start):
            self.start, self.scale = start, None

        @tf.function(input_signature=[tf.TensorSpec([None])], autograph=False)
        def __call__(self, x):
            if self.scale is None:
                self.scale = tf.Variable(self.start)
            return x * self.scale

    one, other = Scaler(2.0), Scaler(3.0)
    return evaluate(tf, [one([1, 2]), other(x=[1.0]), one([5.0])])


# Datasets


@case(says="assertion failed")
def map_runs_an_unused_assertion(tf):
    def checked(x):
        tf.assert_less(x, tf.constant(2, tf.int64))
        return x

    return elements(tf, tf.data.Dataset.range(4).map(checked))


@case(cause="none")
def map_runs_unused_writes_in_order(tf):
    v = counter(tf)

    def count(_):
        v.assign_add(1)
        seen = v * 1
        v.assign_add(10)
        return seen

    return elements(tf, tf.data.Dataset.range(3).map(count))


@case()
def map_sees_a_later_write_to_a_ref_variable(tf):
    v = tf.Variable(1, dtype=tf.int64)
    iterator = tf.data.Dataset.range(3).map(lambda x: x + v).make_initializable_iterator()
    element, sess = iterator.get_next(), started(tf)
    return [sess.run(x) for x in (iterator.initializer, element, v.assign(10), element)]


@case()
def seeded_shuffle_repeats_when_initialized_again(tf):
    seed, sess, orders = tf.placeholder(tf.int64, []), tf.Session(), []
    for given in 3, seed:
        dataset = tf.data.Dataset.range(30).shuffle(30, given).batch(30).repeat(2)
        iterator = dataset.make_initializable_iterator()
        for fed in 4, 4, 5:
            sess.run(iterator.initializer, {seed: fed})
            orders += drain(tf, sess, iterator.get_next())
    return pattern(orders)


@case()
def two_uses_of_a_shuffle_differ_only_in_a_one_shot_iterator(tf):
    shuffled = tf.data.Dataset.range(30).shuffle(30)
    pairs = tf.data.Dataset.zip((shuffled.map(tf.identity), shuffled.map(tf.identity))).batch(30)
    one_shot = evaluate(tf, pairs.make_one_shot_iterator().get_next())
    return pattern([*one_shot, *elements(tf, pairs)[0]])


@case()
def padded_batch_takes_minus_one(tf):
    return elements(tf, tf.data.Dataset.range(1, 4).map(tf.range).padded_batch(2, [-1]))


@case()
def interleave_takes_autotune(tf):
    """The order depends on the number of cores."""
    dataset = tf.data.Dataset.range(4).interleave(
        tf.data.Dataset.range, tf.data.experimental.AUTOTUNE
    )
    return sorted(elements(tf, dataset))


@case()
def function_initializes_its_own_iterator(tf):
    def total():
        iterator = tf.data.make_initializable_iterator(tf.data.Dataset.range(1, 4))
        return iterator.get_next() + iterator.get_next()

    return evaluate(tf, tf.function(total, autograph=False)())


# Checkpoints


@case()
def saver_keeps_a_checkpoint_every_n_hours(tf):
    counter(tf)
    saver, sess = tf.train.Saver(max_to_keep=1, keep_checkpoint_every_n_hours=1e-12), started(tf)
    with tempfile.TemporaryDirectory() as folder:
        for step in range(3):
            saver.save(sess, folder + "/m", step)
        return sorted({name.split(".")[0] for name in os.listdir(folder)})


@case(cause="none")
def saver_restores_a_mutable_table(tf):
    table = tf.contrib.lookup.MutableHashTable(tf.string, tf.float32, [0.0, 0.0], name="t")
    saver, one, other = tf.train.Saver(), tf.Session(), tf.Session()
    one.run(table.insert(["a"], [[1.0, 2.0]]))
    other.run(table.insert(["b"], [[3.0, 4.0]]))
    with tempfile.TemporaryDirectory() as folder:
        path = saver.save(one, folder + "/m")
        saver.restore(other, path)
        return other.run(table.lookup(["a", "b"])), tf.train.list_variables(path)


def import_into_its_own_graph(tf):
    tf.Variable(1.0, name="v")
    sess = started(tf)
    with tempfile.TemporaryDirectory() as folder:
        tf.train.import_meta_graph(tf.train.Saver().save(sess, folder + "/m") + ".meta")


@case()
def import_into_its_own_graph_lists_duplicates(tf):
    import_into_its_own_graph(tf)
    return [variable.name for variable in tf.global_variables()]


@case(says="At least two variables have the same name")
def saver_refuses_imported_duplicates(tf):
    import_into_its_own_graph(tf)
    tf.train.Saver()


@case(says="Attempting to use uninitialized value v_1")
def initializer_misses_the_imported_copy(tf):
    import_into_its_own_graph(tf)
    return evaluate(tf, "v_1:0")


@case()
def imported_graph_brings_its_resource_variables_and_queue_runners(tf):
    with tempfile.TemporaryDirectory() as folder:
        with tf.Graph().as_default():
            v = tf.Variable(10, use_resource=True)
            tf.add(v, tf.train.range_input_producer(3, shuffle=False).dequeue(), name="y")
            path = tf.train.Saver().save(started(tf), folder + "/m")
        tf.train.import_meta_graph(path + ".meta")
    with tf.train.MonitoredSession() as sess:
        return [sess.run("y:0") for _ in range(4)]


# Others


@case()
def gradient_of_scan_in_cond_in_map_fn(tf):
    def product(row):
        return tf.cond(row[0] > 0, lambda: tf.scan(tf.multiply, row), lambda: row)

    x = tf.constant([[1.0, 2.0], [-3.0, 4.0]])
    return evaluate(tf, tf.gradients(tf.map_fn(product, x), x))


@case()
def gradient_of_a_gather_stays_sparse_in_control_flow(tf):
    table, taken = tf.Variable(tf.ones([3, 2])), tf.placeholder_with_default(True, [])
    in_cond = tf.cond(taken, lambda: tf.gather(table, [2]), lambda: tf.ones([1, 2]))
    _, in_loop = tf.while_loop(
        lambda i, _: i < 3, lambda i, x: (i + 1, x + tf.gather(table, i)), [1, tf.zeros([2])]
    )
    ys = in_cond, in_loop, tf.gather_nd(table, [[1]])
    return [x.tolist() for x in evaluate(tf, [tf.gradients(y, table)[0].indices for y in ys])]


@case()
def scatter_nd_joins_strings(tf):
    return evaluate(tf, tf.scatter_nd([[0], [2], [0]], ["a", "b", "c"], [4]))
