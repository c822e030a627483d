"""Variables: giving them a first value, and changing it."""

from conformance import case, race


@case(says="Attempting to use uninitialized value late", cause="uninitialized")
def initializer_covers_only_variables_made_before_it(tf):
    """The global initializer groups the variables that exist when it is built, not when it runs."""
    early = tf.Variable(4, name="early")
    init = tf.global_variables_initializer()
    late = tf.Variable(9, name="late")
    with tf.Session() as sess:
        sess.run(init)
        sess.run(early)
        return sess.run(late)


@case()
def local_variables_have_their_own_initializer(tf):
    """The global initializer leaves local variables empty, and the report names what is left."""
    tf.Variable(1.0, name="weight")
    tf.Variable(0, name="seen", trainable=False, collections=[tf.GraphKeys.LOCAL_VARIABLES])
    missing = tf.report_uninitialized_variables()
    with tf.Session() as sess:
        reports = [sess.run(missing).tolist()]
        sess.run(tf.global_variables_initializer())
        reports.append(sess.run(missing).tolist())
        sess.run(tf.local_variables_initializer())
        reports.append(sess.run(missing).tolist())
    return reports, [v.name for v in tf.local_variables()]


@case()
def initializing_again_undoes_all_updates(tf):
    """An initializer is an ordinary assignment, so running it again resets the variable."""
    score = tf.Variable(5)
    init = tf.global_variables_initializer()
    with tf.Session() as sess:
        sess.run(init)
        updated = sess.run(score.assign_add(30))
        sess.run(init)
        return updated, sess.run(score)


@case()
def initializing_only_the_empty_variables_keeps_the_rest(tf):
    """Asking which variables are empty and initializing just those keeps earlier updates."""
    old = tf.Variable(5)
    with tf.Session() as sess:
        sess.run(old.initializer)
        sess.run(old.assign_sub(7))
        new = tf.Variable(8)
        ready = sess.run([tf.is_variable_initialized(v) for v in tf.global_variables()])
        sess.run(
            tf.variables_initializer([v for v, ok in zip(tf.global_variables(), ready) if not ok])
        )
        return ready, sess.run([old, new])


@case()
def assign_can_stand_in_for_the_initializer(tf):
    """A plain assignment needs no old value, so it fills an empty variable of either kind."""
    ref = tf.Variable(3)
    resource = tf.Variable(3, use_resource=True)
    with tf.Session() as sess:
        sess.run([tf.assign(ref, 40), tf.assign(resource, 50)])
        return sess.run([ref, resource])


@case()
def plus_equals_rebinds_the_python_name(tf):
    """`+=` on a ref variable makes a new tensor and leaves the variable untouched."""
    total = original = tf.Variable(10)
    total += 4
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        return isinstance(total, tf.Variable), sess.run(total), sess.run(total), sess.run(original)


@case(says="Variable += value not supported")
def plus_equals_on_a_resource_variable_is_refused(tf):
    """A resource variable refuses `+=` rather than turn silently into a tensor."""
    total = tf.Variable(10, use_resource=True)
    total += 4


@case(says="'Tensor' object has no attribute 'assign'", cause="not-a-variable")
def only_variables_can_be_assigned(tf):
    """Arithmetic on a variable gives a plain tensor, which has no storage to assign to."""
    weights = tf.Variable([1.0, 2.0]) * 0.5
    tf.assign(weights, [0.0, 0.0])


@case()
def assignments_chain_through_their_results(tf):
    """The result of an assignment is the variable again, so it can be assigned to in turn."""
    stock = tf.Variable(0)
    chain = tf.assign_sub(tf.assign_add(tf.assign(stock, 20), 7), 2)
    with tf.Session() as sess:
        return chain.dtype.name, sess.run(chain), sess.run(chain), sess.run(stock)


@case()
def variable_made_from_a_variable_is_a_copy_not_a_formula(tf):
    """A variable may start from another one, and does not follow it afterwards."""
    base = tf.Variable(6)
    stored = tf.Variable(base * 3)
    formula = base * 3
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        first = sess.run([stored, formula])
        sess.run(base.assign(100))
        return first, sess.run([stored, formula])


@race(outcomes=2)
def initializing_dependent_variables_again_is_a_race(tf):
    """Initialized again, a dependent variable may see its source before or after the reset."""
    base = tf.Variable(6)
    derived = tf.Variable(base * 3)
    init = tf.global_variables_initializer()
    with tf.control_dependencies([init]):
        result = derived.read_value()
    sess = tf.Session()
    sess.run(init)
    sess.run(base.assign(100))
    return sess, result


@case(says="You must feed a value for placeholder tensor 'start'")
def initializer_that_depends_on_a_placeholder_needs_a_feed(tf):
    """Initializing evaluates each first value, so it needs any placeholder behind one."""
    start = tf.placeholder(tf.float32, [2], name="start")
    tf.Variable(start * 2.0)
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())


@case()
def variable_keeps_what_was_fed_to_its_initializer(tf):
    """A value fed while initializing is stored, and later feeds do not reach the variable."""
    start = tf.placeholder(tf.float32, [2])
    kept = tf.Variable(start * 2.0)
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer(), {start: [1.0, 4.0]})
        return sess.run(kept), sess.run(kept, {start: [9.0, 9.0]})


@case()
def variable_holds_one_random_draw(tf):
    """A variable and its copy keep the same draw, while the random op behind them draws again."""
    draw = tf.random_normal([8])
    kept = tf.Variable(draw)
    twin = tf.Variable(kept.initialized_value())
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        first = sess.run(kept).tolist()
        return [sess.run(other).tolist() == first for other in (kept, twin, draw)]


@race(outcomes=2)
def waiting_for_the_initializer_does_not_delay_the_shared_read(tf):
    """A ref variable's one read node was built earlier, so it may still run while it is empty."""
    height = tf.Variable(12.0)
    with tf.control_dependencies([height.initializer]):
        doubled = height * 2.0
    return tf.Session(), doubled


@case()
def read_value_can_wait_for_the_initializer(tf):
    """`read_value` builds a new read, which does obey the surrounding control dependencies."""
    height = tf.Variable(12.0)
    with tf.control_dependencies([height.initializer]):
        doubled = height.read_value() * 2.0
    with tf.Session() as sess:
        return sess.run(doubled)
