"""Looking at the program's values without changing them or running any of the user's code."""

import ast
import operator
import sys
import zlib
from collections import deque
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import is_dataclass
from itertools import islice
from types import SimpleNamespace
from typing import Any

import numpy as np

from minigraph.analysis.live.arrays import is_instance

MAX_ELEMENTS = 4096  # a larger array is compared by an even sample of about this many elements
MAX_ARRAYS = 16  # the most arrays that are followed in one container or model
SEQUENCES = (list, tuple, deque)
UNKNOWN: Any = object()

_SAME_BUFFER = ("detach", "numpy", "cpu")  # methods of a tensor on the CPU
_MODULE_TABLES = ("_parameters", "_buffers", "_modules")
_ARITHMETIC = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Mod: operator.mod,
    ast.FloorDiv: operator.floordiv,
}


def is_tensor(value: Any) -> bool:
    return is_instance(value, "torch", "Tensor")


def is_module(value: Any) -> bool:
    return is_instance(value, "torch.nn", "Module")


def is_writable(value: Any) -> bool:
    """Whether the value is a NumPy array or a tensor. A JAX array never changes."""
    return issubclass(type(value), np.ndarray) or is_tensor(value)


def peek(node: ast.AST | None, scope: Mapping[str, Any]) -> Any:
    """Return the value of a simple expression such as `self.rows[i + 1]`, or else UNKNOWN."""
    try:
        return _evaluate(node, scope)
    except (LookupError, TypeError, ValueError, ArithmeticError, RuntimeError):
        return UNKNOWN


def _evaluate(node: ast.AST | None, scope: Mapping[str, Any]) -> Any:
    match node:
        case ast.Name(id=name):
            return scope[name]
        case ast.Attribute(value=owner, attr=name):
            return _attribute(_evaluate(owner, scope), name)
        case ast.Subscript(value=owner, slice=index):
            return _item(_evaluate(owner, scope), _evaluate(index, scope))
        case ast.Constant(value=value):
            return value
        case ast.Tuple(elts=parts):
            return tuple(_evaluate(part, scope) for part in parts)
        case ast.Slice(lower=lower, upper=upper, step=step):
            return slice(*(x and _integer(x, scope) for x in (lower, upper, step)))
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_integer(operand, scope)
        case ast.BinOp(left=left, op=op, right=right):
            return _ARITHMETIC[type(op)](_integer(left, scope), _integer(right, scope))
        case ast.Call(func=ast.Attribute(value=owner, attr=name)) if name in _SAME_BUFFER:
            if is_tensor(tensor := _evaluate(owner, scope)):
                return tensor
    raise LookupError


def _integer(node: ast.AST, scope: Mapping[str, Any]) -> int:
    if not issubclass(type(value := _evaluate(node, scope)), int | np.integer):
        raise TypeError
    return int(value)


def _attribute(owner: Any, name: str) -> Any:
    if is_tensor(owner):
        if name == "data":
            return owner
        if name == "grad" and owner.is_leaf:
            return owner.grad
    stored = stored_in(owner)
    tables = [stored.get(table, {}) for table in _MODULE_TABLES] if is_module(owner) else []
    for table in stored, *tables, *map(vars, type(owner).__mro__):
        if name in table:
            return table[name]
    raise LookupError


def stored_in(owner: Any) -> Mapping[str, Any]:
    """Return the object's own attributes, without calling its `__getattr__`."""
    try:
        return object.__getattribute__(owner, "__dict__")  # type: ignore[no-any-return]
    except AttributeError:
        return {}


def _item(owner: Any, index: Any) -> Any:
    parts = index if type(index) is tuple else (index,)
    plain = int | str | float | slice | np.generic | None
    if not all(part is ... or issubclass(type(part), plain) for part in parts):
        raise LookupError  # indexing with an array would copy
    if issubclass(type(owner), dict):
        return dict.get(owner, index, UNKNOWN)
    if type(owner) in (*SEQUENCES, np.ndarray):
        return owner[index]
    if is_module(owner) and issubclass(type(index), int):
        return list(stored_in(owner)["_modules"].values())[index]
    if is_tensor(owner) and memory_of(owner) is not None:
        return owner.detach()[index]
    raise LookupError


def arrays_in(value: Any, path: str = "", depth: int = 4) -> list[tuple[str, Any]]:
    """Return the first arrays in a container, dataclass or model, each with its path.

    Other objects are not searched, because storing one is usually meant to share it.
    """
    if is_writable(value):
        return [(path, value)]
    found: list[tuple[str, Any]] = []
    for step, part in islice(_parts(value), MAX_ARRAYS if depth else 0):
        if len(found) < MAX_ARRAYS and type(part) not in (int, float, str, bool):
            found += arrays_in(part, path + step, depth - 1)
    return found[:MAX_ARRAYS]


def _parts(value: Any) -> Iterator[tuple[str, Any]]:
    kind = type(value)
    if issubclass(kind, dict):
        for key, item in dict.items(value):
            yield f"[{key!r}]" if type(key) in (str, int, float) else "[…]", item
    elif issubclass(kind, SEQUENCES):
        base: Any = next(base for base in SEQUENCES if issubclass(kind, base))
        yield from ((f"[{number}]", item) for number, item in enumerate(base.__iter__(value)))
    elif is_module(value):
        for table in _MODULE_TABLES:
            yield from ((f".{name}", x) for name, x in stored_in(value).get(table, {}).items())
    elif is_dataclass(kind) or kind is SimpleNamespace:
        yield from ((f".{name}", x) for name, x in stored_in(value).items())


def memory_of(array: Any) -> Any:
    """Return a NumPy view of an array's or a CPU tensor's memory, or None. Do not keep the view."""
    if issubclass(type(array), np.ndarray):
        return np.asarray(array) if array.size and not array.dtype.hasobject else None
    torch = sys.modules.get("torch")
    if not torch or type(array) not in (torch.Tensor, torch.nn.Parameter) or not array.is_cpu:
        return None
    try:
        address, size = array.data_ptr(), array.element_size()
        strides, shape = tuple(size * x for x in array.stride()), tuple(array.shape)
    except RuntimeError:  # it is sparse, or it wraps another tensor
        return None
    if not address or 0 in shape:
        return None
    # `Tensor.numpy()` would stop the tensor from ever being resized.
    layout = {"data": (address, True), "shape": shape, "strides": strides, "typestr": f"|V{size}"}
    return np.asarray(SimpleNamespace(__array_interface__=layout | {"version": 3}))


def region_of(array: Any) -> Hashable:
    """Return a key that is equal for arrays that cover the same elements, or None."""
    if (memory := memory_of(array)) is None:
        return None
    return memory.__array_interface__["data"][0], memory.shape, memory.strides


def same_region(one: Any, other: Any) -> bool:
    return (region := region_of(one)) is not None and region == region_of(other)


def overlap(one: Any, other: Any) -> bool:
    memories = memory_of(one), memory_of(other)
    return all(x is not None for x in memories) and bool(np.may_share_memory(*memories))


def fingerprint(array: Any) -> int | None:
    """Return a checksum of the array's contents. It is 0 if they are all zeros."""
    if (memory := memory_of(array)) is None:
        return None
    if memory.size > MAX_ELEMENTS:
        step = memory.size // MAX_ELEMENTS | 1  # an odd step does not stay in one column
        memory = memory.reshape(-1)[::step] if memory.flags.c_contiguous else memory.flat[::step]
    contents = memory.tobytes()
    return 0 if contents == bytes(len(contents)) else zlib.crc32(contents) + 1
