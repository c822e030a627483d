"""What lesson 02 says of PyTorch."""

import pytest

torch = pytest.importorskip("torch")


@pytest.fixture
def model():
    model = torch.nn.Module()
    model.weights = torch.nn.Parameter(torch.tensor([1.0, 2.0]))
    model.register_buffer("running_mean", torch.zeros(2))
    model.plain = torch.ones(2)
    return model


def test_a_layer_has_its_numbers_with_no_initializer_to_run():
    layer = torch.nn.Linear(1, 1, bias=False)
    assert layer(torch.ones(1)).item() == layer.weight.item()


def test_a_plain_attribute_is_left_out_of_the_state_dict(model):
    assert set(model.state_dict()) == {"weights", "running_mean"}


def test_training_is_given_parameters_and_not_buffers(model):
    assert [name for name, _ in model.named_parameters()] == ["weights"]


def test_detach_copies_nothing(model):
    read = model.weights.detach()
    with torch.no_grad():
        model.weights += 100
    assert not isinstance(read, torch.nn.Parameter)
    assert read.tolist() == [101, 102]
