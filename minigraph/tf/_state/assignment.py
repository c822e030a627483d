"""The functions that write to a variable. Ops are atomic here, so `use_locking` changes nothing."""

from collections.abc import Callable
from typing import Any

from minigraph.engine.graph.mistakes import missing_attribute
from minigraph.engine.graph.nodes import Tensor
from minigraph.engine.graph.tracebacks import filter_traceback
from minigraph.engine.ops.variables import ASSIGN, COUNT_UP_TO, REF_WRITES
from minigraph.engine.values.errors import teaching
from minigraph.tf._core.building import build
from minigraph.tf._core.gradient_registry import stops_gradient
from minigraph.tf._state.variables import ResourceVariable, Variable, write_to_ref

__all__ = [
    "assign", "assign_add", "assign_sub", "count_up_to", "scatter_add", "scatter_div",
    "scatter_max", "scatter_min", "scatter_mul", "scatter_nd_add", "scatter_nd_sub",
    "scatter_nd_update", "scatter_sub", "scatter_update",
]  # fmt: skip


@filter_traceback
def _write(
    op_type: str, method: str, ref: Any, *inputs: Any, name: str | None, **attrs: Any
) -> Any:
    """Build a write to a ref or a resource variable.

    For anything else, raise TensorFlow's error, which says that the attribute `method` is missing.
    """
    if isinstance(ref, ResourceVariable):
        return ref._write(op_type, *inputs, name=name)
    if isinstance(ref, Variable | Tensor) and ref.dtype.is_ref:
        return write_to_ref(op_type, ref._as_ref(), *inputs, name=name, **attrs)
    if not isinstance(ref, Tensor):
        what = f"'{type(ref).__name__}' object has no attribute 'dtype'"
        if hasattr(ref, "dtype"):
            what = "'numpy.dtype' object has no attribute '_is_ref_dtype'"
        raise AttributeError(teaching(what, "The first argument is the tf.Variable to write to."))
    if method == "assign":
        return ref.assign(*inputs, name=name)  # type: ignore[attr-defined]  # a slice has it
    raise missing_attribute(ref, method)


def assign(
    ref: Any,
    value: Any,
    validate_shape: bool | None = None,
    use_locking: Any = None,
    name: str | None = None,
) -> Any:
    return _write(
        "Assign", "assign", ref, value, name=name, validate_shape=validate_shape is not False
    )


def assign_add(ref: Any, value: Any, use_locking: Any = None, name: str | None = None) -> Any:
    return _write("AssignAdd", "assign_add", ref, value, name=name)


def assign_sub(ref: Any, value: Any, use_locking: Any = None, name: str | None = None) -> Any:
    return _write("AssignSub", "assign_sub", ref, value, name=name)


def count_up_to(ref: Any, limit: int, name: str | None = None) -> Tensor:
    if isinstance(ref, ResourceVariable):
        return ref.count_up_to(limit)
    return build(COUNT_UP_TO, ref, name=name, limit=limit)


def _scatter(op_type: str) -> Callable[..., Any]:
    def scatter(
        ref: Any, indices: Any, updates: Any, use_locking: Any = None, name: str | None = None
    ) -> Any:
        return _write(op_type, "_lazy_read", ref, indices, updates, name=name)

    return scatter


scatter_update = _scatter("ScatterUpdate")
scatter_add = _scatter("ScatterAdd")
scatter_sub = _scatter("ScatterSub")
scatter_mul = _scatter("ScatterMul")
scatter_div = _scatter("ScatterDiv")
scatter_min = _scatter("ScatterMin")
scatter_max = _scatter("ScatterMax")
scatter_nd_update = _scatter("ScatterNdUpdate")
scatter_nd_add = _scatter("ScatterNdAdd")
scatter_nd_sub = _scatter("ScatterNdSub")

# As in TensorFlow, most writes have the gradient None, but asking for these is an error.
_WITH_NO_RULE = ("ScatterUpdate", "ScatterMin", "ScatterMax", "StridedSliceAssign")
stops_gradient(ASSIGN, *(kind for name, kind in REF_WRITES.items() if name not in _WITH_NO_RULE))
