"""What lesson 12 says of TensorFlow 2, JAX and PyTorch: the five puzzles, and the two cures."""

import pytest

COUNTS = [2, 3, 4, 5, 6, 7, 8]
TABLE = [0, 1, 2, 3, 4, 5]
FIBONACCI = [1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89]
START = [1, 1] + [0] * 9


@pytest.fixture
def tf(tensorflow):
    return tensorflow


@pytest.fixture
def jax():
    return pytest.importorskip("jax")


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


class TestInferredOrder:
    @pytest.fixture
    def bank(self, tf):
        balance, visits = tf.Variable(10), tf.Variable(0)

        @tf.function
        def bank():
            balance.assign_add(100)
            balance.assign(balance * 2)
            visits.assign_add(1)
            return balance.read_value()

        return bank

    def test_tf_function_gives_what_the_lines_say(self, bank):
        assert bank().numpy() == 220

    def test_it_runs_a_write_that_the_result_does_not_need(self, tf):
        visits = tf.Variable(0)

        @tf.function
        def visit():
            visits.assign_add(1)
            return tf.constant(0)

        visit()
        assert visits.numpy() == 1

    def test_appending_to_control_inputs_adds_no_edge(self, tf):
        with tf.Graph().as_default():
            earlier, later = tf.no_op(), tf.no_op()
            later.control_inputs.append(earlier)
            assert later.control_inputs == []

    def test_its_edges_join_only_ops_on_the_same_variable(self, tf, bank):
        ops = bank.get_concrete_function().graph.get_operations()
        stateful = [op for op in ops if op.inputs and op.inputs[0].dtype == tf.resource]
        edges = [(earlier, later) for later in stateful for earlier in later.control_inputs]
        assert edges
        assert all(earlier.inputs[0] is later.inputs[0] for earlier, later in edges)


def test_a_jax_key_that_is_used_twice_gives_the_same_number(jax):
    key = jax.random.key(0)
    assert jax.random.uniform(key) == jax.random.uniform(key)


class TestVariableOrConstant:
    def test_tensorflow_needs_no_initializer_and_reads_at_each_use(self, tf):
        w = tf.Variable(1.0)
        assert w.numpy() == 1
        graph = tf.function(lambda: w * 2 + w * 3).get_concrete_function().graph
        assert [op.type for op in graph.get_operations()].count("ReadVariableOp") == 2

    def test_jax_freezes_an_array_from_outside_the_function(self, jax):
        w = jax.numpy.array(1.0)
        times_w = jax.jit(lambda x: x * w)
        assert times_w(2.0) == 2
        w = jax.numpy.array(5.0)
        assert times_w(2.0) == 2

    def test_a_pytorch_parameter_is_a_tensor_with_its_value(self, torch):
        w = torch.nn.Parameter(torch.tensor(1.0))
        assert isinstance(w, torch.Tensor)
        assert w.item() == 1


class TestPlaceholdersAndQueues:
    def test_tensorflow_makes_placeholders_and_runs_an_unfetched_enqueue(self, tf):
        queue = tf.queue.FIFOQueue(3, tf.int32)

        @tf.function
        def push(x):
            queue.enqueue(x)

        for number in 42, 43:
            push(tf.constant(number))
        graph = push.get_concrete_function(tf.constant(0)).graph
        assert graph.get_operation_by_name("x").type == "Placeholder"
        assert queue.size().numpy() == 2
        assert [queue.dequeue().numpy() for _ in range(2)] == [42, 43]

    def test_under_jit_a_list_gets_one_stand_in_and_no_numbers(self, jax):
        kept = []
        push = jax.jit(lambda x: kept.append(x))
        for number in 42, 43:
            push(number)
        assert [isinstance(item, jax.core.Tracer) for item in kept] == [True]

    def test_in_pytorch_a_list_gets_the_values(self, torch):
        kept = []

        class Push(torch.nn.Module):
            def forward(self, x):
                kept.append(x)

        push = Push()
        for number in 42, 43:
            push(torch.tensor(number))
        assert [item.item() for item in kept] == [42, 43]


class TestQueueOfReferences:
    def seven_pushes(self, counter, keep=lambda x: x):
        kept = []
        for _ in range(7):
            counter += 1
            kept.append(keep(counter))
        return [int(item) for item in kept]

    def test_tensorflow_keeps_each_count(self, tf):
        queue, counter = tf.queue.FIFOQueue(10, tf.int32), tf.Variable(1)

        @tf.function
        def push():
            queue.enqueue(counter.assign_add(1))

        for _ in range(7):
            push()
        assert [queue.dequeue().numpy() for _ in range(7)] == COUNTS

    def test_jax_keeps_each_count(self, jax):
        assert self.seven_pushes(jax.numpy.array(1)) == COUNTS

    def test_pytorch_keeps_the_last_count_unless_it_is_cloned(self, torch):
        assert self.seven_pushes(torch.tensor(1)) == [8] * 7
        assert self.seven_pushes(torch.tensor(1), torch.clone) == COUNTS


class TestScatterInALoop:
    def test_tensorflow_still_fails_on_a_loop_variable(self, tf):
        table = tf.Variable([0] * 6)

        def body(i, t):
            return i + 1, tf.compat.v1.scatter_update(t, i, i)

        with pytest.raises(AttributeError, match="_lazy_read"):
            tf.function(lambda: tf.while_loop(lambda i, t: i < 6, body, [0, table]))()

    def test_a_tensorflow_closure_needs_no_edge(self, tf):
        table = tf.Variable([0] * 6)

        def body(i):
            tf.compat.v1.scatter_update(table, i, i)
            return [i + 1]

        tf.function(lambda: tf.while_loop(lambda i: i < 6, body, [0]))()
        assert table.numpy().tolist() == TABLE

    # JAX's part is in test_lesson_08.py.

    def test_pytorch_writes_in_a_python_loop(self, torch):
        table = torch.zeros(6)
        for i in range(6):
            table[i] = i
        assert table.tolist() == TABLE


class TestSlicesInALoop:
    def test_tensorflow_still_fails_on_a_loop_variable(self, tf):
        series = tf.Variable(START)

        def body(i, s):
            return i + 1, s[i].assign(s[i - 1] + s[i - 2])

        with pytest.raises(AttributeError, match="assign"):
            tf.function(lambda: tf.while_loop(lambda i, s: i < 11, body, [2, series]))()

    def test_a_tensorflow_closure_is_right_in_500_runs_with_no_edge(self, tf):
        series = tf.Variable(START)

        def body(i):
            series[i].assign(series[i - 1] + series[i - 2])
            return [i + 1]

        fill = tf.function(lambda: tf.while_loop(lambda i: i < 11, body, [2]))
        for _ in range(500):
            series.assign(START)
            fill()
            assert series.numpy().tolist() == FIBONACCI

    # JAX's part is in test_lesson_09.py.

    def test_pytorch_writes_in_the_order_of_the_lines(self, torch):
        series = torch.tensor(START)
        for i in range(2, 11):
            series[i] = series[i - 1] + series[i - 2]
        assert series.tolist() == FIBONACCI
