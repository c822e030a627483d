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
        "The 4 arrays are on 2 buffers.",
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
    for odd in torch.eye(2).to_sparse(), torch.ones(2, device="meta"):
        assert lines(x=odd) == ["x not in one plain buffer"]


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
