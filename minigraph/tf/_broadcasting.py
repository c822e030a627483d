"""Broadcasting repeats elements, so its gradient adds them up again."""

from typing import Any

from minigraph.graph.nodes import Operation, Tensor
from minigraph.ops.reductions import SUM
from minigraph.ops.spreading import BROADCAST_GRADIENT_ARGS, BROADCAST_TO, stretched_axes
from minigraph.tf._building import build, build_op
from minigraph.tf._derivatives import gradient_of
from minigraph.tf._shapes import reshape, shape
from minigraph.values import shapes

__all__ = ["broadcast_to"]


def broadcast_to(input: Any, shape: Any, name: str | None = None) -> Tensor:
    return build(BROADCAST_TO, input, shape, name=name)


def summed_back(grad: Tensor, x: Tensor, other: Tensor) -> Tensor:
    """The gradient of `x`, from that of the `x` that was stretched to meet `other`."""
    mine, theirs = x.spec.shape, other.spec.shape
    if not (shapes.is_known(mine) and shapes.is_known(theirs)):
        sizes = shape(x)
        axes = build_op(BROADCAST_GRADIENT_ARGS, sizes, shape(other)).outputs[0]
        return reshape(build(SUM, grad, axes, keep_dims=False), sizes)
    if mine == shapes.broadcast(mine, theirs):
        return grad
    return reshape(build(SUM, grad, stretched_axes(mine, theirs), keep_dims=False), mine)


@gradient_of(BROADCAST_TO)
def _broadcast_back(op: Operation, grad: Tensor) -> list[Tensor]:
    return [summed_back(grad, op.inputs[0], grad)]
