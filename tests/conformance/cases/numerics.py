"""The less common ops on numbers and text, and the errors that people search for."""

import numpy as np
from conformance import case
from running import evaluate


@case()
def rows_are_grouped_and_put_back(tf):
    """An empty segment gives zero, and stitching undoes a partition."""
    x, parts = tf.constant([5.0, 1.0, 7.0]), [1, 0, 1]
    sums = [f(x, [0, 0, 2]) for f in (tf.segment_sum, tf.segment_mean, tf.segment_min)]
    pieces, places = tf.dynamic_partition(x, parts, 2), tf.dynamic_partition([0, 1, 2], parts, 2)
    unsorted = tf.unsorted_segment_sum(x, [1, -1, 1], 2)
    return evaluate(tf, [sums, unsorted, pieces, tf.dynamic_stitch(places, pieces)])


@case()
def order_and_repeats(tf):
    """Of equal elements, the first comes first."""
    x = tf.constant([2, 9, 2, -1])
    found = [tf.unique(x), tf.unique_with_counts(x), tf.nn.top_k(x, 3)]
    return evaluate(tf, [found, tf.sort(x), tf.argsort(x), tf.sort(x, direction="DESCENDING")])


@case()
def masks_and_borders(tf):
    """A condition may pick whole rows, and only where_v2 broadcasts."""
    m = tf.constant([[1, 2, 3], [4, 5, 6]])
    picked = [tf.where([True, False], m, -m), tf.where_v2(m > 2, m, 0), tf.sequence_mask([1, 2], 3)]
    borders = [tf.pad(m, [[0, 0], [2, 1]], mode) for mode in ("REFLECT", "SYMMETRIC")]
    return evaluate(tf, [picked, borders, tf.boolean_mask(m, [True, False, True], axis=1)])


@case()
def numbers_become_text_and_back(tf):
    """Floats are written with six decimals."""
    texts = [tf.as_string(1.5), tf.as_string([7], width=3, fill="0"), tf.as_string(True)]
    joined = tf.string_join([["a", "b"], tf.as_string(1)], "-")
    return evaluate(tf, [texts, joined, tf.string_to_number("12", tf.int32)])


@case(says="Cast string to float is not supported")
def cast_does_not_parse_text(tf):
    """Use string_to_number."""
    evaluate(tf, tf.cast(tf.constant("1.5"), tf.float32))


@case()
def cross_entropies_agree(tf):
    """One-hot rows and class numbers say the same."""
    logits, nn = tf.constant([[2.0, 0.0, -1.0], [0.0, 1.0, 500.0]]), tf.nn
    rows = tf.one_hot([0, 1], 3)
    losses = [
        nn.softmax_cross_entropy_with_logits(labels=rows, logits=logits),
        nn.sparse_softmax_cross_entropy_with_logits(labels=[0, 1], logits=logits),
        nn.sigmoid_cross_entropy_with_logits(labels=rows, logits=logits),
        tf.losses.mean_squared_error(rows, logits, weights=[[1.0], [0.0]]),
    ]
    return evaluate(tf, [losses, [tf.gradients(loss, logits) for loss in losses]])


@case(says="with named arguments")
def cross_entropy_wants_names(tf):
    """Older programs passed the scores first."""
    tf.nn.softmax_cross_entropy_with_logits(tf.ones([1, 2]), tf.ones([1, 2]))


@case(says="logits and labels must be broadcastable")
def cross_entropy_finds_a_wrong_class_count_late(tf):
    """With an open batch size, it is found only in the run."""
    logits, labels = tf.placeholder(tf.float32, [None, 3]), tf.placeholder(tf.float32, [None, 2])
    loss = tf.nn.softmax_cross_entropy_with_logits_v2(labels, logits)
    evaluate(tf, loss, {logits: np.ones((2, 3)), labels: np.ones((2, 2))})


@case(says="Rank mismatch: Rank of labels (received 2)")
def sparse_cross_entropy_takes_no_one_hot_rows(tf):
    """Its labels are class numbers."""
    tf.nn.sparse_softmax_cross_entropy_with_logits(labels=[[0, 1]], logits=[[1.0, 2.0]])


@case(says="Received a label value of 2 which is outside the valid range of [0, 2)")
def classes_count_from_zero(tf):
    """Two columns are classes 0 and 1."""
    evaluate(tf, tf.nn.sparse_softmax_cross_entropy_with_logits(labels=[2], logits=[[1.0, 2.0]]))


@case(says="Expected dimension in the range [-1, 1), but got 1")
def argmax_of_a_vector_has_no_second_axis(tf):
    """The labels were not one-hot."""
    evaluate(tf, tf.argmax([1, 2], 1))


@case(says="Expected size[1] in [0, 1], but got 2")
def slice_takes_a_size_and_not_an_end(tf):
    """Even known sizes are checked only in the run."""
    evaluate(tf, tf.slice(tf.ones([2, 3]), [0, 2], [1, 2]))


@case(says="Only one input size may be -1")
def reshape_works_out_one_size(tf):
    """Two cannot be told apart."""
    evaluate(tf, tf.reshape(tf.ones([4]), [-1, -1]))


@case(says="must have rank 0")
def concat_takes_the_axis_last(tf):
    """It came first before TensorFlow 1.0."""
    tf.concat(0, [tf.ones([2]), tf.ones([2])])


@case(says="does not match expected type of bool")
def numbers_are_not_truths(tf):
    """Compare them first."""
    tf.logical_and(tf.constant(1), tf.constant(0))


@case(says="The inner 0 dimensions of output.shape=[3] must match the inner 1 dimensions")
def scatter_indices_are_rows_of_coordinates(tf):
    """One point in a vector is [[1]]."""
    tf.tensor_scatter_nd_update(tf.zeros([3]), [1], [5.0])


@case(says="Requires start <= limit when delta > 0")
def backward_range_is_an_error(tf):
    """Python's would be empty."""
    limit = tf.placeholder(tf.int32, [])
    evaluate(tf, tf.range(3, limit), {limit: 1})


@case(says="Expected int32, got None")
def zeros_need_every_size(tf):
    """None belongs in a placeholder's shape."""
    tf.zeros([None, 2])


@case()
def a_random_tensor_is_drawn_once_in_a_run(tf):
    """Its uses in one run agree, while runs and iterations differ."""
    x = tf.random_normal([4])

    def body(k, last, _):
        return k + 1, tf.random_normal([4]), last

    _, last, before = tf.while_loop(lambda k, *_: k < 2, body, [0, x, x])
    with tf.Session() as sess:
        pairs = [sess.run([x, x + 0]), [sess.run(x), sess.run(x)], sess.run([last, before])]
    return [a.tolist() == b.tolist() for a, b in pairs]


@case()
def equal_seeds_give_equal_draws(tf):
    """Two ops with one seed follow one sequence."""
    a, b = tf.random_uniform([4], seed=7), tf.random_uniform([4], seed=7)
    with tf.Session() as sess:
        together = sess.run([a, b])
        apart = [sess.run(a), sess.run(a), sess.run(b)]
    return [np.array_equal(*pair) for pair in (together, apart[1:], apart[::2])]


@case()
def draws_stay_in_their_range(tf):
    """The upper limit is left out, and dropout scales what it keeps."""
    whole, cut = tf.random_uniform([400], 1, 4, tf.int32), tf.truncated_normal([400], 10, 0.5)
    kept, shuffled = tf.nn.dropout(tf.ones([400]), 0.25), tf.random_shuffle(tf.range(5))
    whole, cut, kept, shuffled = evaluate(tf, [whole, cut, kept, shuffled])
    return np.unique(whole), bool(abs(cut - 10).max() <= 1), np.unique(kept), np.sort(shuffled)
