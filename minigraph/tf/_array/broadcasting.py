"""Broadcasting. It repeats elements, so its gradient sums over the repeats."""

from typing import Any

from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.ops.reductions import SUM
from minigraph.engine.ops.tile_and_pad import BROADCAST_TO, SUM_TO_SHAPE, stretched_axes
from minigraph.engine.values import shapes
from minigraph.tf._array.shapes import reshape, shape
from minigraph.tf._core.building import build
from minigraph.tf._core.gradient_registry import gradient_of

__all__ = ["broadcast_to"]


def broadcast_to(input: Any, shape: Any, name: str | None = None) -> Tensor:
    return build(BROADCAST_TO, input, shape, name=name)


def unbroadcast(grad: Tensor, x: Tensor, other: Tensor) -> Tensor:
    """Sum a gradient over the axes along which `x` was broadcast against `other`."""
    mine, theirs = x.spec.shape, other.spec.shape
    if mine is not None and theirs is not None:
        pairs = zip(reversed(mine), reversed(theirs), strict=False)
        if len(mine) >= len(theirs) and all(
            own not in (1, None) or size == 1 for own, size in pairs
        ):
            return grad
        if shapes.is_known(mine):
            summed = build(SUM, grad, stretched_axes(mine, theirs), keep_dims=False)
            return reshape(summed, mine) if 1 in mine else summed
    return build(SUM_TO_SHAPE, x, other, grad)


@gradient_of(SUM_TO_SHAPE)
def _sum_to_shape_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    return [None, None, broadcast_to(grad, shape(op.inputs[2]))]


@gradient_of(BROADCAST_TO)
def _broadcast_gradient(op: Operation, grad: Tensor) -> list[Tensor]:
    return [unbroadcast(grad, op.inputs[0], grad)]
