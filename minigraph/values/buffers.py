"""Buffers are real: a value is a NumPy array, and two values share a buffer by being views of it.

Every value covers the whole of its buffer, in order. So two values share everything or nothing.
"""

import math
from typing import Any

import numpy as np

from minigraph.values.errors import ResourceExhaustedError

Value = np.ndarray[Any, np.dtype[Any]]

MAX_ELEMENTS = 2**27  # in one tensor: 512 MiB of float32


def buffer_of(value: Value) -> Value:
    """The array that owns the value's memory. Compare buffers with `is`."""
    return value if value.base is None else value.base


def allocate(contents: Any, dtype: np.dtype[Any] | None = None) -> Value:
    """A value on a new buffer."""
    return np.array(contents, dtype, order="C")


def share_if_whole(view: Any, dtype: np.dtype[Any]) -> Value:
    """Keep a view that takes all of its buffer in order, and copy anything else."""
    if isinstance(view, np.ndarray) and view.dtype == dtype and view.flags.c_contiguous:
        buffer = buffer_of(view)
        if isinstance(buffer, np.ndarray) and buffer.size == view.size:
            return view
    return allocate(view, dtype)


def positions(value: Value) -> Value:
    """Each element's place in the buffer. Index this as an op would, to see what it touches."""
    return np.arange(value.size).reshape(value.shape)


def check_size(shape: tuple[int, ...]) -> None:
    if math.prod(shape) > MAX_ELEMENTS:
        raise ResourceExhaustedError.saying(
            f"OOM when allocating tensor with shape {list(shape)}",
            f"minigraph refuses a tensor of more than {MAX_ELEMENTS:,} elements. "
            "A small one will behave in the same way.",
        )
