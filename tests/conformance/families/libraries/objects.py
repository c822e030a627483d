"""Layers and cells that a program defines or keeps, and library calls on other dtypes."""

from writing import family, floats, nested, numbers, options, tensor


@family()
def own_layer(rng):
    weight = options(
        rng,
        regularizer=["tf.nn.l2_loss"],
        trainable=[False, True],
        constraint=["tf.nn.relu"],
        use_resource=[True],
    )
    layer = options(rng, trainable=[False], name=["'mine'"], activity_regularizer=["tf.nn.l2_loss"])
    return f"""
        class Scale(tf.layers.Layer):
            def build(self, shape):
                self.w = self.add_weight("w", [2], initializer=ramp_of(tf){weight})
                self.calls = self.add_weight("calls", [], None, ramp_of(tf), trainable=False)
                self.built = True
            def call(self, x):
                self.add_update(self.calls.assign_add(1.0))
                self.add_loss(tf.reduce_sum(x), inputs={rng.choice([True, None])})
                return x * self.w
        feeds = {{}}
        x = {floats(rng, [3, 2])}
        layer = Scale({layer[2:]})
        y = {rng.choice(["layer(x)", "layer(layer(x))", "layer.apply(x)", "layer(x, scope='own')"])}
        sess = started(tf)
        for update in layer.updates:
            sess.run(update, feeds)
        lists = layer.trainable_weights, layer.non_trainable_weights, layer.weights
        names = [[w.op.name for w in each] for each in lists]
        losses = sorted(float(loss) for loss in sess.run(layer.losses, feeds))
        return sess.run(y, feeds), names, losses, layer.scope_name, model_state(tf, sess, feeds)
    """


@family()
def own_cell(rng):
    """The cell counts its calls, so a step that should not run shows."""
    lengths = options(rng, 0.7, sequence_length=[[1, 2], [3, 0], [0, 0], [2, 2]])
    calls = [
        "dynamic_rnn(cell, x",
        "static_rnn(cell, tf.unstack(x, 3, 1)",
        "bidirectional_dynamic_rnn(cell, cell, x",
        "static_bidirectional_rnn(cell, cell, tf.unstack(x, 3, 1)",
    ]
    outputs = f"tf.stack(tf.nn.{rng.choice(calls)}{lengths}, dtype=tf.float32)[0])"
    return f"""
        feeds, calls = {{}}, tf.Variable(0, use_resource=True)
        class Adder(tf.nn.rnn_cell.RNNCell):
            state_size = output_size = 2
            def call(self, x, state):
                with tf.control_dependencies([x, state]):
                    counted = calls.assign_add(1)
                with tf.control_dependencies([counted]):
                    return x * state, x + state
        x, cell = {floats(rng, [2, 3, 2], "row")}, Adder()
        y = {nested(rng, outputs)}
        sess = started(tf)
        return sess.run(y, feeds), sess.run(calls), sess.run(gradients_of(tf, y, [x]), feeds)
    """


@family()
def other_dtype(rng):
    def operand():
        dtype = rng.choice(["tf.float64", "tf.float64", "tf.int32", "tf.int64", "tf.float32"])
        values = (0, 1, 2) if "int" in dtype else (0.0, 0.25, 1.0)
        return tensor(rng, [2, 2], numbers(rng, [2, 2], values), dtype, "row")

    losses = ["mean_squared_error", "hinge_loss", "sigmoid_cross_entropy", "softmax_cross_entropy"]
    metrics = ["accuracy", "mean_absolute_error", "precision", "auc", "mean"]
    calls = [
        f"tf.losses.{rng.choice(losses)}(x, y{options(rng, weights=['x[0, 0]', 2])})",
        "tf.losses.compute_weighted_loss(x, y)",
        f"tf.metrics.{rng.choice(metrics)}(x, y)[1]",
        f"tf.metrics.{rng.choice(metrics)}(x, x)[1]",
        "tf.layers.dense(x, 2)",
        f"tf.layers.batch_normalization({rng.choice(['x', 'x[None, None]'])}, training=True)",
        f"tf.contrib.layers.batch_norm(x{options(rng, fused=[False])})",
        "tf.contrib.layers.l2_regularizer(0.5)(x)",
        f"tf.nn.{rng.choice(['moments(x, [0])', 'leaky_relu(x)', 'l2_normalize(x)'])}",
        "tf.nn.softmax_cross_entropy_with_logits_v2(x, y)",
        "tf.nn.dynamic_rnn(tf.nn.rnn_cell.GRUCell(2), x[None], dtype=x.dtype)",
    ]
    return f"""
        feeds = {{}}
        x = {operand()}
        y = {operand()}
        with tf.variable_scope("model", initializer=ramp_of(tf)):
            result = {rng.choice(calls)}
        return started(tf).run(result, feeds)
    """
