"""Calls of tf.layers and tf.contrib.layers, under variable scopes that set defaults."""

from writing import family, floats, nested, options

RAMPS = ["ramp_of(tf)", "ramp_of(tf, 0.5, 1.5)", "tf.ones_initializer()"]
PENALTIES = [
    "tf.nn.l2_loss", "tf.contrib.layers.l1_regularizer(0.5)",
    "tf.contrib.layers.l2_regularizer(0.25)", "tf.contrib.layers.l2_regularizer(0.0)",
]  # fmt: skip
CONSTRAINTS = ["lambda w: tf.clip_by_value(w, -0.1, 0.2)"]
ACTIVATIONS = ["tf.tanh", "tf.nn.relu", None]
FLAGS = [
    True, True, False,
    "fed(tf, feeds, True, tf.bool, [])", "fed(tf, feeds, False, tf.bool, None)",
]  # fmt: skip
IMAGE_SHAPES = [[3, 2], [3, 2], [1, 2], [2, 3, 2], [2, 2, 1, 3], [2, 2, 2, 2]]


def model_program(rng, shape, call, training=False):
    """Call a layer once or twice, run its updates and a training step, and return all state."""
    defaults = options(rng, 0.2, regularizer=PENALTIES[:1], use_resource=[True])
    again = rng.choice(["y", "y", "y + layer()"])
    reuse = rng.choice([None, None, "tf.AUTO_REUSE"])
    return f"""
        feeds = {{}}
        x = {floats(rng, shape, rng.choice(["row"] * 5 + ["nothing"]))}
        training = {training}
        layer = lambda: {call}
        with tf.variable_scope("model", reuse={reuse}, initializer=ramp_of(tf, 1, 2){defaults}):
            y = layer()
            y = {again}
        updates = tf.get_collection(tf.GraphKeys.UPDATE_OPS) + tf.get_collection("own")
        sess = started(tf)
        seen = [sess.run(y, feeds), y.shape.ndims]
        for update in updates:
            sess.run(update, feeds)
        seen.append(model_state(tf, sess, feeds))
        if tf.trainable_variables():
            loss = tf.reduce_sum(tf.sin(y)) + tf.losses.get_regularization_loss()
            optimizer = tf.train.GradientDescentOptimizer(0.1)
            sess.run(optimizer.minimize(loss, gate_gradients=optimizer.GATE_GRAPH), feeds)
        return seen, model_state(tf, sess, feeds)
    """


@family()
def dense(rng):
    arguments = options(
        rng,
        0.25,
        activation=[*ACTIVATIONS, "'softmax'", "'elu'", "'linear'", "'relu6'"],
        use_bias=[False],
        kernel_initializer=[*RAMPS, "tf.ones_initializer", "'ones'"],
        bias_initializer=[*RAMPS, None],
        kernel_regularizer=PENALTIES,
        bias_regularizer=PENALTIES,
        activity_regularizer=PENALTIES,
        kernel_constraint=CONSTRAINTS,
        bias_constraint=CONSTRAINTS,
        trainable=[False],
        name=["'mine'"],
    )
    call = rng.choice([f"tf.layers.dense(x, 2{arguments})", f"tf.layers.Dense(2{arguments})(x)"])
    return model_program(rng, rng.choice([[2, 3], [2, 3], [2, 1, 3]]), call)


@family()
def batch_normalization(rng):
    arguments = options(rng, 0.8, momentum=[0.5, 0.0]) + options(
        rng,
        0.2,
        axis=[1, -2, [1], [1, -1], [-1, 1], 0],
        epsilon=[0.1, 0.5],
        center=[False],
        scale=[False],
        beta_initializer=RAMPS,
        gamma_initializer=RAMPS,
        moving_mean_initializer=RAMPS,
        moving_variance_initializer=RAMPS[1:],
        beta_regularizer=PENALTIES,
        gamma_regularizer=PENALTIES,
        gamma_constraint=CONSTRAINTS,
        trainable=[False],
        fused=[True, False],
        name=["'mine'"],
    )
    calls = [
        f"tf.layers.batch_normalization(x{arguments}, training=training)",
        f"tf.layers.BatchNormalization({arguments[2:]})(x, training=training)",
    ]
    return model_program(rng, rng.choice(IMAGE_SHAPES), rng.choice(calls), rng.choice(FLAGS))


@family()
def contrib_batch_norm(rng):
    arguments = options(rng, 0.8, decay=[0.5, 0.0], is_training=["training"]) + options(
        rng,
        0.3,
        center=[False],
        scale=[True],
        epsilon=[0.1, 0.5],
        activation_fn=ACTIVATIONS,
        updates_collections=[None, None, "'own'", ["own"]],
        trainable=[False],
        fused=[True, False, False],
        scope=["'mine'"],
    )
    arguments += options(rng, 0.05, data_format=["'NHWC'"], zero_debias_moving_mean=[False, True])
    call = f"tf.contrib.layers.batch_norm(x{arguments})"
    return model_program(rng, rng.choice(IMAGE_SHAPES), call, rng.choice(FLAGS))


@family()
def fully_connected(rng):
    arguments = options(
        rng,
        0.3,
        activation_fn=ACTIVATIONS,
        normalizer_fn=["tf.contrib.layers.batch_norm"],
        normalizer_params=[{"decay": 0.5, "scale": True}],
        weights_regularizer=PENALTIES,
        biases_initializer=[*RAMPS, None],
        biases_regularizer=PENALTIES,
        trainable=[False],
        scope=["'mine'"],
    )
    start = rng.choice([*RAMPS[:2], None])
    call = f"tf.contrib.layers.fully_connected(x, 2, weights_initializer={start}{arguments})"
    return model_program(rng, rng.choice([[3, 2], [3, 2], [2, 2, 3]]), call)


@family()
def nested_layer(rng):
    calls = [
        "tf.layers.dense(x, 2, tf.tanh)",
        "tf.layers.batch_normalization(x, training=True)",
        "tf.contrib.layers.batch_norm(x, 0.5, updates_collections=None)",
        "tf.contrib.layers.fully_connected(x, 2, weights_initializer=ramp_of(tf))",
        "tf.layers.flatten(x)",
        "tf.layers.flatten(x, data_format='channels_first')",
        "tf.contrib.layers.flatten(x)",
    ]
    call = rng.choice(calls)
    shape = rng.choice([[3], [3, 2], [2, 2, 2]] if "flatten" in call else [[3, 2], [2, 2, 2]])
    return f"""
        feeds = {{}}
        x = {floats(rng, shape, "nothing" if "flatten" in call else "row")}
        with tf.variable_scope("model", initializer=ramp_of(tf)):
            y = {nested(rng, call)}
        sess = started(tf)
        seen = [sess.run(y, feeds), model_state(tf, sess, feeds)]
        sess.run(tf.global_variables_initializer())
        return seen, sess.run(gradients_of(tf, y, [x, *tf.trainable_variables()]), feeds)
    """


@family()
def dropout(rng):
    """The random streams differ, so the program returns the distinct values and the mask's form."""
    share = rng.choice([0.25, 0.5, 0.0, 1.0, 1, 0, "tf.constant(0.75)"])
    mask = options(rng, noise_shape=[[40, 1], [1, 40], [None, 1], [40]], seed=[3])
    calls = [
        f"tf.nn.dropout(x, {share}{mask})",
        f"tf.nn.dropout(x, rate={share}{mask})",
        f"tf.layers.dropout(x, {share}{mask}{options(rng, 0.8, training=['training'])})",
        f"tf.contrib.layers.dropout(x, {share}{mask}{options(rng, is_training=['training'])})",
    ]
    return f"""
        feeds = {{}}
        x = fed(tf, feeds, np.ones([40, 40]), tf.float32, {rng.choice([None, [None, 40]])})
        training = {rng.choice(FLAGS)}
        y = started(tf).run({nested(rng, rng.choice(calls)).replace("in_loop", "in_cond")}, feeds)
        return np.unique(y), bool((y == y[:1]).all()), bool((y == y[:, :1]).all())
    """


@family()
def contrib_defaults(rng):
    """The spread of each initializer, and which scales a regularizer takes."""
    scaling = options(rng, factor=[1.0, 3.0], mode=["'FAN_OUT'", "'FAN_AVG'"], uniform=[True])
    start = rng.choice([f"variance_scaling_initializer(seed=1{scaling})", "xavier_initializer()"])
    scale = rng.choice([0.5, 2.0, 0.0, 1, -0.5, "tf.constant(0.5)"])
    return f"""
        layers = tf.contrib.layers
        weights = tf.get_variable("w", [300, 200], initializer=layers.{start})
        with tf.variable_scope("model", initializer=tf.ones_initializer()):
            y = layers.fully_connected(tf.eye(50), 50, None)
        regularizer = layers.{rng.choice(["l1", "l2"])}_regularizer({scale})
        penalty = layers.apply_regularization(regularizer, [tf.constant([1.0, -2.0])] * 2)
        weights, y, penalty = started(tf).run([weights, y, penalty])
        return round(float(np.abs(weights).max()), 3), bool(y.std() > 0.1), penalty
    """
