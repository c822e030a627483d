"""Element types. Each has a `_ref` variant, for an edge that carries a variable's slot."""

from __future__ import annotations

from typing import Any

import numpy as np

from minigraph.engine.values.permanent import Permanent


class DType(Permanent):
    """An element type. There is one object per type, equal also to its name and NumPy type."""

    def __init__(self, name: str, numpy: Any, number: int, base: DType | None = None) -> None:
        self.name = name
        self.numpy: np.dtype[Any] = np.dtype(numpy)
        self.as_datatype_enum = number
        self.is_ref = base is not None
        self.base_dtype: DType = base or self
        self.ref: DType = self if base else DType(f"{name}_ref", numpy, number + 100, self)
        self.is_bool = self.numpy.kind == "b"
        self.is_integer = self.numpy.kind in "iu"
        self.is_unsigned = self.numpy.kind == "u"
        self.is_floating = self.numpy.kind == "f"
        self.is_complex = self.numpy.kind == "c"
        self.size = self.numpy.itemsize
        _BY_NAME[name] = self

    @property
    def as_numpy_dtype(self) -> Any:
        return object if self.numpy.kind == "O" else self.numpy.type

    @property
    def kernel_name(self) -> str:
        """The name used in run-time errors, which is the C name: `float` for float32."""
        return self.name.replace("float32", "float").replace("float64", "double")

    @property
    def min(self) -> Any:
        return self._limits().min

    @property
    def max(self) -> Any:
        return self._limits().max

    def _limits(self) -> Any:
        return np.finfo(self.numpy) if self.is_floating else np.iinfo(self.numpy)

    def is_compatible_with(self, other: Any) -> bool:
        return as_dtype(other) in (self, self.ref)

    def __eq__(self, other: object) -> bool:
        try:
            return self is as_dtype(other)
        except TypeError:
            return False

    def __hash__(self) -> int:
        return self.as_datatype_enum

    def __repr__(self) -> str:
        return f"tf.{self.name}"

    def __str__(self) -> str:
        return f"<dtype: {self.name!r}>"


_BY_NAME: dict[str, DType] = {}

float16 = DType("float16", np.float16, 19)
float32 = DType("float32", np.float32, 1)
float64 = DType("float64", np.float64, 2)
int8 = DType("int8", np.int8, 6)
int16 = DType("int16", np.int16, 5)
int32 = DType("int32", np.int32, 3)
int64 = DType("int64", np.int64, 9)
uint8 = DType("uint8", np.uint8, 4)
uint16 = DType("uint16", np.uint16, 17)
uint32 = DType("uint32", np.uint32, 22)
uint64 = DType("uint64", np.uint64, 23)
complex64 = DType("complex64", np.complex64, 8)
complex128 = DType("complex128", np.complex128, 18)
bool_ = DType("bool", np.bool_, 10)
string = DType("string", object, 7)
resource = DType("resource", object, 20)

_BY_NAME.update(half=float16, float=float32, double=float64)

FLOATS = (float16, float32, float64)
INTEGERS = (int8, int16, int32, int64, uint8, uint16, uint32, uint64)
INDICES = (int32, int64)
REALS = FLOATS + INTEGERS
INEXACT = (*FLOATS, complex64, complex128)
NUMBERS = INEXACT + INTEGERS

_BY_NUMPY = {dtype.numpy: dtype for dtype in (*NUMBERS, bool_, string)}


def as_dtype(type_value: Any) -> DType:
    """The DType for a DType, a name, or a NumPy or Python type."""
    if isinstance(type_value, DType):
        return type_value
    if isinstance(type_value, str) and type_value in _BY_NAME:
        return _BY_NAME[type_value]
    if type_value is float:
        return float32
    if isinstance(type_value, type | np.dtype) and type_value is not int:  # int has no width
        numpy = np.dtype(type_value)
        if numpy.kind in "SU":
            return string
        if numpy in _BY_NUMPY:
            return _BY_NUMPY[numpy]
    raise TypeError(
        f"Cannot convert value {type_value!r} to a TensorFlow DType.\n\n"
        "A type such as tf.float32 belongs here. Check the order of the arguments."
    )
