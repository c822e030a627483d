"""Calls of tf.nn and of the recurrent cells, each with its gradients."""

from writing import family, floats, nested, numbers, options, tensor

ACTIVATIONS = ["relu", "relu6", "elu", "selu", "softplus", "softsign", "sigmoid", "tanh", "l2_loss"]


def function_program(rng, x, other, call, sources="x, other"):
    return f"""
        feeds = {{}}
        x = {x}
        other = {other}
        y = {nested(rng, f"tf.nn.{call}")}
        return started(tf).run([y, gradients_of(tf, y, [{sources}])], feeds)
    """


@family()
def function(rng):
    shape = rng.choice([[3], [2, 3], [2, 3], [2, 2, 3]])
    axis = rng.choice([0, -1, 1, -2])
    axes = rng.choice([[0], [-1], [0, 1], [], axis])
    spelling = rng.choice(["axis", "dim"])
    kept = options(rng, 0.3, keep_dims=[True, False], keepdims=[True], shift=[1.0])
    offset, scale = rng.choice(["other", None]), rng.choice(["other", None, 2.0])
    layout = options(rng, data_format=["'NHWC'", "'NCHW'", "'NWC'"])
    calls = [
        f"{rng.choice(ACTIVATIONS)}(x - other)",
        f"leaky_relu(x - other{options(rng, 0.8, alpha=[0.5, 2, -1.0, 0])})",
        f"{rng.choice(['softmax', 'log_softmax'])}(x, {spelling}={axis})",
        f"l2_normalize(x, {spelling}={rng.choice([axes, None])}{options(rng, epsilon=[4.0])})",
        f"moments(x, {axes}{kept})[{rng.randrange(2)}]",
        f"batch_normalization(x, other, other * other, {offset}, {scale}, 0.5)",
        f"bias_add(x, other{layout})",
        "xw_plus_b(x, tf.eye(3) + 1, other)",
        f"top_k(x, {rng.randrange(5)})[0]",
    ]
    other = floats(rng, rng.choice([[3], [3], [3], [1], [1, 3]]))
    return function_program(rng, floats(rng, shape), other, rng.choice(calls))


@family()
def cross_entropy(rng):
    shape = rng.choice([[3], [3, 3], [2, 3], [3, 1], [2, 2, 3]])
    other = rng.choice([shape] * 4 + [shape[:-1], shape[-1:], [1, *shape[1:]], [*shape[:-1], 1]])
    axis = options(rng, 0.3, **{rng.choice(["axis", "dim"]): [0, 1, -1]})
    calls = [
        "sigmoid_cross_entropy_with_logits(labels=other, logits=x)",
        f"softmax_cross_entropy_with_logits(labels=other, logits=x{axis})",
        f"softmax_cross_entropy_with_logits_v2(other, x{axis})",
        "sparse_softmax_cross_entropy_with_logits(labels=tf.to_int32(other[..., 0]), logits=x)",
    ]
    labels = tensor(rng, other, numbers(rng, other, (0.0, 1.0, 0.5)))
    # TensorFlow has no gradient for labels that are broadcast: see docs/differences.md.
    sources = "x, other" if other == shape else ""
    return function_program(rng, floats(rng, shape), labels, rng.choice(calls), sources)


@family()
def lookup(rng):
    shape = rng.choice([[], [3], [3], [2, 2]])
    ids = tensor(rng, shape, numbers(rng, shape, (0, 1, 2, 2, 1, 0, 3, -1)), "tf.int32")
    tables = rng.choice(["x", "x", "[x]", "(x,)", "(x, x)", "[x, x]"])
    arguments = options(rng, 0.2, partition_strategy=["'div'"], validate_indices=[False])
    if rng.random() < 0.3:
        return f"""
            feeds = {{}}
            right = tf.nn.in_top_k({floats(rng, [3, 3])}, {ids}, {rng.randrange(4)})
            return started(tf).run(right, feeds)
        """
    call = f"embedding_lookup({tables}, other{arguments})"
    return function_program(rng, floats(rng, [3, 2]), ids, call)


def cell(rng, depth=0):
    common = options(rng, 0.25, activation=["tf.nn.relu", "'sigmoid'"], name=["'mine'"])
    common += options(rng, 0.1, trainable=[False], dtype=["tf.float32"])
    lstm = common + options(rng, 0.3, forget_bias=[0.0, 2.5], state_is_tuple=[False])
    starts = ["ramp_of(tf, 0.1, 0.3)"]
    cells = [
        f"BasicRNNCell(2{common})",
        f"GRUCell(2{common}{options(rng, kernel_initializer=starts, bias_initializer=starts)})",
        f"BasicLSTMCell(2{lstm})",
        f"LSTMCell(2{lstm}{options(rng, initializer=starts)})",
    ]
    if depth < 2:
        cells.append(f"MultiRNNCell([{cell(rng, depth + 1)}, {cell(rng, 2)}])")
        cells.append(f"DropoutWrapper({cell(rng, depth + 1)}, tf.constant(1.0), 1)")
    return f"cells.{rng.choice(cells)}"


@family()
def recurrent(rng):
    given = [[3, 1], [0, 2], [2, 2], [3, 3], [4, 1], [2]]
    lengths = rng.choice(given)
    as_tensor = tensor(rng, [len(lengths)], lengths, "tf.int64")
    lengths = options(rng, 0.6, sequence_length=[lengths, as_tensor])
    ones = "tf.nest.map_structure(lambda zeros: zeros + 0.5, first.zero_state(2, tf.float32))"
    dynamic = options(rng, 0.3, parallel_iterations=[1], swap_memory=[True], scope=["'own'"])
    series = rng.choice(["x", "x", "tf.transpose(x, [1, 0, 2]), time_major=True"])
    steps = "tf.unstack(x, 3, 1)"
    calls = [
        f"dynamic_rnn(first, {series}{dynamic}{options(rng, initial_state=[ones])}",
        f"static_rnn(first, {steps}{options(rng, initial_state=[ones])}",
        f"bidirectional_dynamic_rnn(first, second, {series}{dynamic}",
        f"static_bidirectional_rnn(first, second, {steps}{options(rng, initial_state_fw=[ones])}",
    ]
    return f"""
        feeds, cells = {{}}, tf.nn.rnn_cell
        x = {floats(rng, [2, 3, 2], "row")}
        first = {cell(rng)}
        second = {rng.choice(["first", cell(rng, 2)])}
        with tf.variable_scope("model", initializer=ramp_of(tf)):
            results = tf.nn.{rng.choice(calls)}{lengths}, dtype=tf.float32)
        total = tf.add_n([tf.reduce_sum(part) for part in tf.nest.flatten(results)])
        sess = started(tf)
        seen = sess.run([results, gradients_of(tf, total, [x])], feeds)
        return seen, model_state(tf, sess, feeds), [w.op.name for w in first.trainable_weights]
    """


@family()
def cell_with_dropout(rng):
    """The random streams differ, so the program returns which results contain zeros."""
    shares = [0.5, 0.5, "tf.constant(0.5)", 1.0]
    kept = options(rng, 0.6, output_keep_prob=shares, state_keep_prob=shares, seed=[1])
    return f"""
        cells = tf.nn.rnn_cell
        cell = cells.DropoutWrapper({cell(rng).replace("tf.nn.relu", "tf.tanh")}{kept})
        with tf.variable_scope("model", initializer=ramp_of(tf, 0.1, 0.5)):
            results = cell(tf.ones([50, 2]), cell.zero_state(50, tf.float32))
        parts = started(tf).run(tf.nest.flatten(results))
        same_mask = np.array_equal(parts[0] == 0, parts[-1] == 0)
        return [bool((part == 0).any()) for part in parts], bool(same_mask)
    """
