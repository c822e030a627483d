"""What is known of a tensor while the graph is built is what the run gives."""

import random

import numpy as np
import pytest

from minigraph import tf

# Each takes a vector of three integers from 0 to 2 and two such integers, and gives such a vector.
STEPS = [
    lambda x, i, j: tf.fill([3], x[i]),
    lambda x, i, j: tf.stack([x[i], x[j], x[-1]]),
    lambda x, i, j: tf.concat([x[i:], x[:i]], 0),
    lambda x, i, j: tf.pad(x[i : j + 1], [[0, 3]])[:3],
    lambda x, i, j: tf.tile(x[:: i + 1], [3])[:3],
    lambda x, i, j: tf.tile(tf.slice(x, [i], [1]), [3]),
    lambda x, i, j: tf.tile(x[:1], [i + 3])[:3],
    lambda x, i, j: tf.gather(x, [i, j, 0]),
    lambda x, i, j: tf.fill([3], tf.gather(x, i)),
    lambda x, i, j: tf.reverse(x, [i * 0]),
    lambda x, i, j: tf.shape(tf.zeros(x)),
    lambda x, i, j: tf.shape(tf.zeros([x[i], j, 2])),
    lambda x, i, j: tf.shape(tf.transpose(tf.zeros(x), [(i + k) % 3 for k in range(3)])),
    lambda x, i, j: tf.reshape(tf.expand_dims(x, i % 2), [-1]),
    lambda x, i, j: tf.reshape(tf.stack([x, x[::-1]]), [j % 2 + 1, -1])[0, :3],
    lambda x, i, j: tf.stack([x, [i, j, 1]], 1)[:, i % 2],
    lambda x, i, j: tf.concat([[x], [[i, j, 2]]], 0)[j % 2],
    lambda x, i, j: tf.reshape(tf.concat([[x], [[i, j, 2]]], i % 2), [-1])[2:5],
    lambda x, i, j: tf.split(tf.concat([x, [i, j, 0]], 0), 2, i * 0)[1],
    lambda x, i, j: tf.concat(tf.split(x, [i, -1])[::-1], 0),
    lambda x, i, j: tf.stack(tf.unstack(x, 3)[::-1]),
    lambda x, i, j: tf.minimum(x + i, 2),
    lambda x, i, j: tf.where(x > i, x, [j, j, j]),
    lambda x, i, j: tf.stack([tf.size(tf.range(i)), tf.rank(tf.zeros(x[:j])), x[0]]),
    lambda x, i, j: tf.shape(tf.one_hot(tf.zeros(x[:2], tf.int32), i)),
    lambda x, i, j: tf.shape(tf.reduce_sum(tf.zeros(x), i, keepdims=True)),
]


def run(seed, fed):
    """A random composition, in which the arguments whose numbers are in `fed` are fed."""
    rng, feeds, arguments = random.Random(seed), {}, []

    def argument():
        value = rng.randrange(3)
        arguments.append(tf.placeholder(tf.int32, ()) if len(arguments) in fed else value)
        if isinstance(arguments[-1], int):
            return tf.constant(value)
        feeds[arguments[-1]] = value
        return arguments[-1]

    with tf.Graph().as_default() as graph, tf.Session() as session:
        x = tf.stack([argument() for _ in range(3)])
        for step in rng.sample(STEPS, 3):
            x = step(x, argument(), argument())
        tensors = [tensor for op in graph.get_operations() for tensor in op.outputs]
        values = dict(zip(tensors, session.run(tensors, feeds), strict=True))
    for tensor, value in values.items():
        assert tensor.shape.is_compatible_with(np.shape(value)), tensor
        if (known := tensor.spec.constant) is not None:
            assert known.shape == np.shape(value), tensor
            assert all(a in (None, b) for a, b in zip(known.flat, value.flat, strict=True)), tensor
    return values[x].tolist()


@pytest.mark.parametrize("seed", range(60))
def test_static_values_and_shapes_hold_whichever_arguments_are_fed(seed):
    expected = run(seed, fed=range(9))
    for fed in [(), *([number] for number in range(9))]:
        assert run(seed, fed) == expected


def test_an_element_picked_by_a_fed_index_can_index_and_be_assigned_to():
    tf.reset_default_graph()
    votes, i, tally = tf.constant([2, 1, 2]), tf.placeholder(tf.int32, ()), tf.Variable([0, 0, 0])
    count = tally[votes[i]].assign(tally[votes[i]] + 1)
    with tf.Session() as session:
        session.run(tally.initializer)
        assert session.run(tf.shape(tf.zeros([votes[i]])), {i: 0}).tolist() == [2]
        assert [session.run(count, {i: n}).tolist() for n in range(3)][-1] == [0, 1, 2]
