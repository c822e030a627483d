"""Queues and input pipelines, working and stuck."""

import contextlib
import threading

import numpy as np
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


@case(says="has component types int32 but requested component types were float")
def queues_with_a_shared_name_must_agree_on_types(tf):
    """The second op finds the queue that the first made."""
    queues = [tf.FIFOQueue(2, dtype, shared_name="line") for dtype in (tf.int32, tf.float32)]
    with tf.Session() as sess:
        return [sess.run(queue.size()) for queue in queues]


@case(says="Dimensions 2 and 3 are not compatible")
def enqueue_many_needs_as_many_rows_in_each_component(tf):
    """Row k of each batch makes item k."""
    tf.FIFOQueue(5, [tf.int32, tf.int32]).enqueue_many([[1, 2], [1, 2, 3]])


@case(says="When providing partial shapes, a list of shapes must be provided")
def padding_queue_needs_shapes(tf):
    """It must know the rank in order to pad."""
    tf.PaddingFIFOQueue(5, [tf.int32], None)


@case(cause="none")
def queued_variable_is_taken_before_it_changes(tf):
    """Sharing does no harm where each item leaves the queue before the next write."""
    n = tf.Variable(0)
    line = tf.FIFOQueue(2, tf.int32)
    put, head, seen = line.enqueue(n.assign_add(1)), line.dequeue(), []
    with tf.Session() as sess:
        sess.run(n.initializer)
        for _ in range(3):
            sess.run(put)
            seen.append(sess.run(head))
    return seen


@case(cause="built-outside")
def enqueue_built_outside_cond_filters_nothing(tf):
    """The enqueue runs whatever the predicate says."""
    line, x = tf.FIFOQueue(5, tf.int32), tf.placeholder(tf.int32, [])
    put, size = line.enqueue(x), line.size()
    keep = tf.cond(x > 0, lambda: put, tf.no_op)
    with tf.Session() as sess:
        for n in (1, -1, 2):
            sess.run(keep, {x: n})
        return sess.run(size)


@case(cause="none")
def sum_of_two_dequeues_is_the_same_either_way(tf):
    """The two ops take their items in any order, and addition does not care."""
    line = tf.FIFOQueue(2, tf.int32)
    fill, total = line.enqueue_many([[3, 4]]), line.dequeue() + line.dequeue()
    with tf.Session() as sess:
        sess.run(fill)
        return sess.run(total)


@case(cause="blocked")
def enqueue_that_waits_for_its_own_dequeue(tf):
    """Recycling items needs one to begin with."""
    line = tf.FIFOQueue(2, tf.int32)
    again = line.enqueue(line.dequeue() + 1)
    with patient_session(tf, 200) as sess:
        try:
            sess.run(again)
        except tf.errors.DeadlineExceededError:
            return "stuck"


@case(cause="none")
def enqueues_in_one_run_are_only_counted(tf):
    """Their order is open, and nothing that is fetched later depends on it."""
    line = tf.FIFOQueue(3, tf.int32)
    with tf.Session() as sess:
        sess.run([line.enqueue(k) for k in range(3)])
        return sess.run(line.size())


@case(cause="shared-buffer")
def queued_rows_follow_a_later_scatter(tf):
    """dequeue_many copies only when the items leave."""
    v, line = tf.Variable([0, 0]), tf.FIFOQueue(3, tf.int32, [[2]])
    put = line.enqueue(tf.scatter_add(v, [0], [1]))
    with tf.Session() as sess:
        sess.run(v.initializer)
        sess.run(put)
        sess.run(put)
        return sess.run(line.dequeue_many(2))


@case(cause="none")
def counter_feeds_a_batch_through_a_runner(tf):
    """count_up_to gives a copy, and ends the input."""
    n = tf.Variable(0)
    batch, seen = tf.train.batch([n.count_up_to(4)], 2), []
    with patient_session(tf, 5000) as sess:
        sess.run(n.initializer)
        coord = tf.train.Coordinator()
        threads = tf.train.start_queue_runners(sess, coord)
        seen = [sess.run(batch) for _ in range(2)]
        coord.request_stop()
        coord.join(threads)
    return seen


@case(cause="uninitialized")
def epoch_counter_is_empty_in_a_runner_thread(tf):
    """The failure happens in another thread, and shows as a closed queue."""
    index = tf.train.range_input_producer(3, num_epochs=1).dequeue()
    with patient_session(tf, 5000) as sess:
        coord = tf.train.Coordinator()
        threads = tf.train.start_queue_runners(sess, coord)
        try:
            sess.run(index)
        except tf.errors.OutOfRangeError:
            return "no data"
        finally:
            coord.request_stop()
            for t in threads:
                t.join()


@case(says=TIMED_OUT, cause="blocked")
def runner_of_the_second_stage_waits_for_an_unstarted_first(tf):
    """The main run and the runner both wait."""
    source, sink = tf.FIFOQueue(2, tf.int32), tf.FIFOQueue(2, tf.int32)
    runner = tf.train.QueueRunner(sink, [sink.enqueue(source.dequeue())])
    head, shut = sink.dequeue(), source.close()
    with tf.Session() as sess:
        threads = runner.create_threads(sess, start=True)
        try:
            sess.run(head, options=tf.RunOptions(timeout_in_ms=200))
        finally:
            sess.run(shut)
            threads[0].join()


@case(says="Signature mismatch")
def one_tensor_is_not_spread_over_the_components(tf):
    """Only a Python list is, and the lack is found in the run."""
    pairs = tf.FIFOQueue(2, [tf.int32, tf.int32])
    with tf.Session() as sess:
        sess.run(pairs.enqueue(tf.constant([1, 2])))


@case(says="must be >= 0, but is -1")
def minus_one_does_not_dequeue_everything(tf):
    """The count is checked while building, where it is known."""
    tf.FIFOQueue(2, tf.int32, [[]]).dequeue_many(-1)


@case(says="of type 'ndarray' instead")
def list_of_arrays_is_no_batch(tf):
    """The rows have to be one array."""
    tf.FIFOQueue(2, tf.float32).enqueue_many([[np.zeros(2), np.ones(2)]])


@case(says="string_input_producer requires a non-null input tensor")
def empty_tensor_of_file_names_fails_in_the_runner(tf):
    """The reader sees a closed queue, and join gives the reason."""
    name = tf.train.string_input_producer(tf.constant([], tf.string)).dequeue()
    with running(tf) as sess:
        sess.run(name)
