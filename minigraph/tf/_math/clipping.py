"""Clipping values, or the norm of a tensor, to a limit."""

from collections.abc import Sequence
from typing import Any

from minigraph.engine.graph.indexed_slices import IndexedSlices
from minigraph.engine.graph.nodes import Tensor
from minigraph.engine.ops.nn import L2_LOSS
from minigraph.engine.values.errors import teaching
from minigraph.tf._array.filling import ones_like
from minigraph.tf._array.logic import where
from minigraph.tf._core.building import build, name_scope
from minigraph.tf._core.sources import convert_to_tensor, identity
from minigraph.tf._math.binary import add_n, maximum, minimum
from minigraph.tf._math.reductions import reduce_sum
from minigraph.tf._math.unary import sqrt

__all__ = ["clip_by_global_norm", "clip_by_norm", "clip_by_value", "global_norm"]


def _values_of(t: Any) -> Tensor:
    """The tensor to clip. For IndexedSlices, that is only the stored rows."""
    return convert_to_tensor(t.values if isinstance(t, IndexedSlices) else t, name="t")


def _with_values(t: Any, values: Tensor) -> Any:
    is_sparse = isinstance(t, IndexedSlices)
    return IndexedSlices(values, t.indices, t.dense_shape) if is_sparse else values


def clip_by_value(t: Any, clip_value_min: Any, clip_value_max: Any, name: str | None = None) -> Any:
    with name_scope(name, "clip_by_value", [t, clip_value_min, clip_value_max]) as scope:
        values = _values_of(t)
        clipped = maximum(minimum(values, clip_value_max), clip_value_min, scope)
        values.shape.merge_with(clipped.shape)
        return _with_values(t, clipped)


def clip_by_norm(t: Any, clip_norm: Any, axes: Any = None, name: str | None = None) -> Any:
    with name_scope(name, "clip_by_norm", [t, clip_norm]) as scope:
        values = _values_of(t)
        squares = reduce_sum(values * values, axes, keepdims=True)
        # The derivative of sqrt at 0 is infinite, so sqrt is never given a 0.
        length = where(squares > 0, sqrt(where(squares > 0, squares, ones_like(squares))), squares)
        return _with_values(t, identity(values * clip_norm / maximum(length, clip_norm), scope))


def global_norm(t_list: Any, name: str | None = None) -> Tensor:
    """The Euclidean norm of all the tensors' elements together. None entries are skipped."""
    if not isinstance(t_list, Sequence):
        raise TypeError(teaching("t_list should be a sequence", "Put the tensors in a list."))
    with name_scope(name, "global_norm", t_list):
        halves = [build(L2_LOSS, _values_of(t)) for t in t_list if t is not None]
        return sqrt(add_n(halves) * 2, "global_norm")


def clip_by_global_norm(
    t_list: Any, clip_norm: Any, use_norm: Any = None, name: str | None = None
) -> tuple[list[Any], Any]:
    length = global_norm(t_list, name) if use_norm is None else use_norm
    with name_scope(name, "clip_by_global_norm", t_list):
        # An infinite norm times 0 is nan, which makes every result nan.
        scale = clip_norm / maximum(length, clip_norm) + length * 0
        return [t if t is None else _with_values(t, _values_of(t) * scale) for t in t_list], length
