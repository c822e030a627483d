"""What `x[...]` builds: StridedSlice, and the Packs that gather its bounds."""

from typing import Any

import numpy as np

from minigraph.engine.ops.axes import merged, rephrased
from minigraph.engine.ops.op_def import Effect, OpType, Spec
from minigraph.engine.values.buffers import Value, allocate, positions, share_if_aligned
from minigraph.engine.values.errors import InvalidArgumentError, teaching
from minigraph.engine.values.shapes import Shape, Size

# A slice's `layout` has one code for each index between the brackets: `x[2, 1:]` has the layout
# ("i", "i:"). The numbers are inputs of the op.
INDEX, NEW_AXIS, ELLIPSIS = "i", "None", "..."
RANGES = {(True, True): "i:j", (True, False): "i:", (False, True): ":j", (False, False): ":"}
Layout = tuple[str, ...]


def _entry(word: str, begin: Any, end: Any, stride: Any) -> Any:
    """The Python index for one code of a layout."""
    if word == INDEX:
        return begin
    if word in (NEW_AXIS, ELLIPSIS):
        return None if word == NEW_AXIS else ...
    return slice(begin if "i" in word else None, end if "j" in word else None, stride)


def view(array: Value, begin: Value, end: Value, strides: Value, layout: Layout) -> Value:
    """The NumPy view that the slice selects."""
    key = tuple(map(_entry, layout, begin.tolist(), end.tolist(), strides.tolist()))
    try:
        # With an Ellipsis, NumPy gives a view even of a single element.
        return array[key if ELLIPSIS in layout else (*key, ...)]
    except IndexError:
        bounds = [Spec(None, None, bound) for bound in (begin, end, strides)]  # type: ignore[arg-type]
        try:
            sliced_shape(array.shape, *bounds, layout=layout)
        except ValueError as fault:
            raise InvalidArgumentError(None, None, str(fault)) from None
        raise


def _strided_slice(x: Value, begin: Value, end: Value, strides: Value, layout: Layout) -> Value:
    part = view(x, begin, end, strides, layout)
    steps_over = part.size < x.size and set(strides.tolist()) != {1}
    return allocate(part) if steps_over else share_if_aligned(part, x)


def sliced_shape(shape: Shape, *bounds: Spec, layout: Layout) -> Shape:
    """The static shape of a slice. `bounds` are its begin, end and strides."""
    if shape is None:
        return None
    indexed = sum(word not in (NEW_AXIS, ELLIPSIS) for word in layout)
    if indexed > len(shape):
        what = f"Index out of range using input dim {len(shape)}; input has only {len(shape)} dims"
        raise ValueError(teaching(what, "There are more indices than axes. Drop one."))
    numbers = [[None] * len(layout) if b.constant is None else b.constant.tolist() for b in bounds]
    sizes: list[Size] = []
    axis = 0
    for word, begin, end, stride in zip(layout, *numbers, strict=True):
        if word == NEW_AXIS:
            sizes.append(1)
        elif word == ELLIPSIS:
            sizes += shape[axis : axis + len(shape) - indexed]
            axis += len(shape) - indexed
        else:
            sizes += _axis_sizes(word, axis, shape[axis], begin, end, stride)
            axis += 1
    return (*sizes, *shape[axis:])


def _axis_sizes(
    word: str, axis: int, size: Size, begin: Size, end: Size, stride: Size
) -> list[Size]:
    """The sizes that one axis leaves in the result: none after an index, and one after a range."""
    if word == INDEX:
        if size is not None and begin is not None and not -size <= begin < size:
            what = f"slice index {begin} of dimension {axis} out of bounds."
            raise ValueError(teaching(what, f"That axis has {size} elements, counted from 0."))
        return []
    if stride == 0:
        raise ValueError(teaching(f"strides[{axis}] must be non-zero", "A slice cannot step by 0."))
    unknown_bound = ("i" in word and begin is None) or ("j" in word and end is None)
    if size is None or stride is None or unknown_bound:
        return [None]
    return [len(range(size)[_entry(word, begin, end, stride)])]


STRIDED_SLICE = OpType(
    "StridedSlice",
    takes="input begin:index end:index strides:index",
    infer=lambda x, *bounds, layout: Spec(
        x.dtype.base_dtype, sliced_shape(x.shape, *bounds, layout=layout)
    ),
    kernel=_strided_slice,
    effect=Effect.MAY_SHARE,
    sentence="reads {out} out of {0}.",
    cells=lambda x, *bounds, layout: view(positions(x), *bounds, layout=layout),  # type: ignore[misc]
    rearranges=True,
)


def _pack_rule(*values: Spec, axis: int) -> Spec:
    with rephrased("Shapes of all inputs must match", "To join unlike pieces, use tf.concat."):
        shape = merged(value.shape for value in values)
    if shape is None:
        return Spec(values[0].dtype.base_dtype, None)
    rank = len(shape) + 1
    if not -rank <= axis < rank:
        what = f"axis = {axis} not in [{-rank}, {rank})"
        raise ValueError(teaching(what, f"The stacked tensor has {rank} axes."))
    place = axis % rank
    return Spec(values[0].dtype.base_dtype, (*shape[:place], len(values), *shape[place:]))


def _pack(*values: Value, axis: int) -> Value:
    if len(values) > 1:
        return np.stack(values, axis)
    return np.expand_dims(values[0], axis) if axis else values[0][np.newaxis]


PACK = OpType(
    "Pack",
    takes="*values:T",
    infer=_pack_rule,
    kernel=_pack,
    effect=Effect.MAY_SHARE,
    sentence="stacks its inputs into {out}.",
    rearranges=True,
)
