"""Static shapes, and the ops that cut and join tensors."""

import numpy as np
from conformance import case


def evaluate(tf, fetches, feeds=None):
    with tf.Session() as sess:
        return sess.run(fetches, feeds)


@case()
def shape_prints_in_several_ways(tf):
    """A TensorShape holds Dimension objects."""
    shape = tf.placeholder(tf.float32, [None, 3]).get_shape()
    texts = [str(shape), repr(shape), repr(shape[1]), str(shape[0]), str(shape[1:])]
    return texts, shape.as_list(), shape.ndims, len(shape), int(shape[1]), shape[0].value


@case()
def shapes_can_be_compared_and_merged(tf):
    """Unknown sizes are compatible with anything."""
    partial, full = tf.TensorShape([None, 3]), tf.TensorShape([2, 3])
    facts = partial.is_compatible_with(full), partial.is_fully_defined(), full == [2, 3]
    made = [partial.merge_with([2, None]), full.concatenate([4]), tf.TensorShape(None)]
    return facts, [str(shape) for shape in made], full.num_elements(), repr(full[0] * 2)


@case(says="as_list() is not defined on an unknown TensorShape")
def unknown_rank_has_no_list(tf):
    """Not even the length is known."""
    tf.placeholder(tf.float32).shape.as_list()


@case(says="__int__ returned non-int")
def unknown_size_is_no_integer(tf):
    """The batch size exists only at run time."""
    int(tf.placeholder(tf.float32, [None]).shape[0])


@case(says="Cannot convert a partially known TensorShape to a Tensor")
def zeros_cannot_take_a_partial_shape(tf):
    """Use tf.shape, or zeros_like."""
    tf.zeros(tf.placeholder(tf.float32, [None, 2]).shape)


@case(says="len is not well defined for symbolic Tensors")
def tensor_has_no_len(tf):
    """Ask for the shape."""
    len(tf.constant([1, 2]))


@case(says="Cannot convert a symbolic Tensor")
def numpy_cannot_read_a_tensor(tf):
    """A tensor has no value outside a run."""
    np.array(tf.constant([1.0, 2.0]))


@case()
def set_shape_adds_knowledge_and_no_op(tf):
    """It changes what Python knows, and reshape changes the data."""
    x = tf.placeholder(tf.float32)
    x.set_shape([None, 2])
    x.set_shape([3, None])
    return str(x.shape), len(tf.get_default_graph().get_operations())


@case(says="Shapes must be equal rank, but are 1 and 2")
def set_shape_cannot_reshape(tf):
    """The new shape must agree with the old."""
    tf.zeros([4]).set_shape([2, 2])


@case()
def static_shapes_survive_an_unknown_batch(tf):
    """Each op keeps what can be known."""
    x = tf.placeholder(tf.float32, [None, 2, 3])
    batch = tf.shape(x)[0]
    results = [
        tf.reshape(x, [-1, 6]),
        tf.reshape(x, [batch, 6]),
        tf.reshape(x, [batch, -1]),
        tf.zeros([batch, 4]),
        tf.zeros(tf.shape(x)),
        tf.concat([x, x], 2),
        tf.tile(x, [1, 2, 1]),
        tf.transpose(x, [1, 0, 2]),
        tf.reduce_sum(x, 1),
        tf.squeeze(x),
        tf.stack([x, x], 1),
        tf.gather(x, [0, 1], axis=2),
        tf.range(batch),
        x[:, 0, 1:],
        x + tf.ones([5, 1, 1]),
    ]
    return [str(result.shape) for result in results]


@case(says="Cannot reshape a tensor with 6 elements to shape [4,2]")
def reshape_keeps_the_element_count(tf):
    """Known sizes are checked while building."""
    tf.reshape(tf.zeros([6]), [4, 2])


@case(
    says="Input to reshape is a tensor with 3 values, but the requested shape requires a multiple"
)
def reshape_checks_unknown_sizes_while_running(tf):
    """The -1 must come out whole."""
    x = tf.placeholder(tf.float32, [None])
    evaluate(tf, tf.reshape(x, [-1, 2]), {x: [1, 2, 3]})


@case()
def indexing_follows_numpy(tf):
    """Steps, negative indices, new axes and ellipses all work."""
    x = tf.reshape(tf.range(12), [3, 4])
    k = tf.constant(1)
    return evaluate(tf, [x[-1], x[::-1, ::2], x[..., 0], x[k, k:], x[tf.newaxis, 0], x[5:]])


@case(says="Only integers, slices (`:`), ellipsis (`...`), tf.newaxis (`None`)")
def indexing_takes_no_list_of_indices(tf):
    """Use gather."""
    tf.zeros([3, 3])[:, [0, 2]]


@case(says="slice index 3 of dimension 0 out of bounds")
def known_index_is_checked_while_building(tf):
    """The size is known."""
    tf.zeros([3])[3]


@case(says="slice index 3 of dimension 0 out of bounds")
def fed_index_is_checked_while_running(tf):
    """The same words, in another class."""
    k = tf.placeholder(tf.int32, [])
    evaluate(tf, tf.zeros([3])[k], {k: 3})


@case(says="list indices must be integers or slices, not Tensor")
def tensor_cannot_index_a_python_list(tf):
    """Convert the list first."""
    [1, 2, 3][tf.constant(0)]


@case()
def picking_elements(tf):
    """gather picks slices, gather_nd points, and a mask whatever is true."""
    x = tf.constant([[1, 2], [3, 4], [5, 6]])
    picked = [tf.gather(x, [2, 0]), tf.gather(x, 1, axis=1), tf.gather_nd(x, [[0, 1], [2, 0]])]
    masked = [tf.boolean_mask(x, [True, False, True]), x[x > 3], tf.where(x > 4)]
    return evaluate(tf, [picked, masked, tf.slice(x, [1, 0], [-1, 1])])


@case()
def cutting_and_joining(tf):
    """stack adds an axis, and concat extends one."""
    x = tf.constant([[1, 2, 3], [4, 5, 6]])
    joined = [tf.stack([x, x], -1), tf.concat([x, [[7, 8, 9]]], 0), tf.pad(x, [[0, 1], [1, 0]])]
    cut = [tf.split(x, [1, -1], 1), tf.split(x, 2), tf.unstack(x, axis=1)]
    return evaluate(tf, [joined, cut, tf.reverse(x, [1]), tf.squeeze(tf.expand_dims(x, -1), [2])])


@case(says="Cannot infer num from shape")
def unstack_needs_a_known_length(tf):
    """The number of outputs is fixed while building."""
    tf.unstack(tf.placeholder(tf.float32, [None, 2]))


@case(says="Dimension size must be evenly divisible by 2 but is 3")
def split_needs_equal_parts(tf):
    """Give the sizes to split unevenly."""
    tf.split(tf.zeros([3]), 2)


@case(says="Can't concatenate scalars")
def scalars_cannot_be_concatenated(tf):
    """There is no axis to extend."""
    tf.concat([tf.constant(1), tf.constant(2)], 0)


@case(says="have types [int32, float32] that don't all match")
def concat_needs_one_dtype(tf):
    """Nothing is promoted."""
    tf.concat([tf.constant([1]), tf.constant([1.0])], 0)


@case(says="Can not squeeze dim[0], expected a dimension of 1, got 2")
def only_axes_of_size_one_are_squeezed(tf):
    """Squeezing drops no data."""
    tf.squeeze(tf.zeros([2, 1]), [0])


@case()
def column_minus_row_is_a_matrix(tf):
    """Broadcasting makes a loss that looks right and is not."""
    labels, guesses = tf.constant([1.0, 2.0]), tf.constant([[1.0], [2.0]])
    return evaluate(tf, [guesses - labels, tf.reduce_mean(tf.square(guesses - labels))])


@case(says="Shapes must be equal rank, but are 1 and 0")
def list_of_unlike_tensors_cannot_be_packed(tf):
    """A list becomes one tensor only if its items have one shape."""
    tf.convert_to_tensor([tf.zeros([2]), tf.zeros([])])


@case(says="Dimension 0 in both shapes must be equal, but are 2 and 3")
def stack_checks_known_sizes_while_building(tf):
    """Stacking is not concatenation."""
    tf.stack([tf.zeros([2]), tf.zeros([3])])


@case(says="Shapes of all inputs must match")
def stack_checks_unknown_sizes_while_running(tf):
    """The same mistake, found later and in other words."""
    fed = tf.placeholder(tf.float32, [None])
    evaluate(tf, tf.stack([tf.zeros([2]), fed]), {fed: [1, 2, 3]})


@case(says="Expected DataType for argument 'dtype'")
def placeholder_takes_its_type_first(tf):
    """A shape in first place is read as a type."""
    tf.placeholder([None, 3], tf.float32)


@case(says="Ambiguous dimension: 2.5")
def size_cannot_be_a_fraction(tf):
    """Python's `/` does not round."""
    tf.TensorShape([5 / 2])


@case(says="list index out of range")
def static_shape_has_no_axis_past_its_rank(tf):
    """A vector has no second size."""
    return tf.zeros([2]).shape[1]
