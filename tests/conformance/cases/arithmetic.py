"""Values and dtypes of the everyday ops, and how they refuse bad input."""

import numpy as np
from conformance import case


def evaluate(tf, fetches):
    with tf.Session() as sess:
        return sess.run(fetches)


@case()
def division_comes_in_several_kinds(tf):
    """`/` on int32 gives float64, and the others round down."""
    a, b = tf.constant([7, -7]), tf.constant(2)
    return evaluate(tf, [a / b, a // b, a % b, tf.div(a, b), tf.divide(a, b), tf.truediv(7.0, 2.0)])


@case(says="Integer division by zero")
def integer_division_by_zero_fails(tf):
    """Integers have no infinity."""
    evaluate(tf, tf.constant(1) // tf.constant(0))


@case()
def float_trouble_is_silent(tf):
    """Floats give inf and nan."""
    x = tf.constant([0.0, -1.0])
    return evaluate(tf, [1 / x, tf.log(x), tf.sqrt(x), tf.is_nan(x / x), tf.is_finite(1 / x)])


@case(says="Tensor had NaN values")
def check_numerics_stops_a_nan(tf):
    """The check is an identity that can fail."""
    evaluate(tf, tf.check_numerics(tf.sqrt(-1.0), "root"))


@case()
def integer_mean_is_an_integer(tf):
    """The mean keeps its input's dtype, and a cast truncates."""
    means = [tf.reduce_mean([1, 0, 1, 0]), tf.reduce_mean([-3, 0]), tf.reduce_mean([1.0, 0.0])]
    return evaluate(tf, [means, tf.cast([1.8, -1.8], tf.int32), tf.cast([0, 2], tf.bool)])


@case()
def reductions_take_axes_and_keepdims(tf):
    """Both spellings of each argument work."""
    x = tf.constant([[1, 2, 3], [4, 5, 6]])
    sums = [tf.reduce_sum(x, 0), tf.reduce_sum(x, -1, keepdims=True), tf.reduce_sum(x, [0, 1])]
    old = tf.reduce_sum(x, reduction_indices=[1], keep_dims=True)
    others = [tf.reduce_min(x, 1), tf.reduce_prod(x), tf.reduce_any(x > 5), tf.reduce_all(x > 1, 1)]
    return evaluate(tf, [sums, old, others, tf.argmax(x), tf.argmin(x, 1), tf.cumsum(x, axis=1)])


@case()
def double_equals_compares_the_python_objects(tf):
    """`tf.equal` compares values."""
    a, b = tf.constant(1), tf.constant(1)
    return a == b, a != b, a == 1, evaluate(tf, [tf.equal(a, b), tf.not_equal([1, 2], a)])


@case()
def accuracy_from_argmax(tf):
    """The usual three lines."""
    scores = tf.constant([[0.1, 0.9], [0.8, 0.2], [0.3, 0.7]])
    right = tf.equal(tf.argmax(scores, 1), tf.argmax(tf.one_hot([1, 1, 1], 2), 1))
    return evaluate(tf, [right, tf.reduce_mean(tf.cast(right, "float")), tf.count_nonzero(right)])


@case()
def math_functions_and_activations(tf):
    """Each keeps float32."""
    x = tf.constant([-1.5, 0.0, 2.5])
    plain = [tf.abs, tf.sign, tf.floor, tf.ceil, tf.round, tf.exp, tf.sin, tf.cos, tf.tanh]
    nn = [tf.sigmoid, tf.nn.relu, tf.nn.softplus, tf.nn.softmax, tf.nn.elu, tf.nn.l2_loss]
    return evaluate(tf, [[f(x) for f in plain + nn], tf.clip_by_value(x, -1, 1), tf.norm(x)])


@case()
def constant_fills_its_shape(tf):
    """A short list is padded with its last element."""
    made = [tf.constant(7, shape=[2, 2]), tf.constant([1, 2], shape=[4]), tf.constant([])]
    return evaluate(
        tf, [made, tf.constant([0, 1, 2, 3], tf.float64, [2, 2]), tf.constant([1, 2.5])]
    )


@case()
def dtypes_come_from_the_values(tf):
    """Python gives 32 bits, and NumPy keeps its own."""
    values = [1, 1.0, True, "a", 2**40, np.arange(2), np.ones(2), np.float32(1), [np.float64(1)]]
    return [repr(tf.convert_to_tensor(value).dtype) for value in values]


@case()
def dtype_objects_describe_themselves(tf):
    """A dtype compares equal to its NumPy twin and its name."""
    kind = tf.float32
    likeness = kind == np.float32, kind == "float32", tf.as_dtype("int64") == tf.int64
    return str(kind), kind.is_floating, kind.size, kind.as_numpy_dtype(1), tf.int32.max, likeness


@case(says="Too many elements provided")
def constant_cannot_overflow_its_shape(tf):
    """A long list is refused."""
    tf.constant([1, 2, 3], shape=[2])


@case(says="Argument must be a dense tensor")
def constant_cannot_be_ragged(tf):
    """Rows must have one length."""
    tf.constant([[1, 2], [3]])


@case(says="None values not supported")
def none_is_no_tensor(tf):
    """A function that forgot its return statement gives None."""
    tf.constant(1.0) + None


@case(says="List of Tensors when single Tensor expected")
def constant_cannot_hold_a_tensor(tf):
    """Use stack to join tensors."""
    tf.constant([tf.constant(1), tf.constant(2)])


@case(says="Tensor conversion requested dtype float32 for Tensor with dtype int32")
def conversion_does_not_cast(tf):
    """Only `cast` changes a tensor's dtype."""
    tf.convert_to_tensor(tf.constant(1), tf.float32)


@case(says="Expected int32, got 0.5 of type 'float' instead")
def integer_constant_refuses_a_fraction(tf):
    """Nothing is rounded silently."""
    tf.constant(0.5, tf.int32)


@case(says="has DataType int32 not in list of allowed values")
def square_root_needs_floats(tf):
    """Each op lists the dtypes it takes."""
    tf.sqrt(tf.constant(4))


@case(says="Input 'b' of 'MatMul' Op has type float64 that does not match type float32")
def matmul_needs_one_dtype(tf):
    """NumPy's default is float64."""
    tf.matmul(tf.ones([1, 2]), tf.constant(np.ones((2, 1))))


@case(says="Shape must be rank 2 but is rank 1")
def matmul_needs_matrices(tf):
    """Unlike NumPy's, it takes no vector."""
    tf.matmul(tf.ones([2, 2]), tf.ones([2]))


@case(says="Dimensions must be equal, but are 3 and 2")
def matmul_checks_known_sizes_while_building(tf):
    """The inner sizes must agree."""
    tf.matmul(tf.ones([2, 3]), tf.ones([2, 3]))


@case(says="In[0] mismatch In[1] shape")
def matmul_checks_unknown_sizes_while_running(tf):
    """The same mistake, found later."""
    x = tf.placeholder(tf.float32)
    with tf.Session() as sess:
        sess.run(tf.matmul(x, x), {x: np.ones((2, 3))})


@case()
def matmul_transposes_and_batches(tf):
    """`*` is elementwise and `@` is the matrix product."""
    m = tf.constant([[1, 2], [3, 4]])
    batch = tf.stack([m, -m])
    products = [m * m, m @ m, tf.matmul(m, m, transpose_b=True), tf.matmul(batch, batch)]
    return evaluate(tf, [products, tf.tensordot(m, m, 1)])


@case()
def array_on_the_left_still_builds_an_op(tf):
    """NumPy hands the operator over to the tensor."""
    x = tf.constant([1.0, 2.0])
    return evaluate(tf, [np.array([3, 4]) * x, np.float64(2) - x, [1, 1] + x, 2**x])


@case()
def ranges_and_fills(tf):
    """The dtype follows the arguments."""
    ranges = [tf.range(3), tf.range(5, 0, -2), tf.range(0, 1, 0.25), tf.linspace(0.0, 1.0, 3)]
    fills = [tf.fill([2], 1.5), tf.eye(2, 3), tf.ones([2], tf.bool), tf.zeros_like([[1]])]
    return evaluate(tf, [ranges, fills, tf.zeros(2), tf.ones_like([1], dtype=tf.float64)])


@case()
def int32_wraps_around(tf):
    """Overflow is silent."""
    return evaluate(tf, [tf.constant(2**31 - 1) + 1, tf.reduce_prod(tf.range(1, 18))])


@case()
def seeds_repeat_across_sessions_not_runs(tf):
    """A seed fixes the sequence of draws."""
    tf.set_random_seed(1)
    a, b = tf.random_uniform([4]), tf.random_uniform([4])
    draws = []
    for _ in range(2):
        with tf.Session() as sess:
            draws.append([sess.run(t).tolist() for t in (a, a, b)])
    return draws[0] == draws[1], draws[0][0] == draws[0][1], draws[0][0] == draws[0][2]


@case()
def seed_set_after_the_op_is_too_late(tf):
    """An op takes its seed when it is built."""
    early, own = tf.random_normal([4]), tf.random_normal([4], seed=3)
    tf.set_random_seed(1)
    first, second = evaluate(tf, [early, own]), evaluate(tf, [early, own])
    return [a.tolist() == b.tolist() for a, b in zip(first, second)]


@case(says="Must specify maxval for integer dtype")
def random_integers_need_a_limit(tf):
    """There is no default range."""
    tf.random_uniform([2], dtype=tf.int32)


@case(says="Argument must be a dense tensor")
def python_range_is_no_tensor(tf):
    """In Python 2 it was a list, so old answers use it."""
    tf.constant(range(3))


@case(says="Argument must be a dense tensor")
def list_of_arrays_is_no_constant(tf):
    """Even where the arrays have one shape."""
    tf.constant([np.zeros(2), np.ones(2)])


@case()
def stack_takes_a_list_of_arrays_and_keeps_their_type(tf):
    """Each becomes a constant of its own."""
    stacked = tf.stack([np.zeros(2), np.ones(2)])
    return stacked.op.type, evaluate(tf, stacked)


@case(says="Cannot convert value <class 'int'> to a TensorFlow DType")
def python_float_is_a_dtype_and_int_is_not(tf):
    """`float` means float32."""
    tf.cast(tf.cast(1, float), int)
