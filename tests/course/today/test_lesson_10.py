"""What lesson 10 says of JAX and of PyTorch."""

import pytest


def test_lax_cond_calls_both_functions_while_it_builds(capsys):
    jax = pytest.importorskip("jax")

    @jax.jit
    def tally(won):
        jax.lax.cond(won, lambda: print("win"), lambda: print("loss"))

    tally(True)
    assert sorted(capsys.readouterr().out.split()) == ["loss", "win"]


def test_an_if_on_a_tensor_breaks_a_compiled_graph_in_two():
    torch = pytest.importorskip("torch")
    graphs = []

    def keep(graph, _inputs):
        graphs.append(graph)
        return graph.forward

    @torch.compile(backend=keep)
    def adjust(x):
        if x.sum() > 0:
            return x + 1
        return x - 1

    assert adjust(torch.ones(1)).item() == 2
    assert len(graphs) == 2
