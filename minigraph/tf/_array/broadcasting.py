"""Broadcasting repeats elements, so its gradient adds them up again."""

from typing import Any

from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.ops.reductions import SUM
from minigraph.engine.ops.reshaping import SHAPE
from minigraph.engine.ops.tile_and_pad import BROADCAST_GRADIENT_ARGS, BROADCAST_TO, stretched_axes
from minigraph.engine.values import shapes
from minigraph.engine.values.dtypes import int32
from minigraph.tf._array.shapes import reshape
from minigraph.tf._core.building import build
from minigraph.tf._core.gradient_registry import gradient_of

__all__ = ["broadcast_to"]


def broadcast_to(input: Any, shape: Any, name: str | None = None) -> Tensor:
    return build(BROADCAST_TO, input, shape, name=name)


def summed_back(grad: Tensor, x: Tensor, other: Tensor) -> Tensor:
    """The gradient of `x`, from that of the `x` that was stretched to meet `other`."""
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
    sizes, other_sizes = (build(SHAPE, tensor, out_type=int32) for tensor in (x, other))
    axes = build(BROADCAST_GRADIENT_ARGS, sizes, other_sizes)
    return reshape(build(SUM, grad, axes, keep_dims=False), sizes)


@gradient_of(BROADCAST_TO)
def _broadcast_back(op: Operation, grad: Tensor) -> list[Tensor]:
    return [summed_back(grad, op.inputs[0], grad)]
