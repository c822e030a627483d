"""Smaller questions on feeds, scopes, TensorArrays, checks and threads."""

import threading

import numpy as np
from conformance import case
from running import evaluate


@case()
def fed_string_comes_back_as_text_until_an_op_has_seen_it(tf):
    """Fetching the placeholder gives the feed itself."""
    x = tf.placeholder(tf.string)
    return evaluate(tf, [x, tf.identity(x)], {x: "Hello"})


@case(says="setting an array element with a sequence")
def list_of_tensors_is_no_feed(tf):
    """A feed is data."""
    x = tf.placeholder(tf.float32)
    evaluate(tf, x + 1, {x: [tf.constant(1.0), tf.constant(2.0)]})


@case(says="input must be a dictionary")
def comma_for_a_colon_makes_the_feeds_a_set(tf):
    """{x, 1} is not {x: 1}."""
    x = tf.placeholder(tf.float32)
    evaluate(tf, x + 1, {x, 1})


@case(says="is not compatible with Tensor type")
def fed_integer_must_fit(tf):
    """It is not wrapped around."""
    x = tf.placeholder(tf.int32)
    evaluate(tf, x + 1, {x: 2**40})


@case(says="target must be a string, but got")
def first_argument_of_a_session_is_not_its_config(tf):
    """Pass it by name."""
    tf.Session(tf.ConfigProto())


@case()
def callable_runs_the_same_fetches_with_new_feeds(tf):
    """Its arguments pair up with feed_list."""
    x = tf.placeholder(tf.int32)
    with tf.Session() as sess:
        double = sess.make_callable(2 * x, [x])
        return double(2), double([3]), [node.name for node in sess.graph_def.node]


@case(says="list indices must be integers or slices, not Tensor")
def loop_counter_cannot_index_a_python_list(tf):
    """Python would need its value now."""
    tf.while_loop(lambda k, _: k < 2, lambda k, _: (k + 1, [1, 2][k]), [0, 0])


@case(says="cannot be interpreted as an integer")
def python_cannot_count_up_to_a_tensor(tf):
    """range needs a number."""
    list(range(tf.constant(3)))


@case()
def dimension_times_a_tensor_is_a_tensor(tf):
    """Sizes from both sources can be mixed."""
    x = tf.ones([2, 3])
    return evaluate(tf, tf.shape(x)[0] * x.shape[1]), int(x.shape[0] * np.int64(2))


@case(says="Input 'input' of 'LoopCond' Op has type int32")
def loop_condition_is_a_boolean(tf):
    """Zero does not mean false."""
    tf.while_loop(lambda k: k, lambda k: k - 1, [3])


@case(says="must return at least one result")
def branches_need_a_result(tf):
    """Nothing could wait for them otherwise."""
    tf.cond(tf.constant(True), list, list)


@case(says="Graph is finalized")
def finalized_graph_takes_no_more_collection_items(tf):
    """Collections are part of the graph."""
    tf.get_default_graph().finalize()
    tf.add_to_collection("notes", 1)


@case()
def scope_names_for_variables_and_for_ops(tf):
    """An object leads back to its scope, while its ops are named from where the program is."""
    with tf.variable_scope("a") as first:
        pass
    found = []
    with tf.variable_scope("x"):
        for which in (first, "q/r"):
            for auxiliary in (True, False):
                with tf.variable_scope(which, auxiliary_name_scope=auxiliary) as scope:
                    found.append([scope.name, scope.original_name_scope, tf.constant(1).name])
    return found


@case()
def default_names_start_again_in_a_reopened_scope(tf):
    """That is how a second pass finds the layers of the first."""
    names = []
    for _ in range(2):
        with tf.variable_scope("net"):
            for _ in range(2):
                with tf.variable_scope(None, "dense") as scope:
                    names.append([scope.name, scope.original_name_scope])
    return names


@case()
def custom_getters_stack(tf):
    """The inner one calls the outer one."""

    def frozen(getter, *args, **kwargs):
        return getter(*args, **dict(kwargs, trainable=False))

    def wide(getter, name, shape, dtype, **kwargs):
        return getter(name, shape, tf.float64, **kwargs)

    with tf.variable_scope("a", custom_getter=frozen), tf.variable_scope("b", custom_getter=wide):
        return repr(tf.get_variable("w", [])), len(tf.trainable_variables())


@case()
def regularizer_adds_one_loss_for_a_shared_variable(tf):
    """A look-up adds nothing."""
    for _ in range(2):
        with tf.variable_scope("net", regularizer=tf.square, reuse=tf.AUTO_REUSE):
            tf.get_variable("w", initializer=3.0)
    losses = tf.get_collection(tf.GraphKeys.REGULARIZATION_LOSSES)
    return [loss.name for loss in losses], evaluate(tf, losses)


@case()
def scope_makes_plain_variables_resource_variables_too(tf):
    """use_resource is the one default that tf.Variable obeys."""
    with tf.variable_scope("new", use_resource=True):
        return tf.Variable(1).op.type


@case(says="and explicit dtype")
def initial_value_is_not_cast(tf):
    """The integer 1 does not start a float variable."""
    tf.get_variable("w", initializer=1, dtype=tf.float32)


@case()
def get_variable_works_inside_a_loop(tf):
    """Its initializer is built outside."""

    def body(k):
        return k + tf.get_variable("stride", [], tf.int32, tf.constant_initializer(2))

    return evaluate(tf, tf.while_loop(lambda k: k < 5, body, [0]))


@case(says="Trainable variable created when calling a template after the first time")
def template_refuses_a_plain_variable(tf):
    """It would not be shared."""
    template = tf.make_template("t", lambda: tf.Variable(1.0))
    return template(), template()


@case()
def tensor_array_fills_gaps_with_zeros(tf):
    """Once the shape of an element is known."""
    grown = tf.TensorArray(tf.float32, 0, dynamic_size=True).write(2, np.ones(2))
    scattered = tf.TensorArray(tf.int32, 3).scatter([2, 0], [1, 2])
    return evaluate(tf, [grown.stack(), scattered.stack()])


@case()
def tensor_array_filters_through_a_cond(tf):
    """Only one branch appends."""

    def body(k, odds):
        return k + 1, tf.cond(k % 2 > 0, lambda: odds.write(odds.size(), k), lambda: odds)

    start = tf.TensorArray(tf.int32, 0, dynamic_size=True)
    return evaluate(tf, tf.while_loop(lambda k, _: k < 6, body, [0, start])[1].stack())


@case(says="cleared after a previous read")
def stacking_twice_in_one_run_reads_twice(tf):
    """stack clears the places too."""
    array = tf.TensorArray(tf.int32, 2).unstack([1, 2])
    evaluate(tf, [array.stack(), array.stack()])


@case(says="Inconsistent shapes: saw (2,) but expected (1,)")
def tensor_array_checks_known_shapes_while_building(tf):
    """The first write sets the shape."""
    tf.TensorArray(tf.int32, 2).write(0, [1]).write(1, [1, 2])


@case()
def tensor_array_splits_into_uneven_pieces(tf):
    """The reverse of concat."""
    pieces = tf.TensorArray(tf.int32, 2, infer_shape=False).split([1, 2, 3], [1, 2])
    return evaluate(tf, pieces.read(1))


@case()
def sweeps_over_no_rows(tf):
    """The function never runs."""
    nothing = tf.zeros([0, 2])
    return evaluate(tf, [tf.map_fn(tf.square, nothing), tf.foldl(tf.add, nothing, tf.ones([2]))])


@case(says="more than 1 conditions")
def exclusive_case_checks_its_predicates(tf):
    """Two are true."""
    x = tf.placeholder(tf.int32, [])
    pairs = [(x > 0, lambda: 1), (x > 1, lambda: 2)]
    evaluate(tf, tf.case(pairs, lambda: 3, exclusive=True), {x: 5})


@case()
def last_branch_stands_in_for_a_missing_default(tf):
    """case takes it if its predicate holds, and switch_case for any other number."""
    x = tf.placeholder(tf.int32, [])
    branches = [lambda: tf.constant(1), lambda: tf.constant(2)]
    chosen = [tf.case(list(zip([x > 8, x > 4], branches))), tf.switch_case(x, branches)]
    return evaluate(tf, chosen, {x: 5})


@case(says="None of conditions evaluated as True")
def case_without_a_default_needs_a_true_predicate(tf):
    """It fails in the run."""
    x = tf.placeholder(tf.int32, [])
    evaluate(tf, tf.case([(x > 8, lambda: x + 1), (x > 9, lambda: x + 2)]), {x: 5})


@case(says="Condition x < y did not hold element-wise")
def check_of_constants_fails_while_building(tf):
    """No session is needed."""
    tf.assert_less(2, 1)


@case(says="assertion failed: [too big] [1.5] [1 2 3...]")
def failed_assert_shows_its_data(tf):
    """Three elements of each tensor."""
    evaluate(tf, tf.Assert(False, ["too big", 1.5, [1, 2, 3, 4]]))


@case(says="returns 2 values, but expects to see 1 values")
def list_from_py_func_is_several_results(tf):
    """One tensor is an array."""
    evaluate(tf, tf.py_func(lambda: [1, 2], [], tf.int64))


@case(says="Reached limit of 2")
def counter_stops_at_its_limit(tf):
    """This is what ends the last epoch."""
    count = tf.count_up_to(tf.Variable(0), 2)
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        return [sess.run(count) for _ in range(3)]


@case(says="Cannot infer Tensor's rank")
def batch_needs_the_rank_of_an_example(tf):
    """A py_func's result has none."""
    tf.train.batch([tf.py_func(np.ones, [2], tf.float64)], 2)


@case()
def closed_queue_error_names_the_kind_of_queue_and_the_op(tf):
    """People search for its first word."""
    bag = tf.RandomShuffleQueue(3, 1, tf.int32)
    with tf.Session() as sess:
        sess.run(bag.close())
        try:
            sess.run(bag.dequeue())
        except tf.errors.OutOfRangeError as error:
            return error.message.split()[0], error.op.name, error.node_def.name


@case()
def runners_start_once_and_close_their_queues_on_a_stop(tf):
    """Each runner has one thread more than it has enqueue ops."""
    line = tf.FIFOQueue(1, tf.int32)
    tf.train.queue_runner.add_queue_runner(tf.train.QueueRunner(line, [line.enqueue(1)] * 2))
    is_closed, head = line.is_closed(), line.dequeue()
    with tf.Session() as sess:
        coord = tf.train.Coordinator()
        threads = tf.train.start_queue_runners(sess, coord)
        again = tf.train.start_queue_runners(sess, coord)
        sess.run(head)
        coord.request_stop()
        coord.join(threads)
        return len(threads), len(again), sess.run(is_closed)


@case(says="Coordinator stopped with threads still running")
def stop_request_does_not_free_a_thread_of_ones_own(tf):
    """It waits on the queue, and never looks at the flag."""
    line, coord = tf.FIFOQueue(1, tf.int32), tf.train.Coordinator()
    head, put = line.dequeue(), line.enqueue(1)
    with tf.Session() as sess:
        worker = threading.Thread(target=sess.run, args=[head])
        worker.start()
        coord.request_stop()
        try:
            coord.join([worker], stop_grace_period_secs=0.1)
        finally:
            sess.run(put)
            worker.join()


@case()
def monitored_session_runs_a_pipeline_to_its_end(tf):
    """It initializes, starts the runners, and swallows the OutOfRangeError."""
    index = tf.train.range_input_producer(3, num_epochs=2, shuffle=False).dequeue()
    seen = []
    with tf.train.MonitoredSession() as sess:
        while not sess.should_stop():
            seen.append(sess.run(index))
    return seen


@case()
def printed_graph_def_lists_its_nodes(tf):
    """Each with its name, its type and its inputs."""
    tf.group(tf.no_op("first"), name="second")
    return str(tf.get_default_graph().as_graph_def()).partition("versions")[0]
