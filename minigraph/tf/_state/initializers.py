"""Initializers. `get_variable` calls one with a shape and a dtype, to build an initial value."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from minigraph.engine.graph.builder import holds_operands
from minigraph.engine.graph.nodes import Tensor
from minigraph.engine.values.dtypes import as_dtype, float32
from minigraph.engine.values.errors import teaching
from minigraph.engine.values.literals import literal
from minigraph.engine.values.tensor_shape import TensorShape
from minigraph.tf._array.filling import filled, ones, zeros
from minigraph.tf._core.sources import constant
from minigraph.tf._math.random import random_normal, random_uniform, truncated_normal

__all__ = [
    "constant_initializer", "glorot_normal_initializer", "glorot_uniform_initializer",
    "ones_initializer", "random_normal_initializer", "random_uniform_initializer",
    "truncated_normal_initializer", "variance_scaling_initializer", "zeros_initializer",
]  # fmt: skip

TRUNCATED_STDDEV = 0.8796256610342398  # of a standard normal that is cut off at -2 and 2


class Initializer(ABC):
    def __call__(self, shape: Any, dtype: Any = None, partition_info: Any = None) -> Tensor:
        return self._build(shape, as_dtype(dtype or vars(self)["dtype"]).base_dtype)

    @abstractmethod
    def _build(self, shape: Any, dtype: Any) -> Tensor: ...

    def get_config(self) -> dict[str, Any]:
        return dict(vars(self))


@dataclass(eq=False)
class Zeros(Initializer):
    dtype: Any = float32

    def _build(self, shape: Any, dtype: Any) -> Tensor:
        return zeros(shape, dtype)


class Ones(Zeros):
    def _build(self, shape: Any, dtype: Any) -> Tensor:
        return ones(shape, dtype)


@dataclass(eq=False)
class Constant(Initializer):
    value: Any = 0
    dtype: Any = float32
    verify_shape: bool = False

    def __post_init__(self) -> None:
        if holds_operands(self.value):
            what = f"Invalid type for initial value: {type(self.value)}"
            advice = "This takes numbers or arrays. Pass a tensor itself as the initializer."
            raise TypeError(teaching(what, advice))

    def _build(self, shape: Any, dtype: Any) -> Tensor:
        value = literal(self.value, dtype)
        if value.ndim or self.verify_shape:
            return constant(value, dtype, shape, verify_shape=self.verify_shape)
        return filled(shape, value, None, "Const")


@dataclass(eq=False)
class RandomUniform(Initializer):
    minval: Any = 0
    maxval: Any = None
    seed: int | None = None
    dtype: Any = float32

    def _build(self, shape: Any, dtype: Any) -> Tensor:
        return random_uniform(shape, self.minval, self.maxval, dtype, self.seed)


@dataclass(eq=False)
class RandomNormal(Initializer):
    mean: Any = 0.0
    stddev: Any = 1.0
    seed: int | None = None
    dtype: Any = float32

    def _build(self, shape: Any, dtype: Any) -> Tensor:
        return random_normal(shape, self.mean, self.stddev, dtype, self.seed)


class TruncatedNormal(RandomNormal):
    def _build(self, shape: Any, dtype: Any) -> Tensor:
        return truncated_normal(shape, self.mean, self.stddev, dtype, self.seed)


@dataclass(eq=False)
class VarianceScaling(Initializer):
    """Draws with the variance `scale / n`, where n counts a layer's inputs, outputs or both."""

    scale: float = 1.0
    mode: str = "fan_in"
    distribution: str = "truncated_normal"
    seed: int | None = None
    dtype: Any = float32

    def __post_init__(self) -> None:
        choices = {
            "mode": ("fan_in", "fan_out", "fan_avg"),
            "distribution": ("normal", "truncated_normal", "untruncated_normal", "uniform"),
        }
        for argument, allowed in choices.items():
            if vars(self)[argument] not in allowed:
                what = f"Invalid `{argument}` argument: {vars(self)[argument]!r}"
                raise ValueError(teaching(what, f"It is one of {', '.join(allowed)}."))

    def _build(self, shape: Any, dtype: Any) -> Tensor:
        stddev = math.sqrt(self.scale / max(1, _fans(shape)[self.mode]))
        if self.distribution == "uniform":
            limit = math.sqrt(3) * stddev
            return random_uniform(shape, -limit, limit, dtype, self.seed)
        if self.distribution == "untruncated_normal":
            return random_normal(shape, 0.0, stddev, dtype, self.seed)
        return truncated_normal(shape, 0.0, stddev / TRUNCATED_STDDEV, dtype, self.seed)


def _fans(shape: Any) -> dict[str, float]:
    """The numbers of inputs and outputs of a layer with weights of this shape, and their mean."""
    sizes = [int(size) for size in TensorShape(shape)] or [1]
    *window, inputs, outputs = sizes * 2 if len(sizes) == 1 else sizes
    inputs, outputs = inputs * math.prod(window), outputs * math.prod(window)
    return {"fan_in": inputs, "fan_out": outputs, "fan_avg": (inputs + outputs) / 2}


class GlorotUniform(VarianceScaling):
    def __init__(self, seed: int | None = None, dtype: Any = float32) -> None:
        super().__init__(1.0, "fan_avg", "uniform", seed, dtype)


class GlorotNormal(VarianceScaling):
    def __init__(self, seed: int | None = None, dtype: Any = float32) -> None:
        super().__init__(1.0, "fan_avg", "truncated_normal", seed, dtype)


zeros_initializer = Zeros
ones_initializer = Ones
constant_initializer = Constant
random_uniform_initializer = RandomUniform
random_normal_initializer = RandomNormal
truncated_normal_initializer = TruncatedNormal
variance_scaling_initializer = VarianceScaling
glorot_uniform_initializer = GlorotUniform
glorot_normal_initializer = GlorotNormal
