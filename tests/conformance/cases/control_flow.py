"""Loops and branches as people write them, alone and inside each other."""

import collections

import numpy as np
from conformance import case
from running import evaluate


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


@case(says="Cannot convert a symbolic Tensor")
def py_func_cannot_return_a_tensor(tf):
    """The function runs during the run, when building ops is of no use."""
    one = tf.constant(1.0)
    evaluate(tf, tf.py_func(lambda: one, [], tf.float32))


@case(says="pred must be Tensor of type bool")
def case_does_not_take_a_number_for_a_truth(tf):
    """A predicate is a comparison."""
    tf.case([(tf.constant(1), lambda: tf.constant(1))], default=lambda: tf.constant(0))


@case(says="pred must be")
def case_does_not_take_a_python_bool(tf):
    """`==` on tensors gives a Python False, and builds nothing."""
    key = tf.constant(1)
    tf.case([(key == 1, lambda: tf.constant(1))], default=lambda: tf.constant(0))


@case(says="Dimensions 2 and 3 are not compatible")
def map_fn_needs_as_many_rows_in_each_tensor(tf):
    """The tensors are walked together."""
    tf.map_fn(lambda pair: pair, (tf.zeros([2]), tf.zeros([3])))


@case()
def scan_over_no_rows_keeps_the_shape_of_its_initializer(tf):
    """With nothing written, the initializer still says what a row would be."""
    rows = tf.placeholder(tf.float32, [None, 2])
    sums = tf.scan(lambda total, row: total + row, rows, tf.zeros([2]))
    return str(sums.shape), evaluate(tf, sums, {rows: np.zeros((0, 2))})


@case(cause="none")
def loop_works_through_one_dequeued_batch(tf):
    """One batch is taken outside the loop, and the body indexes into it."""
    line = tf.FIFOQueue(6, tf.int32, shapes=[[]])
    fill, batch = line.enqueue_many([[1, 2, 3, 4, 5, 6]]), line.dequeue_many(3)
    _, total = tf.while_loop(lambda i, s: i < 3, lambda i, s: (i + 1, s + batch[i]), [0, 0])
    with tf.Session() as sess:
        sess.run(fill)
        return sess.run(total), sess.run(total)


@case(cause="none")
def counter_decides_when_to_apply(tf):
    """The count goes up in every run, and a branch uses it every other time."""
    n, kept = tf.Variable(0), tf.Variable(0)
    count = n.assign_add(1)
    maybe = tf.cond(tf.equal(count % 2, 0), lambda: kept.assign(count), lambda: tf.identity(kept))
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        return [sess.run(maybe) for _ in range(4)]


@case(cause="none")
def noise_built_outside_a_cond_is_harmless(tf):
    """A random tensor that only one branch uses changes no result when it is drawn anyway."""
    training = tf.placeholder(tf.bool, [])
    x = tf.ones([3])
    noisy = x + tf.random_normal([3])
    return evaluate(tf, tf.cond(training, lambda: noisy, lambda: x), {training: False})


@case(cause="built-outside")
def training_step_built_outside_cond_always_trains(tf):
    """The branch only names the step, so the weights move in test mode too."""
    w, training = tf.Variable(4.0), tf.placeholder(tf.bool, [])
    step = tf.train.GradientDescentOptimizer(0.25).minimize(w * w)
    maybe = tf.cond(training, lambda: step, tf.no_op)
    with tf.Session() as sess:
        sess.run(w.initializer)
        sess.run(maybe, {training: False})
        return sess.run(w)


@case(cause="built-outside")
def py_func_built_outside_cond_is_always_called(tf):
    """A costly Python call is not spared by naming it in one branch only."""
    calls = []

    def costly():
        calls.append(1)
        return np.int32(7)

    value = tf.py_func(costly, [], tf.int32)
    flag = tf.placeholder(tf.bool, [])
    return evaluate(tf, tf.cond(flag, lambda: value, lambda: 0), {flag: False}), len(calls)


@case(says="assertion failed", cause="built-outside")
def assert_built_outside_cond_fires_in_the_other_branch_too(tf):
    """The check was meant for one branch, and runs before either."""
    x = tf.placeholder(tf.float32, [])
    positive = tf.Assert(x > 0, [x])

    def root():
        with tf.control_dependencies([positive]):
            return tf.sqrt(x)

    evaluate(tf, tf.cond(x > 0, root, lambda: 0.0), {x: -1})


@case(cause="built-outside")
def random_step_built_outside_a_loop_is_one_draw(tf):
    """Every step of this walk is the same."""
    stride = tf.random_uniform([])
    steps = tf.map_fn(lambda _: stride, tf.zeros([4]))
    return len(set(evaluate(tf, steps).tolist()))


@case(says="does not support item assignment", cause="not-a-variable")
def item_assignment_in_a_body(tf):
    """A loop variable is a value, and has no cells to write."""

    def body(i, row):
        row[i] = i
        return i + 1, row

    tf.while_loop(lambda i, row: i < 3, body, [0, tf.zeros([3], tf.int32)])


@case(cause="none")
def state_of_a_recurrence_is_kept_between_runs(tf):
    """scan starts from a variable, and its last state is stored back."""
    state, xs = tf.Variable(0.0), tf.placeholder(tf.float32, [None])
    states = tf.scan(lambda s, x: s * 0.5 + x, xs, initializer=state)
    with tf.control_dependencies([state.assign(states[-1])]):
        out = tf.identity(states)
    with tf.Session() as sess:
        sess.run(state.initializer)
        return [sess.run(out, {xs: [1, 2]}) for _ in range(2)]


@case(cause="none")
def update_is_ordered_before_a_whole_cond(tf):
    """The block around the cond says that the update comes first, whichever branch follows."""
    n, flag = tf.Variable(0), tf.placeholder(tf.bool, [])
    with tf.control_dependencies([n.assign_add(1)]):
        out = tf.cond(flag, lambda: n.read_value() * 2, lambda: tf.constant(-1))
    return evaluate(tf, out, {flag: True})


@case(cause="none")
def both_branches_use_one_dequeued_item(tf):
    """The item is wanted either way."""
    line, flag = tf.FIFOQueue(2, tf.int32, [[]]), tf.placeholder(tf.bool, [])
    fill, item = line.enqueue(3), line.dequeue()
    out = tf.cond(flag, lambda: item * 2, lambda: item + 1)
    with tf.Session() as sess:
        sess.run(fill)
        return sess.run(out, {flag: True})


@case(cause="none")
def every_arm_of_a_case_uses_one_dequeued_item(tf):
    """The item is wanted whichever pair is chosen."""
    line, key = tf.FIFOQueue(2, tf.int32, [[]]), tf.placeholder(tf.int32, [])
    fill, item = line.enqueue(3), line.dequeue()
    out = tf.case([(key < 0, lambda: -item), (key > 0, lambda: item * 2)], lambda: item + 1)
    with tf.Session() as sess:
        sess.run(fill)
        return sess.run(out, {key: 1})


@case(cause="none")
def map_fn_over_a_dequeued_batch(tf):
    """The rows are the loop's input."""
    line = tf.FIFOQueue(4, tf.int32, [[]])
    fill, out = line.enqueue_many([[1, 2, 3]]), tf.map_fn(lambda x: x * x, line.dequeue_up_to(3))
    with tf.Session() as sess:
        sess.run(fill)
        return sess.run(out)


@case(cause="none")
def loop_starts_from_a_dequeue_and_stops_at_a_random_bound(tf):
    """A start and a bound are meant to be made once."""
    line = tf.FIFOQueue(1, tf.int32, [[]])
    fill, bound = line.enqueue(1), tf.random_uniform([], 5, 8, tf.int32)
    end = tf.while_loop(lambda i: i < bound, lambda i: i * 2, [line.dequeue()])
    with tf.Session() as sess:
        sess.run(fill)
        return sess.run(end)


@case(cause="none")
def loop_drains_as_many_items_as_there_were(tf):
    """The size is taken once on purpose, and scales each item."""
    line = tf.FIFOQueue(4, tf.int32, [[]])
    fill, size = line.enqueue_many([[3, 6, 9]]), line.size()
    _, mean = tf.while_loop(
        lambda i, _: i < size, lambda i, s: (i + 1, s + line.dequeue() // size), [0, 0]
    )
    with tf.Session() as sess:
        sess.run(fill)
        return sess.run(mean)


@case(cause="none")
def loop_reads_a_table_that_was_just_assigned(tf):
    """The body looks up one row after another in the result of a write."""
    table = tf.Variable([0, 0, 0])
    loaded = table.assign([4, 5, 6])
    return evaluate(
        tf, tf.while_loop(lambda i, _: i < 3, lambda i, s: (i + 1, s + loaded[i]), [0, 0])
    )


@case(cause="none")
def unused_output_of_scan_and_unused_map_fn(tf):
    """Pure results that nobody fetches are no lost writes."""
    xs = tf.constant([1, 2, 3])
    tf.map_fn(lambda x: x * 2, xs)
    sums, _ = tf.scan(lambda s, x: (s[0] + x, s[1] * x), xs, (0, 1))
    return evaluate(tf, sums)


@case(cause="shared-buffer")
def loop_variable_that_holds_the_old_value_follows_the_update(tf):
    """The previous value is carried by a loop variable, on the same buffer."""
    v = tf.Variable(1)

    def body(i, before):
        with tf.control_dependencies([v.assign_add(1)]):
            return i + 1, before

    return evaluate(
        tf, tf.while_loop(lambda i, _: i < 3, body, [0, v], parallel_iterations=1)[1] + 0
    )


@case(cause="shared-buffer")
def map_fn_collects_the_same_buffer_in_every_slot(tf):
    """Running totals all show the last one."""
    total = tf.Variable(0)
    return evaluate(
        tf, tf.map_fn(lambda x: total.assign_add(x), tf.constant([1, 2, 3]), parallel_iterations=1)
    )


@case(cause="built-outside")
def resource_update_built_outside_cond_always_runs(tf):
    """The branch only adds a read."""
    v, flag = tf.Variable(0, use_resource=True), tf.placeholder(tf.bool, [])
    bump = v.assign_add(1)
    out = tf.cond(flag, lambda: bump, lambda: v)
    with tf.Session() as sess:
        sess.run(v.initializer)
        sess.run(out, {flag: False})
        return sess.run(v)


@case(cause="built-outside")
def branch_waits_for_an_update_that_the_other_branch_reads(tf):
    """The classic: only the true branch names the assignment."""
    x, flag = tf.Variable([1]), tf.placeholder(tf.bool, [])
    change = tf.assign(x, [2])

    def update():
        with tf.control_dependencies([change]):
            return tf.identity(x)

    y = tf.cond(flag, update, lambda: tf.identity(x))
    with tf.Session() as sess:
        sess.run(x.initializer)
        sess.run(y, {flag: False})
        return sess.run(x)


@case(cause="never-runs")
def tensor_array_write_in_a_body_is_dropped(tf):
    """The body hands on the array that it was given."""

    def body(i, array):
        array.write(i, i)
        return i + 1, array

    _, array = tf.while_loop(
        lambda i, _: i < 3, body, [0, tf.TensorArray(tf.int32, 3, element_shape=[])]
    )
    return evaluate(tf, array.stack())


@case(cause="never-runs")
def stack_of_the_array_from_before_the_loop(tf):
    """The loop's result is dropped, so none of its writes is needed."""
    array = tf.TensorArray(tf.int32, 3, element_shape=[])
    tf.while_loop(lambda i, a: i < 3, lambda i, a: (i + 1, a.write(i, i + 1)), [0, array])
    return evaluate(tf, array.stack())


@case(cause="none")
def checks_inside_an_unfetched_case_are_not_the_users(tf):
    """case builds an Assert of its own, which is no concern while the case is not fetched."""
    key = tf.placeholder(tf.int32, [])
    tf.case([(key > 0, lambda: 1), (key < 0, lambda: -1)], lambda: 0, exclusive=True)
    return evaluate(tf, key * 2, {key: 2})
