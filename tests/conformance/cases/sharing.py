"""Scopes, get_variable, and the collections that list variables."""

import numpy as np
from conformance import case


@case()
def get_variable_ignores_name_scopes(tf):
    """A name scope prefixes ops and Variable, while a variable scope prefixes everything."""
    with tf.name_scope("ops"):
        a, b = tf.get_variable("a", [1]), tf.Variable(1.0, name="b")
        first = a + b
    with tf.variable_scope("vars"):
        c, d = tf.get_variable("c", [1]), tf.Variable(1.0, name="d")
        second = c + d
    return [t.name for t in (a, b, first, c, d, second)]


@case(says="does not exist, or was not created with tf.get_variable()")
def plain_variable_cannot_be_reused(tf):
    """get_variable knows only the variables that it made."""
    with tf.variable_scope("model"):
        tf.Variable(1.0, name="w")
    with tf.variable_scope("model", reuse=True):
        tf.get_variable("w")


@case(cause="none")
def auto_reuse_makes_or_finds(tf):
    """Two calls of one layer share its weight."""

    def layer(x):
        with tf.variable_scope("layer", reuse=tf.AUTO_REUSE):
            return x * tf.get_variable("w", [], initializer=tf.constant_initializer(3))

    result = layer(layer(2.0))
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        return sess.run(result), result.name, [v.name for v in tf.global_variables()]


@case()
def scope_object_jumps_out_of_the_current_scope(tf):
    """Opening a scope by its object ignores the scopes around it."""
    with tf.variable_scope("first") as first:
        w = tf.get_variable("w", [1])
    with tf.variable_scope("second"), tf.variable_scope(first, reuse=True) as again:
        return again.name, again.reuse, tf.get_variable("w") is w, (w + 1).name


@case()
def name_scope_with_a_slash_is_reentered(tf):
    """A trailing slash names a scope exactly, and None goes back to the top."""
    with tf.name_scope("a") as scope:
        names = [scope, tf.constant(0).name]
    for again in ("a", scope):
        with tf.name_scope(again):
            names.append(tf.constant(0).name)
    with tf.name_scope("b"), tf.get_default_graph().name_scope(None):
        names.append(tf.constant(0).name)
    return names


@case()
def default_name_is_made_unique(tf):
    """With no name, each entry opens a new variable scope."""
    names = []
    for _ in range(3):
        with tf.variable_scope(None, default_name="dense"):
            names.append(tf.get_variable("w", [1]).name)
    return names


@case(says="is not a valid scope name")
def variable_name_cannot_hold_a_space(tf):
    """Names are letters, digits and a few signs."""
    tf.Variable(0, name="my weight")


@case(says="is not a valid scope name")
def tensor_name_is_no_op_name(tf):
    """The colon belongs to tensor names."""
    tf.add(1, 2, name="total:0")


@case(says="refers to an Operation, not a Tensor")
def tensor_lookup_needs_the_output_index(tf):
    """A tensor's name ends in the number of the output."""
    tf.constant(1, name="one")
    tf.get_default_graph().get_tensor_by_name("one")


@case(says="refers to an Operation not in the graph")
def operation_lookup_needs_the_scope(tf):
    """The scope is part of the name."""
    with tf.name_scope("inner"):
        tf.constant(1, name="one")
    tf.get_default_graph().get_operation_by_name("one")


@case(says="fully defined")
def new_variable_needs_a_shape(tf):
    """Without a shape or a value there is nothing to make."""
    tf.get_variable("w")


@case(says="but specified dtype float32 and found dtype int32_ref")
def reuse_must_repeat_the_dtype(tf):
    """The default dtype is float32, even when looking a variable up."""
    tf.get_variable("n", [], tf.int32)
    with tf.variable_scope("", reuse=True):
        tf.get_variable("n")


@case()
def scope_hands_down_its_initializer(tf):
    """Inner scopes inherit the initializer and the dtype."""
    with tf.variable_scope("a", initializer=tf.constant_initializer(4), dtype=tf.float64):
        with tf.variable_scope("b"):
            inherited = tf.get_variable("x", [2])
        own = tf.get_variable("y", [2], initializer=tf.ones_initializer)
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        return sess.run([inherited, own]), repr(inherited)


@case()
def default_initializer_depends_on_the_dtype(tf):
    """Floats are drawn within the Glorot limit, and integers start at zero."""
    weights, counts = tf.get_variable("w", [3, 3]), tf.get_variable("n", [2], tf.int32)
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        drawn = sess.run(weights)
        return bool(np.abs(drawn).max() <= 1), bool(drawn.std() > 0), sess.run(counts)


@case()
def constant_initializer_takes_a_list_or_an_array(tf):
    """The values are laid into the shape, and the last one fills the rest."""
    full = tf.get_variable("a", [2, 2], initializer=tf.constant_initializer(np.arange(4)))
    short = tf.get_variable("b", [4], initializer=tf.constant_initializer([1, 2]))
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        return sess.run([full, short])


@case()
def collections_sort_the_variables(tf):
    """Frozen variables are global but not trainable, and local ones are neither."""
    with tf.variable_scope("net"):
        tf.get_variable("w", [1])
        tf.get_variable("frozen", [1], trainable=False)
    tf.Variable(0, name="seen", trainable=False, collections=[tf.GraphKeys.LOCAL_VARIABLES])
    tf.Variable(0.0, name="bias")
    in_net = tf.get_collection(tf.GraphKeys.TRAINABLE_VARIABLES, scope="net")
    lists = tf.global_variables(), tf.trainable_variables(), tf.local_variables(), in_net
    return [[v.op.name for v in found] for found in lists]


@case()
def get_collection_copies_and_its_ref_form_does_not(tf):
    """Only the list from get_collection_ref is the graph's own."""
    for loss in (1.0, 2.0, 4.0):
        tf.add_to_collection("losses", tf.constant(loss))
    tf.get_collection("losses").clear()
    tf.get_collection_ref("losses").pop()
    with tf.Session() as sess:
        return sess.run(tf.add_n(tf.get_collection("losses"))), tf.get_collection("missing")


@case()
def template_shares_its_variables(tf):
    """The first call makes the variables and later calls find them."""
    scale = tf.make_template("scale", lambda x: x * tf.get_variable("w", []))
    return scale(1.0).name, scale(2.0).name, [v.name for v in tf.global_variables()]


@case()
def scope_can_ask_for_resource_variables(tf):
    """The kind of variable is inherited too."""
    with tf.variable_scope("new", use_resource=True):
        resource = tf.get_variable("w", [2])
    ref = tf.get_variable("w", [2])
    return repr(resource), repr(ref), resource.op.type, ref.op.type, ref.dtype.base_dtype.name


@case()
def global_step_is_made_once(tf):
    """The step counter is an int64 variable that is not trained."""
    before = tf.train.get_global_step()
    step = tf.train.get_or_create_global_step()
    again = tf.train.get_or_create_global_step()
    return before, repr(step), again is step, len(tf.trainable_variables())


@case(says="can't set attribute")
def reuse_cannot_be_switched_off_by_hand(tf):
    """It lasts as long as the scope's block."""
    with tf.variable_scope("layer", reuse=True) as scope:
        scope.reuse = False


@case(says="can't set attribute")
def tensor_cannot_be_renamed(tf):
    """Its name is that of its op, which is fixed when the op is built."""
    tf.constant(1).name = "result"
