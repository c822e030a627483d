"""What lesson 18 says, beyond what its cells show."""

import pytest

torch, jax = pytest.importorskip("torch"), pytest.importorskip("jax")


@pytest.mark.parametrize(("options", "kept"), [({}, [1, 2, 3]), ({"set_to_none": False}, [3] * 3)])
def test_zero_grad_drops_the_buffer_unless_told_not_to(options, kept):
    w, history = torch.ones(1, requires_grad=True), []
    for x in 1.0, 2.0, 3.0:
        torch.optim.SGD([w]).zero_grad(**options)
        (w * x).backward()
        history.append(w.grad)
    assert [float(gradient) for gradient in history] == kept


def test_a_new_dtype_traces_again_and_sees_the_new_array():
    prices = jax.numpy.array([1.0, 2.0])
    bill = jax.jit(lambda count: (prices * count).sum())
    bill(1.0)
    prices = prices * 10
    assert (bill(1.0), bill(1)) == (3, 30)
