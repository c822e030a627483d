"""Optimizers with memory, sparse gradients, moving averages and learning rates."""

from conformance import case, race


def after_steps(tf, step, fetches, count=3):
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        for _ in range(count):
            sess.run(step)
        return sess.run(fetches)


def optimizers(tf):
    train = tf.train
    return [
        train.GradientDescentOptimizer(0.1),
        train.MomentumOptimizer(0.1, 0.9),
        train.MomentumOptimizer(0.1, 0.9, use_nesterov=True),
        train.AdagradOptimizer(0.1),
        train.RMSPropOptimizer(0.1, momentum=0.5),
        train.AdamOptimizer(0.1),
    ]


@case(cause="none")
def each_optimizer_takes_its_own_path(tf):
    """Three steps down one bowl, for both kinds of variable."""
    steps, weights = [], []
    for use_resource in (False, True):
        for optimizer in optimizers(tf):
            weights.append(tf.Variable([3.0, -2.0], use_resource=use_resource))
            loss = tf.reduce_sum(tf.square(weights[-1] - 1))
            steps.append(optimizer.minimize(loss, var_list=weights[-1:]))
    return after_steps(tf, steps, weights)


@case(cause="none")
def only_adam_moves_rows_that_were_not_gathered(tf):
    """Row 0 is trained first, and row 2 after it, twice in one batch."""
    rows = tf.placeholder(tf.int32, [None])
    tables = [tf.Variable([[1.0], [2.0], [3.0]]) for _ in optimizers(tf)]
    steps = [
        optimizer.minimize(tf.square(tf.nn.embedding_lookup(table, rows)), var_list=[table])
        for optimizer, table in zip(optimizers(tf), tables)
    ]
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        for batch in ([0], [2, 2]):
            sess.run(steps, {rows: batch})
        return sess.run(tables)


@case(says="Attempting to use uninitialized value", cause="uninitialized")
def adam_makes_variables_after_the_initializer(tf):
    """The initializer covers only the variables that existed when it was built."""
    w = tf.Variable(1.0)
    init = tf.global_variables_initializer()
    step = tf.train.AdamOptimizer().minimize(w * w)
    with tf.Session() as sess:
        sess.run(init)
        sess.run(step)


@case()
def slots_are_named_after_their_variable(tf):
    """They are global variables, and are not trained."""
    w = tf.Variable([1.0], name="w")
    adam = tf.train.AdamOptimizer()
    step = adam.minimize(w * w, tf.train.get_or_create_global_step())
    lists = tf.global_variables(), tf.trainable_variables(), adam.variables()
    names = [[v.name for v in found] for found in lists]
    return names, adam.get_slot_names(), adam.get_slot(w, "v").name, step.name, step.type


@case()
def gradient_of_a_gather_is_sparse(tf):
    """It is fetched in three parts, and is made dense by using it as a tensor."""
    table = tf.Variable([[1.0], [2.0], [3.0]])
    gradient = tf.gradients(tf.square(tf.gather(table, [2, 0, 2])), table)[0]
    fetches = [gradient, tf.convert_to_tensor(gradient), tf.clip_by_norm(gradient, 1.0)]
    return type(gradient).__name__, after_steps(tf, [], fetches)


@case()
def gradients_are_clipped_together(tf):
    """One factor scales them all, and a missing one stays missing."""
    a, b, unused = tf.Variable(3.0), tf.Variable([4.0]), tf.Variable(0.0)
    clipped, length = tf.clip_by_global_norm(tf.gradients(a * b, [a, b, unused]), 1.0)
    step = tf.train.GradientDescentOptimizer(1.0).apply_gradients(zip(clipped, [a, b, unused]))
    return clipped[2], after_steps(tf, step, [a, b, length], count=1)


@case(cause="none")
def moving_average_follows_the_trained_variable(tf):
    """The shadow starts at the variable's first value."""
    w = tf.Variable(4.0, name="w")
    average = tf.train.ExponentialMovingAverage(0.5)
    with tf.control_dependencies([tf.train.GradientDescentOptimizer(0.25).minimize(w * w)]):
        step = average.apply([w])
    return average.average(w).name, after_steps(tf, step, [w, average.average(w)])


@case()
def learning_rate_decays_only_if_the_step_counts(tf):
    """minimize adds 1 to the counter that it is given, and to no other."""
    w, counter = tf.Variable(1.0), tf.Variable(0, trainable=False)
    rates = [tf.train.exponential_decay(0.5, counter, 2, 0.25, stairs) for stairs in (False, True)]
    optimizer = tf.train.GradientDescentOptimizer(0.1)
    steps = optimizer.minimize(w * w), optimizer.minimize(w * w, counter)
    return [after_steps(tf, step, rates) for step in steps]


@case(cause="none")
def constraint_is_applied_after_each_step(tf):
    """The variable never stays outside its range."""
    w = tf.Variable(1.0, constraint=lambda x: tf.clip_by_value(x, 0.5, 2.0))
    return after_steps(tf, tf.train.GradientDescentOptimizer(0.25).minimize(w * w), w)


@case()
def training_inside_a_loop(tf):
    """A gradient can be taken within one iteration."""
    w = tf.Variable(8.0, use_resource=True)

    def body(k):
        with tf.control_dependencies([tf.train.GradientDescentOptimizer(0.25).minimize(w * w)]):
            return k + 1

    return after_steps(tf, tf.while_loop(lambda k: k < 3, body, [0], parallel_iterations=1), w, 1)


@case()
def newton_steps_on_a_loop_variable(tf):
    """The gradient with respect to a loop variable stays inside the body."""

    def body(x):
        y = x * x - 2
        return x - y / tf.gradients(y, x)[0]

    return after_steps(tf, [], tf.while_loop(lambda x: x * x > 2.001, body, [3.0]))


@case()
def gradient_passes_a_print_and_stops_at_python(tf):
    """Print is an identity, and py_func is a closed box."""
    x = tf.constant(3.0)
    printed = tf.gradients(tf.Print(x * x, []), x)
    return after_steps(tf, [], printed), tf.gradients(tf.py_func(abs, [x], tf.float32), x)


@case(says="No gradient defined for operation")
def shuffling_has_no_gradient(tf):
    """Shuffle the indices, and gather."""
    x = tf.constant([1.0, 2.0])
    tf.gradients(tf.random_shuffle(x), x)


@case()
def length_of_zero_has_no_slope(tf):
    """The root's slope is infinite there, and log's is let through even where it is unused."""
    x = tf.constant([0.0, 0.0])
    guarded = tf.where(x > 0, tf.log(x), x)
    return after_steps(tf, [], tf.gradients(tf.norm(x), x) + tf.gradients(guarded, x))


@case()
def whole_numbers_have_no_gradient(tf):
    """Neither as what is asked about, nor as what it depends on."""
    x, n = tf.constant([1.0, 2.0]), tf.constant(3)
    return [tf.gradients(y, source) for y, source in ((tf.argmax(x), x), (n * n, n))]


@race(outcomes=1)
def gather_does_not_race_with_a_write_to_another_row(tf):
    """It reads only the rows that it picks, from either kind of variable."""
    tables = [tf.Variable([1, 2], use_resource=kind) for kind in (False, True)]
    session = tf.Session()
    session.run(tf.global_variables_initializer())
    return session, [(tf.gather(t, [0]), tf.scatter_update(t, [1], [9])) for t in tables]


@race(outcomes=4)
def gather_races_with_a_write_to_its_row(tf):
    """Each of the two gathers comes before or after its write."""
    tables = [tf.Variable([1, 2], use_resource=kind) for kind in (False, True)]
    session = tf.Session()
    session.run(tf.global_variables_initializer())
    return session, [(tf.gather(t, [1]), tf.scatter_update(t, [1], [9])) for t in tables]


@race(outcomes=1)
def minimize_gates_the_gradients_of_one_op(tf):
    """Both gradients of a product are computed before either variable moves."""
    a, b = tf.Variable(2.0), tf.Variable(3.0)
    step = tf.train.GradientDescentOptimizer(1.0).minimize(a * b)
    session = tf.Session()
    session.run(tf.global_variables_initializer())
    return session, [step, a, b]


@race(outcomes=3)
def without_gates_the_updates_see_each_other(tf):
    """GATE_NONE leaves the same race as updates written by hand."""
    a, b = tf.Variable(2.0), tf.Variable(3.0)
    optimizer = tf.train.GradientDescentOptimizer(1.0)
    step = optimizer.minimize(a * b, gate_gradients=optimizer.GATE_NONE)
    session = tf.Session()
    session.run(tf.global_variables_initializer())
    return session, [step, a, b]


@race(outcomes=2)
def loss_that_the_gradient_does_not_need_is_old_or_new(tf):
    """The slope of a square needs only its input, so the square itself may come late."""
    w = tf.Variable(3.0)
    loss = tf.square(w)
    step = tf.train.GradientDescentOptimizer(0.25).minimize(loss)
    session = tf.Session()
    session.run(w.initializer)
    return session, [loss, step]


@race(outcomes=1)
def two_variables_that_are_added_move_by_the_same_old_gradient(tf):
    """An addition's gradients read neither variable, so no update can come too early."""
    rows, bias = tf.Variable([[1.0], [2.0]]), tf.Variable([4.0])
    step = tf.train.GradientDescentOptimizer(0.125).minimize(tf.square(rows + bias))
    with tf.control_dependencies([step]):
        after = [rows.read_value() + 0, bias.read_value() + 0]
    session = tf.Session()
    session.run(tf.global_variables_initializer())
    return session, after


@race(outcomes=1)
def the_gate_holds_for_a_gradient_that_nobody_asked_for(tf):
    """The step waits for the data's gradient too, and so for the doubling that the loss needs."""
    weight = tf.Variable(3.0)
    loss = tf.constant(5.0) * (2 * weight)
    step = tf.train.GradientDescentOptimizer(0.25).minimize(loss)
    session = tf.Session()
    session.run(weight.initializer)
    return session, [loss, step]
