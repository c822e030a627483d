"""Biases, dropout, normalization and embeddings, for `tf.nn`."""

from typing import Any

from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.ops.nn import BIAS_ADD
from minigraph.engine.values.errors import teaching
from minigraph.tf._array.casting import cast
from minigraph.tf._array.shapes import reshape, shape, squeeze
from minigraph.tf._core.building import build, either, name_scope, refuse
from minigraph.tf._core.gradient_registry import gradient_of
from minigraph.tf._core.passing import stop_gradient
from minigraph.tf._core.sources import convert_to_tensor, identity
from minigraph.tf._indexing.gather_and_scatter import gather
from minigraph.tf._math.binary import maximum, multiply, squared_difference
from minigraph.tf._math.linalg import matmul
from minigraph.tf._math.random import random_uniform
from minigraph.tf._math.reductions import reduce_mean, reduce_sum
from minigraph.tf._math.unary import rsqrt, square


def bias_add(value: Any, bias: Any, data_format: Any = None, name: str | None = None) -> Tensor:
    refuse("nn.bias_add", data_format=data_format not in (None, "NWC", "NHWC", "NDHWC"))
    return build(BIAS_ADD, value, bias, name=name)


@gradient_of(BIAS_ADD)
def _bias_add_gradient(op: Operation, grad: Tensor) -> list[Tensor]:
    return [grad, reduce_sum(reshape(grad, [-1, shape(grad)[-1]]), 0)]


def xw_plus_b(x: Any, weights: Any, biases: Any, name: str | None = None) -> Tensor:
    with name_scope(name, "xw_plus_b", [x, weights, biases]) as scope:
        return bias_add(matmul(x, weights), biases, name=scope)


def dropout(
    x: Any,
    keep_prob: Any = None,
    noise_shape: Any = None,
    seed: int | None = None,
    name: str | None = None,
    rate: Any = None,
) -> Tensor:
    """Set each element to 0 with probability `rate`, and divide the others by `1 - rate`."""
    if either(rate=rate, keep_prob=keep_prob) is None:
        raise ValueError(teaching("You must provide a rate to dropout.", "Or give keep_prob."))
    rate = 1 - keep_prob if rate is None else rate
    if isinstance(rate, int | float) and not 0 <= rate < 1:
        what = f"rate must be a scalar tensor or a float in the range [0, 1), got {rate:g}"
        raise ValueError(teaching(what, "rate is the share to drop, and keep_prob is 1 - rate."))
    with name_scope(name, "dropout", x):
        x = convert_to_tensor(x, name="x")
        if isinstance(rate, int | float) and rate == 0:
            return convert_to_tensor(x)
        rate = convert_to_tensor(rate, x.dtype, "rate")
        sizes = shape(x) if noise_shape is None else noise_shape
        kept = random_uniform(sizes, dtype=x.dtype, seed=seed) >= rate
        return multiply(x * (1 / (1 - rate)), cast(kept, x.dtype), "mul")


def moments(
    x: Any,
    axes: Any,
    shift: Any = None,
    name: str | None = None,
    keep_dims: bool | None = None,
    keepdims: bool | None = None,
) -> tuple[Tensor, Tensor]:
    """Return the mean and the variance. `shift` is ignored, as it is in TensorFlow."""
    with name_scope(name, "moments", [x, axes]):
        mean = reduce_mean(x, axes, keepdims=True, name="mean")
        gaps = squared_difference(x, stop_gradient(mean))
        variance = reduce_mean(gaps, axes, keepdims=True, name="variance")
        if either(keepdims=keepdims, keep_dims=keep_dims):
            return mean, variance
        return squeeze(mean, axes), squeeze(variance, axes)


def batch_normalization(
    x: Any,
    mean: Any,
    variance: Any,
    offset: Any,
    scale: Any,
    variance_epsilon: Any,
    name: str | None = None,
) -> Any:
    with name_scope(name, "batchnorm", [x, mean, variance, scale, offset]):
        factor = rsqrt(variance + variance_epsilon)
        factor = factor if scale is None else factor * scale
        return x * factor + (-mean * factor if offset is None else offset - mean * factor)


def l2_normalize(
    x: Any, axis: Any = None, epsilon: float = 1e-12, name: str | None = None, dim: Any = None
) -> Tensor:
    with name_scope(name, "l2_normalize", x) as scope:
        x = convert_to_tensor(x, name="x")
        squares = reduce_sum(square(x), either(axis=axis, dim=dim), keepdims=True)
        return multiply(x, rsqrt(maximum(squares, epsilon)), scope)


def embedding_lookup(
    params: Any,
    ids: Any,
    partition_strategy: str = "mod",
    name: str | None = None,
    validate_indices: bool = True,
    max_norm: Any = None,
) -> Tensor:
    tables = params if isinstance(params, list) else [params]
    refuse("nn.embedding_lookup", max_norm=max_norm, **{"several tables": len(tables) != 1})
    with name_scope(name, "embedding_lookup", [tables, ids]) as scope:
        return identity(gather(tables[0], ids, name=scope))
