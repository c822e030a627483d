"""What a run takes and gives: nested fetches, kinds of feed, and session helpers."""

import collections

import numpy as np
from conformance import case


@case(cause="none")
def fetches_keep_their_nesting(tf):
    """Lists, tuples, named tuples and dictionaries come back in the same form."""
    Pair = collections.namedtuple("Pair", "low high")
    a, b = tf.constant(1), tf.constant([2.0])
    with tf.Session() as sess:
        ordered = sess.run(collections.OrderedDict(z=a, y=b))
        nested = sess.run({"pair": Pair(a, b), "rest": [a, (b, tf.no_op())], "empty": []})
        return nested, type(ordered).__name__, list(ordered)


@case(says="Fetch argument None has invalid type")
def result_of_an_op_is_none_and_cannot_be_fetched(tf):
    """Storing a step's result over the step leaves None for the next run."""
    step = tf.group(tf.constant(1))
    with tf.Session() as sess:
        for _ in range(2):
            step = sess.run(step)


@case(says="Can not convert a ndarray into a Tensor or Operation")
def array_cannot_be_fetched(tf):
    """A NumPy array is already a value."""
    tf.constant(0)
    with tf.Session() as sess:
        sess.run(np.zeros(2))


@case(says="Can not convert a function into a Tensor or Operation")
def initializer_function_must_be_called(tf):
    """Without its parentheses the initializer is a Python function."""
    tf.Variable(0)
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer)


@case(says="'Operation' object has no attribute 'eval'")
def operation_has_run_but_no_eval(tf):
    """An operation has no value to give."""
    with tf.Session():
        tf.no_op().eval()


@case(says="'Tensor' object has no attribute 'run'")
def tensor_has_eval_but_no_run(tf):
    """An assignment is a tensor, although it is run for its effect."""
    with tf.Session():
        tf.Variable(0).assign(1).run()


@case(says="'Tensor' object has no attribute 'numpy'")
def graph_tensor_has_no_numpy(tf):
    """Only eager tensors carry a value."""
    tf.constant([1]).numpy()


@case(cause="none")
def any_tensor_can_be_fed(tf):
    """Feeding a middle tensor cuts off everything above it, placeholders included."""
    x = tf.placeholder(tf.float32)
    scale = tf.constant(3.0)
    middle = x * 2
    result = middle * scale
    with tf.Session() as sess:
        return sess.run(result, {middle: 5}), result.eval({x: 1, scale: 10})


@case(cause="none")
def fed_variable_keeps_its_own_value(tf):
    """A feed stands in for a variable during one run."""
    rate = tf.Variable(0.5)
    doubled = rate * 2
    with tf.Session() as sess:
        sess.run(rate.initializer)
        return sess.run(doubled, {rate: 4.0}), sess.run(doubled), sess.run(rate)


@case()
def placeholder_with_default_is_optional(tf):
    """The default is used unless the tensor is fed."""
    keep = tf.placeholder_with_default(1.0, shape=(), name="keep")
    rows = tf.placeholder_with_default([[1, 2]], [None, 2])
    with tf.Session() as sess:
        fed = sess.run([keep, rows], {keep: 0.5, rows: [[3, 4], [5, 6]]})
        return sess.run([keep, rows]), fed, repr(keep), repr(rows)


@case(says="unhashable type: 'list'")
def list_of_placeholders_is_no_feed_key(tf):
    """A dictionary key cannot be a list."""
    slots = [tf.placeholder(tf.int32) for _ in range(2)]
    with tf.Session() as sess:
        sess.run(tf.add_n(slots), {slots: [1, 2]})


@case()
def tuple_of_placeholders_is_a_feed_key(tf):
    """A nested key is matched with a value of the same nesting."""
    a, b, c = (tf.placeholder(tf.int32) for _ in range(3))
    with tf.Session() as sess:
        return sess.run(a * b + c, {(a, (b, c)): (2, (3, 4))})


@case(says="setting an array element with a sequence")
def ragged_rows_cannot_be_fed(tf):
    """A tensor is rectangular."""
    rows = tf.placeholder(tf.float32, [None, None])
    with tf.Session() as sess:
        sess.run(rows + 1, {rows: [[1, 2], [3]]})


@case(says="could not convert string to float")
def text_cannot_be_fed_as_a_number(tf):
    """The feed is converted by NumPy."""
    x = tf.placeholder(tf.float32)
    with tf.Session() as sess:
        sess.run(x + 1, {x: "cat"})


@case(says="Cannot feed value of shape () for Tensor 'x:0', which has shape '(1,)'")
def scalar_does_not_fit_a_vector_of_one(tf):
    """Feeds do not broadcast."""
    x = tf.placeholder(tf.float32, [1], name="x")
    with tf.Session() as sess:
        sess.run(x, {x: 1.0})


@case(says="placeholder tensor 'pixels' with dtype float and shape [?,4]")
def missing_feed_names_type_and_shape(tf):
    """The message describes the placeholder."""
    pixels = tf.placeholder(tf.float32, [None, 4], name="pixels")
    with tf.Session() as sess:
        sess.run(tf.reduce_sum(pixels))


@case()
def fetching_a_fed_tensor_gives_the_feed(tf):
    """The feed comes back as an array, even a scalar one."""
    x, words = tf.placeholder(tf.float32), tf.placeholder(tf.string)
    with tf.Session() as sess:
        return sess.run([x, x + 0, tf.identity(words)], {x: 2, words: ["a", "bc"]})


@case()
def strings_come_back_as_bytes(tf):
    """Text is stored as UTF-8."""
    greeting = tf.constant("Hello, ")
    with tf.Session() as sess:
        return sess.run([greeting, greeting + "café", tf.constant([["a"], ["b"]])])


@case(cause="none")
def changing_a_fetched_array_leaves_the_variable_alone(tf):
    """A fetch is a copy."""
    row = tf.Variable([1, 2])
    with tf.Session() as sess:
        sess.run(row.initializer)
        first = sess.run(row)
        first[0] = 50
        return first, sess.run(row)


@case()
def run_time_error_knows_its_op(tf):
    """An OpError carries the op, a code and a message."""
    x = tf.placeholder(tf.int32, name="x")
    with tf.Session() as sess:
        try:
            sess.run(x + 1)
        except tf.errors.InvalidArgumentError as error:
            is_op_error = isinstance(error, tf.errors.OpError)
            return error.op.name, error.error_code, "must feed" in error.message, is_op_error


@case()
def session_as_default_does_not_close_it(tf):
    """Only the session's own with block closes it."""
    seven = tf.constant(7)
    sess = tf.Session()
    with sess.as_default():
        inside = tf.get_default_session() is sess, seven.eval()
    return inside, tf.get_default_session(), sess.run(seven)


@case(says="Cannot use the default session to evaluate tensor")
def eval_refuses_a_session_of_another_graph(tf):
    """The default session must hold the tensor's graph."""
    seven = tf.constant(7)
    with tf.Session(graph=tf.Graph()):
        seven.eval()


@case(says="Cannot execute operation using `run()`: No default session is registered")
def operation_run_needs_a_session(tf):
    """`run` on an op looks for the default session."""
    tf.global_variables_initializer().run()


@case()
def session_options_do_not_change_results(tf):
    """The usual configuration lines are accepted."""
    config = tf.ConfigProto(allow_soft_placement=True, device_count={"GPU": 0})
    config.gpu_options.allow_growth = True
    config.intra_op_parallelism_threads = 1
    with tf.device("/cpu:0"):
        total = tf.constant(2) + 3
    with tf.Session(config=config) as sess:
        return sess.run(total)


@case()
def make_callable_is_a_prepared_run(tf):
    """The feeds become positional arguments."""
    x = tf.placeholder(tf.float32, [])
    with tf.Session() as sess:
        square = sess.make_callable(x * x, [x])
        return square(np.float32(3)), square(np.float32(4))


@case(says="__enter__")
def graph_is_no_context_manager(tf):
    """Unlike a session, it needs as_default()."""
    with tf.Graph():
        pass
