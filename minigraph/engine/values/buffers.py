"""Values and their buffers. A value is a NumPy array, and its buffer owns its memory.

Two values share a buffer when they are views of it, so a write to one changes the other. Every
value is a contiguous part of its buffer, and nearly always all of it.
"""

import math
from typing import Any, cast

import numpy as np

from minigraph.engine.values.errors import ResourceExhaustedError

Value = np.ndarray[Any, np.dtype[Any]]

MAX_ELEMENTS = 2**27  # in one tensor: 512 MiB of float32
ALIGNMENT = 64  # bytes, as the widest vector instructions require


def buffer_of(value: Value) -> Value:
    """The array that owns the value's memory. Compare buffers with `is`."""
    return value if value.base is None else value.base


def allocate(contents: Any, dtype: np.dtype[Any] | None = None) -> Value:
    """Copy the contents to a new buffer."""
    return np.array(contents, dtype, order="C")


def zeros(shape: Any, dtype: np.dtype[Any]) -> Value:
    """A new array of zeros, or of empty strings if the dtype is that of strings."""
    return np.full(shape, b"" if dtype.hasobject else 0, dtype)


def span(value: Value) -> range:
    """The positions in its buffer that the value covers."""
    buffer = buffer_of(value)
    start = 0 if buffer.size == value.size else _bytes_into(buffer, value) // value.itemsize
    return range(start, start + value.size)


def share_if_in_order(view: Any, dtype: np.dtype[Any]) -> Value:
    """Return the view itself if it is contiguous and has this dtype, and otherwise a copy."""
    is_array = isinstance(view, np.ndarray) and isinstance(buffer_of(view), np.ndarray)
    if is_array and view.dtype == dtype and view.flags.c_contiguous:
        return cast(Value, view)
    return allocate(view, dtype)


def has_aligned_rows(whole: Value) -> bool:
    """Whether each row starts at an aligned address. A row is one index of the first axis."""
    return whole.ndim > 1 and whole.size > 0 and whole[0].nbytes % ALIGNMENT == 0


def share_if_aligned(part: Value, whole: Value) -> Value:
    """Return a slice of `whole` itself where TensorFlow would share it, and otherwise a copy.

    A slice is shared if it is the whole array, aligned rows, or an aligned part of a vector.
    """
    if part.size == whole.size:
        return part
    is_vector = whole.ndim == 1
    if part.size and part.nbytes % ALIGNMENT == 0 and (is_vector or has_aligned_rows(whole)):
        unit = ALIGNMENT if is_vector else whole[0].nbytes
        if part.nbytes % unit == 0 and _bytes_into(whole, part) % unit == 0:
            return part
    return allocate(part)


def _bytes_into(whole: Value, part: Value) -> int:
    return int(part.ctypes.data - whole.ctypes.data)


def positions(value: Value) -> Value:
    """Number the value's elements. Index the result as an op would, to see which it touches."""
    return np.arange(value.size).reshape(value.shape)


def check_size(shape: tuple[int, ...]) -> None:
    """Raise ResourceExhaustedError if a tensor of this shape would exceed the size limit."""
    if math.prod(shape) > MAX_ELEMENTS:
        raise ResourceExhaustedError.saying(
            f"OOM when allocating tensor with shape {list(shape)}",
            f"minigraph refuses a tensor of more than {MAX_ELEMENTS:,} elements. "
            "A small one will behave in the same way.",
        )
