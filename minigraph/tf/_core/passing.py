"""Functions whose result equals their input: they check it, copy it or stop its gradient."""

from typing import Any

from minigraph.engine.graph.nodes import Tensor
from minigraph.engine.ops import passing as ops
from minigraph.engine.ops.sources import IDENTITY, PLACEHOLDER_WITH_DEFAULT, REF_IDENTITY
from minigraph.engine.ops.variables import READ_VARIABLE
from minigraph.engine.values.tensor_shape import as_shape
from minigraph.tf._core.building import build, build_op
from minigraph.tf._core.gradient_registry import gradient_of, passes_gradient, stops_gradient

__all__ = ["check_numerics", "ensure_shape", "identity_n", "stop_gradient"]


def stop_gradient(input: Any, name: str | None = None) -> Tensor:
    return build(ops.STOP_GRADIENT, input, name=name)


def identity_n(input: Any, name: str | None = None) -> list[Tensor]:
    return list(build_op(ops.IDENTITY_N, input, name=name).outputs)


def check_numerics(tensor: Any, message: str, name: str | None = None) -> Tensor:
    return build(ops.CHECK_NUMERICS, tensor, name=name, message=message)


def ensure_shape(x: Any, shape: Any, name: str | None = None) -> Tensor:
    return build(ops.ENSURE_SHAPE, x, name=name, shape=as_shape(shape))


stops_gradient(ops.STOP_GRADIENT)
passes_gradient(IDENTITY, REF_IDENTITY, READ_VARIABLE, PLACEHOLDER_WITH_DEFAULT, ops.ENSURE_SHAPE)
gradient_of(ops.IDENTITY_N)(lambda op, *grads: grads)
gradient_of(ops.CHECK_NUMERICS)(
    lambda op, grad: [check_numerics(grad, f"The gradient of: {op.attrs['message']}")]
)


def DeepCopy(*, x: Any, name: str | None = None) -> Tensor:
    """Copy a tensor of any dtype. No optimizer removes the copy, and it has no gradient."""
    return build(ops.DEEP_COPY, x, name=name)


def Snapshot(*, input: Any, name: str | None = None) -> Tensor:
    return build(ops.SNAPSHOT, input, name=name)
