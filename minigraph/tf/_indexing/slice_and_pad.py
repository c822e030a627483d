"""Slicing, padding and tiling."""

from typing import Any

from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.ops import slicing, tile_and_pad
from minigraph.engine.ops.concat_and_split import SLICE, STRIDED_SLICE_GRAD
from minigraph.engine.values import dtypes
from minigraph.engine.values.errors import teaching
from minigraph.tf._array import filling
from minigraph.tf._array.casting import cast
from minigraph.tf._array.concat_and_split import stack
from minigraph.tf._array.shapes import reshape, shape, size
from minigraph.tf._core.building import build, name_scope, refuse
from minigraph.tf._core.gradient_registry import gradient_of
from minigraph.tf._core.sources import convert_to_tensor
from minigraph.tf._math.reductions import reduce_sum

__all__ = ["pad", "slice", "strided_slice", "tile"]


def slice(input_: Any, begin: Any, size: Any, name: str | None = None) -> Tensor:
    return build(SLICE, input_, begin, size, name=name)


@gradient_of(SLICE)
def _slice_gradient(op: Operation, grad: Tensor) -> list[Tensor]:
    before = cast(op.inputs[1], dtypes.int32)
    after = shape(op.inputs[0]) - shape(op.outputs[0]) - before
    return [pad(grad, stack([before, after], axis=1))]


def strided_slice(
    input_: Any,
    begin: Any,
    end: Any,
    strides: Any = None,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
    var: Any = None,
    name: str | None = None,
) -> Tensor:
    """Build the op behind `x[...]`. Bit i of each mask describes the i-th index."""
    refuse("strided_slice", var=var)
    special = {
        slicing.ELLIPSIS: ellipsis_mask,
        slicing.NEW_AXIS: new_axis_mask,
        slicing.INDEX: shrink_axis_mask,
    }

    def word(bit: int) -> str:
        span = slicing.RANGES[not begin_mask & bit, not end_mask & bit]
        return next((word for word, mask in special.items() if mask & bit), span)

    with name_scope(name, "StridedSlice", [input_, begin, end, strides]) as scope:
        begin = convert_to_tensor(begin, name="begin", preferred_dtype=dtypes.int32)
        places = int(begin.shape.with_rank(1)[0])
        strides = [1] * places if strides is None else strides
        layout = tuple(word(1 << place) for place in range(places))
        return build(slicing.STRIDED_SLICE, input_, begin, end, strides, name=scope, layout=layout)


@gradient_of(slicing.STRIDED_SLICE)
def _strided_slice_gradient(op: Operation, grad: Tensor) -> list[Tensor]:
    x, *bounds = op.inputs
    return [build(STRIDED_SLICE_GRAD, shape(x), *bounds, grad, **op.attrs)]


@gradient_of(STRIDED_SLICE_GRAD)
def _strided_slice_second_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    return [None] * 4 + [build(slicing.STRIDED_SLICE, grad, *op.inputs[1:4], **op.attrs)]


def pad(
    tensor: Any,
    paddings: Any,
    mode: str = "CONSTANT",
    name: str | None = None,
    constant_values: Any = 0,
) -> Tensor:
    if mode.upper() in ("REFLECT", "SYMMETRIC"):
        return build(tile_and_pad.MIRROR_PAD, tensor, paddings, name=name, mode=mode.lower())
    if mode.upper() != "CONSTANT":
        advice = "The modes are CONSTANT, REFLECT and SYMMETRIC."
        raise ValueError(teaching(f"Unknown padding mode: {mode}", advice))
    if isinstance(constant_values, int | float) and constant_values == 0:
        return build(tile_and_pad.PAD, tensor, paddings, name=name)
    return build(tile_and_pad.PAD_V2, tensor, paddings, constant_values, name=name)


@gradient_of(tile_and_pad.PAD, tile_and_pad.PAD_V2)
def _pad_gradient(op: Operation, grad: Tensor) -> list[Tensor]:
    return [slice(grad, op.inputs[1][:, 0], shape(op.inputs[0]))]


def tile(input: Any, multiples: Any, name: str | None = None) -> Tensor:
    return build(tile_and_pad.TILE, input, multiples, name=name)


@gradient_of(tile_and_pad.TILE)
def _tile_gradient(op: Operation, grad: Tensor) -> list[Tensor]:
    """The gradient of Tile: split each axis into (copy, position), and sum over the copies."""
    x, multiples = op.inputs
    pairs = reshape(stack([cast(multiples, dtypes.int32), shape(x)], axis=1), [-1])
    return [reduce_sum(reshape(grad, pairs), filling.range(0, size(pairs), 2))]
