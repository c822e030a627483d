"""Library calls whose result depends on an argument, a default or a shape that is easy to miss."""

import numpy as np
from conformance import case
from running import fed, model_state, ramp_of, started

# Metrics and losses


@case()
def metrics_squeeze_a_column_whose_shape_is_unknown(tf):
    labels, guesses = tf.placeholder(tf.float32), tf.placeholder(tf.float32)
    metrics = tf.metrics.accuracy, tf.metrics.mean_squared_error, tf.metrics.recall, tf.metrics.auc
    updates = [metric(labels, guesses)[1] for metric in metrics]
    row, column = [0, 1, 0, 1], [[0], [1], [0], [1]]
    sess = started(tf)
    return [sess.run(updates, {labels: x, guesses: y}) for x, y in [(row, column), (column, row)]]


@case()
def metric_weights_of_unknown_shape_belong_to_the_rows(tf):
    feeds = {}
    values = fed(tf, feeds, [[1, 2], [30, 40]], tf.float32, None)
    weights = [fed(tf, feeds, x, tf.float32, None) for x in ([1, 0], 2, [[[1], [0]], [[0], [0]]])]
    updates = [tf.metrics.mean(values, each)[1] for each in weights]
    return started(tf).run(updates, feeds)


@case()
def precision_is_zero_if_its_counts_are_negative(tf):
    update = tf.metrics.precision([1], [1], weights=-1.0)[1]
    return started(tf).run(update)


@case(says="weights can not be broadcast to values")
def loss_weights_need_the_rank_of_the_losses(tf):
    tf.losses.absolute_difference(tf.ones([2, 2]), tf.zeros([2, 2]), weights=[1.0, 0.0])


@case(says="weights can not be broadcast to values")
def loss_weights_of_unknown_rank_are_checked_in_the_run(tf):
    weights = tf.placeholder(tf.float32)
    loss = tf.losses.absolute_difference(tf.ones([2, 2]), tf.zeros([2, 2]), weights)
    tf.Session().run(loss, {weights: [1, 0]})


@case()
def sparse_loss_squeezes_labels_and_weights_of_unknown_shape(tf):
    labels, weights = tf.placeholder(tf.int32), tf.placeholder(tf.float32)
    loss = tf.losses.sparse_softmax_cross_entropy(labels, [[1.0, 2.0], [0.0, 5.0]], weights)
    return tf.Session().run(loss, {labels: [[0], [1]], weights: [[2], [1]]})


@case(says="logits and labels must be broadcastable")
def cross_entropy_broadcasts_only_after_flattening(tf):
    labels = tf.placeholder(tf.float32)
    loss = tf.nn.softmax_cross_entropy_with_logits(labels=labels, logits=tf.ones([2, 2, 3]))
    tf.Session().run(loss, {labels: np.ones([1, 2, 3])})


@case(says="unsupported operand type(s) for -")
def softmax_along_an_axis_needs_the_rank(tf):
    tf.nn.softmax(tf.placeholder(tf.float32), axis=1)


@case()
def in_top_k_is_false_for_a_bad_target_or_score(tf):
    scores = [[1.0, 2.0], [1.0, 2.0], [np.nan, 2.0], [1.0, 2.0]]
    return tf.Session().run(tf.nn.in_top_k(scores, [2, -1, 0, 0], 2))


# Layers


@case()
def contrib_batch_norm_keeps_the_unbiased_variance_of_a_matrix(tf):
    results = [
        tf.contrib.layers.batch_norm(
            tf.constant([[0.0], [2.0]]), 0.0, updates_collections=None, **options
        )
        for options in ({}, {"trainable": False}, {"fused": False})
    ]
    sess = started(tf)
    return sess.run(results), model_state(tf, sess, {})


@case(says="DataType float64 not in list of allowed values")
def fused_batch_normalization_takes_no_float64(tf):
    tf.layers.batch_normalization(tf.ones([1, 1, 1, 2], tf.float64))


@case()
def fully_connected_ignores_the_initializer_of_its_scope(tf):
    with tf.variable_scope("model", initializer=tf.ones_initializer()):
        y = tf.contrib.layers.fully_connected(tf.eye(20), 20, None)
    return bool(started(tf).run(y).min() < 0), [x.op.name for x in tf.model_variables()]


@case()
def regularizers_of_a_layer_and_of_its_scope_both_apply(tf):
    l1, nothing = tf.contrib.layers.l1_regularizer(1.0), tf.contrib.layers.l1_regularizer(0.0)
    with tf.variable_scope("model", initializer=ramp_of(tf), regularizer=tf.nn.l2_loss):
        tf.layers.dense(tf.ones([1, 2]), 2, kernel_regularizer=l1, bias_regularizer=nothing)
    return model_state(tf, started(tf), {})


@case(says="scale cannot be an integer")
def regularizer_takes_no_integer(tf):
    tf.contrib.layers.l2_regularizer(1)


@case()
def dropout_wrapper_spares_nested_memories_and_draws_separate_masks(tf):
    cells = tf.nn.rnn_cell
    stack = cells.MultiRNNCell([cells.BasicLSTMCell(4)])
    cell = cells.DropoutWrapper(stack, 1.0, 0.5, 0.5, seed=1)
    with tf.variable_scope("model", initializer=tf.ones_initializer()):
        results = cell(tf.ones([20, 2]), cell.zero_state(20, tf.float32))
    output, ((memory, kept_output),) = started(tf).run(results)
    return bool(memory.all()), bool(kept_output.all()), np.array_equal(output, kept_output)


@case()
def wrappers_ask_their_cells_for_the_zero_state(tf):
    class StartsAtOne(tf.nn.rnn_cell.BasicRNNCell):
        def zero_state(self, batch_size, dtype):
            return tf.ones([batch_size, 2], dtype)

    cell = tf.nn.rnn_cell.DropoutWrapper(tf.nn.rnn_cell.MultiRNNCell([StartsAtOne(2)]))
    return tf.Session().run(cell.zero_state(1, tf.float32))


@case()
def cell_is_not_called_after_the_longest_row(tf):
    calls = tf.Variable(0, use_resource=True)

    class Counting(tf.nn.rnn_cell.RNNCell):
        state_size = output_size = 1

        def call(self, x, state):
            with tf.control_dependencies([x]), tf.control_dependencies([calls.assign_add(1)]):
                return x + state, x + state

    x, options = tf.ones([2, 4, 1]), {"sequence_length": [1, 2], "dtype": tf.float32}
    dynamic = tf.nn.dynamic_rnn(Counting(), x, **options)
    static = tf.nn.static_rnn(Counting(), tf.unstack(x, axis=1), **options)
    sess = started(tf)
    return [(sess.run(results), sess.run(calls)) for results in (dynamic, static)]


# Training


@case(says="Cannot use a constraint function on a sparse variable")
def constraint_needs_a_dense_gradient(tf):
    table = tf.Variable([1.0, 2.0], constraint=tf.nn.relu)
    tf.train.GradientDescentOptimizer(0.1).minimize(tf.gather(table, [0]))


@case()
def gating_the_whole_graph_keeps_a_gradient_sparse(tf):
    table, optimizer = tf.Variable([1.0, 2.0]), tf.train.RMSPropOptimizer(0.1)
    step = optimizer.minimize(tf.gather(table, [0]), gate_gradients=optimizer.GATE_GRAPH)
    sess = started(tf)
    sess.run(step)
    return sess.run(optimizer.get_slot(table, "rms"))


@case(says="must have the same dtype as x")
def boundaries_are_not_rounded_to_the_type_of_the_step(tf):
    tf.train.piecewise_constant(tf.constant(4), [4.5], [1.0, 0.1])


@case()
def gradient_of_a_gradient_with_unknown_shapes(tf):
    x, w = tf.placeholder(tf.float32), tf.placeholder(tf.float32)
    first = tf.gradients(tf.sin(x * w), [x, w])
    second = tf.gradients(tf.reduce_sum(first[0] ** 2) + tf.reduce_sum(first[1] ** 2), [x, w])
    return tf.Session().run([first, second], {x: [[0.5], [1.0]], w: [1.0, 2.0, 3.0]})


# Summaries


@case()
def summary_records_have_the_same_bytes(tf):
    values = [[0.0], [], [-1.5, 0.25, 0.25, 3.0], [-(2.0**80), 2.0**80], [1, 2, 3]]
    for each in values:
        tf.summary.histogram("w:0 (all)", tf.constant(each), family="kin")
    tf.summary.scalar("/zero", 0)
    return tf.Session().run(tf.summary.merge_all())


@case(says="Duplicate tag loss found in summary inputs")
def summary_is_merged_only_once(tf):
    loss = tf.summary.scalar("loss", 1.0)
    tf.Session().run(tf.summary.merge([loss, loss]))


# Mistakes that TensorFlow does not let pass


@case(says="is not compatible with Tensor type")
def bool_is_not_fed_with_2(tf):
    flag = tf.placeholder(tf.bool)
    tf.Session().run(flag, {flag: 2})


@case(says="not 'Dimension'")
def dimension_is_not_a_float(tf):
    float(tf.ones([2]).shape[0])


@case(says="Expected list for 'shapes' argument")
def priority_queue_needs_shapes(tf):
    tf.PriorityQueue(2, [tf.int32])


@case(as_written=True)
def aligned_rows_of_strings_share_the_buffer(tf):
    def kept_word(width):
        words = tf.Variable([["old"] * width] * 2)
        queue = tf.FIFOQueue(1, tf.string)
        sess = started(tf)
        sess.run(queue.enqueue(words[1:]))
        sess.run(words.assign([["new"] * width] * 2))
        return sess.run(queue.dequeue())[0, 0]

    return [kept_word(width) for width in (1, 2, 4, 8, 16)]


@case(as_written=True)
def aligned_stretch_of_a_string_vector_shares_the_buffer(tf):
    def kept_word(width):
        words = tf.Variable(["old"] * 2 * width)
        queue = tf.FIFOQueue(1, tf.string)
        sess = started(tf)
        sess.run(queue.enqueue(words[width:]))
        sess.run(words.assign(["new"] * 2 * width))
        return sess.run(queue.dequeue())[0]

    return [kept_word(width) for width in (1, 2, 4, 8, 16)]
