"""What lesson 09 says of JAX."""

import pytest

jax = pytest.importorskip("jax")


def test_scan_passes_the_carry_from_each_iteration_to_the_next():
    def next_pair(pair, _):
        return (pair[1], pair[0] + pair[1]), pair[1]

    _, numbers = jax.lax.scan(next_pair, (0, 1), length=11)
    assert numbers.tolist() == [1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89]


def test_a_scan_cannot_write_to_a_slice_of_an_array_outside_it():
    series = jax.numpy.array([1, 1] + [0] * 9)

    def body(i, _):
        series[i] = series[i - 1] + series[i - 2]
        return i + 1, None

    with pytest.raises(TypeError, match="immutable"):
        jax.lax.scan(body, 2, length=9)
