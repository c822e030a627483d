"""What lesson 06 says of PyTorch and of TensorFlow."""

import pytest


@pytest.mark.parametrize(
    ("method", "shares"), [("clone", False), ("detach", True), ("cpu", True), ("float", True)]
)
def test_only_clone_copies_a_torch_tensor(method, shares):
    original = pytest.importorskip("torch").zeros(1)
    result = getattr(original, method)()
    original += 1
    assert (result.item() == 1) == shares


def test_a_tensorflow_2_variable_leaves_earlier_reads_alone(tensorflow):
    tf = tensorflow
    counter = tf.Variable(1.0, name="counter")
    reads = [tf.identity(counter.assign_add(1)) for _ in range(3)]
    assert counter.handle.dtype == tf.resource
    assert [read.numpy() for read in reads] == [2, 3, 4]
