"""Turning numbers into text and back, and joining texts."""

from typing import Any

from minigraph.engine.graph.nodes import Tensor
from minigraph.engine.ops import strings as ops
from minigraph.engine.values import dtypes
from minigraph.tf._core.building import build, name_scope, refuse
from minigraph.tf._core.sources import convert_to_tensor

__all__ = ["as_string", "string_join", "string_to_number"]


def as_string(
    input: Any,
    precision: int = -1,
    scientific: bool = False,
    shortest: bool = False,
    width: int = -1,
    fill: str = "",
    name: str | None = None,
) -> Tensor:
    with name_scope(name, "AsString", input) as scope:
        input = convert_to_tensor(input, name="input")
        style = "g" if shortest else "e" if scientific else "f" if input.dtype.is_floating else "d"
        padding = f"{fill}{width}" if width >= 0 else ""
        digits = f".{precision}" if precision >= 0 else ""
        pattern = f"%{padding}{digits}{style}".encode()
        return build(ops.AS_STRING, input, name=scope, pattern=pattern)


def string_to_number(
    string_tensor: Any, out_type: Any = dtypes.float32, name: str | None = None
) -> Tensor:
    return build(ops.STRING_TO_NUMBER, string_tensor, name=name, out_type=dtypes.as_dtype(out_type))


def string_join(inputs: Any, separator: str | bytes = "", name: str | None = None) -> Tensor:
    between = separator.encode() if isinstance(separator, str) else separator
    return build(ops.STRING_JOIN, inputs, name=name, separator=between)


def string_length(input: Any, name: str | None = None, unit: str = "BYTE") -> Tensor:
    refuse("strings.length", unit=unit != "BYTE")
    return build(ops.STRING_LENGTH, input, name=name)
