"""Calls of the optimizers, the learning rate schedules and tf.summary."""

from writing import family, floats, nested, options

OPTIMIZERS = {
    "GradientDescent": {},
    "Momentum": {"use_nesterov": [True]},
    "Adagrad": {"initial_accumulator_value": [0.5, 2, 0.0]},
    "Adadelta": {"rho": [0.5], "epsilon": [0.1]},
    "RMSProp": {"decay": [0.5], "momentum": [0.5, "tf.constant(0.9)"], "epsilon": [0.1]},
    "Adam": {"beta1": [0.5, "tf.constant(0.7)", "lambda: 0.6"], "beta2": [0.75], "epsilon": [0.1]},
}
LOSSES = [
    "tf.reduce_sum(tf.sin(a) * x) + b * b",
    "tf.reduce_sum(tf.gather(a, [2, 0, 2]) ** 2) * b",
    "tf.reduce_sum(tf.gather(a, rows) * x)",
    "tf.sin(a * x) * b",
]


def optimizer(rng):
    name = rng.choice(list(OPTIMIZERS))
    rates = [0.1, 0.5, "tf.train.exponential_decay(0.5, step, 2, 0.5)"]
    if name != "GradientDescent":  # TensorFlow's can fail on a function: see docs/differences.md
        rates.append("lambda: 0.2")
    arguments = options(rng, **OPTIMIZERS[name], use_locking=[True], name=["'mine'"])
    momentum = ", 0.5" if name == "Momentum" else ""
    return f"tf.train.{name}Optimizer({rng.choice(rates)}{momentum}{arguments})"


@family()
def training(rng):
    kind = options(rng, 0.3, use_resource=[True])
    bounded = options(rng, 0.2, constraint=["lambda w: tf.minimum(w, 1.0)"])
    arguments = options(
        rng,
        0.25,
        global_step=["step"],
        var_list=["[a]", "(b, a)", "{'a': a}"],
        aggregation_method=[2],
        colocate_gradients_with_ops=[True],
        name=["'train'"],
        grad_loss=["2 * tf.ones_like(loss)"],
    )
    return f"""
        feeds, step = {{}}, tf.train.get_or_create_global_step()
        a = tf.Variable([[1.0, 2.0], [0.5, -1.0], [3.0, 0.25]], name="a"{kind}{bounded})
        b = tf.Variable(1.5, name="b"{kind}{options(rng, 0.1, trainable=[False])})
        x = {floats(rng, [2])}
        rows = fed(tf, feeds, {rng.choice([[1], [1, 1], [[0], [2]]])}, tf.int32, None)
        optimizer = {optimizer(rng)}
        def train():
            loss = {rng.choice(LOSSES)}
            done = optimizer.minimize(loss, gate_gradients=optimizer.GATE_GRAPH{arguments})
            with tf.control_dependencies([done]):
                return tf.constant(1.0)
        first, second = {nested(rng, "train()")}, train()
        sess = started(tf)
        for each in first, second, first:
            sess.run(each, feeds)
        seen = model_state(tf, sess, feeds)
        sess.run(tf.variables_initializer(optimizer.variables()))
        sess.run(second, feeds)
        return seen, model_state(tf, sess, feeds), optimizer.get_slot_names()
    """


@family()
def schedule(rng):
    rate = rng.choice([0.5, 0.5, 2.0, 1, "tf.constant(0.5, tf.float64)"])
    start = f"{rate}, step, {rng.choice([4, 3, 2.5])}"
    stairs = f"{rng.choice([0.5, 0.9, 2])}{options(rng, staircase=[True])}"
    curve = options(rng, end_learning_rate=[0.1, 0, 3.0], power=[0.5, 2], cycle=[True])
    boundaries = rng.choice([[2, 5], [2, 5], [5, 2], [2.0, 4.5], [3, 3], "np.array([2, 5])"])
    values = rng.choice([[1.0, 0.5, 0.1], [1.0, 0.5, 0.1], [3, 2, 1], [1, 0.5, 0.1]])
    calls = [
        f"{rng.choice(['exponential', 'natural_exp', 'inverse_time'])}_decay({start}, {stairs})",
        f"polynomial_decay({start}{curve})",
        f"cosine_decay({start}{options(rng, alpha=[0.25, 1])})",
        f"piecewise_constant(step, {boundaries}, {values})",
    ]
    call = f"tf.train.{rng.choice(calls)}"
    dtype = rng.choice(["tf.int32", "tf.int64", "tf.float32"])
    return f"""
        step = tf.placeholder({dtype}, {rng.choice([[], None])})
        rate = {rng.choice([call, nested(rng, f"tf.to_float({call})")])}
        sess = tf.Session()
        return [sess.run(rate, {{step: n}}) for n in (0, 2, 3, 4, 5, 8, 9)]
    """


@family()
def summary(rng):
    """The program returns the bytes of the record. Its sums are exact in floating point."""
    names = ["'loss'", "'loss'", "'w:0'", "'a b/c'", "'/top'", "'f(x)'"]
    calls = []
    for _ in range(2):
        kind = rng.choice(["scalar", "histogram"])
        shape = rng.choice([[], [], [], [], [1]] if kind == "scalar" else [[], [5], [3, 2]])
        arguments = options(rng, 0.25, collections=[[], ["own"]], family=["'kin'"])
        calls.append(f"tf.summary.{kind}({rng.choice(names)}, {floats(rng, shape)}{arguments})")
    merges = ["merge_all()", "merge_all('own')", "merge_all(scope='outer')"]
    merges += ["merge([a, b])", "merge([a, a])"]
    return f"""
        feeds = {{}}
        with tf.name_scope({rng.choice([None, "'outer'"])}):
            a = {calls[0]}
        b = {calls[1]}
        merged = tf.summary.{rng.choice(merges)}
        return tf.Session().run([a, b, [] if merged is None else merged], feeds)
    """
