"""Parsing the index in `x[...]`, and building a StridedSlice from it."""

import operator
from typing import Any

from minigraph.engine.ops.gather_and_scatter import GATHER_ND, WHERE
from minigraph.engine.ops.slicing import ELLIPSIS, INDEX, NEW_AXIS, RANGES, STRIDED_SLICE
from minigraph.engine.values import dtypes, shapes
from minigraph.engine.values.errors import teaching


def build_slice(tensor: Any, key: Any) -> Any:
    """Build the ops for `tensor[key]`."""
    if hasattr(key, "dtype") and dtypes.as_dtype(key.dtype).is_bool:
        return _masked(tensor, key)
    entries = key if isinstance(key, tuple | list) else (key,)
    parsed = [_parse(entry) for entry in entries]
    layout, *bounds = zip(*parsed, strict=True) if parsed else [()] * 4
    if layout.count(ELLIPSIS) > 1:
        raise ValueError(teaching("Multiple ellipses in slice spec not allowed", "Keep one `...`."))
    graph = tensor.graph
    with graph.name_scope("strided_slice") as scope:
        vectors = [
            graph.convert(list(numbers), name="stack", prefer=dtypes.int32) for numbers in bounds
        ]
        return graph.apply(STRIDED_SLICE, tensor, *vectors, name=scope, layout=layout).outputs[0]


def _masked(tensor: Any, mask: Any) -> Any:
    """Build `tensor[mask]`: the rows or elements where the mask is true."""
    graph = tensor.graph
    with graph.name_scope("boolean_mask"):
        mask = graph.convert(mask, name="mask")
        tensor.shape[: mask.shape.rank].assert_is_compatible_with(mask.shape)
        return graph.apply(GATHER_ND, tensor, graph.apply(WHERE, mask).outputs[0]).outputs[0]


def _parse(entry: Any) -> tuple[str, Any, Any, Any]:
    """Return one index's layout code (see ops/slicing.py), and its begin, end and stride."""
    if entry is None or entry is ...:
        return NEW_AXIS if entry is None else ELLIPSIS, 0, 0, 1
    if not isinstance(entry, slice):
        index = _number(entry)
        return INDEX, index, index + 1, 1
    word = RANGES[entry.start is not None, entry.stop is not None]
    return word, _number(entry.start, 0), _number(entry.stop, 0), _number(entry.step, 1)


def _number(index: Any, default: int | None = None) -> Any:
    """Check that an index is an integer or a scalar integer tensor, and return it."""
    if index is None:
        return default
    if hasattr(index, "graph"):
        if index.dtype.base_dtype in dtypes.INDICES and shapes.compatible(index.shape.sizes, ()):
            return index
    elif hasattr(index, "__index__") and not getattr(index, "ndim", 0):
        return operator.index(index)
    what = (
        "Only integers, slices (`:`), ellipsis (`...`), tf.newaxis (`None`) and scalar "
        f"tf.int32/tf.int64 tensors are valid indices, got {index!r}"
    )
    raise TypeError(
        teaching(what, "For several indices use tf.gather; for a mask, tf.boolean_mask.")
    )
