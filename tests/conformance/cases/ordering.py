"""What runs, how often, and in which order."""

from conformance import case, nodes, race


@case()
def op_runs_once_per_run_however_often_it_is_needed(tf):
    """An update fetched twice and used twice happens once in each run."""
    calls = tf.Variable(0)
    count = calls.assign_add(1)
    with tf.Session() as sess:
        sess.run(calls.initializer)
        return [sess.run([count, count, count + count]) for _ in range(2)]


@case()
def random_op_draws_once_per_run(tf):
    """Tensors fetched together share one draw, and separate runs do not."""
    noise = tf.random_uniform([8])
    flipped = -noise
    with tf.Session() as sess:
        a, b = sess.run([noise, flipped])
        c, d = sess.run(noise), sess.run(flipped)
    return a.tolist() == (-b).tolist(), c.tolist() == (-d).tolist()


@case(cause="never-runs")
def naming_an_old_tensor_in_the_block_adds_no_dependency(tf):
    """Control dependencies attach to new ops only, and a Python assignment builds none."""
    visits = tf.Variable(0)
    answer = tf.constant(6) * 7
    with tf.control_dependencies([visits.assign_add(1)]):
        counted = answer
    with tf.Session() as sess:
        sess.run(visits.initializer)
        return [sess.run(counted) for _ in range(3)], sess.run(visits)


@case(cause="none")
def identity_in_the_block_carries_the_dependency(tf):
    """An identity is a new op, so fetching it runs the update first."""
    visits = tf.Variable(0)
    with tf.control_dependencies([visits.assign_add(1)]):
        counted = tf.identity(visits)
    with tf.Session() as sess:
        sess.run(visits.initializer)
        return [sess.run(counted) for _ in range(3)], sess.run(visits)


@case()
def nested_blocks_add_up_and_none_clears_them(tf):
    """An inner block adds to the outer dependencies, an empty list keeps them, None drops them."""
    outer, inner = tf.no_op(name="outer"), tf.no_op(name="inner")
    with tf.control_dependencies([outer]):
        with tf.control_dependencies([inner]):
            tf.no_op(name="both")
        with tf.control_dependencies([]):
            tf.no_op(name="kept")
        with tf.control_dependencies(None):
            tf.no_op(name="free")
        tf.no_op(name="restored")
    return nodes(tf.get_default_graph())


@case()
def control_edge_is_left_out_where_a_data_edge_implies_it(tf):
    """An op in the block gets no control input that one of its inputs already guarantees."""
    gate, other = tf.constant(1, name="gate"), tf.constant(2, name="other")
    with tf.control_dependencies([gate]):
        tf.negative(gate, name="uses_gate")
        first = tf.negative(other, name="first")
        tf.negative(first, name="second")
    return nodes(tf.get_default_graph())


@case(says="'Operation' object is not iterable")
def control_dependencies_takes_a_list(tf):
    """A single operation must be wrapped in a list."""
    with tf.control_dependencies(tf.no_op()):
        pass


@race(outcomes=2)
def group_does_not_order_its_members(tf):
    """Grouped updates all run, in either order."""
    amount = tf.Variable(10)
    both = tf.group(amount.assign(3), amount.assign_add(200))
    with tf.control_dependencies([both]):
        result = amount.read_value()
    sess = tf.Session()
    sess.run(amount.initializer)
    return sess, result


@race(outcomes=2)
def nesting_blocks_does_not_order_existing_ops(tf):
    """Nested blocks make the new op wait for both assignments, not one assignment for the other."""
    mode = tf.Variable(0)
    low, high = mode.assign(11), mode.assign(99)
    with tf.control_dependencies([low]):
        with tf.control_dependencies([high]):
            result = mode.read_value()
    sess = tf.Session()
    sess.run(mode.initializer)
    return sess, result


@race(outcomes=2)
def value_built_before_the_block_is_not_delayed(tf):
    """The assignment in the block waits, but the product it stores, built outside, does not."""
    balance = tf.Variable(1000)
    doubled = balance * 2
    with tf.control_dependencies([balance.assign_add(30)]):
        second = balance.assign(doubled)
    sess = tf.Session()
    sess.run(balance.initializer)
    return sess, second


@case()
def tuple_member_waits_for_all_the_others(tf):
    """Fetching one output of `tuple` gives its value and runs every other member too."""
    visits = tf.Variable(0)
    answer = tf.constant(42)
    gated, _ = tf.tuple([answer, visits.assign_add(1)])
    with tf.Session() as sess:
        sess.run(visits.initializer)
        return sess.run(answer), sess.run(visits), sess.run(gated), sess.run(visits)


@case()
def variable_made_in_a_block_ignores_its_dependencies(tf):
    """A variable's own nodes escape the block, so initializing or reading it triggers nothing."""
    visits = tf.Variable(0)
    with tf.control_dependencies([visits.assign_add(1)]):
        spare = tf.Variable(5)
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        return sess.run(spare), sess.run(visits)
