"""Single runs whose result does, or does not, depend on the order of their ops."""

from conformance import race


def ready(tf, *first):
    """A session with its variables initialized, which has run each op of `first`."""
    sess = tf.Session()
    for op in (tf.global_variables_initializer(), *first):
        sess.run(op)
    return sess


def after(tf, ops, variable):
    with tf.control_dependencies(ops):
        return variable.read_value()


@race(outcomes=3)
def read_then_write_can_lose_either_deposit(tf):
    """1030, 1500 or 1530."""
    balance = tf.Variable(1000)
    deposits = [balance.assign(balance + 30), balance.assign(balance + 500)]
    return ready(tf), after(tf, deposits, balance)


@race(outcomes=1)
def locked_increments_commute(tf):
    """Either order gives the same sum."""
    balance = tf.Variable(1000)
    deposits = [tf.assign_add(balance, n, use_locking=True) for n in (30, 500)]
    return ready(tf), after(tf, deposits, balance)


@race(outcomes=3)
def last_of_three_assignments_wins(tf):
    """Any may be last."""
    mode = tf.Variable(0)
    return ready(tf), after(tf, [mode.assign(n) for n in (1, 2, 3)], mode)


@race(outcomes=2)
def two_fetched_assignments_agree_with_each_other(tf):
    """Both fetches share the buffer: [1, 1] or [2, 2]."""
    mode = tf.Variable(0)
    return ready(tf), [mode.assign(1), mode.assign(2)]


@race(outcomes=2)
def arithmetic_beside_an_update_is_old_or_new(tf):
    """The product looks at the buffer when it runs."""
    x = tf.Variable(1)
    return ready(tf), [x * 10, x.assign_add(1)]


@race(outcomes=4)
def two_readers_race_separately(tf):
    """Each is old or new."""
    x = tf.Variable(1)
    return ready(tf), [x * 10, x + 100, x.assign(2)]


@race(outcomes=2)
def variable_plus_its_own_update_of_a_resource(tf):
    """The plain read gives 1 or 2, and the update's read 2."""
    x = tf.Variable(1, use_resource=True)
    return ready(tf), x + x.assign_add(1)


@race(outcomes=1)
def variable_plus_its_own_update_of_a_ref(tf):
    """The sum waits for the update, and both inputs are one buffer."""
    x = tf.Variable(1)
    return ready(tf), x + x.assign_add(1)


@race(outcomes=3)
def crossed_resource_assignments_swap_or_copy(tf):
    """Both reads first gives a swap."""
    a, b = tf.Variable(1, use_resource=True), tf.Variable(2, use_resource=True)
    writes = [a.assign(b), b.assign(a)]
    return ready(tf), [after(tf, writes, a), after(tf, writes, b)]


@race(outcomes=1)
def copies_taken_first_make_a_safe_swap(tf):
    """Both writes wait for both copies."""
    a, b = tf.Variable(1), tf.Variable(2)
    old_a, old_b = tf.tuple([a + 0, b + 0])
    return ready(tf), [a.assign(old_b), b.assign(old_a)]


@race(outcomes=1)
def scatters_to_different_rows_commute(tf):
    """They touch different elements."""
    row = tf.Variable([0, 0, 0])
    return ready(tf), after(tf, [tf.scatter_update(row, k, k + 5) for k in range(3)], row)


@race(outcomes=4)
def sum_beside_two_scatters_sees_any_subset(tf):
    """0, 1, 10 or 11."""
    row = tf.Variable([0, 0])
    writes = tf.group(tf.scatter_update(row, 0, 1), tf.scatter_update(row, 1, 10))
    return ready(tf), [tf.reduce_sum(row), writes]


@race(outcomes=1)
def slice_beside_a_write_to_another_element(tf):
    """The read does not touch what is written."""
    row = tf.Variable([1, 2, 3])
    return ready(tf), [row[0], row[2].assign(9)]


@race(outcomes=2)
def predicate_races_with_a_write(tf):
    """The branch taken depends on the schedule."""
    x = tf.Variable(0)
    return ready(tf), [tf.cond(x > 0, lambda: 1, lambda: -1), x.assign(5)]


@race(outcomes=1)
def write_in_the_untaken_branch_races_with_nothing(tf):
    """It is dead."""
    x, flag = tf.Variable(1), tf.placeholder(tf.bool, [])
    maybe = tf.cond(flag, lambda: x.assign(5), lambda: tf.constant(0))
    return ready(tf), [maybe, x * 2], {flag: False}


@race(outcomes=2)
def assertion_races_with_the_write_it_checks(tf):
    """The run succeeds or fails."""
    x = tf.Variable(0)
    return ready(tf), [tf.Assert(x > 0, ["not yet"]), x.assign(1)]


@race(outcomes=2)
def initializer_in_the_same_run_may_be_late(tf):
    """A value or FailedPreconditionError."""
    x = tf.Variable(3)
    return tf.Session(), [x.initializer, x * 2]


@race(outcomes=2)
def two_enqueues_arrive_in_either_order(tf):
    """The dequeue waits for both."""
    line = tf.FIFOQueue(2, tf.int32, shapes=[()])
    puts = [line.enqueue(1), line.enqueue(2)]
    return tf.Session(), [puts, line.dequeue_many(2)]


@race(outcomes=1)
def chained_enqueues_keep_their_order(tf):
    """The second waits for the first."""
    line = tf.FIFOQueue(2, tf.int32, shapes=[()])
    with tf.control_dependencies([line.enqueue(1)]):
        second = line.enqueue(2)
    return tf.Session(), [second, line.dequeue_many(2)]


@race(outcomes=2)
def difference_of_two_dequeues_has_either_sign(tf):
    """Python's left-to-right order is not the graph's."""
    line = tf.FIFOQueue(2, tf.int32)
    return ready(tf, line.enqueue_many([[5, 3]])), line.dequeue() - line.dequeue()


@race(outcomes=2)
def close_races_with_an_enqueue(tf):
    """The item goes in, or the enqueue is cancelled."""
    line = tf.FIFOQueue(2, tf.int32)
    return tf.Session(), [line.enqueue(1), line.close()]


@race(outcomes=2)
def copy_of_the_step_counter_beside_training(tf):
    """The step is 0 or 1."""
    w, step = tf.Variable(1.0), tf.Variable(0, trainable=False)
    train = tf.train.GradientDescentOptimizer(0.25).minimize(w * w, global_step=step)
    return ready(tf), [train, tf.cast(step, tf.float32)]


@race(outcomes=3)
def unordered_writes_of_a_loop_leave_any_one(tf):
    """Nothing makes an iteration's write wait for the one before."""
    last = tf.Variable(-1)
    loop = tf.while_loop(lambda k, _: k < 3, lambda k, _: (k + 1, last.assign(k) * 0), [0, 0])
    return ready(tf), after(tf, loop, last)


@race(outcomes=6)
def map_fn_hands_out_items_in_any_order(tf):
    """Its iterations overlap."""
    line = tf.FIFOQueue(3, tf.int32, shapes=[()])
    taken = tf.map_fn(lambda _: line.dequeue(), tf.range(3))
    return ready(tf, line.enqueue_many([[7, 8, 9]])), taken


@race(outcomes=1)
def map_fn_one_row_at_a_time_keeps_the_order(tf):
    """parallel_iterations=1 is the cure."""
    line = tf.FIFOQueue(3, tf.int32, shapes=[()])
    taken = tf.map_fn(lambda _: line.dequeue(), tf.range(3), parallel_iterations=1)
    return ready(tf, line.enqueue_many([[7, 8, 9]])), taken


@race(outcomes=1)
def loops_without_state_cannot_race(tf):
    """However much they overlap."""
    a = tf.scan(lambda s, n: s + n, tf.range(6))
    b = tf.while_loop(lambda k, _: k < 6, lambda k, p: (k + 1, p * 2), [0, 1])
    return tf.Session(), [a, b]


@race(outcomes=1)
def sparse_read_beside_a_scatter_to_another_row(tf):
    """The two touch different elements."""
    table = tf.Variable([1, 2], use_resource=True)
    write = table.scatter_update(tf.IndexedSlices(tf.constant([9]), tf.constant([0])))
    return ready(tf), [table.sparse_read([1]), write.op]


@race(outcomes=4)
def two_slices_beside_one_write_can_be_torn(tf):
    """Each slice is its own op, so one can be old and the other new."""
    v = tf.Variable([1, 2])
    fetches = [v[0], v[1], v.assign([10, 20]).op]
    return ready(tf), fetches


@race(outcomes=2)
def two_slices_of_one_resource_read_agree(tf):
    """One read is a snapshot, whatever is cut from it later."""
    v = tf.Variable([1, 2], use_resource=True)
    seen = v.read_value()
    fetches = [seen[0], seen[1], v.assign([10, 20], read_value=False)]
    return ready(tf), fetches


@race(outcomes=2)
def row_and_column_assignments_cross_in_one_cell(tf):
    """Only the shared cell depends on the order."""
    v = tf.Variable([[0, 0], [0, 0]], use_resource=True)
    result = after(tf, [v[0].assign([1, 1]), v[:, 1].assign([2, 2])], v)
    return ready(tf), result


@race(outcomes=2)
def enqueue_many_is_not_split_by_another_enqueue(tf):
    """Requests are served first come, so the single item goes before or after the batch."""
    line = tf.FIFOQueue(1, tf.int32, shapes=[[]])
    return ready(tf), [line.enqueue_many([[1, 2]]), line.enqueue(9), line.dequeue_many(3)]


@race(outcomes=6)
def shuffle_queue_gives_any_ordered_pair(tf):
    """Two ops pick from three items."""
    bag = tf.RandomShuffleQueue(5, 1, tf.int32, shapes=[[]])
    return ready(tf, bag.enqueue_many([[1, 2, 3]])), [bag.dequeue(), bag.dequeue()]


@race(outcomes=3)
def shuffle_queue_beside_a_late_item(tf):
    """The pick is among two items or three."""
    bag = tf.RandomShuffleQueue(5, 0, tf.int32, shapes=[[]])
    return ready(tf, bag.enqueue_many([[1, 2]])), [bag.dequeue(), bag.enqueue(3)]


@race(outcomes=2)
def urgent_item_may_arrive_too_late(tf):
    """A priority queue orders only what it holds."""
    line = tf.PriorityQueue(5, [tf.int32], shapes=[[]])
    put = [line.enqueue((tf.constant(p, tf.int64), p * 10)) for p in (5, 1)]
    return ready(tf, put[0]), [line.dequeue()[1], put[1]]


@race(outcomes=2)
def both_conds_can_take_the_same_lock(tf):
    """Test and set are two ops, so one or both get in."""
    taken, inside = tf.Variable(False), tf.Variable(0)

    def enter():
        return tf.group(taken.assign(True), inside.assign_add(1))

    tries = [tf.cond(tf.logical_not(taken), enter, tf.no_op) for _ in range(2)]
    result = after(tf, tries, inside)
    return ready(tf), result


@race(outcomes=3)
def two_loops_lose_each_others_updates(tf):
    """Two rounds each of read, add and write end at 2, 3 or 4."""
    n = tf.Variable(0, use_resource=True)

    def body(i):
        with tf.control_dependencies([n.assign(n + 1)]):
            return i + 1

    ends = [tf.while_loop(lambda i: i < 2, body, [0], parallel_iterations=1) for _ in range(2)]
    result = after(tf, ends, n)
    return ready(tf), result


@race(outcomes=4)
def loop_bound_is_lowered_while_it_runs(tf):
    """The loop stops at whichever test first sees the write."""
    limit = tf.Variable(3)
    end = tf.while_loop(lambda i: i < limit, lambda i: i + 1, [0])
    fetches = [end, limit.assign(0).op]
    return ready(tf), fetches


@race(outcomes=2)
def py_func_beside_an_update_gets_old_or_new(tf):
    """Python receives a copy made when its op starts."""
    v = tf.Variable(1)
    fetches = [tf.py_func(lambda x: x, [v], tf.int32), v.assign(2).op]
    return ready(tf), fetches


@race(outcomes=7)
def any_deposits_can_be_lost_but_not_all(tf):
    """Each nonempty subset of the three can survive."""
    balance = tf.Variable(0, use_resource=True)
    deposits = [balance.assign(balance + amount) for amount in (1, 10, 100)]
    return ready(tf), after(tf, deposits, balance)


@race(outcomes=3)
def each_side_writes_before_it_reads_the_other(tf):
    """At least one of the two sees the other's write."""
    x, y = tf.Variable(0, use_resource=True), tf.Variable(0, use_resource=True)
    return ready(tf), [after(tf, [x.assign(1)], y), after(tf, [y.assign(1)], x)]


@race(outcomes=3)
def loop_ends_before_updates_that_only_a_dead_branch_waits_for(tf):
    """A Merge goes on with its live input, so the two odd iterations can add after the read."""
    count = tf.Variable(0)

    def body(k):
        bump = count.assign_add(1, use_locking=True)
        with tf.control_dependencies([tf.cond(tf.equal(k % 2, 0), lambda: bump, lambda: 0)]):
            return k + 1

    end = tf.while_loop(lambda k: k < 4, body, [0])
    return ready(tf), -after(tf, [end], count)


@race(outcomes=2)
def two_tickets_from_a_resource_counter_differ(tf):
    """count_up_to reads and adds in one op."""
    counter = tf.Variable(0, use_resource=True)
    return ready(tf), [counter.count_up_to(5), tf.count_up_to(counter, 5)]
