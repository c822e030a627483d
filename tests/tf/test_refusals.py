"""An argument that minigraph does not support is refused, and never ignored."""

import pytest

from minigraph import tf


@pytest.fixture(autouse=True)
def graph():
    with tf.Graph().as_default():
        yield


def matrix():
    return tf.ones([2, 2])


class SignDescent(tf.train.Optimizer):
    def __init__(self):
        super().__init__(False, "SignDescent")

    def _apply_dense(self, grad, var):
        return var.assign_sub(tf.sign(grad))


class AdamWithDecay(tf.train.AdamOptimizer):
    def _apply_dense(self, grad, var):
        return super()._apply_dense(grad + var, var)


@pytest.mark.parametrize(
    ("argument", "call"),
    [
        ("_apply_dense", lambda: SignDescent().minimize(tf.Variable(1.0) * 2)),
        ("_apply_dense", lambda: AdamWithDecay().minimize(tf.Variable(1.0) * 2)),
        ("data_format", lambda: tf.contrib.layers.batch_norm(matrix(), data_format="NCHW")),
        ("outputs_collections", lambda: tf.contrib.layers.flatten(matrix(), ["mine"])),
        ("several tables", lambda: tf.nn.embedding_lookup([matrix(), matrix()], [0])),
        ("fused=False", lambda: tf.layers.batch_normalization(tf.ones([2, 2, 2, 2]), axis=1)),
        ("inputs in a list", lambda: tf.nn.dynamic_rnn(tf.contrib.rnn.GRUCell(2), [matrix()] * 2)),
        ("by position", lambda: tf.layers.batch_normalization(matrix(), *[None] * 13, False)),
        ("by its name", lambda: tf.layers.dense(matrix(), 2, kernel_initializer="ones")),
        ("run_metadata", lambda: tf.Session().run(matrix(), run_metadata=object())),
    ],
)
def test_unsupported_argument_is_refused(argument, call):
    with pytest.raises(NotImplementedError, match=argument):
        call()


def test_channels_first_batch_normalization_works_as_advised():
    y = tf.layers.batch_normalization(tf.ones([2, 2, 2, 2]), axis=1, epsilon=3.0, fused=False)
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        assert (sess.run(y) == 0.5).all()


def test_misspelled_argument_is_not_swallowed():
    with pytest.raises(TypeError, match="training"):
        tf.contrib.layers.batch_norm(matrix(), training=False)
