"""Random tensors. Each run draws new numbers. A seed gives every session the same sequence."""

from collections.abc import Callable
from typing import Any

from minigraph.engine.graph.graph import get_default_graph
from minigraph.engine.graph.nodes import Tensor
from minigraph.engine.ops import random
from minigraph.engine.ops.arithmetic import ADD
from minigraph.engine.ops.op_def import OpType
from minigraph.engine.values import dtypes
from minigraph.engine.values.dtypes import DType
from minigraph.engine.values.errors import teaching
from minigraph.tf._core.building import build, name_scope, seed_attr
from minigraph.tf._core.gradient_registry import stops_gradient
from minigraph.tf._core.sources import convert_to_tensor

__all__ = [
    "multinomial", "random_normal", "random_shuffle", "random_uniform", "set_random_seed",
    "truncated_normal",
]  # fmt: skip


def set_random_seed(seed: int | None) -> None:
    """Seed the random ops that are built in the default graph from now on."""
    get_default_graph().seed = seed


def _allowed(dtype: Any, allowed: tuple[DType, ...]) -> DType:
    found = dtypes.as_dtype(dtype).base_dtype
    if found not in allowed:
        what = (
            f"Value passed to parameter 'dtype' has DataType {found.name} not in list "
            f"of allowed values: {', '.join(kind.name for kind in allowed)}"
        )
        raise TypeError(teaching(what, "Draw floats, and convert them with tf.cast."))
    return found


def _as_dims(shape: Any) -> Tensor:
    return convert_to_tensor(shape, name="shape", preferred_dtype=dtypes.int32)


def _normal_function(kind: OpType, default_name: str) -> Callable[..., Tensor]:
    def draw(
        shape: Any,
        mean: Any = 0.0,
        stddev: Any = 1.0,
        dtype: Any = dtypes.float32,
        seed: int | None = None,
        name: str | None = None,
    ) -> Tensor:
        with name_scope(name, default_name, [shape, mean, stddev]) as scope:
            dims = _as_dims(shape)
            mean = convert_to_tensor(mean, dtype, "mean")
            stddev = convert_to_tensor(stddev, dtype, "stddev")
            drawn = build(kind, dims, dtype=_allowed(dtype, dtypes.FLOATS), seed=seed_attr(seed))
            return build(ADD, drawn * stddev, mean, name=scope)

    return draw


random_normal = _normal_function(random.NORMAL, "random_normal")
truncated_normal = _normal_function(random.TRUNCATED_NORMAL, "truncated_normal")


def random_uniform(
    shape: Any,
    minval: Any = 0,
    maxval: Any = None,
    dtype: Any = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    dtype = _allowed(dtype, dtypes.FLOATS + dtypes.INDICES)
    if maxval is None and dtype.is_integer:
        what = f"Must specify maxval for integer dtype {dtype!r}"
        raise ValueError(teaching(what, "Only floats have a usual range, from 0 up to 1."))
    with name_scope(name, "random_uniform", [shape, minval, maxval]) as scope:
        dims = _as_dims(shape)
        low = convert_to_tensor(minval, dtype, "min")
        high = convert_to_tensor(1 if maxval is None else maxval, dtype, "max")
        attrs = {"dtype": dtype, "seed": seed_attr(seed)}
        if dtype.is_integer:
            return build(random.UNIFORM_INT, dims, low, high, name=scope, **attrs)
        return build(ADD, build(random.UNIFORM, dims, **attrs) * (high - low), low, name=scope)


def random_shuffle(value: Any, seed: int | None = None, name: str | None = None) -> Tensor:
    return build(random.SHUFFLE, value, name=name, seed=seed_attr(seed))


def categorical(
    logits: Any,
    num_samples: Any,
    dtype: Any = None,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    with name_scope(name, "categorical", logits):
        dtype = _allowed(dtype or dtypes.int64, dtypes.INDICES)
        logits = convert_to_tensor(logits, name="logits")
        return build(random.MULTINOMIAL, logits, num_samples, dtype=dtype, seed=seed_attr(seed))


def multinomial(
    logits: Any,
    num_samples: Any,
    seed: int | None = None,
    name: str | None = None,
    output_dtype: Any = None,
) -> Tensor:
    return categorical(logits, num_samples, output_dtype, seed, name or "multinomial")


stops_gradient(random.UNIFORM, random.NORMAL, random.TRUNCATED_NORMAL)
