"""Written by `generate.py libraries FILE 70 7`. Do not edit."""

# ruff: noqa
import os
import tempfile

import numpy as np
from conformance import case, generated
from running import *


@generated
def dense_0(tf):
    feeds = {}
    x = tf.constant([[[0.75, 1.5, -0.5]], [[-1.25, 0.75, -0.5]]], tf.float32)
    training = False
    layer = lambda: tf.layers.dense(
        x,
        2,
        use_bias=False,
        bias_initializer=None,
        activity_regularizer=tf.nn.l2_loss,
        bias_constraint=lambda w: tf.clip_by_value(w, -0.1, 0.2),
        name="mine",
    )
    with tf.variable_scope(
        "model", reuse=tf.AUTO_REUSE, initializer=ramp_of(tf, 1, 2), use_resource=True
    ):
        y = layer()
        y = y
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


@generated
def batch_normalization_1(tf):
    feeds = {}
    x = tf.constant([[3.0, 1.5]], tf.float32)
    training = False
    layer = lambda: tf.layers.BatchNormalization(momentum=0.5, center=False, scale=False)(
        x, training=training
    )
    with tf.variable_scope("model", reuse=None, initializer=ramp_of(tf, 1, 2), use_resource=True):
        y = layer()
        y = y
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


@generated
def contrib_batch_norm_2(tf):
    feeds = {}
    x = tf.constant(
        [
            [[[1.0, -2.0], [3.0, 1.0]], [[-0.5, -1.25], [3.0, -2.0]]],
            [[[0.25, 0.75], [-0.5, 0.25]], [[1.5, 1.5], [3.0, -1.25]]],
        ],
        tf.float32,
    )
    training = fed(tf, feeds, False, tf.bool, None)
    layer = lambda: tf.contrib.layers.batch_norm(x, decay=0.0, is_training=training)
    with tf.variable_scope("model", reuse=tf.AUTO_REUSE, initializer=ramp_of(tf, 1, 2)):
        y = layer()
        y = y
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


@generated
def fully_connected_3(tf):
    feeds = {}
    x = fed(tf, feeds, [[-0.5, 0.75], [0.75, -2.0], [-0.5, 1.5]], tf.float32, [None, 2])
    training = False
    layer = lambda: tf.contrib.layers.fully_connected(
        x,
        2,
        weights_initializer=ramp_of(tf),
        normalizer_fn=tf.contrib.layers.batch_norm,
        normalizer_params={"decay": 0.5, "scale": True},
    )
    with tf.variable_scope(
        "model", reuse=None, initializer=ramp_of(tf, 1, 2), regularizer=tf.nn.l2_loss
    ):
        y = layer()
        y = y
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


@generated
def nested_layer_4(tf):
    feeds = {}
    x = fed(tf, feeds, [[3.0, 1.5], [1.5, 1.5], [1.5, -1.25]], tf.float32, [None, 2])
    with tf.variable_scope("model", initializer=ramp_of(tf)):
        y = tf.layers.batch_normalization(x, training=True)
    sess = started(tf)
    seen = [sess.run(y, feeds), model_state(tf, sess, feeds)]
    sess.run(tf.global_variables_initializer())
    return seen, sess.run(gradients_of(tf, y, [x, *tf.trainable_variables()]), feeds)


@generated
def dropout_5(tf):
    feeds = {}
    x = fed(tf, feeds, np.ones([40, 40]), tf.float32, None)
    training = False
    y = started(tf).run(tf.nn.dropout(x, 0.5, noise_shape=[1, 40], seed=3), feeds)
    return np.unique(y), bool((y == y[:1]).all()), bool((y == y[:, :1]).all())


@generated
def contrib_defaults_6(tf):
    layers = tf.contrib.layers
    weights = tf.get_variable("w", [300, 200], initializer=layers.xavier_initializer())
    with tf.variable_scope("model", initializer=tf.ones_initializer()):
        y = layers.fully_connected(tf.eye(50), 50, None)
    regularizer = layers.l2_regularizer(-0.5)
    penalty = layers.apply_regularization(regularizer, [tf.constant([1.0, -2.0])] * 2)
    weights, y, penalty = started(tf).run([weights, y, penalty])
    return round(float(np.abs(weights).max()), 3), bool(y.std() > 0.1), penalty


@generated
def loss_7(tf):
    feeds = {}
    labels = fed(tf, feeds, [1.0, 1.0, 1.0], tf.float32, [3])
    logits = fed(tf, feeds, [0.25, 0.1, 0.5], tf.float32, None)
    weights = fed(tf, feeds, -1.0, tf.float32, [])
    loss = in_cond(
        tf,
        lambda: in_loop(
            tf,
            lambda: tf.losses.softmax_cross_entropy(
                labels, logits, reduction=tf.losses.Reduction.NONE, label_smoothing=-0.5
            ),
        ),
    )
    kept = [len(tf.losses.get_losses()), len(tf.get_collection("own"))]
    return started(tf).run([loss, gradients_of(tf, loss, [logits])], feeds), kept


@generated
def sparse_loss_8(tf):
    feeds = {}
    labels = fed(tf, feeds, [2, 2, 2], tf.int32, [None])
    logits = fed(
        tf, feeds, [[1.5, 0.25, 0.25], [3.0, 1.0, -2.0], [-2.0, 0.75, 3.0]], tf.float32, None
    )
    weights = [1.0]
    loss = tf.losses.sparse_softmax_cross_entropy(labels, logits, scope="mine")
    kept = [len(tf.losses.get_losses()), len(tf.get_collection("own"))]
    return started(tf).run([loss, gradients_of(tf, loss, [logits])], feeds), kept


@generated
def paired_metric_9(tf):
    feeds = {}
    labels = fed(tf, feeds, 0.0, tf.float32, None)
    predictions = fed(tf, feeds, [0.7, 0.7, 1.0, 0.0], tf.float32, [None])
    weights = [2.0, 1.0, 0.0, 2.0]
    value, update = tf.metrics.root_mean_squared_error(
        labels, predictions, metrics_collections=["own"]
    )
    again = tf.metrics.root_mean_squared_error(labels, predictions, metrics_collections=["own"])[1]
    sess = started(tf)
    seen = [sess.run(x, feeds) for x in (value, update, again, update, value)]
    seen.append(sess.run(tf.local_variables()))
    seen.append([x.op.name.split("/")[-2:] for x in tf.local_variables()])
    sess.run(tf.local_variables_initializer())
    return seen, sess.run(value), sess.run(update, feeds), len(tf.get_collection("own"))


@generated
def other_metric_10(tf):
    feeds = {}
    labels = tf.constant([0.0], tf.float32)
    predictions = fed(tf, feeds, [1.0, 0.9, 0.9, 0.0], tf.float32, [None])
    weights = [0.5, -1.0, 1.0, 1.0]
    value, update = tf.metrics.mean_tensor(predictions, weights=weights)
    again = in_loop(tf, lambda: tf.metrics.mean_tensor(predictions, weights=weights)[1])
    sess = started(tf)
    seen = [sess.run(x, feeds) for x in (value, update, again, update, value)]
    seen.append(sess.run(tf.local_variables()))
    seen.append([x.op.name.split("/")[-2:] for x in tf.local_variables()])
    sess.run(tf.local_variables_initializer())
    return seen, sess.run(value), sess.run(update, feeds), len(tf.get_collection("own"))


@generated
def function_11(tf):
    feeds = {}
    x = tf.constant(
        [[[-2.0, -1.25, 3.0], [1.0, 0.25, 0.75]], [[3.0, 3.0, 0.25], [0.75, 0.25, 3.0]]], tf.float32
    )
    other = fed(tf, feeds, [0.75, -2.0, -1.25], tf.float32, None)
    y = in_loop(tf, lambda: tf.nn.leaky_relu(x - other, alpha=-1.0))
    return started(tf).run([y, gradients_of(tf, y, [x, other])], feeds)


@generated
def cross_entropy_12(tf):
    feeds = {}
    x = fed(tf, feeds, [[-0.5, 0.75, -0.5], [3.0, 0.25, -1.25]], tf.float32, None)
    other = fed(tf, feeds, [[0.0, 0.5, 1.0], [0.0, 0.0, 0.5]], tf.float32, [None, None])
    y = tf.nn.softmax_cross_entropy_with_logits(labels=other, logits=x)
    return started(tf).run([y, gradients_of(tf, y, [x, other])], feeds)


@generated
def lookup_13(tf):
    feeds = {}
    x = tf.constant([[3.0, -2.0], [1.5, 1.0], [0.75, -1.25]], tf.float32)
    other = fed(tf, feeds, [3, 3, 0], tf.int32, [None])
    y = tf.nn.embedding_lookup([x], other, partition_strategy="div")
    return started(tf).run([y, gradients_of(tf, y, [x, other])], feeds)


@generated
def recurrent_14(tf):
    feeds, cells = {}, tf.nn.rnn_cell
    x = fed(
        tf,
        feeds,
        [[[1.0, -1.25], [0.75, -2.0], [-0.5, 1.5]], [[-1.25, 0.75], [-2.0, -1.25], [0.75, -1.25]]],
        tf.float32,
        [2, 3, 2],
    )
    first = cells.BasicRNNCell(2, activation="sigmoid", trainable=False)
    second = first
    with tf.variable_scope("model", initializer=ramp_of(tf)):
        results = tf.nn.bidirectional_dynamic_rnn(
            first,
            second,
            x,
            parallel_iterations=1,
            swap_memory=True,
            sequence_length=[3, 1],
            dtype=tf.float32,
        )
    total = tf.add_n([tf.reduce_sum(part) for part in tf.nest.flatten(results)])
    sess = started(tf)
    seen = sess.run([results, gradients_of(tf, total, [x])], feeds)
    return seen, model_state(tf, sess, feeds), [w.op.name for w in first.trainable_weights]


@generated
def cell_with_dropout_15(tf):
    cells = tf.nn.rnn_cell
    cell = cells.DropoutWrapper(
        cells.MultiRNNCell(
            [
                cells.BasicLSTMCell(2, activation="sigmoid"),
                cells.BasicRNNCell(2, activation="sigmoid"),
            ]
        ),
        output_keep_prob=1.0,
        seed=1,
    )
    with tf.variable_scope("model", initializer=ramp_of(tf, 0.1, 0.5)):
        results = cell(tf.ones([50, 2]), cell.zero_state(50, tf.float32))
    parts = started(tf).run(tf.nest.flatten(results))
    same_mask = np.array_equal(parts[0] == 0, parts[-1] == 0)
    return [bool((part == 0).any()) for part in parts], bool(same_mask)


@generated
def own_layer_16(tf):
    class Scale(tf.layers.Layer):
        def build(self, shape):
            self.w = self.add_weight(
                "w",
                [2],
                initializer=ramp_of(tf),
                regularizer=tf.nn.l2_loss,
                trainable=True,
                constraint=tf.nn.relu,
                use_resource=True,
            )
            self.calls = self.add_weight("calls", [], None, ramp_of(tf), trainable=False)
            self.built = True

        def call(self, x):
            self.add_update(self.calls.assign_add(1.0))
            self.add_loss(tf.reduce_sum(x), inputs=None)
            return x * self.w

    feeds = {}
    x = fed(tf, feeds, [[0.25, 1.5], [0.75, 1.0], [-2.0, 3.0]], tf.float32, [None, None])
    layer = Scale()
    y = layer(layer(x))
    sess = started(tf)
    for update in layer.updates:
        sess.run(update, feeds)
    lists = layer.trainable_weights, layer.non_trainable_weights, layer.weights
    names = [[w.op.name for w in each] for each in lists]
    losses = sorted(float(loss) for loss in sess.run(layer.losses, feeds))
    return sess.run(y, feeds), names, losses, layer.scope_name, model_state(tf, sess, feeds)


@generated
def own_cell_17(tf):
    feeds, calls = {}, tf.Variable(0, use_resource=True)

    class Adder(tf.nn.rnn_cell.RNNCell):
        state_size = output_size = 2

        def call(self, x, state):
            with tf.control_dependencies([x, state]):
                counted = calls.assign_add(1)
            with tf.control_dependencies([counted]):
                return x * state, x + state

    x, cell = (
        fed(
            tf,
            feeds,
            [[[0.75, 0.25], [1.5, 1.5], [3.0, 1.5]], [[0.75, -2.0], [-0.5, -2.0], [1.5, 3.0]]],
            tf.float32,
            [None, 3, 2],
        ),
        Adder(),
    )
    y = tf.stack(tf.nn.dynamic_rnn(cell, x, sequence_length=[3, 0], dtype=tf.float32)[0])
    sess = started(tf)
    return sess.run(y, feeds), sess.run(calls), sess.run(gradients_of(tf, y, [x]), feeds)


@generated
def other_dtype_18(tf):
    feeds = {}
    x = tf.constant([[1.0, 1.0], [1.0, 0.25]], tf.float64)
    y = fed(tf, feeds, [[0.0, 0.0], [0.0, 1.0]], tf.float64, [None, 2])
    with tf.variable_scope("model", initializer=ramp_of(tf)):
        result = tf.metrics.auc(x, y)[1]
    return started(tf).run(result, feeds)


@generated
def pipeline_19(tf):
    Dataset, feeds = tf.data.Dataset, {}
    rows = tf.constant([7, 3, 4, 4], tf.int64)
    counter = tf.Variable(np.int64(2), use_resource=False)
    d = Dataset.from_generator(lambda n: iter(range(n)), tf.int64, [], args=[tf.size(rows)])
    d = d.concatenate(d.skip(1))
    d = d.enumerate(3).map(lambda i, x: i * x)
    d = (
        d.map(lambda x: tf.range(x % 4))
        .padded_batch(3, [4], drop_remainder=True)
        .map(tf.reduce_sum)
    )
    iterator = d.make_initializable_iterator()
    element, sess, seen = iterator.get_next(), started(tf), []
    for _ in range(2):
        sess.run(iterator.initializer, feeds)
        sess.run(counter.assign_add(1))
        seen.append(drain(tf, sess, element))
    return seen


@generated
def effects_and_errors_20(tf):
    Dataset = tf.data.Dataset
    calls = tf.Variable(np.int64(0), use_resource=True)
    effect = lambda x: tf.cond(x > 1, lambda: calls.assign_add(1), lambda: calls.assign_sub(10))
    d = Dataset.range(6).map(lambda x: (effect(x), x + calls)[1])
    iterator = (Dataset.zip((d, Dataset.range(4)))).make_initializable_iterator()
    element, sess, seen = iterator.get_next(), started(tf), []
    for count in 3, 14:
        sess.run(iterator.initializer)
        for _ in range(count):
            try:
                seen.append(sess.run(element))
            except (tf.errors.InvalidArgumentError, tf.errors.OutOfRangeError) as error:
                seen.append(type(error).__name__)
    return seen, sess.run(calls)


@generated
def repeated_orders_21(tf):
    Dataset = tf.data.Dataset
    make = lambda: Dataset.range(30).shuffle(10, seed=0).batch(30)
    d = make()
    d = d.apply(tf.data.experimental.shuffle_and_repeat(1, 2))
    sess, seen = tf.Session(), []
    for _ in range(2):
        iterator = d.make_one_shot_iterator()
        for _ in range(2):
            sess.run([])
            seen += [x.tolist() for x in tf.nest.flatten(drain(tf, sess, iterator.get_next()))]
    return [seen.index(order) for order in seen]


@generated
def iterators_22(tf):
    Dataset, Iterator, feeds = tf.data.Dataset, tf.data.Iterator, {}
    rows = tf.constant([[5, 1], [1, 2], [5, 3]], tf.int64)
    one, other = [
        Iterator.from_structure(tf.int64, output_shapes=[None], shared_name="shared")
        for _ in range(2)
    ]
    handle = tf.placeholder(tf.string, [])
    element = Iterator.from_string_handle(handle, tf.int64).get_next()
    sess, seen = tf.Session(), []
    sess.run(one.make_initializer(Dataset.from_tensor_slices(rows)), feeds)
    sess.run(other.make_initializer(Dataset.range(8).batch(2)))
    for iterator in one, other, one:
        seen.append(sess.run(element, {handle: sess.run(iterator.string_handle())}))
    return seen


@generated
def function_effects_23(tf):
    v, w = [tf.Variable(start, use_resource=True) for start in (1.0, 2.0)]
    queue, log = tf.FIFOQueue(999, tf.float32, []), []
    helper = tf.function(lambda x: w.assign_add(x * 0.5), autograph=False)
    f = tf.function(
        lambda x: (
            (
                helper(x),
                tf.switch_case(
                    tf.constant(-1),
                    [
                        lambda: (
                            tf.while_loop(
                                lambda i: ((v.assign_add(w), v.assign(v * 0.5 + x), x)[-1], i < 2)[
                                    1
                                ],
                                lambda i: i + 1,
                                [0],
                            ),
                            tf.map_fn(
                                lambda x: (tf.py_func(log.append, [w * 1], []), x)[-1],
                                tf.stack([x, -x]),
                            ),
                            x,
                        )[-1],
                        lambda: (queue.enqueue(v * 1), x)[-1],
                    ],
                ),
                x,
            )[-1],
            v + w,
        )[1],
        autograph=False,
    )
    x = tf.placeholder(tf.float32, [])
    first, second = in_cond(tf, lambda: f(x)), in_loop(tf, lambda: f(-x))
    sess = started(tf)
    seen = [sess.run(y, {x: value}) for y in (first, second) for value in (1.5, -1.0)]
    return seen, sess.run([v, w, queue.size()]), sorted(map(float, log))


@generated
def function_traces_24(tf):
    feeds, traces, made = {}, [], []
    x = fed(tf, feeds, [-1.25, -2.0], tf.float32, [2])

    def body(x, scale=2.0):
        traces.append(made or made.append(tf.Variable(2.0)))
        tf.add_to_collection("inside", 1)
        return tf.convert_to_tensor(x) * scale + len(traces) + (made[0] if made else 0.0)

    f = tf.function(body, autograph=False)
    f(x)
    results = [
        tf.reduce_sum(f(np.float32([1, 2]))),
        tf.reduce_sum(f(np.float32([1, 2]))),
        tf.reduce_sum(f(np.float32([1, 2]))),
    ]
    counts = len(traces), len(tf.get_collection("inside")), len(tf.trainable_variables())
    return started(tf).run(results, feeds), counts


@generated
def nested_gradients_25(tf):
    feeds = {}
    x = fed(tf, feeds, [[-0.5, -1.0], [1.25, 1.25]], tf.float32, [None, 2])
    w = tf.Variable(0.75, use_resource=False)
    f = lambda row: tf.scan(
        lambda a, e: a * e,
        tf.reduce_sum(
            tf.map_fn(
                lambda row: tf.scan(lambda a, e: a * e, row * row[0], reverse=True),
                tf.stack([row, -row]),
            ),
            0,
        ),
        initializer=w * 1,
    )
    y = tf.map_fn(f, x) * w
    return started(tf).run([y, tf.gradients(y, [x, w])], feeds)


@generated
def sparse_gradients_26(tf):
    table = tf.Variable([[0.25, -1.25], [0.75, 0.75], [0.75, 0.75]], use_resource=True)
    index = tf.placeholder(tf.int32, [None])
    loss = tf.reduce_sum(tf.square(tf.gather_nd(tf.identity(table), index[:, None])))
    step = tf.train.MomentumOptimizer(0.1, 0.5).minimize(loss)
    sess = started(tf)
    for picked in [0], [1, 1], [2]:
        sess.run(step, {index: picked})
    return sess.run(table)


@generated
def saver_27(tf):
    v = tf.Variable([1, 2], name="v", use_resource=True)
    table = tf.contrib.lookup.MutableHashTable(tf.int64, tf.int64, -1)
    step = tf.placeholder(tf.int64, [])
    change = [v.assign_add([1, 1]), table.insert(step, step)]
    saver, sess = (
        tf.train.Saver(
            name="save",
            var_list=[v, table],
            keep_checkpoint_every_n_hours=1e-12,
            pad_step_number=True,
            save_relative_paths=True,
            sharded=True,
        ),
        started(tf),
    )
    with tempfile.TemporaryDirectory() as folder:
        paths = []
        for number in [0, 0, 3, 1]:
            sess.run(change, {step: number})
            paths.append(saver.save(sess, folder + "/m", number, write_meta_graph=False))
        state = tf.train.get_checkpoint_state(folder)
        listed = list(state.all_model_checkpoint_paths) if state else []
        kept = [path for path in paths if tf.train.checkpoint_exists(path)]
        sess.run(change, {step: 9})
        saver.restore(sess, kept[0])
        names = [
            [x[len(folder) :] for x in some] for some in (listed, kept, saver.last_checkpoints)
        ]
        return names, tf.train.list_variables(kept[0]), sess.run([v, table.size()])


@generated
def meta_graph_28(tf):
    def model():
        v = tf.Variable(1.0, name="v", use_resource=True)
        tf.add_to_collection("outputs", tf.cond(v > 0, lambda: v * 2, lambda: v * 3))
        return v

    def value(sess, tensor):
        try:
            return sess.run(tensor)
        except tf.errors.FailedPreconditionError:
            return "empty"

    with tempfile.TemporaryDirectory() as folder:
        with tf.Graph().as_default():
            v, sess = model(), started(tf)
            sess.run(v.assign(4.0))
            path = tf.train.Saver().save(sess, folder + "/m")
        model()
        saver = tf.train.import_meta_graph(path + ".meta")
        saver = tf.train.import_meta_graph(path + ".meta", import_scope="b")
        sess = tf.Session()
        saver.restore(sess, path)
    values = [value(sess, x) for x in tf.global_variables() + tf.get_collection("outputs")]
    return [x.name for x in tf.global_variables()], values


@generated
def static_table_29(tf):
    feeds = {}
    keys, values = tf.placeholder(tf.int64, [None]), tf.placeholder(tf.float32, [None])
    table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(keys, values), -1)
    found = table.lookup(fed(tf, feeds, [[0, 4], [4, 2]], tf.int64, [None, None]))
    sess, seen = tf.Session(), []
    for some_keys, some_values in [([4], [-0.5]), ([3, 4], [0.75, -2.0])]:
        sess.run(table.initializer, {keys: some_keys, values: some_values})
        seen.append(sess.run([found, table.size()], feeds))
    return seen


@generated
def mutable_table_30(tf):
    feeds = {}
    table = tf.contrib.lookup.MutableDenseHashTable(tf.int64, tf.float32, [0.25, 0.75], -1, -2)
    insert = table.insert(
        fed(tf, feeds, [0, 4, 1], tf.int64, [None]),
        tf.constant([[1.5, 1.0], [-0.5, 0.75], [-1.25, 0.25]], tf.float32),
    )
    remove, found = (
        table.remove(fed(tf, feeds, [3], tf.int64, [1])),
        table.lookup(tf.constant([3, 0, 3, 4], tf.int64)),
    )
    sess, seen = tf.Session(), []
    for op in insert, remove, insert:
        sess.run(op, feeds)
        seen.append(sess.run([found, table.size()], feeds))
    return seen


@generated
def batches_31(tf):
    n = tf.train.limit_epochs(tf.constant(2), 3)
    batch = tf.train.batch_join(
        [[tf.range(n)]], 1, dynamic_pad=True, allow_smaller_final_batch=True
    )
    total = tf.Variable(0)
    tf.add_to_collection(tf.GraphKeys.INIT_OP, total.assign(5))
    count, seen = total.assign_add(1), []
    for _ in range(2):
        with tf.train.MonitoredTrainingSession() as sess:
            while not sess.should_stop():
                seen.append([sess.run(batch), sess.run(count)])
    return seen


@generated
def training_32(tf):
    feeds, step = {}, tf.train.get_or_create_global_step()
    a = tf.Variable([[1.0, 2.0], [0.5, -1.0], [3.0, 0.25]], name="a")
    b = tf.Variable(1.5, name="b")
    x = fed(tf, feeds, [1.5, 1.0], tf.float32, [None])
    rows = fed(tf, feeds, [1], tf.int32, None)
    optimizer = tf.train.GradientDescentOptimizer(
        tf.train.exponential_decay(0.5, step, 2, 0.5), use_locking=True, name="mine"
    )

    def train():
        loss = tf.reduce_sum(tf.gather(a, rows) * x)
        done = optimizer.minimize(
            loss,
            gate_gradients=optimizer.GATE_GRAPH,
            aggregation_method=2,
            name="train",
            grad_loss=2 * tf.ones_like(loss),
        )
        with tf.control_dependencies([done]):
            return tf.constant(1.0)

    first, second = in_cond(tf, lambda: in_cond(tf, lambda: train())), train()
    sess = started(tf)
    for each in first, second, first:
        sess.run(each, feeds)
    seen = model_state(tf, sess, feeds)
    sess.run(tf.variables_initializer(optimizer.variables()))
    sess.run(second, feeds)
    return seen, model_state(tf, sess, feeds), optimizer.get_slot_names()


@generated
def schedule_33(tf):
    step = tf.placeholder(tf.int64, [])
    rate = tf.train.piecewise_constant(step, [5, 2], [1.0, 0.5, 0.1])
    sess = tf.Session()
    return [sess.run(rate, {step: n}) for n in (0, 2, 3, 4, 5, 8, 9)]


@generated
def summary_34(tf):
    feeds = {}
    with tf.name_scope("outer"):
        a = tf.summary.scalar("a b/c", fed(tf, feeds, [-0.5], tf.float32, [1]))
    b = tf.summary.histogram(
        "loss",
        fed(tf, feeds, [[0.25, -2.0], [-2.0, 1.0], [-1.25, 1.5]], tf.float32, None),
        collections=[],
    )
    merged = tf.summary.merge([a, b])
    return tf.Session().run([a, b, [] if merged is None else merged], feeds)


@generated
def dense_35(tf):
    feeds = {}
    x = tf.constant([[-2.0, -2.0, -0.5], [-1.25, 1.0, -1.25]], tf.float32)
    training = False
    layer = lambda: tf.layers.Dense(
        2,
        use_bias=False,
        bias_regularizer=tf.contrib.layers.l1_regularizer(0.5),
        activity_regularizer=tf.contrib.layers.l2_regularizer(0.0),
    )(x)
    with tf.variable_scope(
        "model", reuse=None, initializer=ramp_of(tf, 1, 2), regularizer=tf.nn.l2_loss
    ):
        y = layer()
        y = y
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


@generated
def batch_normalization_36(tf):
    feeds = {}
    x = tf.constant([[3.0, 0.25], [0.75, 0.25], [1.0, 1.0]], tf.float32)
    training = fed(tf, feeds, False, tf.bool, None)
    layer = lambda: tf.layers.BatchNormalization(
        momentum=0.0,
        center=False,
        scale=False,
        moving_mean_initializer=ramp_of(tf, 0.5, 1.5),
        moving_variance_initializer=tf.ones_initializer(),
    )(x, training=training)
    with tf.variable_scope("model", reuse=None, initializer=ramp_of(tf, 1, 2)):
        y = layer()
        y = y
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


@generated
def contrib_batch_norm_37(tf):
    feeds = {}
    x = fed(
        tf,
        feeds,
        [[[1.0, -1.25], [3.0, 0.25], [-0.5, -2.0]], [[0.75, 0.75], [0.75, 1.0], [-2.0, -2.0]]],
        tf.float32,
        [None, 3, 2],
    )
    training = False
    layer = lambda: tf.contrib.layers.batch_norm(
        x, decay=0.0, is_training=training, scale=True, activation_fn=tf.nn.relu
    )
    with tf.variable_scope("model", reuse=None, initializer=ramp_of(tf, 1, 2)):
        y = layer()
        y = y + layer()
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


@generated
def fully_connected_38(tf):
    feeds = {}
    x = fed(
        tf,
        feeds,
        [[[-0.5, 0.25, 1.0], [3.0, -0.5, -0.5]], [[-2.0, 0.25, -0.5], [3.0, -1.25, -1.25]]],
        tf.float32,
        [None, 2, 3],
    )
    training = False
    layer = lambda: tf.contrib.layers.fully_connected(
        x,
        2,
        weights_initializer=ramp_of(tf),
        biases_initializer=ramp_of(tf),
        biases_regularizer=tf.contrib.layers.l2_regularizer(0.25),
        scope="mine",
    )
    with tf.variable_scope("model", reuse=None, initializer=ramp_of(tf, 1, 2)):
        y = layer()
        y = y + layer()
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


@generated
def nested_layer_39(tf):
    feeds = {}
    x = tf.constant([[[-2.0, -2.0], [1.0, 3.0]], [[3.0, 0.25], [-0.5, -2.0]]], tf.float32)
    with tf.variable_scope("model", initializer=ramp_of(tf)):
        y = in_loop(
            tf,
            lambda: in_cond(
                tf, lambda: tf.contrib.layers.fully_connected(x, 2, weights_initializer=ramp_of(tf))
            ),
        )
    sess = started(tf)
    seen = [sess.run(y, feeds), model_state(tf, sess, feeds)]
    sess.run(tf.global_variables_initializer())
    return seen, sess.run(gradients_of(tf, y, [x, *tf.trainable_variables()]), feeds)


@generated
def dropout_40(tf):
    feeds = {}
    x = fed(tf, feeds, np.ones([40, 40]), tf.float32, [None, 40])
    training = fed(tf, feeds, False, tf.bool, None)
    y = started(tf).run(
        in_cond(
            tf, lambda: in_cond(tf, lambda: tf.nn.dropout(x, rate=0.5, noise_shape=[40, 1], seed=3))
        ),
        feeds,
    )
    return np.unique(y), bool((y == y[:1]).all()), bool((y == y[:, :1]).all())


@generated
def contrib_defaults_41(tf):
    layers = tf.contrib.layers
    weights = tf.get_variable("w", [300, 200], initializer=layers.xavier_initializer())
    with tf.variable_scope("model", initializer=tf.ones_initializer()):
        y = layers.fully_connected(tf.eye(50), 50, None)
    regularizer = layers.l2_regularizer(1)
    penalty = layers.apply_regularization(regularizer, [tf.constant([1.0, -2.0])] * 2)
    weights, y, penalty = started(tf).run([weights, y, penalty])
    return round(float(np.abs(weights).max()), 3), bool(y.std() > 0.1), penalty


@generated
def loss_42(tf):
    feeds = {}
    labels = fed(
        tf,
        feeds,
        [[[0.0, 0.0], [1.0, 0.0]], [[0.5, 0.0], [0.0, 1.0]]],
        tf.float32,
        [None, None, None],
    )
    logits = tf.constant([[[0.1, 0.5], [0.9, 0.7]], [[0.9, 0.5], [0.5, 0.25]]], tf.float32)
    weights = [[[2.0, 1.0], [-1.0, 0.5]], [[2.0, -1.0], [2.0, 2.0]]]
    loss = in_cond(
        tf,
        lambda: tf.losses.absolute_difference(
            labels, logits, weights=weights, reduction=tf.losses.Reduction.SUM
        ),
    )
    kept = [len(tf.losses.get_losses()), len(tf.get_collection("own"))]
    return started(tf).run([loss, gradients_of(tf, loss, [logits])], feeds), kept


@generated
def sparse_loss_43(tf):
    feeds = {}
    labels = fed(tf, feeds, [[0, 1, 2], [2, 0, 2]], tf.int32, [None, 3])
    logits = fed(
        tf,
        feeds,
        [
            [[-2.0, -2.0, -0.5], [-2.0, -1.25, -2.0], [-1.25, 1.0, 0.25]],
            [[-1.25, 1.5, -1.25], [0.25, 0.25, 0.25], [-1.25, -2.0, -2.0]],
        ],
        tf.float32,
        [2, 3, 3],
    )
    weights = [[0.0]]
    loss = in_loop(
        tf,
        lambda: tf.losses.sparse_softmax_cross_entropy(
            labels, logits, weights=weights, reduction=tf.losses.Reduction.MEAN
        ),
    )
    kept = [len(tf.losses.get_losses()), len(tf.get_collection("own"))]
    return started(tf).run([loss, gradients_of(tf, loss, [logits])], feeds), kept


@generated
def paired_metric_44(tf):
    feeds = {}
    labels = tf.constant([[0.0, 1.0], [1.0, 1.0]], tf.float32)
    predictions = fed(tf, feeds, [[1.0, 0.25], [0.25, 1.0]], tf.float32, None)
    weights = [[0.0], [1.0]]
    value, update = tf.metrics.true_positives(
        labels, predictions, weights=weights, updates_collections=["own"]
    )
    again = tf.metrics.true_positives(
        labels, predictions, weights=weights, updates_collections=["own"]
    )[1]
    sess = started(tf)
    seen = [sess.run(x, feeds) for x in (value, update, again, update, value)]
    seen.append(sess.run(tf.local_variables()))
    seen.append([x.op.name.split("/")[-2:] for x in tf.local_variables()])
    sess.run(tf.local_variables_initializer())
    return seen, sess.run(value), sess.run(update, feeds), len(tf.get_collection("own"))


@generated
def other_metric_45(tf):
    feeds = {}
    labels = fed(tf, feeds, [0.0, 1.0], tf.float32, [None])
    predictions = fed(tf, feeds, [[0.5, 0.7], [0.25, 1.0]], tf.float32, None)
    weights = fed(tf, feeds, [[0.0, 0.0], [2.0, -1.0]], tf.float32, [None, None])
    value, update = tf.metrics.percentage_below(predictions, 0.5)
    again = tf.metrics.percentage_below(predictions, 0.5)[1]
    sess = started(tf)
    seen = [sess.run(x, feeds) for x in (value, update, again, update, value)]
    seen.append(sess.run(tf.local_variables()))
    seen.append([x.op.name.split("/")[-2:] for x in tf.local_variables()])
    sess.run(tf.local_variables_initializer())
    return seen, sess.run(value), sess.run(update, feeds), len(tf.get_collection("own"))


@generated
def function_46(tf):
    feeds = {}
    x = fed(
        tf,
        feeds,
        [[[0.25, -0.5, 1.0], [3.0, 0.25, 0.25]], [[0.75, 0.75, -0.5], [-0.5, 0.25, 1.0]]],
        tf.float32,
        [None, None, None],
    )
    other = fed(tf, feeds, [[1.0, -0.5, 3.0]], tf.float32, [None, None])
    y = tf.nn.softmax(x, dim=-2)
    return started(tf).run([y, gradients_of(tf, y, [x, other])], feeds)


@generated
def cross_entropy_47(tf):
    feeds = {}
    x = fed(tf, feeds, [[0.75, 0.75, 1.5], [0.75, 0.25, -1.25]], tf.float32, [2, 3])
    other = fed(tf, feeds, [[0.5, 0.0, 0.0], [0.5, 0.0, 0.0]], tf.float32, [None, 3])
    y = tf.nn.softmax_cross_entropy_with_logits_v2(other, x)
    return started(tf).run([y, gradients_of(tf, y, [x, other])], feeds)


@generated
def lookup_48(tf):
    feeds = {}
    right = tf.nn.in_top_k(
        fed(tf, feeds, [[-2.0, -0.5, 0.75], [1.5, -2.0, 0.25], [1.5, 1.5, 0.25]], tf.float32, None),
        fed(tf, feeds, [[-1, 0], [0, 3]], tf.int32, None),
        1,
    )
    return started(tf).run(right, feeds)


@generated
def recurrent_49(tf):
    feeds, cells = {}, tf.nn.rnn_cell
    x = tf.constant(
        [[[0.75, 1.5], [3.0, 3.0], [-2.0, 1.5]], [[-0.5, 1.0], [-2.0, 1.5], [3.0, -1.25]]],
        tf.float32,
    )
    first = cells.BasicLSTMCell(2, name="mine")
    second = first
    with tf.variable_scope("model", initializer=ramp_of(tf)):
        results = tf.nn.dynamic_rnn(
            first, x, scope="own", sequence_length=tf.constant([2], tf.int64), dtype=tf.float32
        )
    total = tf.add_n([tf.reduce_sum(part) for part in tf.nest.flatten(results)])
    sess = started(tf)
    seen = sess.run([results, gradients_of(tf, total, [x])], feeds)
    return seen, model_state(tf, sess, feeds), [w.op.name for w in first.trainable_weights]


@generated
def cell_with_dropout_50(tf):
    cells = tf.nn.rnn_cell
    cell = cells.DropoutWrapper(cells.BasicLSTMCell(2, dtype=tf.float32), seed=1)
    with tf.variable_scope("model", initializer=ramp_of(tf, 0.1, 0.5)):
        results = cell(tf.ones([50, 2]), cell.zero_state(50, tf.float32))
    parts = started(tf).run(tf.nest.flatten(results))
    same_mask = np.array_equal(parts[0] == 0, parts[-1] == 0)
    return [bool((part == 0).any()) for part in parts], bool(same_mask)


@generated
def own_layer_51(tf):
    class Scale(tf.layers.Layer):
        def build(self, shape):
            self.w = self.add_weight("w", [2], initializer=ramp_of(tf), regularizer=tf.nn.l2_loss)
            self.calls = self.add_weight("calls", [], None, ramp_of(tf), trainable=False)
            self.built = True

        def call(self, x):
            self.add_update(self.calls.assign_add(1.0))
            self.add_loss(tf.reduce_sum(x), inputs=True)
            return x * self.w

    feeds = {}
    x = fed(tf, feeds, [[-0.5, -1.25], [1.0, -0.5], [1.5, 3.0]], tf.float32, None)
    layer = Scale(trainable=False)
    y = layer.apply(x)
    sess = started(tf)
    for update in layer.updates:
        sess.run(update, feeds)
    lists = layer.trainable_weights, layer.non_trainable_weights, layer.weights
    names = [[w.op.name for w in each] for each in lists]
    losses = sorted(float(loss) for loss in sess.run(layer.losses, feeds))
    return sess.run(y, feeds), names, losses, layer.scope_name, model_state(tf, sess, feeds)


@generated
def own_cell_52(tf):
    feeds, calls = {}, tf.Variable(0, use_resource=True)

    class Adder(tf.nn.rnn_cell.RNNCell):
        state_size = output_size = 2

        def call(self, x, state):
            with tf.control_dependencies([x, state]):
                counted = calls.assign_add(1)
            with tf.control_dependencies([counted]):
                return x * state, x + state

    x, cell = (
        fed(
            tf,
            feeds,
            [[[0.75, 0.75], [-2.0, 1.0], [-2.0, -0.5]], [[0.75, 1.5], [0.25, 1.5], [1.5, 1.5]]],
            tf.float32,
            [2, 3, 2],
        ),
        Adder(),
    )
    y = in_loop(
        tf, lambda: tf.stack(tf.nn.bidirectional_dynamic_rnn(cell, cell, x, dtype=tf.float32)[0])
    )
    sess = started(tf)
    return sess.run(y, feeds), sess.run(calls), sess.run(gradients_of(tf, y, [x]), feeds)


@generated
def other_dtype_53(tf):
    feeds = {}
    x = fed(tf, feeds, [[0.25, 1.0], [1.0, 0.25]], tf.float64, [2, 2])
    y = fed(tf, feeds, [[1.0, 0.25], [0.25, 0.0]], tf.float32, [2, 2])
    with tf.variable_scope("model", initializer=ramp_of(tf)):
        result = tf.layers.dense(x, 2)
    return started(tf).run(result, feeds)


@generated
def pipeline_54(tf):
    Dataset, feeds = tf.data.Dataset, {}
    rows = tf.constant([5, 7, 8, 3], tf.int64)
    counter = tf.Variable(np.int64(2), use_resource=True)
    d = Dataset.range(9, 0, -2)
    d = d.cache()
    iterator = d.make_initializable_iterator()
    element, sess, seen = iterator.get_next(), started(tf), []
    for _ in range(2):
        sess.run(iterator.initializer, feeds)
        sess.run(counter.assign_add(1))
        seen.append(drain(tf, sess, element))
    return seen


@generated
def effects_and_errors_55(tf):
    Dataset = tf.data.Dataset
    calls = tf.Variable(np.int64(0), use_resource=True)
    effect = lambda x: tf.while_loop(
        lambda i: i < x, lambda i: (calls.assign_add(i), i + 1)[1], [x * 0]
    )
    d = Dataset.range(6).filter(lambda x: (effect(x), x > 0)[1])
    iterator = (d.take(9).batch(2)).make_initializable_iterator()
    element, sess, seen = iterator.get_next(), started(tf), []
    for count in 3, 14:
        sess.run(iterator.initializer)
        for _ in range(count):
            try:
                seen.append(sess.run(element))
            except (tf.errors.InvalidArgumentError, tf.errors.OutOfRangeError) as error:
                seen.append(type(error).__name__)
    return seen, sess.run(calls)


@generated
def repeated_orders_56(tf):
    Dataset = tf.data.Dataset
    make = lambda: Dataset.range(30).shuffle(50, reshuffle_each_iteration=True).batch(30)
    d = make()
    d = Dataset.zip((d, d)).repeat(2)
    sess, seen = tf.Session(), []
    for _ in range(2):
        iterator = d.make_initializable_iterator()
        for _ in range(2):
            sess.run(iterator.initializer)
            seen += [x.tolist() for x in tf.nest.flatten(drain(tf, sess, iterator.get_next()))]
    return [seen.index(order) for order in seen]


@generated
def iterators_57(tf):
    Dataset, Iterator, feeds = tf.data.Dataset, tf.data.Iterator, {}
    rows = fed(tf, feeds, [[5, 4], [8, 0], [1, 0]], tf.int64, [None, 2])
    one, other = [Iterator.from_structure(tf.int64, shared_name="shared") for _ in range(2)]
    handle = tf.placeholder(tf.string, [])
    element = Iterator.from_string_handle(handle, tf.int64).get_next()
    sess, seen = tf.Session(), []
    sess.run(one.make_initializer(Dataset.from_tensor_slices(rows)), feeds)
    sess.run(other.make_initializer(Dataset.range(8).batch(2)))
    for iterator in one, other, one:
        seen.append(sess.run(element, {handle: sess.run(iterator.string_handle())}))
    return seen


@generated
def function_effects_58(tf):
    v, w = [tf.Variable(start, use_resource=True) for start in (1.0, 2.0)]
    queue, log = tf.FIFOQueue(999, tf.float32, []), []
    helper = tf.function(lambda x: w.assign_add(x * 0.5), autograph=False)
    f = tf.function(lambda x: ((w.assign(w - v * 0.25), x)[-1], v + w)[1], autograph=False)
    x = tf.placeholder(tf.float32, [])
    first, second = in_cond(tf, lambda: f(x)), in_cond(tf, lambda: f(-x))
    sess = started(tf)
    seen = [sess.run(y, {x: value}) for y in (first, second) for value in (1.5, -1.0)]
    return seen, sess.run([v, w, queue.size()]), sorted(map(float, log))


@generated
def function_traces_59(tf):
    feeds, traces, made = {}, [], []
    x = fed(tf, feeds, [-1.25, 1.5], tf.float32, [2])

    def body(x, scale=2.0):
        traces.append(made or made.append(tf.Variable(2.0)))
        tf.add_to_collection("inside", 1)
        return tf.convert_to_tensor(x) * scale + len(traces) + (made[0] if made else 0.0)

    f = tf.function(body, autograph=False, input_signature=[tf.TensorSpec([None])])
    f(x)
    results = [
        in_cond(tf, lambda: tf.reduce_sum(f(x=x))),
        tf.reduce_sum(f(x)),
        in_loop(tf, lambda: in_loop(tf, lambda: tf.reduce_sum(f(x)))),
    ]
    counts = len(traces), len(tf.get_collection("inside")), len(tf.trainable_variables())
    return started(tf).run(results, feeds), counts


@generated
def nested_gradients_60(tf):
    feeds = {}
    x = fed(tf, feeds, [[0.5, -1.0], [-0.5, 0.5]], tf.float32, [None, 2])
    w = tf.Variable(0.75, use_resource=False)
    f = lambda row: tf.cond(
        row[0] > 0,
        lambda: tf.case([(row[1] > 0, lambda: row * row[0])], lambda: tf.tanh(row)),
        lambda: tf.cond(row[0] > 0, lambda: row * row[0], lambda: tf.tanh(row)),
    )
    y = tf.map_fn(f, x) * w
    return started(tf).run([y, tf.gradients(y, [x, w])], feeds)


@generated
def sparse_gradients_61(tf):
    table = tf.Variable([[-1.25, 1.0], [3.0, 1.5], [-0.5, 3.0]], use_resource=False)
    index = tf.placeholder(tf.int32, [None])
    loss = in_loop(
        tf,
        lambda: tf.reduce_sum(
            tf.square(tf.gather(tf.cond(index[0] > 0, table.read_value, lambda: table * 2), index))
        ),
    )
    step = tf.train.MomentumOptimizer(0.1, 0.5).minimize(loss)
    sess = started(tf)
    for picked in [0], [1, 1], [2]:
        sess.run(step, {index: picked})
    return sess.run(table)


@generated
def saver_62(tf):
    v = tf.Variable(
        [1, 2],
        name="v",
    )
    table = tf.contrib.lookup.MutableHashTable(tf.int64, tf.int64, -1, checkpoint=False)
    step = tf.placeholder(tf.int64, [])
    change = [v.assign_add([1, 1]), table.insert(step, step)]
    saver, sess = (
        tf.train.Saver(
            name="save",
            var_list=[v],
            max_to_keep=None,
            pad_step_number=True,
            sharded=True,
            restore_sequentially=True,
        ),
        started(tf),
    )
    with tempfile.TemporaryDirectory() as folder:
        paths = []
        for number in [1, 3, 0, 2]:
            sess.run(change, {step: number})
            paths.append(saver.save(sess, folder + "/m", number, latest_filename="latest"))
        state = tf.train.get_checkpoint_state(folder, latest_filename="latest")
        listed = list(state.all_model_checkpoint_paths) if state else []
        kept = [path for path in paths if tf.train.checkpoint_exists(path)]
        sess.run(change, {step: 9})
        saver.restore(sess, kept[0])
        names = [
            [x[len(folder) :] for x in some] for some in (listed, kept, saver.last_checkpoints)
        ]
        return names, tf.train.list_variables(kept[0]), sess.run([v, table.size()])


@generated
def meta_graph_63(tf):
    def model():
        v = tf.Variable(1.0, name="v", use_resource=True)
        tf.add_to_collection("outputs", tf.cond(v > 0, lambda: v * 2, lambda: v * 3))
        return v

    def value(sess, tensor):
        try:
            return sess.run(tensor)
        except tf.errors.FailedPreconditionError:
            return "empty"

    with tempfile.TemporaryDirectory() as folder:
        with tf.Graph().as_default():
            v, sess = model(), started(tf)
            sess.run(v.assign(4.0))
            path = tf.train.Saver().save(sess, folder + "/m")
        pass
        saver = tf.train.import_meta_graph(path + ".meta", import_scope="a")
        sess = tf.Session()
        saver.restore(sess, path)
    values = [value(sess, x) for x in tf.global_variables() + tf.get_collection("outputs")]
    return [x.name for x in tf.global_variables()], values


@generated
def static_table_64(tf):
    feeds = {}
    keys, values = tf.placeholder(tf.int64, [None]), tf.placeholder(tf.float32, [None])
    table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(keys, values), -1)
    found = table.lookup(fed(tf, feeds, [[2, 4], [2, 2]], tf.int64, [None, None]))
    sess, seen = tf.Session(), []
    for some_keys, some_values in [([2, 3], [1.5, 0.25]), ([1], [-2.0])]:
        sess.run(table.initializer, {keys: some_keys, values: some_values})
        seen.append(sess.run([found, table.size()], feeds))
    return seen


@generated
def mutable_table_65(tf):
    feeds = {}
    table = tf.contrib.lookup.MutableHashTable(tf.int64, tf.float32, [3.0, 3.0])
    insert = table.insert(
        tf.constant([0, 1, 4], tf.int64),
        fed(tf, feeds, [[0.25, 3.0], [0.75, -1.25], [0.75, 0.25]], tf.float32, None),
    )
    remove, found = (
        table.remove(fed(tf, feeds, [2], tf.int64, [None])),
        table.lookup(fed(tf, feeds, [0, 3, 2, 3], tf.int64, [4])),
    )
    sess, seen = tf.Session(), []
    for op in insert, remove, insert:
        sess.run(op, feeds)
        seen.append(sess.run([found, table.size()], feeds))
    return seen


@generated
def batches_66(tf):
    n = tf.train.limit_epochs(tf.constant(2), 3)
    batch = tf.train.batch(
        [tf.fill([n * 0 + 2], n)], 2, shapes=[[2]], capacity=1, allow_smaller_final_batch=True
    )
    total = tf.Variable(0)
    tf.add_to_collection(tf.GraphKeys.INIT_OP, total.assign(5))
    count, seen = total.assign_add(1), []
    for _ in range(1):
        with tf.train.MonitoredTrainingSession() as sess:
            while not sess.should_stop():
                seen.append([sess.run(batch), sess.run(count)])
    return seen


@generated
def training_67(tf):
    feeds, step = {}, tf.train.get_or_create_global_step()
    a = tf.Variable(
        [[1.0, 2.0], [0.5, -1.0], [3.0, 0.25]],
        name="a",
        use_resource=True,
        constraint=lambda w: tf.minimum(w, 1.0),
    )
    b = tf.Variable(1.5, name="b", use_resource=True)
    x = tf.constant([-0.5, 0.25], tf.float32)
    rows = fed(tf, feeds, [[0], [2]], tf.int32, None)
    optimizer = tf.train.AdamOptimizer(
        tf.train.exponential_decay(0.5, step, 2, 0.5), beta2=0.75, epsilon=0.1, use_locking=True
    )

    def train():
        loss = tf.reduce_sum(tf.gather(a, rows) * x)
        done = optimizer.minimize(
            loss, gate_gradients=optimizer.GATE_GRAPH, var_list={"a": a}, aggregation_method=2
        )
        with tf.control_dependencies([done]):
            return tf.constant(1.0)

    first, second = in_cond(tf, lambda: train()), train()
    sess = started(tf)
    for each in first, second, first:
        sess.run(each, feeds)
    seen = model_state(tf, sess, feeds)
    sess.run(tf.variables_initializer(optimizer.variables()))
    sess.run(second, feeds)
    return seen, model_state(tf, sess, feeds), optimizer.get_slot_names()


@generated
def schedule_68(tf):
    step = tf.placeholder(tf.int64, None)
    rate = in_cond(
        tf,
        lambda: in_cond(
            tf, lambda: tf.to_float(tf.train.inverse_time_decay(0.5, step, 3, 0.9, staircase=True))
        ),
    )
    sess = tf.Session()
    return [sess.run(rate, {step: n}) for n in (0, 2, 3, 4, 5, 8, 9)]


@generated
def summary_69(tf):
    feeds = {}
    with tf.name_scope(None):
        a = tf.summary.scalar("/top", fed(tf, feeds, -2.0, tf.float32, []))
    b = tf.summary.histogram(
        "/top", fed(tf, feeds, [-0.5, -2.0, 0.25, -1.25, 0.25], tf.float32, [None])
    )
    merged = tf.summary.merge_all(scope="outer")
    return tf.Session().run([a, b, [] if merged is None else merged], feeds)
