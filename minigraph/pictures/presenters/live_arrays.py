"""Finding the arrays in a Python value, and where each of them lies in memory.

PyTorch and JAX are never imported: whoever has one of their arrays has done that already.
"""

import dataclasses
import sys
from collections import deque
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.array_utils import byte_bounds
from numpy.lib.stride_tricks import as_strided

from minigraph.engine.values.buffers import Value


class Storage(NamedTuple):
    device: str
    addresses: range  # its step is the size of an element
    elements: Value  # in the order of their addresses


class LiveArray(NamedTuple):
    storage: Storage
    address: int  # of its first element
    shape: tuple[int, ...]
    strides: tuple[int, ...]  # in bytes
    itemsize: int


def leaves(value: Any, path: str, within: tuple[int, ...] = ()) -> Iterator[tuple[str, Any]]:
    """All that is no container, each with the Python that reaches it."""
    if id(value) in within:
        return
    parts: dict[str, Any]
    if hasattr(value, "named_parameters") and not isinstance(value, type):
        parts = {f".{name}": x for name, x in value.state_dict(keep_vars=True).items()}
    elif isinstance(value, Mapping):
        parts = {f"[{key!r}]": x for key, x in value.items()}
    elif isinstance(value, list | tuple | deque):
        parts = {f"[{place}]": x for place, x in enumerate(value)}
    elif dataclasses.is_dataclass(value) and not isinstance(value, type):
        parts = {f".{x.name}": getattr(value, x.name) for x in dataclasses.fields(value)}
    else:
        yield path, value
        return
    for step, part in parts.items():
        yield from leaves(part, path + step, (*within, id(value)))


def is_array(value: Any) -> bool:
    kinds = ("numpy", "ndarray"), ("torch", "Tensor"), ("jax", "Array")
    return any(_is_a(value, *kind) for kind in kinds)


def locate(array: Any) -> LiveArray | str:
    """Where it lies, or why it has no buffer to draw."""
    if _is_a(array, "jax.core", "Tracer"):
        return "a tracer, with no numbers"
    if _is_a(array, "jax", "Array") and array.is_deleted():
        return "deleted"
    if 0 in array.shape:
        return "no elements"
    if isinstance(array, np.ndarray):
        return _of_numpy(array)
    try:
        return _of_torch(array) if _is_a(array, "torch", "Tensor") else _of_jax(array)
    except (RuntimeError, ValueError):  # it is sparse, or sharded, or only a shape
        return "not in one plain buffer"


def _is_a(value: Any, module: str, kind: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), kind, ()))


def _in_its_shape(storage: Storage, shape: tuple[int, ...], is_contiguous: bool) -> Storage:
    """A view of the whole says best how to lay it out."""
    is_whole = is_contiguous and np.prod(shape) == storage.elements.size
    return storage._replace(elements=storage.elements.reshape(shape)) if is_whole else storage


def _of_numpy(array: Value) -> LiveArray:
    owner: Any = array
    while isinstance(owner.base, np.ndarray):
        owner = owner.base
    if _is_a(owner.base, "torch", "Tensor"):
        storage = _of_torch(owner.base).storage
    else:
        addresses = range(*byte_bounds(owner), owner.itemsize)
        if not owner.flags.c_contiguous:
            lowest = np.flip(owner, tuple(axis for axis, x in enumerate(owner.strides) if x < 0))
            owner = as_strided(lowest, (len(addresses),), (owner.itemsize,))
        storage = Storage("cpu", addresses, np.asarray(owner))
    storage = _in_its_shape(storage, array.shape, array.flags.c_contiguous)
    return LiveArray(storage, array.ctypes.data, array.shape, array.strides, array.itemsize)


def _of_torch(tensor: Any) -> LiveArray:
    whole, size = tensor.untyped_storage(), tensor.element_size()
    addresses = range(whole.data_ptr(), whole.data_ptr() + whole.nbytes(), size)
    flat = tensor.detach().as_strided((len(addresses),), (1,), 0).cpu()
    is_unknown_to_numpy = flat.is_floating_point() and size < 4
    elements = (flat.float() if is_unknown_to_numpy else flat).numpy(force=True)
    storage = Storage(str(tensor.device), addresses, elements)
    for view in [x for x in (tensor._base, tensor) if x is not None]:
        storage = _in_its_shape(storage, tuple(view.shape), view.is_contiguous())
    strides = tuple(size * stride for stride in tensor.stride())
    return LiveArray(storage, tensor.data_ptr(), tuple(tensor.shape), strides, size)


def _of_jax(array: Any) -> LiveArray:
    jax, address = sys.modules["jax"], array.unsafe_buffer_pointer()
    is_key = jax.dtypes.issubdtype(array.dtype, jax.dtypes.prng_key)
    elements = np.asarray(jax.random.key_data(array) if is_key else array)
    addresses = range(address, address + elements.nbytes, elements.itemsize)
    device = "cpu" if array.device.platform == "cpu" else str(array.device)
    storage = Storage(device, addresses, elements)
    return LiveArray(storage, address, elements.shape, elements.strides, elements.itemsize)
