"""`mg.memory`, on PyTorch and JAX."""

import numpy as np
import pytest

import minigraph as mg

torch = pytest.importorskip("torch")
jax = pytest.importorskip("jax")


def lines(**values):
    return [" ".join(line.split()) for line in repr(mg.memory(**values)).splitlines()]


def test_detach_shares_and_clone_does_not():
    w = torch.tensor([[1.0, 2], [3, 4]], requires_grad=True)
    assert lines(w=w, detached=w.detach()[:, 0], clone=w.clone(), array=w.detach().numpy()[1]) == [
        "w -> buffer 1 holding [1 2; 3 4]",
        "detached -> [:, 0] of buffer 1",
        "clone -> buffer 2 holding [1 2; 3 4]",
        "array -> [1] of buffer 1",
        "The 4 arrays seen are on 2 buffers. Not looked into: clone.grad_fn.",
    ]


def test_tensors_on_overlapping_pieces_of_one_array():
    a = np.arange(6)
    assert lines(left=torch.from_numpy(a[:4]), right=torch.from_numpy(a[2:]))[:2] == [
        "left -> [0:4] of buffer 1 holding [0 1 2 3 4 5]",
        "right -> [2:6] of buffer 1",
    ]


def test_a_module_shows_its_tied_weights():
    model = torch.nn.Sequential(*(torch.nn.Linear(2, 2, bias=False) for _ in range(2)))
    model[1].weight = model[0].weight
    assert lines(model=model)[1:] == [
        "model.1.weight -> buffer 1",
        "The 2 arrays are on one buffer.",
    ]


def test_unusual_tensors():
    assert lines(x=torch.ones(2, dtype=torch.bfloat16)) == ["x -> buffer 1 holding [1 1]"]
    assert lines(x=torch.ones(2, device="meta")) == ["x a meta tensor, with no numbers"]
    assert lines(m=torch.nn.LazyLinear(2))[0] == "m.weight not initialized yet"


@pytest.mark.filterwarnings("ignore")  # some of these are prototypes, or deprecated
def test_tensors_whose_memory_is_unknown_are_named():
    for odd in (
        torch.eye(2).to_sparse(),
        torch.quantize_per_tensor(torch.ones(2), 0.1, 0, torch.qint8),
        torch.nested.nested_tensor([torch.ones(1), torch.ones(2)]),
        torch.nested.nested_tensor([torch.ones(1), torch.ones(2)], layout=torch.jagged),
    ):
        assert lines(x=odd)[-1].endswith("Not looked into: x.")


def trained(model):
    optimizer = torch.optim.Adam(model.parameters())
    model(torch.ones(2, 1)).sum().backward()
    optimizer.step()
    return optimizer


def test_gradients_and_optimizer_state_are_followed():
    model = torch.nn.Linear(1, 1, bias=False)
    optimizer = trained(model)
    assert lines(model=model, kept=model.weight.grad)[1:] == [
        "model.weight.grad -> buffer 2 holding [2]",
        "kept -> buffer 2",
        "The 3 arrays are on 2 buffers.",
    ]
    shown = lines(optimizer=optimizer, saved=optimizer.state_dict())
    assert shown[-1] == "The 8 arrays are on 5 buffers."


def test_buffers_and_attributes_outside_the_state_dict_are_followed():
    model, kept = torch.nn.Module(), torch.ones(1)
    model.register_buffer("mask", kept, persistent=False)
    model.cache = [kept]
    assert lines(model=model, kept=kept)[-1] == "The 3 arrays are on one buffer."


def test_looking_changes_nothing():
    tensor, array = torch.ones(2), jax.numpy.arange(4.0) + 1
    lines(tensor=tensor, array=array)
    assert tensor._version == 0
    assert tensor.resize_(100).shape == (100,)
    jax.jit(lambda x: x + 1, donate_argnums=0)(array).block_until_ready()
    assert array.is_deleted()


def test_a_conjugated_view_shows_what_the_buffer_stores():
    z = torch.tensor([1 + 2j])
    assert lines(view=z.conj(), z=z, imaginary=z.conj().imag)[:3] == [
        "view -> conjugate of buffer 1 holding [(1+2j)]",
        "z -> buffer 1",
        "imaginary -> negative of buffer 1",
    ]


def test_jax_arrays():
    x = jax.numpy.arange(3)
    assert lines(x=x, again=x, changed=x.at[0].set(9), array=np.asarray(x)[1:])[1:4] == [
        "again -> buffer 1",
        "changed -> buffer 2 holding [9 1 2]",
        "array -> [1:3] of buffer 1",
    ]
    assert lines(key=jax.random.key(5)) == ["key -> buffer 1 holding [0 5]"]
    kept = []
    jax.jit(kept.append)(x)
    assert lines(kept=kept) == ["kept[0] a tracer, with no numbers"]
    x = x + 1
    x.delete()
    assert lines(x=x) == ["x deleted"]
