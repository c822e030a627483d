"""What lesson 08 says of JAX."""

import pytest

jax = pytest.importorskip("jax")


def six_zeros_after(body):
    return jax.lax.fori_loop(0, 6, body, jax.numpy.zeros(6, int)).tolist()


def test_an_element_of_a_loop_variable_cannot_be_assigned():
    def body(i, t):
        t[i] = i
        return t

    with pytest.raises(TypeError, match="immutable"):
        six_zeros_after(body)


def test_returning_the_new_array_fills_the_table():
    assert six_zeros_after(lambda i, t: t.at[i].set(i)) == [0, 1, 2, 3, 4, 5]


def test_dropping_the_new_array_changes_nothing():
    def body(i, t):
        t.at[i].set(i)
        return t

    assert six_zeros_after(body) == [0] * 6
