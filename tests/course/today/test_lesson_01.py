"""What lesson 01 says of JAX, TensorFlow 2 and PyTorch."""

import numpy as np
import pytest


def assert_python_runs_once_for_each_shape_and_dtype(trace):
    stand_ins = []

    @trace
    def shift_and_square(x):
        stand_ins.append(x)
        return (x + 1) * (x + 1)

    results = [int(shift_and_square(np.array(number, np.int32))) for number in (4, 5, 6)]
    assert results == [25, 36, 49]
    assert len(stand_ins) == 1
    assert not isinstance(stand_ins[0], np.ndarray)
    shift_and_square(np.array([4, 5], np.int32))
    assert len(stand_ins) == 2
    shift_and_square(np.array(4, np.float32))
    assert len(stand_ins) == 3


def test_jit_traces_once():
    assert_python_runs_once_for_each_shape_and_dtype(pytest.importorskip("jax").jit)


def test_tf_function_traces_once(tensorflow):
    assert_python_runs_once_for_each_shape_and_dtype(tensorflow.function)


def test_tensorflow_2_adds_at_once(tensorflow):
    assert tensorflow.add(3, 4).numpy() == 7


def test_pytorch_adds_at_once():
    torch = pytest.importorskip("torch")
    assert (torch.tensor(3) + torch.tensor(4)).item() == 7
