"""Loops and branches as people write them, alone and inside each other."""

import collections

import numpy as np
from conformance import case


def evaluate(tf, fetches, feeds=None):
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        return sess.run(fetches, feeds)


@case(cause="none")
def cond_inside_a_loop_counts_collatz_steps(tf):
    """Each iteration takes its own branch."""

    def body(n, steps):
        return tf.cond(tf.equal(n % 2, 0), lambda: n // 2, lambda: 3 * n + 1), steps + 1

    start = tf.placeholder(tf.int32, [])
    return evaluate(tf, tf.while_loop(lambda n, _: n > 1, body, [start, 0]), {start: 6})


@case(cause="none")
def update_inside_a_cond_inside_a_loop(tf):
    """The write runs on even iterations only."""
    evens = tf.Variable(0)

    def body(k):
        seen = tf.cond(tf.equal(k % 2, 0), lambda: evens.assign_add(1), lambda: tf.constant(0))
        with tf.control_dependencies([seen]):
            return k + 1

    with tf.control_dependencies([tf.while_loop(lambda k: k < 5, body, [0])]):
        result = evens.read_value()
    return evaluate(tf, result)


@case(cause="none")
def branch_that_is_never_taken_is_no_mistake(tf):
    """The write is needed by the run, and skipped by the predicate."""
    best, score = tf.Variable(10.0), tf.placeholder(tf.float32, [])
    kept = tf.cond(score > best, lambda: tf.assign(best, score), lambda: tf.identity(best))
    return evaluate(tf, kept, {score: 3})


@case()
def loop_variables_may_be_nested(tf):
    """Named tuples and dictionaries keep their form."""
    Pair = collections.namedtuple("Pair", "a b")

    def body(k, pair, extra):
        return k + 1, Pair(pair.b, pair.a + pair.b), {"total": extra["total"] + k}

    start = (0, Pair(0, 1), {"total": 0})
    return evaluate(tf, tf.while_loop(lambda k, *_: k < 5, body, start))


@case()
def single_loop_variable_comes_back_bare(tf):
    """Unless the same structure is asked for."""
    bare = tf.while_loop(lambda k: k < 3, lambda k: [k + 1], [0])
    kept = tf.while_loop(lambda k: k < 3, lambda k: [k + 1], [0], return_same_structure=True)
    never = tf.while_loop(lambda k: k < 0, lambda k: k + 1, [7], back_prop=False, swap_memory=True)
    return evaluate(tf, [bare, kept, never]), repr(bare)


@case(says="The two structures don't have the same")
def body_must_return_every_loop_variable(tf):
    """Unchanged ones too."""
    tf.while_loop(lambda k, n: k < n, lambda k, n: [k + 1], [0, 3])


@case(says="takes 1 positional argument but 2 were given")
def condition_takes_every_loop_variable(tf):
    """Unused ones too."""
    tf.while_loop(lambda k: k < 3, lambda k, n: (k + 1, n), [0, 3])


@case(says="cond must be callable")
def loop_condition_is_a_function(tf):
    """A tensor would be computed once."""
    k = tf.constant(0)
    tf.while_loop(k < 3, lambda k: k + 1, [k])


@case(says="is from inside a control-flow construct")
def variable_cannot_start_from_a_tensor_in_a_body(tf):
    """Its initializer would be inside the loop."""
    tf.while_loop(lambda k: k < 3, lambda k: k + tf.Variable(tf.constant(1)), [0])


@case(says="has been marked as not fetchable")
def eval_inside_a_body_is_refused(tf):
    """The body runs while the graph is built."""
    with tf.Session():
        tf.while_loop(lambda k: k < 3, lambda k: k + k.eval(), [0])


@case(cause="none")
def loop_stops_early_through_a_flag(tf):
    """There is no break: the condition reads a loop variable."""
    values = tf.constant([3, 8, -1, 4])

    def go_on(k, found):
        return tf.logical_and(k < tf.size(values), tf.logical_not(found))

    return evaluate(tf, tf.while_loop(go_on, lambda k, _: (k + 1, values[k] < 0), [0, False]))


@case()
def rows_are_appended_to_an_empty_matrix(tf):
    """The invariant leaves the first axis open."""
    k = tf.constant(0)
    _, rows = tf.while_loop(
        lambda k, _: k < 3,
        lambda k, rows: (k + 1, tf.concat([rows, [[k, k * k]]], 0)),
        [k, tf.zeros([0, 2], tf.int32)],
        shape_invariants=[k.get_shape(), tf.TensorShape([None, 2])],
    )
    return evaluate(tf, rows), str(rows.shape)


@case()
def random_op_draws_per_iteration_only_if_built_inside(tf):
    """An outside draw is the same in every iteration."""
    outside = tf.random_uniform([])
    same = tf.map_fn(lambda x: x + outside, tf.zeros([4]))
    fresh = tf.map_fn(lambda x: x + tf.random_uniform([]), tf.zeros([4]))
    return [len(set(draws.tolist())) for draws in evaluate(tf, [same, fresh])]


@case(cause="built-outside")
def dequeue_built_outside_a_loop_takes_one_item(tf):
    """Every iteration adds the same item."""
    line = tf.FIFOQueue(5, tf.int32, shapes=[()])
    head = line.dequeue()
    _, total = tf.while_loop(lambda k, _: k < 3, lambda k, s: (k + 1, s + head), [0, 0])
    with tf.Session() as sess:
        sess.run(line.enqueue_many([[1, 2, 3]]))
        return sess.run(total), sess.run(line.size())


@case(cause="none")
def dequeue_built_inside_a_loop_drains_the_queue(tf):
    """Each iteration takes an item of its own."""
    line = tf.FIFOQueue(5, tf.int32, shapes=[()])
    _, total = tf.while_loop(lambda k, _: k < 3, lambda k, s: (k + 1, s + line.dequeue()), [0, 0])
    with tf.Session() as sess:
        sess.run(line.enqueue_many([[1, 2, 3]]))
        return sess.run(total), sess.run(line.size())


@case(cause="built-outside")
def choosing_between_two_dequeues_drains_both_queues(tf):
    """The training and test batches are both taken."""
    train, test = tf.FIFOQueue(3, tf.int32), tf.FIFOQueue(3, tf.int32)
    a, b = train.dequeue(), test.dequeue()
    batch = tf.cond(tf.placeholder_with_default(True, []), lambda: a, lambda: b)
    with tf.Session() as sess:
        sess.run([train.enqueue_many([[1, 2]]), test.enqueue_many([[8, 9]])])
        return sess.run(batch), sess.run([train.size(), test.size()])


@case(cause="built-outside")
def control_edge_in_a_branch_does_not_move_the_update(tf):
    """The assignment was built outside, so it runs although its branch does not."""
    x = tf.Variable([1])
    change = tf.assign(x, [2])

    def changed():
        with tf.control_dependencies([change]):
            return tf.identity(x)

    y = tf.cond(tf.placeholder_with_default(False, []), changed, lambda: tf.identity(x))
    return evaluate(tf, y)


@case(cause="never-runs")
def write_in_a_branch_must_be_returned(tf):
    """A taken branch runs only what its result needs."""
    hits = tf.Variable(0)

    def count():
        tf.assign_add(hits, 1)
        return tf.constant(1)

    with tf.Session() as sess:
        sess.run(hits.initializer)
        return sess.run(tf.cond(tf.constant(True), count, lambda: 0)), sess.run(hits)


@case(says="pred must not be a Python bool")
def cond_refuses_a_python_bool(tf):
    """`==` on tensors gives one."""
    tf.cond(tf.constant(1) == 1, lambda: 1, lambda: 2)


@case(cause="none")
def nested_conds_give_a_sign(tf):
    """Branches may return several tensors."""
    x = tf.placeholder(tf.float32, [])
    result = tf.cond(
        x > 0,
        true_fn=lambda: (1, x),
        false_fn=lambda: tf.cond(x < 0, lambda: (-1, -x), lambda: (0, 0.0)),
    )
    with tf.Session() as sess:
        return [sess.run(result, {x: value}) for value in (2, -3, 0)]


@case()
def case_falls_back_on_its_default(tf):
    """A learning-rate schedule."""
    step = tf.placeholder(tf.int32, [])
    pairs = [(step < 10, lambda: tf.constant(1.0)), (step < 20, lambda: tf.constant(0.5))]
    rate = tf.case(pairs, default=lambda: tf.constant(0.25))
    with tf.Session() as sess:
        return [sess.run(rate, {step: n}) for n in (5, 15, 25)]


@case(cause="none")
def assert_that_holds_is_silent(tf):
    """The checks run and pass."""
    x = tf.placeholder(tf.float32, [None])
    with tf.control_dependencies([tf.Assert(tf.reduce_all(x > 0), [x]), tf.assert_less(x, 9.0)]):
        root = tf.sqrt(x)
    return evaluate(tf, root, {x: [1, 4]})


@case(says="assertion failed")
def assert_equal_fails_while_running(tf):
    """The comparison helpers are Asserts."""
    x = tf.placeholder(tf.int32, [])
    evaluate(tf, tf.assert_equal(x, 3), {x: 4})


@case()
def print_is_an_identity(tf):
    """It passes on its first argument."""
    x = tf.constant([1, 2])
    return evaluate(tf, tf.Print(x, [x, tf.shape(x)], message="x: ", first_n=0, summarize=5) + 1)


@case(says="ZeroDivisionError")
def python_error_in_py_func_becomes_an_op_error(tf):
    """The class is lost, and its name is in the message."""
    evaluate(tf, tf.py_func(lambda: 1 // 0, [], tf.int64))


@case()
def py_func_takes_arrays_and_bytes(tf):
    """Strings arrive as bytes and may leave as text."""
    shout = tf.py_func(lambda s: s.decode().upper(), ["hi"], tf.string)
    both = tf.py_func(lambda a: (np.sort(a), a.argmax()), [[3.0, 1.0]], [tf.float32, tf.int64])
    return evaluate(tf, [shout, both])


@case(cause="none")
def map_fn_walks_several_tensors_together(tf):
    """The function receives a tuple."""
    a, b = tf.constant([1, 2, 3]), tf.constant([4, 5, 6])
    products = tf.map_fn(lambda pair: pair[0] * pair[1], (a, b), dtype=tf.int32)
    both = tf.map_fn(lambda n: (n, tf.cast(n, tf.float32) / 2), a, dtype=(tf.int32, tf.float32))
    return evaluate(tf, [products, both])


@case(says="The two structures don't have the same")
def map_fn_needs_a_dtype_where_the_structure_changes(tf):
    """By default the output is like the input."""
    tf.map_fn(lambda pair: pair[0] + pair[1], (tf.ones([2]), tf.ones([2])))


@case()
def map_fn_nests_and_keeps_static_shapes(tf):
    """The batch size may be unknown."""
    x = tf.placeholder(tf.float32, [None, 2])
    squares = tf.map_fn(lambda row: tf.map_fn(tf.square, row), x)
    return evaluate(tf, squares, {x: [[1, 2], [3, 4]]}), str(squares.shape)


@case(says="elems must be a 1+ dimensional Tensor, not a scalar")
def map_fn_needs_rows(tf):
    """A scalar has none."""
    tf.map_fn(tf.square, tf.constant(2))


@case(cause="none")
def scan_carries_a_tuple_and_runs_backwards(tf):
    """Fibonacci numbers, and discounted rewards."""
    start = (tf.constant(0), tf.constant(1))
    fibonacci = tf.scan(lambda pair, _: (pair[1], pair[0] + pair[1]), tf.range(5), start)
    returns = tf.scan(lambda later, r: r + 0.5 * later, tf.constant([1.0, 0.0, 4.0]), reverse=True)
    return evaluate(tf, [fibonacci, returns])


@case()
def folds_go_both_ways(tf):
    """Digits show the order."""
    digits = tf.constant([1, 2, 3])
    folds = [fold(lambda n, d: n * 10 + d, digits) for fold in (tf.foldl, tf.foldr)]
    return evaluate(tf, folds)


@case(cause="none")
def tensor_array_grows_gathers_and_joins(tf):
    """The methods beside read and write."""
    array = tf.TensorArray(tf.int32, 0, dynamic_size=True, clear_after_read=False)
    array = array.unstack([[1, 2], [3, 4]]).write(2, [5, 6])
    return evaluate(tf, [array.size(), array.gather([2, 0]), array.concat(), array.read(1)])


@case()
def tensor_array_of_uneven_rows_can_be_concatenated(tf):
    """Shape inference must be off."""
    start = tf.TensorArray(tf.int32, 3, infer_shape=False)
    _, rows = tf.while_loop(
        lambda k, _: k < 3, lambda k, a: (k + 1, a.write(k, tf.range(k + 1))), [0, start]
    )
    return evaluate(tf, rows.concat())


@case(says="twice because it was cleared after a previous read")
def tensor_array_slot_is_read_once(tf):
    """Reading frees the slot by default."""
    array = tf.TensorArray(tf.int32, 1).write(0, 5)
    evaluate(tf, array.read(0) + array.read(0 * array.size()))


@case(says="Tried to read from index 2 but array size is: 2")
def tensor_array_read_is_checked(tf):
    """The index must lie inside."""
    evaluate(tf, tf.TensorArray(tf.int32, 2).unstack([1, 2]).read(2))
