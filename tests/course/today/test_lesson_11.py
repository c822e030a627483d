"""What lesson 11 says of PyTorch and JAX."""

import pytest


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def weight(torch):
    return torch.tensor([3.0], requires_grad=True)


def test_a_write_before_the_backward_pass_is_refused(torch, weight):
    value = weight * weight
    with torch.no_grad():
        weight -= 1
    with pytest.raises(RuntimeError, match="has been modified by an inplace operation"):
        value.backward()


def test_each_write_in_place_is_counted(torch, weight):
    before = weight._version
    with torch.no_grad():
        weight -= 1
        weight *= 2
    assert weight._version == before + 2


def test_a_write_after_the_backward_pass_is_safe(torch, weight):
    (weight * weight).backward()
    with torch.no_grad():
        weight -= 1
    assert weight.grad.tolist() == [6]


def test_computing_from_a_clone_keeps_the_old_value(torch, weight):
    copy = weight.clone()
    value = copy * copy
    with torch.no_grad():
        weight -= 1
    value.backward()
    assert weight.grad.tolist() == [6]


def test_grad_gives_a_function():
    jax = pytest.importorskip("jax")
    assert jax.grad(lambda w: (w * 2 - 6) ** 2)(1.0) == -16
