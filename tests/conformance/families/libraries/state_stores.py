"""Checkpoints, lookup tables, and the queues that runners fill."""

from writing import family, numbers, options, tensor


@family()
def saver(rng):
    arguments = options(
        rng,
        var_list=["[v]", "{'other': v}", "[v, table]"],
        max_to_keep=[None, 0, 1, 2],
        keep_checkpoint_every_n_hours=[1e-12, 5],
        pad_step_number=[True],
        save_relative_paths=[True],
        sharded=[True],
        restore_sequentially=[True],
    )
    saving = options(rng, 0.25, write_state=[False], write_meta_graph=[False])
    listing = options(rng, latest_filename=["'latest'"])
    return f"""
        v = tf.Variable([1, 2], name="v", {rng.choice(["use_resource=True", "validate_shape=False", ""])})
        table = tf.contrib.lookup.MutableHashTable(tf.int64, tf.int64, -1{options(rng, 0.3, checkpoint=[False], name=["'t'"])})
        step = tf.placeholder(tf.int64, [])
        change = [v.assign_add([1, 1]), table.insert(step, step)]
        saver, sess = tf.train.Saver(name="save"{arguments}), started(tf)
        with tempfile.TemporaryDirectory() as folder:
            paths = []
            for number in {numbers(rng, [4], range(4))}:
                sess.run(change, {{step: number}})
                paths.append(saver.save(sess, folder + "/m", number{listing}{saving}))
            state = tf.train.get_checkpoint_state(folder{listing})
            listed = list(state.all_model_checkpoint_paths) if state else []
            kept = [path for path in paths if tf.train.checkpoint_exists(path)]
            sess.run(change, {{step: 9}})
            saver.restore(sess, kept[0])
            names = [[x[len(folder):] for x in some] for some in (listed, kept, saver.last_checkpoints)]
            return names, tf.train.list_variables(kept[0]), sess.run([v, table.size()])
    """  # noqa: E501


@family()
def meta_graph(rng):
    scopes = [options(rng, import_scope=["'a'", "'b'"]) for _ in range(rng.choice([1, 2]))]
    imports = "; ".join(f"saver = tf.train.import_meta_graph(path + '.meta'{x})" for x in scopes)
    return f"""
        def model():
            v = tf.Variable(1.0, name="v", use_resource={rng.random() < 0.3})
            tf.add_to_collection("outputs", tf.cond(v > 0, lambda: v * 2, lambda: v * 3))
            return v
        def value(sess, tensor):
            try:
                return sess.run(tensor)
            except tf.errors.FailedPreconditionError:
                return "empty"
        with tempfile.TemporaryDirectory() as folder:
            with {rng.choice(["tf.Graph()", "tf.Graph()", "tf.get_default_graph()"])}.as_default():
                v, sess = model(), started(tf)
                sess.run(v.assign(4.0))
                path = tf.train.Saver().save(sess, folder + "/m")
            {rng.choice(["model()", "pass", "pass"])}
            {imports}
            sess = {rng.choice(["tf.Session()", "started(tf)"])}
            saver.restore(sess, path)
        values = [value(sess, x) for x in tf.global_variables() + tf.get_collection("outputs")]
        return [x.name for x in tf.global_variables()], values
    """


@family()
def static_table(rng):
    fills = [(numbers(rng, [n], range(5)), numbers(rng, [n])) for n in numbers(rng, [2], (1, 2))]
    return f"""
        feeds = {{}}
        keys, values = tf.placeholder(tf.int64, [None]), tf.placeholder(tf.float32, [None])
        table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(keys, values), -1)
        found = table.lookup({tensor(rng, [2, 2], numbers(rng, [2, 2], range(5)), "tf.int64")})
        sess, seen = tf.Session(), []
        for some_keys, some_values in {fills}:
            sess.run(table.initializer, {{keys: some_keys, values: some_values}})
            seen.append(sess.run([found, table.size()], feeds))
        return seen
    """


@family()
def mutable_table(rng):
    row = rng.choice([[], [2]])
    dense = rng.choice(["", ", -1, -2", ", 0, -2", ", -1, -2, initial_num_buckets=8"])
    kind = "MutableDenseHashTable" if dense else "MutableHashTable"
    given = rng.choice([row, row, row, [3]])

    def keys(count):
        return tensor(rng, [count], numbers(rng, [count], range(5)), "tf.int64")

    return f"""
        feeds = {{}}
        table = tf.contrib.lookup.{kind}(tf.int64, tf.float32, {numbers(rng, row)}{dense})
        insert = table.insert({keys(3)}, {tensor(rng, [3, *given], numbers(rng, [3, *given]))})
        remove, found = table.remove({keys(1)}), table.lookup({keys(4)})
        sess, seen = tf.Session(), []
        for op in insert, remove, insert:
            sess.run(op, feeds)
            seen.append(sess.run([found, table.size()], feeds))
        return seen
    """


@family()
def batches(rng):
    producing = f"num_epochs={rng.choice([1, 2])}, shuffle=False{options(rng, capacity=[1, 3])}"
    source = rng.choice(
        [
            f"tf.train.range_input_producer(5, {producing}).dequeue()",
            f"tf.train.slice_input_producer([[3, 1, 2], [4, 5, 6]], {producing})[0]",
            f"tf.train.input_producer([[2], [3]], [1], {producing}).dequeue()[0]",
            "tf.train.limit_epochs(tf.constant(2), 3)",
        ]
    )
    example, how = rng.choice(
        [
            ("[n, n * 2]", ""),
            ("{'b': n, 'a': [n, n]}", ""),
            ("[tf.range(n)]", ", dynamic_pad=True"),
            ("[tf.range(n)]", ", enqueue_many=True"),
            ("[tf.fill([n * 0 + 2], n)]", ", shapes=[[2]]"),
        ]
    )
    how += options(rng, capacity=[1, 4], allow_smaller_final_batch=[True])
    call = rng.choice([f"batch({example}", f"batch_join([{example}]"])
    return f"""
        n = {source}
        batch = tf.train.{call}, {rng.choice([1, 2, 3])}{how})
        total = tf.Variable(0)
        {rng.choice(["pass", "tf.add_to_collection(tf.GraphKeys.INIT_OP, total.assign(5))"])}
        count, seen = total.assign_add(1), []
        for _ in range({rng.choice([1, 2])}):
            with tf.train.{rng.choice(["MonitoredSession", "MonitoredTrainingSession"])}() as sess:
                while not sess.should_stop():
                    seen.append([sess.run(batch), sess.run(count)])
        return seen
    """
