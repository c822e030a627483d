"""Pipelines of tf.data."""

from writing import family, numbers, options, tensor

SOURCES = [
    "Dataset.range(7)",
    "Dataset.range(9, 0, -2)",
    "Dataset.from_tensor_slices(rows)",
    "Dataset.from_tensors(counter.read_value()).repeat(3)",
    "Dataset.from_generator(lambda n: iter(range(n)), tf.int64, [], args=[tf.size(rows)])",
]
AUTOTUNE = "tf.data.experimental.AUTOTUNE"


def _stage(rng):
    """A transformation that takes int64 scalars and gives int64 scalars."""
    n = rng.choice([1, 2, 3, "tf.size(rows, out_type=tf.int64) - 2"])
    whole = options(rng, drop_remainder=[True, "tf.constant(True)"])
    shape = rng.choice(["[-1]", "[None]", "[4]", "tf.constant([-1], tf.int64)"])
    padding = options(rng, padding_values=["tf.constant(7, tf.int64)", "np.int64(5)"])
    blocks = options(rng, block_length=[2, 3], num_parallel_calls=[1, AUTOTUNE])
    return rng.choice(
        [
            f"d.take({rng.choice([n, -1, 5])})",
            f"d.skip({n})",
            f"d.repeat({n})",
            f"d.shard({rng.choice([2, 3])}, {rng.choice([0, 1, 1, 2])})",
            f"d.batch({n}{whole}).map(tf.reduce_sum)",
            f"d.batch({n}{whole}).apply(tf.data.experimental.unbatch())",
            f"d.apply(tf.data.experimental.map_and_batch(lambda x: x + 1, 2{whole}))"
            ".map(tf.reduce_prod)",
            f"d.map(lambda x: tf.range(x % 4)).padded_batch({n}, {shape}{padding}{whole})"
            ".map(tf.reduce_sum)",
            f"d.map(lambda x: x * 2{options(rng, num_parallel_calls=[2, AUTOTUNE])})",
            "d.map(lambda x: tf.cond(x > 2, lambda: x - 3, lambda: x * x))",
            "d.filter(lambda x: x % 3 > 0)",
            "d.flat_map(lambda x: Dataset.range(x % 3))",
            f"d.interleave(lambda x: Dataset.from_tensors(x).repeat(x % 4), {n}{blocks})",
            f"d.enumerate({n}).map(lambda i, x: i * x)",
            "d.concatenate(d.skip(1))",
            "Dataset.zip({'b': d, 'a': d.skip(1)}).map(lambda x: x['a'] * 3 + x['b'])",
            "d.cache()",
            "d.flat_map(lambda x: Dataset.range(x % 3).cache()).repeat(2)",
            "d.interleave(lambda x: Dataset.from_tensors(x).cache(), 2)",
            f"d.prefetch({rng.choice([1, AUTOTUNE])})",
            f"d.shuffle(1{options(rng, seed=[0, 4])})",
        ]
    )


@family()
def pipeline(rng):
    stages = "; ".join(f"d = {_stage(rng)}" for _ in range(rng.randint(1, 4)))
    return f"""
        Dataset, feeds = tf.data.Dataset, {{}}
        rows = {tensor(rng, [4], numbers(rng, [4], range(9)), "tf.int64", "rank")}
        counter = tf.Variable(np.int64(2), use_resource={rng.random() < 0.5})
        d = {rng.choice(SOURCES)}; {stages}
        iterator = d.make_initializable_iterator()
        element, sess, seen = iterator.get_next(), started(tf), []
        for _ in range(2):
            sess.run(iterator.initializer, feeds)
            sess.run(counter.assign_add(1))
            seen.append(drain(tf, sess, element))
        return seen
    """


@family()
def effects_and_errors(rng):
    """Stages that read ahead on threads are left out, since their timing decides the count."""
    effect = rng.choice(
        [
            "calls.assign_add(1)",
            "tf.cond(x > 1, lambda: calls.assign_add(1), lambda: calls.assign_sub(10))",
            "tf.while_loop(lambda i: i < x, lambda i: (calls.assign_add(i), i + 1)[1], [x * 0])",
            "tf.assert_none_equal(x, np.int64(2))",
            "tf.check_numerics(1 / tf.cast(x - 3, tf.float32), 'zero')",
        ]
    )
    user = rng.choice(
        [
            "map(lambda x: (effect(x), x + calls)[1])",
            "filter(lambda x: (effect(x), x > 0)[1])",
            "flat_map(lambda x: (effect(x), Dataset.range(x % 3))[1])",
        ]
    )
    stages = [
        "d.take(3)", "d.skip(3)", "d.shard(2, 1)", "d.repeat(2)", "d.cache().repeat(2)",
        "d.cache().take(2).repeat(2)", "d.concatenate(d)", "Dataset.zip((d, Dataset.range(4)))",
        "Dataset.zip((Dataset.range(3), d))", "d.take(9).batch(2)", "d.shuffle(1)",
    ]  # fmt: skip
    if "calls" not in effect:
        stages += ["d.batch(2)", "d.batch(3, True)"]
    return f"""
        Dataset = tf.data.Dataset
        calls = tf.Variable(np.int64(0), use_resource=True)
        effect = lambda x: {effect}
        d = Dataset.range(6).{user}
        iterator = ({rng.choice(stages)}).make_initializable_iterator()
        element, sess, seen = iterator.get_next(), started(tf), []
        for count in 3, 14:
            sess.run(iterator.initializer)
            for _ in range(count):
                try:
                    seen.append(sess.run(element))
                except (tf.errors.InvalidArgumentError, tf.errors.OutOfRangeError) as error:
                    seen.append(type(error).__name__)
        return seen, sess.run(calls)
    """


@family()
def repeated_orders(rng):
    """Each program returns which of its random orders are equal, and not the orders."""
    arguments = options(rng, 0.5, seed=[0, 3], reshuffle_each_iteration=[True, False])
    random = rng.choice(
        [f"Dataset.range(30).shuffle({size}{arguments}).batch(30)" for size in (10, 30, 50)]
        + [f"Dataset.range(30).shuffle(30{arguments}).repeat(2).batch(30)"]
        + [f"Dataset.range(1).map(lambda _: tf.random_uniform([9]{options(rng, 0.5, seed=[3])}))"]
    )
    uses = [
        "d", "d.repeat(2)", "d.concatenate(d)", "d.concatenate(make())", "d.cache().repeat(2)",
        "Dataset.zip((d, d)).repeat(2)", "Dataset.zip((d.repeat(2), make().repeat(2)))",
        "Dataset.zip((d.map(tf.identity), d.repeat(2))).repeat(2)",
        "Dataset.range(2).flat_map(lambda _: make()).repeat(2)",
        "d.apply(tf.data.experimental.shuffle_and_repeat(1, 2))",
        "Dataset.range(3).interleave(lambda _: make(), 2)",
    ]  # fmt: skip
    is_one_shot = rng.random() < 0.4
    return f"""
        Dataset = tf.data.Dataset
        make = lambda: {random}
        d = make()
        d = {rng.choice(uses)}
        sess, seen = tf.Session(), []
        for _ in range(2):
            iterator = d.make_{"one_shot" if is_one_shot else "initializable"}_iterator()
            for _ in range(2):
                sess.run({"[]" if is_one_shot else "iterator.initializer"})
                seen += [x.tolist() for x in tf.nest.flatten(drain(tf, sess, iterator.get_next()))]
        return [seen.index(order) for order in seen]
    """


@family()
def iterators(rng):
    shapes = options(rng, output_shapes=["[None]", "[2]", "[3]"])
    declared = rng.choice(["tf.int64", "tf.int64", "tf.int64, [2]", "tf.int32", "tf.int64, []"])
    shared = options(rng, shared_name=["'shared'"])
    return f"""
        Dataset, Iterator, feeds = tf.data.Dataset, tf.data.Iterator, {{}}
        rows = {tensor(rng, [3, 2], numbers(rng, [3, 2], range(9)), "tf.int64", "row")}
        one, other = [Iterator.from_structure(tf.int64{shapes}{shared}) for _ in range(2)]
        handle = tf.placeholder(tf.string, [])
        element = Iterator.from_string_handle(handle, {declared}).get_next()
        sess, seen = tf.Session(), []
        sess.run(one.make_initializer(Dataset.from_tensor_slices(rows)), feeds)
        sess.run(other.make_initializer(Dataset.range(8).batch(2)))
        for iterator in one, other, one:
            seen.append(sess.run(element, {{handle: sess.run(iterator.string_handle())}}))
        return seen
    """
