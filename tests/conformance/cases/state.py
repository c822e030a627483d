"""First values, updates, and the mistakes that `explain` names."""

import numpy as np
from conformance import case
from running import evaluate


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


@case()
def scatter_methods_take_indexed_slices(tf):
    """Each gives the whole variable, whichever kind it is."""
    operands = {"update": 5, "add": 4, "sub": 1, "mul": 3, "div": 2, "min": 9, "max": 10}
    seen = []
    for is_resource in (False, True):
        row = tf.Variable([1.0, 2.0, 3.0], use_resource=is_resource)
        with tf.Session() as sess:
            sess.run(row.initializer)
            for verb, by in operands.items():
                delta = tf.IndexedSlices(tf.constant([by, 2.0]), tf.constant([0, 2]))
                seen.append(sess.run(getattr(row, "scatter_" + verb)(delta)).tolist())
            for verb in ("update", "add", "sub"):
                seen.append(sess.run(getattr(row, "scatter_nd_" + verb)([[1]], [6.0])).tolist())
    return seen


@case(says="sparse_delta is not IndexedSlices")
def scatter_method_is_not_called_like_the_function(tf):
    """The method takes indices and updates as one object."""
    tf.Variable([1, 2]).scatter_update([0], [5])


@case()
def resource_variable_reads_parts_of_itself(tf):
    """sparse_read is what gather builds for it."""
    table = tf.Variable([[1.0, 2.0], [3.0, 4.0]], use_resource=True, name="table")
    reads = [table.sparse_read([1, 1]), table.sparse_read(0, name="row"), table.gather_nd([[0, 1]])]
    (slope,) = tf.gradients(reads[0], table)
    described = [str(read) for read in reads], type(slope).__name__, table.is_initialized().name
    return described, evaluate(tf, [reads, tf.convert_to_tensor(slope), table.is_initialized()])


@case(says="indices[0] = 2 is not in [0, 2)")
def sparse_read_checks_its_rows(tf):
    """A row past the end is found in the run."""
    evaluate(tf, tf.Variable([1, 2], use_resource=True).sparse_read([2]))


@case(says="Cannot update variable with shape [2] using a Tensor with shape []")
def resource_update_does_not_broadcast_a_fed_scalar(tf):
    """Shapes that were unknown while building are compared in the run."""
    row, fed = tf.Variable([1, 2], use_resource=True), tf.placeholder(tf.int32)
    evaluate(tf, row.assign_add(fed), {fed: 1})


@case(says="Parameters and update must be the same size")
def ref_update_does_not_broadcast_a_fed_scalar(tf):
    """A ref variable has other words for it."""
    row, fed = tf.Variable([1, 2]), tf.placeholder(tf.int32)
    evaluate(tf, row.assign_add(fed), {fed: 1})


@case(cause="none")
def old_value_is_returned_before_the_increment(tf):
    """A post-increment copies the value, then updates, then hands out the copy."""
    n = tf.Variable(0)
    old = n + 0
    with tf.control_dependencies([old]):
        bump = n.assign_add(1)
    with tf.control_dependencies([bump]):
        ticket = tf.identity(old)
    with tf.Session() as sess:
        sess.run(n.initializer)
        return [sess.run(ticket) for _ in range(3)]


@case(cause="shared-buffer")
def read_value_before_the_update_still_shows_the_new_value(tf):
    """Ordering a read before a write does not help while the read shares the buffer."""
    n = tf.Variable(0)
    old = n.read_value()
    with tf.control_dependencies([old]):
        bump = n.assign_add(1)
    return evaluate(tf, [old, bump])


@case(cause="shared-buffer")
def both_steps_of_a_chain_show_the_last_value(tf):
    """Each update returns the variable itself, so the first result changes with the second."""
    n = tf.Variable(1)
    first = tf.assign(n, 5)
    with tf.control_dependencies([first]):
        second = tf.assign(n, 9)
    return evaluate(tf, [first, second])


@case(cause="shared-buffer")
def resource_backup_of_a_ref_variable_follows_it(tf):
    """The backup adopts the buffer that training then overwrites."""
    w = tf.Variable([1.0, 2.0])
    best = tf.Variable([0.0, 0.0], use_resource=True, trainable=False)
    save, train = best.assign(w), tf.train.GradientDescentOptimizer(0.5).minimize(tf.reduce_sum(w))
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        sess.run(save.op)
        sess.run(train)
        return sess.run(best)


@case(cause="none")
def each_variable_is_loaded_once_in_a_python_loop(tf):
    """One assignment for each variable is a fixed amount of building."""
    layers = [tf.Variable(0.0) for _ in range(4)]
    with tf.Session() as sess:
        for layer, value in zip(layers, (1.0, 2.0, 3.0, 4.0)):
            sess.run(layer.assign(value))
        return sess.run(layers)


@case(cause="graph-grows")
def learning_rate_assigned_anew_in_each_epoch(tf):
    """Each assignment of a Python number leaves a constant and an op behind."""
    rate = tf.Variable(1.0)
    with tf.Session() as sess:
        for epoch in range(5):
            sess.run(tf.assign(rate, 0.5**epoch))
        return sess.run(rate), len(sess.graph.get_operations())


@case(cause="none")
def a_few_ops_built_between_runs_are_no_leak(tf):
    """A script may build as it goes, so long as no line does so again and again."""
    n = tf.Variable(1)
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        sess.run(n.assign(2))
        sess.run(n.assign(n * 5))
        sess.run(n.assign_sub(3))
        return sess.run(n + 1)


@case(cause="none")
def each_setting_gets_a_graph_of_its_own(tf):
    """A search over learning rates builds the same lines, on a new graph each time."""
    ends = []
    for rate in (0.1, 0.2, 0.3, 0.4):
        with tf.Graph().as_default(), tf.Session() as sess:
            w = tf.Variable(1.0)
            step = tf.train.GradientDescentOptimizer(rate).minimize(w * w)
            sess.run(w.initializer)
            sess.run(step)
            ends.append(sess.run(w))
    return ends


@case(cause="never-runs")
def python_name_rebound_to_the_second_update_loses_the_first(tf):
    """Only the op that the name last held is run."""
    grid = tf.Variable([0, 0, 0])
    for i in range(3):
        update = tf.scatter_update(grid, [i], [i + 1])
    return evaluate(tf, update)


@case(cause="never-runs")
def feeding_a_tensor_cuts_off_the_update_behind_it(tf):
    """The feed replaces the only op that waited for the count."""
    n = tf.Variable(0)
    with tf.control_dependencies([n.assign_add(1)]):
        x = tf.identity(3)
    with tf.Session() as sess:
        sess.run(n.initializer)
        return sess.run(x * 2, {x: 5}), sess.run(n)


@case(says="'Tensor' object has no attribute 'assign_add'", cause="not-a-variable")
def cond_of_two_variables_is_a_tensor(tf):
    """Choosing between variables gives a value, which cannot be updated."""
    a, b = tf.Variable(0), tf.Variable(0)
    chosen = tf.cond(tf.constant(True), lambda: a, lambda: b)
    tf.assign_add(chosen, 1)


@case(cause="none")
def uninitialized_variables_are_found_one_by_one(tf):
    """Asking is no use of the value."""
    vs = [tf.Variable(k) for k in range(4)]
    with tf.Session() as sess:
        sess.run(vs[0].initializer)
        empty = [v for v in vs if not sess.run(tf.is_variable_initialized(v))]
        sess.run(tf.variables_initializer(empty))
        return sess.run(vs)


@case(cause="none")
def helper_called_for_three_different_models(tf):
    """Each call builds, runs and resets."""

    def fit(target):
        tf_graph = tf.Graph()
        with tf_graph.as_default():
            w = tf.Variable(0.0)
            step = w.assign(target)
            with tf.Session() as sess:
                return sess.run(step)

    return [fit(t) for t in (1.0, 2.0, 3.0)]


@case(cause="none")
def chained_updates_give_their_last_value(tf):
    """Each update takes the ref that the one before gave."""
    v = tf.Variable([1, 2])
    return evaluate(tf, tf.assign_add(tf.scatter_update(tf.assign(v, [3, 4]), [0], [9]), [1, 1]))


@case(cause="none")
def old_weights_are_saved_before_each_step(tf):
    """Assigning to a ref variable copies."""
    w, old = tf.Variable([2.0]), tf.Variable([0.0], trainable=False)
    with tf.control_dependencies([old.assign(w)]):
        step = tf.train.GradientDescentOptimizer(0.25).minimize(tf.reduce_sum(w * w))
    with tf.control_dependencies([step]):
        moved = w.read_value() - old.read_value()
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        return [sess.run(moved) for _ in range(2)]


@case(cause="shared-buffer")
def stop_gradient_is_no_copy_of_the_old_weights(tf):
    """The difference from the old value is zero."""
    w = tf.Variable([1.0])
    old = tf.stop_gradient(w)
    with tf.control_dependencies([old]):
        new = w.assign([4.0])
    return evaluate(tf, new - old)


@case(says="Trying to update a Tensor", cause="not-a-variable")
def input_tensor_cannot_be_optimized(tf):
    """var_list takes variables."""
    x = tf.Variable(1.0) * 2
    tf.train.GradientDescentOptimizer(0.1).minimize(x * x, var_list=[x])


@case(cause="graph-grows")
def initializer_function_called_in_each_trial(tf):
    """Even this call adds an op."""
    v = tf.Variable(0)
    with tf.Session() as sess:
        for _ in range(4):
            sess.run(tf.global_variables_initializer())
        return sess.run(v), len(sess.graph.get_operations())


@case(says="has no attribute 'assign'", cause="not-a-variable")
def looked_up_read_is_not_the_variable(tf):
    """The name of the read node gives a plain tensor."""
    tf.Variable(1, name="v")
    tf.assign(tf.get_default_graph().get_tensor_by_name("v/read:0"), 2)


@case(says="using a `tf.Tensor` as a Python `bool` is not allowed")
def resource_variable_cannot_steer_a_python_if(tf):
    """A ref variable would silently count as true."""
    return bool(tf.Variable(False, use_resource=True))


@case(says="can't set attribute")
def variable_cannot_be_frozen_afterwards(tf):
    """`trainable` only says which collection it joined."""
    tf.Variable(1.0).trainable = False


@case(says="has DataType bool not in list of allowed values")
def truths_cannot_be_added_to(tf):
    """A flag can be assigned, whole or in part, but not incremented."""
    flags = tf.Variable([False])
    flags[0].assign(True)
    tf.scatter_update(flags, [0], [True])
    flags.assign_add([True])


@case(says="params must be at least 1-D")
def scalar_variable_has_no_rows_to_scatter_into(tf):
    """Even the index 0 is out of place."""
    evaluate(tf, tf.scatter_update(tf.Variable(1), [0], [7]))


@case(says="object has no attribute '_is_ref_dtype'")
def fetched_array_cannot_be_assigned(tf):
    """What a run gives is NumPy's, and no longer the variable."""
    tf.assign(evaluate(tf, tf.Variable([1, 2])), [3, 4])


@case(says="'Tensor' object has no attribute 'is_initialized'")
def only_a_variable_can_be_asked_if_it_is_empty(tf):
    """A tensor is computed afresh in each run."""
    tf.is_variable_initialized(tf.Variable(1) + 1)
