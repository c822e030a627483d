"""What lesson 03 says of JAX."""

import pytest

jax = pytest.importorskip("jax")


def calls_after_three_runs(callback):
    calls = []

    def note(x):
        calls.append(x)
        return x

    @jax.jit
    def double(x):
        callback(note, x, x)
        return x * 2

    for _ in range(3):
        double(jax.numpy.float32(3)).block_until_ready()
    jax.effects_barrier()
    return len(calls)


def test_a_pure_callback_whose_result_is_unused_never_runs():
    assert calls_after_three_runs(jax.pure_callback) == 0


def test_an_io_callback_runs_although_its_result_is_unused():
    from jax.experimental import io_callback

    assert calls_after_three_runs(io_callback) == 3
