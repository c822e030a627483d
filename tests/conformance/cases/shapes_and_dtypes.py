"""What is known about a tensor before it runs: its type and perhaps its shape."""

import numpy as np
from conformance import case


@case(says="using a `tf.Tensor` as a Python `bool` is not allowed")
def tensor_cannot_steer_a_python_if(tf):
    """A Python `if` runs while the graph is built, when the comparison has no value yet."""
    if tf.constant(5) > 3:
        return "bigger"


@case(says="iterating over `tf.Tensor` is not allowed")
def tensor_cannot_be_unpacked_like_a_list(tf):
    """Even a tensor of known length, such as a shape, must be indexed instead of unpacked."""
    rows, columns = tf.shape(tf.placeholder(tf.float32, [None, 4]))


@case(says="has type float64 that does not match type float32")
def float64_data_does_not_mix_with_float32_tensors(tf):
    """A variable made from NumPy doubles is float64, and nothing is promoted to meet it."""
    inputs = tf.placeholder(tf.float32, [None, 2])
    tf.matmul(inputs, tf.Variable(np.ones((2, 1))))


@case()
def python_numbers_take_the_type_of_the_tensor(tf):
    """Alone, numbers take 32 bits and arrays keep their type; beside a tensor, both adapt."""
    single, double = tf.constant(1.5), tf.constant(np.array([1.5]))
    made = [
        tf.constant(1),
        single,
        double,
        tf.constant([1, 2.5]),
        double * 2,
        single * np.array([2.0]),
    ]
    return [t.dtype.name for t in made]


@case(says="has type float32 that does not match type int32")
def integer_variable_refuses_a_fraction(tf):
    """A variable started from `0` is int32 for good, so it cannot be scaled by a float."""
    tf.Variable(0) * 0.5


@case()
def static_shape_has_gaps_that_the_run_fills(tf):
    """`.shape` is what is known while building, and `tf.shape` is a tensor with the real sizes."""
    batch = tf.placeholder(tf.float32, [None, 3])
    sizes = tf.shape(batch)
    filler = tf.zeros([sizes[0], 2])
    static = [
        str(batch.shape),
        batch.get_shape().as_list(),
        batch.shape[0].value,
        sizes.shape.as_list(),
    ]
    with tf.Session() as sess:
        actual = sess.run([sizes, tf.size(batch), tf.rank(batch), filler], {batch: np.ones((2, 3))})
    return static, filler.shape.as_list(), actual


@case()
def shape_of_a_fully_known_placeholder_needs_no_feed(tf):
    """When every size is known, `tf.shape` is just a constant."""
    grid = tf.placeholder(tf.float32, [6, 2])
    with tf.Session() as sess:
        return tf.shape(grid).op.type, sess.run(tf.shape(grid))


@case(says="Failed to convert object of type")
def unknown_static_size_cannot_be_given_to_reshape(tf):
    """None is a gap in a static shape, not a size that an op can use."""
    batch = tf.placeholder(tf.float32, [None, 2, 3])
    tf.reshape(batch, [batch.shape.as_list()[0], 6])


@case(says="Incompatible shapes")
def unknown_shapes_clash_only_when_run(tf):
    """Sizes left open are checked when the op runs, with another kind of error."""
    a, b = tf.placeholder(tf.float32, [None]), tf.placeholder(tf.float32, [None])
    with tf.Session() as sess:
        return sess.run(a + b, {a: [1.0, 2.0], b: [1.0, 2.0, 3.0]})


@case(says="initial_value must have a shape specified")
def variable_needs_a_fully_known_shape(tf):
    """A variable cannot take its size from an open batch dimension."""
    tf.Variable(tf.placeholder(tf.float32, [None, 3]))


@case(says="Assign requires shapes of both tensors to match")
def validate_shape_on_the_variable_does_not_reach_assign(tf):
    """Making the variable with `validate_shape=False` only moves the complaint to run time."""
    items = tf.Variable([1, 2], validate_shape=False)
    with tf.Session() as sess:
        sess.run(items.initializer)
        return sess.run(items.assign([1, 2, 3]))


@case()
def resized_variable_keeps_its_old_static_shape(tf):
    """An unchecked assignment resizes the value, but `.shape` and `tf.shape` keep the old size."""
    items = tf.Variable([1, 2])
    with tf.Session() as sess:
        sess.run(items.initializer)
        sess.run(tf.assign(items, [1, 2, 3], validate_shape=False))
        return sess.run(items), items.shape.as_list(), sess.run(tf.shape(items))
