"""Where a NumPy array, a PyTorch tensor or a JAX array lies in memory."""

import math
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.array_utils import byte_bounds
from numpy.lib.stride_tricks import as_strided


class Storage(NamedTuple):
    """The memory that a library allocated for an array and its views."""

    device: str
    addresses: range  # its step is the size of an element
    shape: tuple[int, ...]  # the best shape for drawing the storage
    read: Callable[[int], Any]  # returns one element, counting from the lowest address


class LiveArray(NamedTuple):
    storage: Storage
    address: int  # of its first element
    shape: tuple[int, ...]
    strides: tuple[int, ...]  # in bytes
    itemsize: int
    transform: str = ""  # "conjugate" or "negative", if PyTorch applies that at each read


class NoBuffer(NamedTuple):
    """Why an array has no place in memory that we can give."""

    reason: str
    may_share: bool = False  # it has memory, but we cannot tell where


def is_instance(value: Any, module: str, name: str) -> bool:
    """Like `isinstance`, but imports nothing and runs none of the value's own code."""
    return issubclass(type(value), getattr(sys.modules.get(module), name, ()))


def is_array(value: Any) -> bool:
    return (
        issubclass(type(value), np.ndarray)
        or is_instance(value, "torch", "Tensor")
        or is_jax_array(value)
    )


def is_jax_array(value: Any) -> bool:
    return is_instance(value, "jax", "Array") or is_instance(value, "jax.core", "Tracer")


def locate(array: Any) -> LiveArray | NoBuffer:
    """Return the array's place in memory, without reading any element."""
    if isinstance(array, np.ndarray):
        return _locate_numpy(array) if array.nbytes else NoBuffer("no elements")
    try:
        return _locate_jax(array) if is_jax_array(array) else _locate_torch(array)
    except (RuntimeError, ValueError):  # it is sharded, or it wraps other tensors
        return NoBuffer("not in one plain buffer", may_share=True)


def _locate_numpy(array: Any) -> LiveArray:
    owner = array = np.asarray(array)
    # An item of a buffered `nditer` has a base, but does not lie in it.
    while isinstance(owner.base, np.ndarray) and np.may_share_memory(owner, owner.base):
        owner = owner.base
    base, owner = owner.base, np.asarray(owner)
    if is_instance(base, "torch", "Tensor"):
        storage = _torch_storage(base)
    else:
        addresses = range(*byte_bounds(owner), owner.itemsize)
        storage = Storage("cpu", addresses, (len(addresses),), partial(_read_numpy, owner))
    for view in owner, array:
        storage = _shaped_like(storage, view.shape, view.flags.c_contiguous)
    return LiveArray(storage, array.ctypes.data, array.shape, array.strides, array.itemsize)


def _read_numpy(owner: Any, place: int) -> Any:
    if owner.flags.forc:
        return owner.ravel(order="K")[place]
    backward_axes = tuple(axis for axis, stride in enumerate(owner.strides) if stride < 0)
    return as_strided(np.flip(owner, backward_axes), (place + 1,), (owner.itemsize,))[place]


def _locate_torch(tensor: Any) -> LiveArray | NoBuffer:
    torch = sys.modules["torch"]
    if torch.nn.parameter.is_lazy(tensor):
        return NoBuffer("not initialized yet")
    if tensor.is_meta:
        return NoBuffer("a meta tensor, with no numbers")
    if not tensor.numel():
        return NoBuffer("no elements")
    if tensor.is_quantized:
        return NoBuffer("quantized", may_share=True)
    if tensor.is_nested or tensor.layout != torch.strided or not tensor.data_ptr():
        return NoBuffer("not in one plain buffer", may_share=True)
    size, shape = tensor.element_size(), tuple(tensor.shape)
    storage = _shaped_like(_torch_storage(tensor), shape, tensor.is_contiguous())
    strides = tuple(size * stride for stride in tensor.stride())
    transform = "conjugate" if tensor.is_conj() else "negative" if tensor.is_neg() else ""
    return LiveArray(storage, tensor.data_ptr(), shape, strides, size, transform)


def _torch_storage(tensor: Any) -> Storage:
    memory, owner = tensor.untyped_storage(), tensor if tensor._base is None else tensor._base
    size, start = owner.element_size(), memory.data_ptr()
    addresses = range(start, start + memory.nbytes() // size * size, size)
    read = partial(_read_torch, memory, owner.dtype)
    storage = Storage(str(tensor.device), addresses, (len(addresses),), read)
    is_plain = not owner.is_nested and owner.is_contiguous()
    return _shaped_like(storage, tuple(owner.shape), True) if is_plain else storage


def _read_torch(memory: Any, dtype: Any, place: int) -> Any:
    torch = sys.modules["torch"]
    view = torch.empty(0, dtype=dtype, device=memory.device).set_(memory, place, (1,))
    # `numpy()` stops a storage from ever being resized, so it is called on a copy.
    element = view.to("cpu", copy=True)
    try:
        return element.numpy()[0]
    except TypeError:  # NumPy has no such dtype, for example bfloat16
        return element.item()


def _locate_jax(array: Any) -> LiveArray | NoBuffer:
    jax = sys.modules["jax"]
    if isinstance(array, jax.core.Tracer):
        return NoBuffer("a tracer, with no numbers")
    if array.is_deleted():
        return NoBuffer("deleted")
    if not array.size:
        return NoBuffer("no elements")
    address = array.unsafe_buffer_pointer()
    if jax.dtypes.issubdtype(array.dtype, jax.dtypes.prng_key):
        with jax.ensure_compile_time_eval():  # under `jit`, this must not become part of the trace
            array = jax.random.key_data(array)
    size, shape = array.dtype.itemsize, array.shape
    device = "cpu" if array.device.platform == "cpu" else str(array.device)
    addresses = range(address, address + array.size * size, size)
    storage = Storage(device, addresses, shape, lambda place: np.asarray(array).flat[place])
    strides = tuple(size * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
    return LiveArray(storage, address, shape, strides, size)


def _shaped_like(storage: Storage, shape: tuple[int, ...], is_contiguous: bool) -> Storage:
    """Give the storage the shape of a view, if the view covers all of it in order."""
    is_whole = is_contiguous and math.prod(shape) == len(storage.addresses)
    return storage._replace(shape=shape) if is_whole else storage
