"""The dtypes and the shape classes, under their `tf` names."""

from minigraph.engine.values.dtypes import (
    DType,
    as_dtype,
    complex64,
    complex128,
    float16,
    float32,
    float64,
    int8,
    int16,
    int32,
    int64,
    resource,
    string,
    uint8,
    uint16,
    uint32,
    uint64,
)
from minigraph.engine.values.dtypes import bool_ as bool
from minigraph.engine.values.tensor_shape import Dimension, TensorShape

half, double = float16, float64
newaxis = None

__all__ = [
    "DType", "Dimension", "TensorShape", "as_dtype", "bool", "complex64", "complex128", "double",
    "float16", "float32", "float64", "half", "int8", "int16", "int32", "int64", "newaxis",
    "resource", "string", "uint8", "uint16", "uint32", "uint64",
]  # fmt: skip
