"""First values, updates, and the mistakes that `explain` names."""

import numpy as np
from conformance import case


@case(cause="never-runs")
def assign_does_nothing_until_it_is_run(tf):
    """`assign` builds an op."""
    level = tf.Variable(0)
    level.assign(1)
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        return sess.run(level)


@case(cause="never-runs")
def resource_assign_does_nothing_until_it_is_run(tf):
    """In a graph, resource variables are no more eager than ref ones."""
    level = tf.Variable(0, use_resource=True)
    level.assign_add(1)
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        return sess.run(level + 0)


@case(cause="never-runs")
def update_in_a_collection_is_not_run_by_training(tf):
    """A moving average in UPDATE_OPS stays put unless the step depends on it."""
    w, average = tf.Variable(4.0), tf.Variable(0.0, trainable=False)
    tf.add_to_collection(tf.GraphKeys.UPDATE_OPS, tf.assign_add(average, 1.0))
    step = tf.train.GradientDescentOptimizer(0.25).minimize(w * w)
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        sess.run(step)
        return sess.run([w, average])


@case(cause="none")
def training_step_can_wait_for_the_update_ops(tf):
    """The usual cure: build the step under the collection."""
    w, average = tf.Variable(4.0), tf.Variable(0.0, trainable=False)
    tf.add_to_collection(tf.GraphKeys.UPDATE_OPS, tf.assign_add(average, 1.0))
    with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
        step = tf.train.GradientDescentOptimizer(0.25).minimize(w * w)
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        sess.run(step)
        return sess.run([w, average])


@case(cause="none")
def counter_counts(tf):
    """The first stateful program of every tutorial."""
    state = tf.Variable(0, name="counter")
    update = tf.assign(state, tf.add(state, tf.constant(1)))
    with tf.Session() as sess:
        sess.run(tf.initialize_all_variables())
        return [(sess.run(update), sess.run(state)) for _ in range(3)]


@case(cause="none")
def unused_variable_needs_no_initializer(tf):
    """A variable that no run reads may stay empty."""
    used = tf.Variable(1)
    tf.Variable(2)
    tf.global_variables_initializer()
    with tf.Session() as sess:
        sess.run(tf.variables_initializer([used]))
        return sess.run(used + 1)


@case(cause="none")
def load_sets_a_variable_without_new_ops(tf):
    """`load` feeds the initializer."""
    row = tf.Variable([0.0, 0.0])
    tf.get_default_graph().finalize()
    with tf.Session() as sess:
        for n in range(3):
            row.load(np.array([n, 5.0]), sess)
        return row.eval()


@case(cause="none")
def asking_what_is_uninitialized_is_no_error(tf):
    """The report lists names as bytes."""
    a, b = tf.Variable(1, name="a"), tf.Variable(2, name="b", use_resource=True)
    report, ready = tf.report_uninitialized_variables(), tf.is_variable_initialized(b)
    with tf.Session() as sess:
        first = sess.run([report, ready])
        sess.run([a.initializer, b.initializer])
        return first, sess.run([report, ready])


@case(says="Attempting to use uninitialized value w", cause="uninitialized")
def initializer_that_is_only_built_does_nothing(tf):
    """The initializer is an op like any other."""
    w = tf.Variable(1.0, name="w")
    with tf.Session() as sess:
        tf.global_variables_initializer()
        sess.run(w)


@case(says="Attempting to use uninitialized value w", cause="uninitialized")
def second_session_starts_empty(tf):
    """Values die with their session."""
    w = tf.Variable(1.0, name="w")
    with tf.Session() as sess:
        sess.run(w.initializer)
    with tf.Session() as sess:
        sess.run(w.assign_add(1.0))


@case(says="Error while reading resource variable w", cause="uninitialized")
def empty_resource_variable_cannot_be_read(tf):
    """A resource variable does not exist until it is assigned."""
    w = tf.Variable(1.0, name="w", use_resource=True)
    with tf.Session() as sess:
        sess.run(w * 2)


@case(says="'Tensor' object has no attribute 'assign_add'", cause="not-a-variable")
def sum_of_a_variable_is_not_a_variable(tf):
    """After `+=` the name means a tensor."""
    count = tf.Variable(0)
    count += 1
    tf.assign_add(count, 1)


@case(says="'Tensor' object has no attribute '_lazy_read'", cause="not-a-variable")
def reshaped_variable_cannot_be_scattered_into(tf):
    """A reshape is a value, although it shares the buffer."""
    grid = tf.Variable(tf.zeros([2, 2]))
    tf.scatter_add(tf.reshape(grid, [4]), [0], [1.0])


@case(says="Sliced assignment is only supported for variables", cause="not-a-variable")
def chained_index_loses_the_variable(tf):
    """`grid[0][1]` slices a tensor; `grid[0, 1]` slices the variable."""
    grid = tf.Variable(tf.zeros([2, 2]))
    grid[0][1].assign(1.0)


@case(says="'Tensor' object has no attribute 'assign'", cause="not-a-variable")
def placeholder_cannot_be_assigned(tf):
    """A placeholder is fed."""
    tf.assign(tf.placeholder(tf.float32), 1.0)


@case(cause="graph-grows")
def arithmetic_in_the_run_call_adds_ops(tf):
    """An expression inside the loop is built anew each time round."""
    x, sizes = tf.constant(2.0), []
    with tf.Session() as sess:
        for _ in range(5):
            sess.run(tf.square(x))
            sizes.append(len(sess.graph.get_operations()))
    return sizes


@case(cause="graph-grows")
def minimize_in_the_loop_rebuilds_the_gradients(tf):
    """The answer is right, and every step is slower than the last."""
    w = tf.Variable(8.0)
    loss, optimizer = w * w, tf.train.GradientDescentOptimizer(0.25)
    with tf.Session() as sess:
        sess.run(w.initializer)
        for _ in range(4):
            sess.run(optimizer.minimize(loss))
        return sess.run(w)


@case(cause="none")
def python_loop_before_the_runs_is_no_leak(tf):
    """One line may build many ops, so long as it stops before the runs begin."""
    powers = [tf.constant(1)]
    for _ in range(5):
        powers.append(powers[-1] * 2)
    with tf.Session() as sess:
        return [sess.run(power) for power in powers]


@case(cause="shared-buffer")
def step_computed_from_an_identity_is_zero(tf):
    """The old value shares the buffer, so new minus old is nothing."""
    w = tf.Variable([1.0, 2.0])
    old = tf.identity(w)
    with tf.control_dependencies([old]):
        new = tf.assign_add(w, [10.0, 10.0])
    with tf.Session() as sess:
        sess.run(w.initializer)
        return sess.run(new - old)


@case(cause="shared-buffer")
def queued_variable_follows_later_runs(tf):
    """An enqueued variable is its buffer, and a later run overwrites that."""
    w, line = tf.Variable([1, 2]), tf.FIFOQueue(2, tf.int32)
    with tf.Session() as sess:
        sess.run(w.initializer)
        sess.run(line.enqueue(w))
        sess.run(tf.scatter_update(w, 0, 9))
        return sess.run(line.dequeue())


@case(cause="shared-buffer")
def swap_through_identities_copies_one_value(tf):
    """The temporary is no copy."""
    a, b = tf.Variable(1), tf.Variable(2)
    kept = tf.identity(a)
    with tf.control_dependencies([kept]):
        first = tf.assign(a, b)
    with tf.control_dependencies([first]):
        second = tf.assign(b, kept)
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        sess.run(second)
        return sess.run([a, b])


@case(cause="none")
def target_network_is_a_copy(tf):
    """Assign copies, so the target keeps its value while the source moves on."""
    online, target = tf.Variable([1.0, 2.0]), tf.Variable([0.0, 0.0])
    sync, learn = target.assign(online), online.assign_sub([0.5, 0.5])
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        sess.run(sync)
        sess.run(learn)
        return sess.run([online, target])


@case(cause="none")
def variable_starts_from_another(tf):
    """`initialized_value` makes the order of initializers irrelevant."""
    base = tf.Variable([1.0, 2.0])
    twice = tf.Variable(base.initialized_value() * 2)
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        return sess.run([base, twice])


@case(says="Dimension 0 in both shapes must be equal, but are 2 and 3")
def assign_checks_known_shapes_while_building(tf):
    """A variable keeps its shape."""
    tf.Variable([1, 2]).assign([1, 2, 3])


@case(says="Shapes must be equal rank, but are 1 and 0")
def assign_add_does_not_broadcast(tf):
    """Unlike `+`, the update needs the whole shape."""
    tf.Variable([1, 2]).assign_add(1)


@case(says="Expected int32 passed to parameter 'value' of op 'Assign'")
def integer_variable_cannot_be_assigned_a_fraction(tf):
    """The first value fixed the dtype."""
    tf.Variable(0).assign(0.5)


@case()
def scatter_family_on_both_kinds_of_variable(tf):
    """Ref and resource variables give the same results."""
    results = []
    for use_resource in (False, True):
        grid = tf.Variable([[1.0, 2.0], [3.0, 4.0]], use_resource=use_resource)
        updates = [
            tf.scatter_sub(grid, [1], [[1.0, 1.0]]),
            tf.scatter_mul(grid, [0], [[2.0, 3.0]]),
            tf.scatter_nd_update(grid, [[0, 1], [1, 0]], [7.0, 8.0]),
            tf.scatter_nd_add(grid, [[1, 1]], [0.5]),
            grid[:, 0].assign([0.0, -1.0]),
        ]
        with tf.Session() as sess:
            sess.run(grid.initializer)
            results.append([sess.run(update) for update in updates])
    return results


@case()
def functional_scatter_leaves_its_input(tf):
    """These ops make a new tensor."""
    row = tf.constant([1, 2, 3])
    changed = tf.tensor_scatter_nd_update(row, [[0], [2]], [7, 9])
    added = tf.tensor_scatter_nd_add(row, [[1], [1]], [5, 5])
    with tf.Session() as sess:
        return sess.run([row, changed, added, tf.scatter_nd([[1]], [4], [3])])


@case()
def count_up_to_stops_at_its_limit(tf):
    """It gives the value before the increment."""
    n, seen = tf.Variable(0), []
    tick = n.count_up_to(3)
    with tf.Session() as sess:
        sess.run(n.initializer)
        try:
            while True:
                seen.append(sess.run(tick))
        except tf.errors.OutOfRangeError:
            return seen, sess.run(n)
