"""Queues and input pipelines, working and stuck."""

import contextlib
import threading

from conformance import case

TIMED_OUT = "Timed out waiting for notification"


def patient_session(tf, milliseconds):
    return tf.Session(config=tf.ConfigProto(operation_timeout_in_ms=milliseconds))


@contextlib.contextmanager
def running(tf):
    """A session whose variables are initialized and whose queue runners are started."""
    with patient_session(tf, 5000) as sess:
        sess.run([tf.global_variables_initializer(), tf.local_variables_initializer()])
        coord = tf.train.Coordinator()
        threads = tf.train.start_queue_runners(sess=sess, coord=coord)
        try:
            yield sess
        finally:
            coord.request_stop()
            coord.join(threads)


def drain(tf, sess, fetches):
    seen = []
    with contextlib.suppress(tf.errors.OutOfRangeError):
        while True:
            seen.append(sess.run(fetches))
    return seen


@case(cause="none")
def items_go_round_and_grow(tf):
    """Dequeue, add one, enqueue."""
    line = tf.FIFOQueue(3, "float")
    fill, head = line.enqueue_many(([0.0, 0.0, 0.0],)), line.dequeue()
    again = line.enqueue([head + 1])
    with tf.Session() as sess:
        fill.run()
        for _ in range(4):
            again.run()
        return [sess.run(head) for _ in range(3)]


@case(cause="none")
def close_op_kept_for_later_is_no_mistake(tf):
    """A program need not close its queue."""
    line = tf.FIFOQueue(2, tf.int32)
    put, head = line.enqueue(1), line.dequeue()
    line.close()
    with tf.Session() as sess:
        sess.run(put)
        return sess.run(head)


@case(cause="never-runs")
def enqueue_that_is_only_built_leaves_the_queue_empty(tf):
    """`enqueue` builds an op."""
    line = tf.FIFOQueue(2, tf.int32)
    line.enqueue(1)
    with tf.Session() as sess:
        return sess.run(line.size())


@case(cause="graph-grows")
def enqueue_built_for_each_item_grows_the_graph(tf):
    """Feed one enqueue op instead."""
    line = tf.FIFOQueue(9, tf.int32)
    with tf.Session() as sess:
        for n in range(5):
            sess.run(line.enqueue(n))
        return len(sess.graph.get_operations())


@case(says=TIMED_OUT, cause="blocked")
def enqueue_into_a_full_queue_waits(tf):
    """Nobody makes room."""
    put = tf.FIFOQueue(2, tf.int32).enqueue_many([[1, 2, 3]])
    with patient_session(tf, 100) as sess:
        sess.run(put)


@case(says=TIMED_OUT, cause="blocked")
def shuffle_queue_holds_back_its_minimum(tf):
    """It has items, and will not give them."""
    bag = tf.RandomShuffleQueue(5, min_after_dequeue=2, dtypes=tf.int32)
    with tf.Session() as sess:
        sess.run(bag.enqueue_many([[1, 2]]))
        sess.run(bag.dequeue(), options=tf.RunOptions(timeout_in_ms=100))


@case(says=TIMED_OUT, cause="blocked")
def batch_built_after_the_runners_started_is_never_filled(tf):
    """start_queue_runners starts the runners that exist."""
    tf.constant(0)
    with patient_session(tf, 100) as sess:
        tf.train.start_queue_runners(sess)
        sess.run(tf.train.batch([tf.constant(1)], 2))


@case()
def queue_describes_itself(tf):
    """Several components give a list, and the batch size joins the shape."""
    line = tf.FIFOQueue(4, [tf.float32, tf.string], shapes=[[2], []], name="line")
    outputs = [line.dequeue(), line.dequeue_many(3), line.dequeue_up_to(3), line.size()]
    return line.name, repr(line.dtypes), [str(s) for s in line.shapes], repr(outputs)


@case(says="Tensor conversion requested dtype int32 for Tensor with dtype float32")
def queue_takes_only_its_dtype(tf):
    """Nothing is cast."""
    tf.FIFOQueue(2, tf.int32).enqueue(tf.constant(1.0))


@case(says="Shapes (3,) and (2,) are incompatible")
def queue_checks_known_shapes_while_building(tf):
    """An item must fit the declared shape."""
    tf.FIFOQueue(2, tf.float32, shapes=[[2]]).enqueue(tf.zeros([3]))


@case(cause="none")
def closed_queue_gives_what_it_has_left(tf):
    """dequeue_up_to returns a short last batch."""
    line = tf.FIFOQueue(9, tf.int32, shapes=[()])
    with tf.Session() as sess:
        sess.run(line.enqueue_many([tf.range(5)]))
        sess.run(line.close())
        return sess.run(line.is_closed()), drain(tf, sess, line.dequeue_up_to(2))


@case()
def queue_is_chosen_by_a_tensor(tf):
    """from_list switches between training and test data."""
    lines = [tf.FIFOQueue(2, tf.int32, shapes=[()]) for _ in range(2)]
    which = tf.placeholder(tf.int32, [])
    head = tf.QueueBase.from_list(which, lines).dequeue()
    with tf.Session() as sess:
        sess.run([lines[0].enqueue(10), lines[1].enqueue(20)])
        return sess.run(head, {which: 1}), sess.run(lines[0].size())


@case()
def queues_with_a_shared_name_are_one_queue(tf):
    """The name finds the same contents."""
    a, b = (tf.FIFOQueue(2, tf.int32, shared_name="line") for _ in range(2))
    with patient_session(tf, 2000) as sess:
        sess.run(a.enqueue(4))
        return sess.run(b.dequeue())


@case(cause="none")
def file_names_repeat_for_each_epoch(tf):
    """Then the queue closes."""
    names = tf.train.string_input_producer(["a.csv", "b.csv"], num_epochs=2, shuffle=False)
    head = names.dequeue()
    with running(tf) as sess:
        return drain(tf, sess, head)


@case(says="string_input_producer requires a non-null input tensor")
def file_list_must_not_be_empty(tf):
    """A pattern that matched nothing."""
    tf.train.string_input_producer([])


@case(cause="none")
def shuffled_batches_keep_rows_with_their_labels(tf):
    """Every example comes once in an epoch."""
    row, label = tf.train.slice_input_producer([[10, 20, 30, 40], [1, 2, 3, 4]], num_epochs=1)
    batch = tf.train.shuffle_batch([row, label], 2, capacity=8, min_after_dequeue=2)
    with running(tf) as sess:
        batches = drain(tf, sess, batch)
    return sorted(pair for rows, labels in batches for pair in zip(rows, labels))


@case(cause="none")
def each_epoch_is_a_permutation(tf):
    """Shuffling never mixes two epochs."""
    head = tf.train.range_input_producer(4, num_epochs=2).dequeue_many(4)
    with running(tf) as sess:
        return [sorted(epoch) for epoch in drain(tf, sess, head)]


@case()
def batch_pads_and_takes_dictionaries(tf):
    """dynamic_pad fills each batch to its longest row."""
    n = tf.train.range_input_producer(4, num_epochs=1, shuffle=False).dequeue()
    batch = tf.train.batch({"row": tf.range(n + 1), "n": n}, 2, dynamic_pad=True)
    with running(tf) as sess:
        return drain(tf, sess, batch), str(batch["row"].shape)


@case(says="All shapes must be fully defined")
def batch_needs_known_shapes(tf):
    """Call set_shape first."""
    tf.train.batch([tf.placeholder(tf.float32, [None])], 2)


@case(says="You must feed a value for placeholder tensor")
def runner_thread_gets_no_feeds(tf):
    """The feed goes to this run, and the runner's own run fails."""
    x = tf.placeholder(tf.float32, [])
    batch = tf.train.batch([x], 2)
    with running(tf) as sess:
        sess.run(batch, {x: 1.0})


@case(cause="none")
def training_from_a_pipeline(tf):
    """One step for each batch, until the data runs out."""
    x, y = tf.train.slice_input_producer([[1.0, 2.0], [2.0, 4.0]], num_epochs=3, shuffle=False)
    xs, ys = tf.train.batch([x, y], 2)
    w = tf.Variable(0.0)
    step = tf.train.GradientDescentOptimizer(0.1).minimize(tf.reduce_mean((w * xs - ys) ** 2))
    with running(tf) as sess:
        return len(drain(tf, sess, step)), sess.run(w)


@case(cause="none")
def threads_share_one_session(tf):
    """Locked updates lose nothing."""
    total = tf.Variable(0)
    bump = tf.assign_add(total, 1, use_locking=True)
    with tf.Session() as sess:
        sess.run(total.initializer)
        workers = [
            threading.Thread(target=lambda: [sess.run(bump) for _ in range(5)]) for _ in range(4)
        ]
        for worker in workers:
            worker.start()
        tf.train.Coordinator().join(workers)
        return sess.run(total)


@case()
def new_thread_has_its_own_defaults(tf):
    """The default graph and session of a with block belong to one thread."""
    seen = []
    with tf.Session() as sess:
        worker = threading.Thread(
            target=lambda: seen.extend(
                [tf.get_default_session(), tf.get_default_graph() is sess.graph]
            )
        )
        worker.start()
        worker.join()
    return seen


@case()
def cancelling_close_frees_a_stuck_producer(tf):
    """The waiting enqueue ends in CancelledError."""
    line, errors = tf.FIFOQueue(1, tf.int32), []
    put, shut = line.enqueue(1), line.close(cancel_pending_enqueues=True)
    with tf.Session() as sess:

        def produce():
            try:
                while True:
                    sess.run(put)
            except tf.errors.CancelledError as error:
                errors.append(type(error).__name__)

        producer = threading.Thread(target=produce)
        producer.start()
        sess.run(line.dequeue())
        sess.run(shut)
        producer.join()
    return errors


@case()
def coordinator_is_a_flag_with_a_memory(tf):
    """Running out of data is a clean stop."""
    coord = tf.train.Coordinator()
    states = [coord.should_stop(), coord.wait_for_stop(0.01)]
    coord.request_stop(tf.errors.OutOfRangeError(None, None, "no more"))
    states.append(coord.should_stop())
    coord.join([])
    coord.clear_stop()
    return states, coord.should_stop()
