"""A common mistake gets the words that people search for, a repair, and no pile of frames."""

import traceback
from pathlib import Path

import pytest

import minigraph
from minigraph import tf

ENGINE = str(Path(minigraph.__file__).parent)
MOST_ENGINE_FRAMES = 3


@pytest.fixture(autouse=True)
def graph():
    with tf.Graph().as_default():
        yield


def run(fetches, feeds=None):
    return tf.Session().run(fetches, feeds)


def loop(body, start):
    return tf.while_loop(lambda *_: True, body, [start])


MISTAKES = {
    "has no attribute '_lazy_read'": (
        lambda: loop(lambda v: tf.scatter_update(v, 0, 1), tf.Variable([0])),
        "name the variable itself",
    ),
    "Sliced assignment is only supported for variables": (
        lambda: loop(lambda v: v[0].assign(1), tf.Variable([0])),
        "A loop variable is a value",
    ),
    "Attempting to use uninitialized value": (lambda: run(tf.Variable(1)), "initializer"),
    "You must feed a value": (lambda: run(tf.placeholder(tf.int32)), "feed_dict"),
    "already exists, disallowed": (
        lambda: [tf.get_variable("w", []) for _ in range(2)],
        "reset_default_graph",
    ),
    "as a Python `bool`": (lambda: tf.map_fn(lambda x: x or 0, tf.range(2)), "tf.cond"),
    "list indices must be integers or slices, not Tensor": (
        lambda: loop(lambda i: [1, 2][i], 0),
        "tf.gather",
    ),
    "float() argument must be": (lambda: float(tf.constant(1.0)), "until a run"),
    "'Operation' object has no attribute 'eval'": (lambda: tf.no_op().eval(), "op.run()"),
    "has no attribute 'numpy'": (lambda: tf.Variable(1).numpy(), "session.run"),
    "does not match type": (lambda: tf.scan(tf.add, tf.ones([2]), 0), "tf.cast"),
    "after one iteration": (lambda: loop(lambda x: tf.concat([x, x], 0), tf.ones([1])), "invari"),
    "Could not read from TensorArray": (
        lambda: run(tf.TensorArray(tf.int32, 1).read(0)),
        "array = array.write",
    ),
    "but expects int32": (lambda: run(tf.py_func(lambda: 1, [], tf.int32)), "np.int32"),
    "input must be a dictionary": (lambda: run(tf.constant(1), [2]), "one list"),
    "has no attribute 'keras'": (lambda: tf.keras, "docs/names.md"),
    "no eager execution": (tf.enable_eager_execution, "tf.Session"),
    "does not support `partitioner`": (
        lambda: tf.get_variable("w", [2], partitioner=len),
        "could change the result",
    ),
}


@pytest.mark.parametrize("phrase", MISTAKES)
def test_error_teaches(phrase):
    mistake, repair = MISTAKES[phrase]
    with pytest.raises(Exception) as caught:
        mistake()
    what, _, advice = str(caught.value).partition("\n\n")
    assert phrase in what
    assert repair in advice
    files = [frame.filename for frame in traceback.extract_tb(caught.tb)]
    assert sum(file.startswith(ENGINE) for file in files) <= MOST_ENGINE_FRAMES


def test_error_in_a_run_names_the_line_that_built_the_op():
    halves = tf.map_fn(lambda n: tf.cast(n, tf.float32) / 2, tf.range(2))
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"line \d+: halves = tf.map_fn"):
        run(halves)


def test_traceback_through_a_loop_keeps_the_users_frames():
    def body(i):
        return i + 0.5

    with pytest.raises(TypeError) as caught:
        loop(body, 0)
    names = [frame.name for frame in traceback.extract_tb(caught.tb)]
    assert names[1:] == ["loop", "body"]


@pytest.mark.parametrize(
    ("module", "is_the_users"),
    [("minigraph.any_room", False), ("minigraph.course.any_lesson", True), ("minigraphs", True)],
)
def test_an_op_remembers_a_line_of_the_user_or_the_course(module, is_the_users):
    import minigraph.course  # noqa: F401

    namespace = {"__name__": module, "tf": tf}
    exec(compile("x = tf.constant(1)", "<built here>", "exec"), namespace)
    assert namespace["x"].op.origin.file == ("<built here>" if is_the_users else __file__)
