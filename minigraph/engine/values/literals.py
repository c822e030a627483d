"""Turning Python and NumPy data into values, by TensorFlow's rules."""

import reprlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from minigraph.engine.values import dtypes
from minigraph.engine.values.buffers import Value, allocate
from minigraph.engine.values.dtypes import DType
from minigraph.engine.values.errors import teaching
from minigraph.engine.values.tensor_shape import Dimension, TensorShape

_PYTHON_KINDS = {bool: "b", int: "i", float: "f", complex: "c", str: "O", bytes: "O"}
_DEFAULTS = {
    "b": dtypes.bool_,
    "i": dtypes.int32,
    "f": dtypes.float32,
    "c": dtypes.complex128,
    "O": dtypes.string,
}
_ACCEPTS = {"b": "b", "i": "bi", "u": "bi", "f": "bif", "c": "bifc", "O": "O"}


def literal(data: Any, dtype: DType | None = None) -> Value:
    """Convert data to a constant's value.

    Without `dtype`, NumPy data keeps its type, and Python numbers become int32 or float32.
    """
    if data is None:
        advice = "None stands where a tensor should. Is it a missing gradient, or a missing return?"
        raise ValueError(teaching("None values not supported.", advice))
    if isinstance(data, np.ndarray | np.generic):
        return coerce(data, dtype or dtypes.as_dtype(data.dtype))
    _check_nesting(data, dtype)
    data = _without_dimensions(data)
    samples = {_kind(leaf, data): leaf for leaf in _leaves(data)}
    wanted = dtype or _default_dtype(data, samples)
    for kind, leaf in samples.items():
        if kind not in _ACCEPTS[wanted.numpy.kind]:
            what = f"Expected {wanted.name}, got {leaf!r} of type '{type(leaf).__name__}' instead."
            raise TypeError(
                teaching(what, "Nothing is converted for you: match the type, or cast.")
            )
    try:
        return coerce(data, wanted)
    except ValueError:
        what = f"Argument must be a dense tensor: {reprlib.repr(data)}"
        raise ValueError(teaching(what, "Its rows differ in length. Pad the short ones.")) from None


def coerce(data: Any, dtype: DType) -> Value:
    """Copy the data to a new buffer, with any cast that NumPy allows.

    Feeds are converted by this.
    """
    if dtype.base_dtype is not dtypes.string:
        return allocate(data, dtype.numpy)
    strings = allocate(data, dtype.numpy)
    for place, text in np.ndenumerate(strings):
        if not isinstance(text, str | bytes):
            what = f"Expected binary or unicode string, got {text!r}"
            raise TypeError(
                teaching(what, "A string tensor holds text only, in rows of one length.")
            )
        strings[place] = text.encode() if isinstance(text, str) else bytes(text)
    return strings


def _check_nesting(data: Any, dtype: DType | None) -> None:
    """Reject a range or a list of arrays, as TensorFlow does. Only first items are checked."""
    first = data
    while isinstance(first, list | tuple) and first:
        first = first[0]
    is_array = isinstance(first, np.ndarray) and first.ndim > 0
    advice = "Neither a range nor a list of arrays is converted. Wrap the whole in np.array(...)."
    if is_array and dtype:
        what = f"Expected {dtype.name}, got {reprlib.repr(first)} of type 'ndarray' instead."
        raise TypeError(teaching(what, advice))
    if is_array or isinstance(first, range):
        raise ValueError(teaching(f"Argument must be a dense tensor: {reprlib.repr(data)}", advice))


def _without_dimensions(data: Any) -> Any:
    """The data with each TensorShape and Dimension replaced by plain numbers."""
    if isinstance(data, TensorShape | Dimension):
        sizes = data.sizes if isinstance(data, TensorShape) else (data.value,)
        if sizes is None or None in sizes:
            known = (
                "a partially known TensorShape"
                if data.__class__ is TensorShape
                else "an unknown Dimension"
            )
            advice = "Some size is not known until the run. tf.shape(x) gives it as a tensor."
            raise ValueError(teaching(f"Cannot convert {known} to a Tensor: {data}", advice))
        return np.array(sizes, np.int32) if isinstance(data, TensorShape) else data.value
    if isinstance(data, list | tuple | range):
        return [
            item.value if isinstance(item, Dimension) else _without_dimensions(item)
            for item in data
        ]
    return data


def _leaves(data: Any) -> Iterator[Any]:
    """Yield the scalars in nested lists. An array yields only its first element, as a sample."""
    if isinstance(data, list):
        for item in data:
            yield from _leaves(item)
    elif isinstance(data, np.ndarray | np.generic):
        yield from data.ravel()[:1].tolist()
    else:
        yield data


def _kind(leaf: Any, data: Any) -> str:
    """The NumPy kind code of a Python scalar, such as "f" for a float."""
    for python_type, kind in _PYTHON_KINDS.items():
        if isinstance(leaf, python_type):
            return kind
    what = (
        f"Failed to convert object of type {type(data)} to Tensor. Contents: {reprlib.repr(data)}."
    )
    advice = "A tensor holds numbers or strings."
    if leaf is None:
        advice += (
            " For a size that is unknown until the run, use -1 or tf.shape(x)[axis], not None."
        )
    raise TypeError(teaching(what, advice))


def _default_dtype(data: Any, samples: dict[str, Any]) -> DType:
    widest = max(samples, key="bifcO".index, default="f")
    if widest == "i" and any(not -(2**31) <= leaf < 2**31 for leaf in _leaves(data)):
        return dtypes.int64
    return _DEFAULTS[widest]
