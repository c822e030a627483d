"""Changing a tensor's dtype. No op does that implicitly."""

from collections.abc import Callable
from typing import Any

from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.ops.arithmetic import CAST
from minigraph.engine.values import dtypes
from minigraph.engine.values.dtypes import DType
from minigraph.tf._core.building import build, name_scope
from minigraph.tf._core.gradient_registry import gradient_of
from minigraph.tf._core.sources import convert_to_tensor

__all__ = ["cast", "to_double", "to_float", "to_int32", "to_int64"]


def cast(x: Any, dtype: Any, name: str | None = None) -> Any:
    """Convert to another dtype. If `x` already has it, `x` is returned and no op is built."""
    wanted = dtypes.as_dtype(dtype).base_dtype
    if getattr(x, "dtype", None) is wanted:
        return x
    with name_scope(name, "Cast", x) as scope:
        x = convert_to_tensor(x, name="x")
        return x if x.dtype.base_dtype is wanted else build(CAST, x, name=scope, dtype=wanted)


@gradient_of(CAST)
def _cast_gradient(op: Operation, grad: Tensor) -> list[Tensor]:
    source = op.inputs[0].dtype
    return [cast(grad, source)] if source.is_floating else []


def _cast_to(dtype: DType, default_name: str) -> Callable[..., Any]:
    def convert(x: Any, name: str | None = default_name) -> Any:
        return cast(x, dtype, name)

    return convert


to_float = _cast_to(dtypes.float32, "ToFloat")
to_double = _cast_to(dtypes.float64, "ToDouble")
to_int32 = _cast_to(dtypes.int32, "ToInt32")
to_int64 = _cast_to(dtypes.int64, "ToInt64")
