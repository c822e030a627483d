"""Graphs hold the recipe and sessions hold the values."""

from conformance import case


@case()
def each_session_has_its_own_variable_values(tf):
    """Two sessions on one graph keep separate values, and a third starts empty."""
    coins = tf.Variable(50)
    with tf.Session() as one, tf.Session() as two, tf.Session() as three:
        one.run(coins.initializer)
        two.run(coins.initializer)
        one.run(coins.assign_add(7))
        two.run(coins.assign_sub(20))
        return one.run(coins), two.run(coins), three.run(tf.is_variable_initialized(coins))


@case(says="Attempted to use a closed Session")
def session_is_closed_after_its_with_block(tf):
    """Leaving the `with` block closes the session though its name lives on."""
    answer = tf.constant(42)
    with tf.Session() as sess:
        sess.run(answer)
    return sess.run(answer)


@case(says="No default session is registered")
def making_a_session_does_not_make_it_the_default(tf):
    """`eval` needs a default session, and a bare `Session()` does not become one."""
    answer = tf.constant(42)
    sess = tf.Session()
    try:
        return answer.eval()
    finally:
        sess.close()


@case()
def eval_uses_the_given_or_innermost_default_session(tf):
    """`as_default` lends a session and leaves it open; an interactive one lasts until closed."""
    coins = tf.Variable(0)
    sess = tf.Session()
    sess.run(coins.assign(1))
    interactive = tf.InteractiveSession()
    try:
        coins.assign(2).eval()
        with sess.as_default():
            lent = coins.eval()
        values = [lent, coins.eval(), coins.eval(session=sess)]
    finally:
        interactive.close()
        sess.close()
    return values, tf.get_default_session() is None


@case(says="The Session graph is empty")
def new_graph_is_not_the_default_until_entered(tf):
    """Ops go to the default graph, so a graph that was only created stays empty."""
    graph = tf.Graph()
    answer = tf.constant(42)
    with tf.Session(graph=graph) as sess:
        return sess.run(answer)


@case(says="is not an element of this graph")
def session_runs_only_its_own_graph(tf):
    """A tensor from another graph is refused, even if this graph has one of the same name."""
    tf.constant(1, name="answer")
    with tf.Graph().as_default():
        foreign = tf.constant(42, name="answer")
    with tf.Session() as sess:
        return sess.run(foreign)


@case(says="must be from the same graph")
def op_cannot_join_two_graphs(tf):
    """All of an op's inputs must belong to one graph."""
    here = tf.constant(1)
    with tf.Graph().as_default():
        there = tf.constant(2)
    here + there


@case()
def op_joins_the_graph_of_its_inputs(tf):
    """An op built outside a graph's block still lands in that graph if its inputs live there."""
    graph = tf.Graph()
    with graph.as_default():
        base = tf.constant(20)
    result = base + 1
    with tf.Session(graph=graph) as sess:
        value = sess.run(result)
    return value, result.graph is graph, len(tf.get_default_graph().get_operations())


@case(says="is not an element of this graph")
def initializer_built_outside_the_graph_block_belongs_elsewhere(tf):
    """The global initializer has no inputs to follow, so it is built in the default graph."""
    graph = tf.Graph()
    with graph.as_default():
        tf.Variable(3)
    init = tf.global_variables_initializer()
    with tf.Session(graph=graph) as sess:
        sess.run(init)


@case()
def session_block_makes_its_graph_the_default(tf):
    """Inside `with Session(graph=g)` new ops go to `g`, and the session can run them at once."""
    graph = tf.Graph()
    with graph.as_default():
        coins = tf.Variable(3)
    with tf.Session(graph=graph) as sess:
        sess.run(tf.global_variables_initializer())
        inside = tf.get_default_graph() is graph
        return inside, sess.run(coins + tf.constant(4))


@case(says="Do not use tf.reset_default_graph() to clear nested graphs")
def default_graph_cannot_be_reset_inside_a_block(tf):
    """Resetting is refused while a graph or session block is open."""
    with tf.Session():
        tf.reset_default_graph()


@case()
def reset_starts_a_new_graph_and_leaves_the_old_one_working(tf):
    """At top level, as in a new thread, a reset frees all names; old sessions keep their graph."""
    from concurrent.futures import ThreadPoolExecutor

    def at_top_level():
        old = tf.get_variable("w", initializer=4.0)
        sess = tf.Session()
        tf.reset_default_graph()
        new = tf.get_variable("w", initializer=9.0)
        sess.run(old.initializer)
        value = sess.run(old)
        sess.close()
        return new.name, len(tf.global_variables()), new.graph is sess.graph, value

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(at_top_level).result()


@case(cause="graph-grows")
def building_ops_in_a_loop_grows_the_graph(tf):
    """Each `assign` call in a loop adds two nodes, while feeding one assignment adds none."""
    graph = tf.get_default_graph()
    level = tf.Variable(0)
    incoming = tf.placeholder(tf.int32, [])
    store = level.assign(incoming)
    growing, steady = [], []
    with tf.Session() as sess:
        for n in range(3):
            sess.run(level.assign(n))
            growing.append(len(graph.get_operations()))
        for n in range(3):
            sess.run(store, {incoming: n})
            steady.append(len(graph.get_operations()))
    return growing, steady


@case(says="Graph is finalized and cannot be modified")
def finalized_graph_runs_but_does_not_grow(tf):
    """After `finalize` existing ops still run, and an op built inside `run(...)` is caught."""
    level = tf.Variable(0)
    init = tf.global_variables_initializer()
    tf.get_default_graph().finalize()
    with tf.Session() as sess:
        sess.run(init)
        sess.run(level + 1)
