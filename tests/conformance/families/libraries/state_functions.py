"""Calls of tf.function, and gradients through nested control flow."""

from writing import family, nested, numbers, options, tensor


def _statement(rng, depth):
    """An expression whose value is dropped, so that only its effect can show."""
    simple = [
        "v.assign(v * 0.5 + x)",
        "v.assign_add(w)",
        "w.assign(w - v * 0.25)",
        "queue.enqueue(v * 1)",
        "tf.py_func(log.append, [w * 1], [])",
        "helper(x)",
    ]
    if not depth or rng.random() < 0.35:
        return rng.choice(simple)
    one, other = _block(rng, depth - 1), _block(rng, depth - 1)
    count = rng.choice([0, 2, 3])
    return rng.choice(
        [
            f"tf.cond({rng.choice(['x > 0', 'v > w'])}, lambda: {one}, lambda: {other})",
            f"tf.while_loop(lambda i: i < {count}, lambda i: ({one}, i + 1)[1], [0])",
            f"tf.while_loop(lambda i: ({one}, i < {count})[1], lambda i: i + 1, [0])",
            f"tf.map_fn(lambda x: {one}, tf.stack([x, -x]))",
            f"tf.switch_case(tf.constant({count - 1}), [lambda: {one}, lambda: {other}])",
        ]
    )


def _block(rng, depth):
    statements = [_statement(rng, depth) for _ in range(rng.randint(1, 2))]
    return f"({', '.join(statements)}, x)[-1]"


@family()
def function_effects(rng):
    return f"""
        v, w = [tf.Variable(start, use_resource=True) for start in (1.0, 2.0)]
        queue, log = tf.FIFOQueue(999, tf.float32, []), []
        helper = tf.function(lambda x: w.assign_add(x * 0.5), autograph=False)
        f = tf.function(lambda x: ({_block(rng, 2)}, v + w)[1], autograph=False)
        x = tf.placeholder(tf.float32, [])
        first, second = {nested(rng, "f(x)")}, {nested(rng, "f(-x)")}
        sess = started(tf)
        seen = [sess.run(y, {{x: value}}) for y in (first, second) for value in (1.5, -1.0)]
        return seen, sess.run([v, w, queue.size()]), sorted(map(float, log))
    """


@family()
def function_traces(rng):
    signatures = [
        "[tf.TensorSpec([None])]",
        "[tf.TensorSpec(None), tf.TensorSpec([])]",
        "[tf.TensorSpec([2]), tf.TensorSpec([], tf.float32)]",
    ]
    arguments = options(rng, input_signature=signatures)
    arguments += options(rng, 0.1, experimental_relax_shapes=[True])
    calls = [
        "f(x)", "f(x * 2)", "f(x=x)", "f(x, 2.0)", "f(x, scale=2)", "f(scale=3.0, x=x)",
        "f(np.float32([1, 2]))", "f([3.0, 4.0])", "f(x, tf.constant(5.0))",
    ]  # fmt: skip
    chosen = ", ".join(nested(rng, f"tf.reduce_sum({rng.choice(calls)})") for _ in range(3))
    made = rng.choice(["None", "made or made.append(tf.Variable(2.0))"] * 3 + ["tf.Variable(1.0)"])
    return f"""
        feeds, traces, made = {{}}, [], []
        x = {tensor(rng, [2], numbers(rng, [2]))}
        def body(x, scale=2.0):
            traces.append({made})
            tf.add_to_collection("inside", 1)
            return tf.convert_to_tensor(x) * scale + len(traces) + (made[0] if made else 0.0)
        f = tf.function(body, autograph=False{arguments})
        f(x)
        results = [{chosen}]
        counts = len(traces), len(tf.get_collection("inside")), len(tf.trainable_variables())
        return started(tf).run(results, feeds), counts
    """


def _vector(rng, depth):
    """An expression for a vector like `row`, with control flow in it."""
    if not depth:
        return rng.choice(["row * w", "tf.tanh(row)", "row * row[0]", "row"])
    one, other = _vector(rng, depth - 1), _vector(rng, depth - 1)
    backwards = options(rng, reverse=[True], initializer=["w * 1"])
    limit = options(rng, maximum_iterations=[1], parallel_iterations=[1])
    return rng.choice(
        [
            f"tf.cond(row[0] > 0, lambda: {one}, lambda: {other})",
            f"tf.case([(row[1] > 0, lambda: {one})], lambda: {other})",
            f"tf.scan(lambda a, e: a * e, {one}{backwards})",
            f"tf.reduce_sum(tf.map_fn(lambda row: {one}, tf.stack([row, -row])), 0)",
            f"tf.foldr(lambda a, row: a * 0.5 + {one}, tf.stack([row, row * 2]))",
            f"tf.while_loop(lambda i, _: i < 2, lambda i, row: (i + 1, {one}), [0, row]{limit})[1]",
        ]
    )


@family()
def nested_gradients(rng):
    vector = _vector(rng, rng.choice([2, 2, 3]))
    # TensorFlow cannot always differentiate a resource variable in a cond in a loop.
    is_resource = rng.random() < 0.5 and "tf.cond" not in vector and "tf.case" not in vector
    return f"""
        feeds = {{}}
        x = {tensor(rng, [2, 2], numbers(rng, [2, 2], (-1.0, -0.5, 0.5, 1.25)), least_known="row")}
        w = tf.Variable(0.75, use_resource={is_resource})
        f = lambda row: {vector}
        y = {rng.choice(["tf.map_fn(f, x)", "f(x[0]) + f(x[1])"])} * w
        return started(tf).run([y, tf.gradients(y, [x, w])], feeds)
    """


@family()
def sparse_gradients(rng):
    """Momentum moves only the rows that a sparse gradient names, so a dense one shows."""
    picked = rng.choice(
        [
            "tf.gather(table, index)",
            "tf.gather_nd(tf.identity(table), index[:, None])",
            "tf.gather(tf.custom_gradient(lambda x: (tf.identity(x), lambda g: g))(table), index)",
            "tf.gather(tf.cond(index[0] > 0, table.read_value, lambda: table * 2), index)",
            "tf.cond(index[0] > 0, lambda: tf.gather(table, index), lambda: table[:1])",
            "tf.cond(index[0] > 1, lambda: tf.ones([1, 2]), lambda: tf.gather(table, index))",
        ]
    )
    loss = nested(rng, f"tf.reduce_sum(tf.square({picked}))")
    # TensorFlow cannot differentiate a resource variable's gather in a cond in a loop.
    is_resource = rng.random() < 0.5 and not ("cond" in loss and "loop" in loss)
    return f"""
        table = tf.Variable({numbers(rng, [3, 2])}, use_resource={is_resource})
        index = tf.placeholder(tf.int32, [None])
        loss = {loss}
        step = tf.train.MomentumOptimizer(0.1, 0.5).minimize(loss)
        sess = started(tf)
        for picked in [0], [1, 1], [2]:
            sess.run(step, {{index: picked}})
        return sess.run(table)
    """
