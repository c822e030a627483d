"""What lesson 05 says of PyTorch."""

import copy

import pytest

torch = pytest.importorskip("torch")


def weight_kept_by(keep):
    """The weight is 1 when it is kept, and training then takes it to 0."""
    model = torch.nn.Linear(1, 1, bias=False)
    torch.nn.init.ones_(model.weight)
    best = keep(model.state_dict())
    model(torch.ones(1)).backward()
    torch.optim.SGD(model.parameters(), lr=1).step()
    return best["weight"].item()


def test_a_state_dict_follows_the_training():
    assert weight_kept_by(lambda state: state) == 0


def test_a_deep_copy_of_it_keeps_the_numbers():
    assert weight_kept_by(copy.deepcopy) == 1
