"""The nodes that each builder adds, by name, type and input."""

import numpy as np
from conformance import case, nodes


@case()
def nodes_of_operators(tf):
    """Python numbers become constants named after the operator's argument."""
    x = tf.placeholder(tf.float32, name="x")
    _ = [x + 1, 1 + x, x - 1, 2 * x, x / 2, x // 2, x % 2, x**2, -x, abs(x), x < 1, x >= 1]
    _ = [tf.add(x, 1), tf.subtract(1.0, x), tf.multiply(x, x), tf.divide(x, 2), tf.equal(x, 0)]
    return nodes(tf.get_default_graph())


@case()
def nodes_of_integer_division_and_logic(tf):
    """True division casts integers first."""
    n = tf.placeholder(tf.int32, name="n")
    _ = [n / 2, ~(n > 0) & (n < 5) | (n <= 9), tf.div(n, 2), tf.mod(n, 2)]
    return nodes(tf.get_default_graph())


@case()
def nodes_of_reductions(tf):
    """The axes are a constant, or a range over the rank where that is unknown."""
    known, unknown = tf.placeholder(tf.float32, [2, None]), tf.placeholder(tf.float32)
    _ = [tf.reduce_sum(known), tf.reduce_mean(known, 1), tf.reduce_max(unknown)]
    tf.argmax(known, 1)
    return nodes(tf.get_default_graph())


@case()
def nodes_of_shape_ops(tf):
    """Each Python argument becomes a constant named after its parameter."""
    x = tf.placeholder(tf.float32, [None, 2], name="x")
    _ = [tf.reshape(x, [-1]), tf.expand_dims(x, 0), tf.transpose(x), tf.tile(x, [1, 2])]
    _ = [tf.concat([x, x], 0), tf.stack([x, x]), tf.unstack(x, axis=1), tf.split(x, 2, 1)]
    _ = [tf.gather(x, [0]), tf.slice(x, [0, 0], [1, 1]), tf.shape(x), tf.size(x), tf.rank(x)]
    return nodes(tf.get_default_graph())


@case()
def nodes_of_filled_tensors(tf):
    """Small tensors of known shape are constants, and others are filled at run time."""
    x = tf.placeholder(tf.float32, [None], name="x")
    _ = [tf.zeros([2]), tf.ones([2]), tf.zeros([100, 100]), tf.zeros(tf.shape(x))]
    _ = [tf.zeros_like(x), tf.ones_like(x), tf.fill([2], 7), tf.range(3)]
    return nodes(tf.get_default_graph())


@case()
def nodes_of_random_tensors(tf):
    """A draw is scaled and shifted by ordinary ops."""
    _ = [tf.random_normal([2]), tf.random_uniform([2]), tf.truncated_normal([2])]
    tf.random_uniform([2], 0, 5, tf.int32)
    return nodes(tf.get_default_graph())


@case()
def nodes_of_slicing(tf):
    """A slice has begin, end and strides, packed at run time where an index is a tensor."""
    x, k = tf.placeholder(tf.int32, [4, 4], name="x"), tf.placeholder(tf.int32, [], name="k")
    _ = [x[1], x[:, 1:3], x[k], x[k:, 0]]
    return nodes(tf.get_default_graph())


@case()
def nodes_of_updates(tf):
    """Every update takes the variable's reference, never its read."""
    v = tf.Variable([1, 2], name="v")
    _ = [v.assign([0, 0]), tf.assign_add(v, [1, 1]), v.assign_sub([1, 1]), v[0].assign(5)]
    _ = [tf.scatter_update(v, [0], [1]), tf.scatter_add(v, 0, 1), v.read_value()]
    return nodes(tf.get_default_graph())


@case()
def nodes_of_resource_updates(tf):
    """An update of a resource variable takes its handle, and is followed by a read."""
    v = tf.Variable(1.0, name="v", use_resource=True)
    _ = [v.assign(2.0), v.assign_add(1.0), v * 2, v.read_value()]
    return nodes(tf.get_default_graph())


@case()
def nodes_of_get_variable(tf):
    """The initial value lives under the variable's Initializer scope."""
    with tf.variable_scope("layer"):
        tf.get_variable("w", [2, 2])
        tf.get_variable("b", [2], initializer=tf.zeros_initializer())
        tf.get_variable("c", [], initializer=tf.constant_initializer(3))
        tf.get_variable("d", initializer=np.ones(2, "float32"))
    tf.global_variables_initializer()
    return nodes(tf.get_default_graph())


@case()
def nodes_of_a_cond(tf):
    """Each captured tensor has a Switch for each branch, and each result a Merge."""
    x, y = tf.placeholder(tf.int32, [], name="x"), tf.placeholder(tf.int32, [], name="y")
    tf.cond(x < y, lambda: tf.add(x, 1), lambda: tf.square(y))
    return nodes(tf.get_default_graph())


@case()
def nodes_of_a_cond_that_updates(tf):
    """A variable enters a branch by RefSwitch, and its read by Switch."""
    v, flag = tf.Variable(0, name="v"), tf.placeholder(tf.bool, [], name="flag")
    tf.cond(flag, lambda: tf.assign_add(v, 1), lambda: tf.identity(v))
    return nodes(tf.get_default_graph())


@case()
def nodes_of_a_cond_that_returns_outside_tensors(tf):
    """A tensor that is only returned still passes a Switch."""
    a, b = tf.constant(1, name="a"), tf.constant(2, name="b")
    tf.cond(tf.placeholder(tf.bool, [], name="flag"), lambda: a, lambda: b, name="pick")
    return nodes(tf.get_default_graph())


@case()
def nodes_of_a_loop_with_a_captured_variable(tf):
    """A captured reference arrives by RefEnter, named after its first consumer."""
    total, limit = tf.Variable(0, name="total"), tf.constant(3, name="limit")

    def body(k):
        with tf.control_dependencies([tf.assign_add(total, k)]):
            return k + 1

    tf.while_loop(lambda k: k < limit, body, [0])
    return nodes(tf.get_default_graph())


@case()
def nodes_of_a_loop_with_a_resource_variable(tf):
    """The handle enters once, and each iteration reads."""
    step = tf.Variable(2, name="step", use_resource=True)
    tf.while_loop(lambda k, s: k < 3, lambda k, s: (k + 1, s + step), [0, 0], name="sum")
    return nodes(tf.get_default_graph())


@case()
def nodes_of_a_queue(tf):
    """A queue's ops are named after it."""
    line = tf.FIFOQueue(3, tf.int32, shapes=[()])
    _ = [line.enqueue(1), line.enqueue_many([[1, 2]]), line.dequeue(), line.dequeue_many(2)]
    _ = [line.dequeue_up_to(2), line.size(), line.close(), line.is_closed()]
    tf.RandomShuffleQueue(3, 1, tf.int32).dequeue()
    return nodes(tf.get_default_graph())


@case()
def nodes_of_grouping(tf):
    """A group is a NoOp with control inputs, and a tuple is identities behind one."""
    a, b = tf.constant(1, name="a"), tf.constant(2, name="b")
    _ = [tf.group(a, b), tf.group([a, b], name="both"), tf.tuple([a, b])]
    return nodes(tf.get_default_graph())


@case()
def nodes_of_a_tensor_array(tf):
    """The flow tensor orders the writes and reads."""
    array = tf.TensorArray(tf.float32, 2).write(0, 1.0)
    _ = [array.read(0), array.size()]
    return nodes(tf.get_default_graph())


@case()
def nodes_of_a_list_holding_tensors(tf):
    """A list that mixes tensors and numbers is packed."""
    n = tf.placeholder(tf.int32, [], name="n")
    _ = [tf.convert_to_tensor([n, 2]), tf.reshape([1, 2], [n, -1]), tf.stack([n, 1])]
    return nodes(tf.get_default_graph())


@case()
def operation_shows_its_parts(tf):
    """An op knows its type, inputs and outputs, and a tensor its consumers."""
    a = tf.constant(1.0, name="a")
    total = tf.add(a, a, name="total")
    op = tf.get_default_graph().get_operation_by_name("total")
    consumers = [c.name for c in a.consumers()]
    return repr(op), [t.name for t in op.inputs], repr(op.outputs), consumers, total.value_index


@case()
def graph_def_lists_the_node_names(tf):
    """The usual way to list what a graph holds."""
    tf.Variable(1, name="v") + 2
    return [(n.name, n.op, list(n.input)) for n in tf.get_default_graph().as_graph_def().node]


@case()
def names_of_results(tf):
    """Composite builders name their results after their last op."""
    x = tf.constant([1.0, 2.0])
    v = tf.Variable(1.0)
    results = [
        tf.map_fn(lambda e: e * 2, x),
        tf.scan(lambda a, e: a + e, x),
        tf.foldl(lambda a, e: a + e, x),
        tf.gradients(x * x, x)[0],
        tf.train.GradientDescentOptimizer(0.1).minimize(v * v),
        tf.py_func(abs, [x], tf.float32),
        tf.Print(x, [x]),
        tf.where(x > 1, x, x),
    ]
    return [result.name for result in results]
