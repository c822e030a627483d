"""Gradients of the everyday ops, and the optimizer's methods."""

import numpy as np
from conformance import case
from running import evaluate


@case()
def gradients_of_math_functions(tf):
    """One gradient for each function."""
    x = tf.constant([0.5, 2.0])
    functions = [tf.sqrt, tf.log, tf.tanh, tf.sigmoid, tf.sin, tf.abs, tf.reciprocal, tf.nn.relu]
    results = [f(x) for f in functions] + [x**3, 2**x, 1 / x, tf.maximum(x, 1.0)]
    return evaluate(tf, [tf.gradients(y, x)[0] for y in results])


@case()
def gradients_of_shape_ops(tf):
    """Each element gets the weight of the place it was moved to."""
    x = tf.constant([[1.0, 2.0], [3.0, 4.0]])
    moved = [tf.transpose(x), tf.tile(x, [2, 1]), tf.concat([x, 2 * x], 1), x[1], x[:, :1]]
    moved += [tf.stack([x, x]), tf.split(x, 2)[0], tf.unstack(x)[1], tf.slice(x, [0, 1], [2, 1])]
    flat = [tf.reshape(y, [-1]) for y in moved]
    return evaluate(tf, [tf.gradients(y * np.arange(int(y.shape[0])), x)[0] for y in flat])


@case()
def gradients_at_ties_and_corners(tf):
    """A tied maximum shares its gradient, and relu has none at zero."""
    x = tf.constant([0.0, 3.0, 3.0])
    results = [tf.reduce_max(x), tf.nn.relu(x), tf.abs(x), tf.minimum(x, 3.0), tf.reduce_mean(x)]
    return evaluate(tf, [tf.gradients(y, x)[0] for y in results])


@case()
def gradient_of_a_dense_layer_with_an_unknown_batch(tf):
    """The bias sums over the batch."""
    x = tf.placeholder(tf.float32, [None, 2])
    w, b = tf.Variable([[1.0], [2.0]]), tf.Variable([0.5])
    gradients = tf.gradients(tf.reduce_mean(tf.square(tf.matmul(x, w) + b)), [x, w, b])
    return evaluate(tf, gradients, {x: [[1, 0], [2, 1]]}), [str(g.shape) for g in gradients]


@case()
def gradients_take_weights_and_stops(tf):
    """grad_ys scales the start, and stop_gradients gives partial derivatives."""
    a = tf.constant(1.0)
    b = 2 * a
    weighted = tf.gradients([a * a, b], a, grad_ys=[10.0, 0.5])
    partial = tf.gradients(a + b, [a, b], stop_gradients=[a, b])
    zero = tf.gradients(a, tf.ones([2]), unconnected_gradients="zero")
    return evaluate(tf, [weighted, partial, zero])


@case()
def some_ops_have_no_gradient(tf):
    """Integers, comparisons and stops cut the path."""
    x = tf.constant([1.5, 2.5])
    cut = [tf.stop_gradient(x), tf.round(x), tf.cast(tf.cast(x, tf.int32), tf.float32)]
    cut += [tf.cast(x > 2, tf.float32), tf.cast(tf.argmax(x), tf.float32)]
    return [tf.gradients(y, x) for y in cut]


@case()
def straight_through_estimator(tf):
    """The value is rounded and the gradient is not."""
    x = tf.constant([0.3, 1.8])
    y = x + tf.stop_gradient(tf.round(x) - x)
    return evaluate(tf, [y, tf.gradients(y * y, x)])


@case()
def gradient_does_not_pass_an_assignment(tf):
    """A write is no function of its input."""
    x, store = tf.constant(2.0), tf.Variable(0.0)
    return tf.gradients(tf.assign(store, x * x) * 3, x)


@case(cause="none")
def gather_trains_only_the_rows_it_picked(tf):
    """An embedding lookup."""
    table = tf.Variable([[1.0], [2.0], [3.0]])
    loss = tf.reduce_sum(tf.gather(table, [0, 2, 2]))
    with tf.control_dependencies([tf.train.GradientDescentOptimizer(0.5).minimize(loss)]):
        trained = table.read_value()
    return evaluate(tf, trained)


@case(cause="none")
def gradients_are_clipped_before_they_are_applied(tf):
    """minimize is compute_gradients followed by apply_gradients."""
    w, step = tf.Variable([10.0, 0.25]), tf.Variable(0, trainable=False)
    optimizer = tf.train.GradientDescentOptimizer(learning_rate=0.5)
    pairs = optimizer.compute_gradients(tf.reduce_sum(w * w))
    clipped = [(tf.clip_by_value(g, -1.0, 1.0), v) for g, v in pairs]
    train = optimizer.apply_gradients(clipped, global_step=step)
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        return [sess.run(train) for _ in range(2)], sess.run([w, step])


@case(says="None values not supported")
def unused_variable_has_no_gradient_to_clip(tf):
    """compute_gradients pairs it with None."""
    w, _ = tf.Variable(1.0), tf.Variable(2.0)
    for gradient, _ in tf.train.GradientDescentOptimizer(0.1).compute_gradients(w * w):
        tf.clip_by_value(gradient, -1.0, 1.0)


@case(says="Invalid type tf.int32")
def integers_cannot_be_trained(tf):
    """The loss must be a float."""
    w = tf.Variable(3)
    tf.train.GradientDescentOptimizer(0.1).minimize(w * w)


@case(cause="none")
def learning_rate_can_be_fed(tf):
    """It is one more input, for either kind of variable."""
    rate, w = tf.placeholder(tf.float32, []), tf.Variable(8.0, use_resource=True)
    train = tf.train.GradientDescentOptimizer(rate).minimize(tf.square(w))
    with tf.Session() as sess:
        sess.run(w.initializer)
        for value in (0.25, 0.125):
            train.run({rate: value})
        return sess.run(w)


@case(cause="none")
def gradients_accumulate_over_batches(tf):
    """Add up, apply, and reset."""
    x, w = tf.placeholder(tf.float32, []), tf.Variable(1.0)
    total = tf.Variable(0.0, trainable=False)
    add, reset = total.assign_add(tf.gradients(w * x, w)[0]), total.assign(0.0)
    apply = tf.train.GradientDescentOptimizer(0.1).apply_gradients([(total, w)])
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        for value in (1, 2, 3):
            sess.run(add, {x: value})
        sess.run(apply)
        sess.run(reset)
        return sess.run([w, total])


@case(cause="none")
def softmax_classifier_learns(tf):
    """The loss fetched beside the step is the one before it."""
    x = tf.placeholder(tf.float32, [None, 2])
    w, b = tf.Variable(tf.zeros([2, 2])), tf.Variable(tf.zeros([2]))
    losses = tf.nn.softmax_cross_entropy_with_logits_v2(labels=tf.eye(2), logits=x @ w + b)
    loss = tf.reduce_mean(losses)
    train = tf.train.GradientDescentOptimizer(0.5).minimize(loss)
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        return [sess.run([train, loss], {x: [[1, 0], [0, 2]]})[1] for _ in range(3)]


@case()
def large_learning_rate_diverges(tf):
    """The weight overflows, and then is nan."""
    w = tf.Variable(1.0)
    train = tf.train.GradientDescentOptimizer(1e10).minimize(w * w)
    with tf.Session() as sess:
        sess.run(w.initializer)
        return [(sess.run(train), sess.run(w))[1] for _ in range(6)]


@case(says="'NoneType' object has no attribute 'op'")
def missing_gradient_has_no_gradient(tf):
    """The first call gave None, and the second trips over it."""
    x = tf.constant(1.0)
    tf.gradients(tf.gradients(tf.constant(2.0), x), x)


@case(says="No gradients provided for any variable")
def tensor_without_a_gradient_is_not_looked_at(tf):
    """Pairs whose gradient is None are dropped first."""
    tf.train.GradientDescentOptimizer(0.1).apply_gradients([(None, tf.constant(1.0))])


@case(says="Trying to update a Tensor")
def optimizer_updates_only_variables(tf):
    """A constant has a gradient, but nowhere to put the step."""
    x = tf.constant(1.0)
    tf.train.GradientDescentOptimizer(0.1).minimize(x * x, var_list=[x])


@case()
def gradient_ends_at_some_writes_and_fails_at_others(tf):
    """Neither kind passes one on."""
    row, x = tf.Variable([1.0]), tf.constant([2.0])
    writes = [row.assign(x), row.assign_add(x), row.assign_sub(x), row[:].assign(x)]
    for verb in ("update", "add", "sub", "mul", "div", "min", "max"):
        writes.append(getattr(tf, "scatter_" + verb)(row, [0], x))
    for verb in ("update", "add", "sub"):
        writes.append(getattr(tf, "scatter_nd_" + verb)(row, [[0]], x))
    seen = {}
    for write in writes:
        try:
            seen[write.op.type] = tf.gradients(write, x)
        except LookupError:
            seen[write.op.type] = "LookupError"
    return seen


@case()
def loop_without_back_prop_is_a_constant_to_the_gradient(tf):
    """Only the path around the loop counts."""
    x = tf.constant([2.0])
    swept = [
        tf.while_loop(lambda s: s[0] < 3, lambda s: s + x, [tf.zeros([1])], back_prop=False),
        tf.map_fn(tf.square, x, back_prop=False),
        tf.scan(tf.multiply, x, 3.0, back_prop=False),
        tf.foldl(tf.add, x, 3.0, back_prop=False),
    ]
    return evaluate(tf, [tf.gradients(result * x, x) for result in swept])


@case(says="Failed to convert object of type <class 'list'> to Tensor")
def second_argument_of_minimize_is_not_the_variables(tf):
    """It is the step counter."""
    w = tf.Variable(1.0)
    tf.train.GradientDescentOptimizer(0.1).minimize(w * w, [w])
