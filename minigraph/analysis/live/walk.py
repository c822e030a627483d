"""A walk over everything that a Python object holds, to find its arrays.

The walk reads containers and stored attributes directly. It calls no property, `__getattr__` or
`__repr__` of the user's, so it changes nothing. It reports each object that it cannot look into.
"""

import enum
import types
import weakref
from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from numbers import Number
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np

from minigraph.analysis.live.arrays import is_array, is_instance, is_jax_array

MAX_OBJECTS = 100_000

Part = tuple[str, Any]  # a step of a path, such as ".weight" or "[0]", and the object it leads to

_SEQUENCES = (list, tuple, deque)
_CONTAINERS = (*_SEQUENCES, dict, set, frozenset)
_LITERALS = (str, int, float, bool, bytes, types.NoneType)
_PLAIN = (
    *_LITERALS,
    *(Number, np.bool_, np.datetime64, np.dtype, range, slice, enum.Enum, PurePath, weakref.ref),
    *(np.ufunc, np.random.Generator, np.random.RandomState, types.GenericAlias, types.UnionType),
)
# Classes written in C, all of whose contents `_Walker._parts` lists.
_READABLE = (
    *_CONTAINERS,
    *(object, type, OrderedDict, defaultdict, types.SimpleNamespace),
    *(types.FunctionType, types.MethodType, types.BuiltinFunctionType),
)
_MODULE_TABLES = ("_parameters", "_buffers", "_modules")
_IMMUTABLE_TYPE = 1 << 8  # CPython's Py_TPFLAGS_IMMUTABLETYPE


class Found(NamedTuple):
    path: str  # such as "best['weight']". Two objects may have the same path
    value: Any


class Walk(NamedTuple):
    arrays: list[Found]  # an array is listed once for each path that leads to it
    plain: list[Found]  # numbers, strings and other values that cannot hold an array
    unopened: list[Found]  # objects that may hold more arrays


class _Visit(NamedTuple):
    order: tuple[int, ...]  # the number of each step of its path
    found: Found
    ancestors: tuple[int, ...]  # the ids of the objects on its path


def walk(name: str, value: Any, max_objects: int = MAX_OBJECTS) -> Walk:
    """Find the arrays in a value, breadth first, so the limit skips only the deepest objects."""
    return _Walker().walk(Found(name, value), max_objects)


class _Walker:
    def __init__(self) -> None:
        self._class_data: Callable[[type], dict[str, Any]] = cache(_class_data)

    def walk(self, root: Found, room: int) -> Walk:
        arrays, plain, unopened = list[_Visit](), list[_Visit](), list[_Visit]()
        queue = deque([_Visit((), root, ())])
        while queue:
            order, (path, value), ancestors = visit = queue.popleft()
            kind: Any = type(value)
            if _is_plain(kind):
                plain.append(visit)
                continue
            if id(value) in ancestors:
                continue
            parts, ancestors = self._parts(value), (*ancestors, id(value))
            for number, (step, part) in enumerate(islice(parts, room)):
                queue.append(_Visit((*order, number), Found(path + step, part), ancestors))
                room -= 1
            if has_numbers := is_array(value):
                arrays.append(visit)
            if next(parts, None) or not (has_numbers or _is_readable(kind)):
                unopened.append(visit)
        return Walk(_in_order(arrays), _in_order(plain), _in_order(unopened))

    def _parts(self, value: Any) -> Iterator[Part]:
        kind: Any = type(value)
        if issubclass(kind, types.ModuleType) or is_jax_array(value):
            return
        if issubclass(kind, type):
            yield from ((f".{name}", x) for name, x in self._class_data(value).items())
            return
        yield from _contents(value)
        attributes = _attributes(value)
        if is_instance(value, "torch.nn", "Module"):
            tables = [attributes.pop(table, {}) for table in _MODULE_TABLES]
            attributes = {name: x for table in tables for name, x in table.items()} | attributes
        elif is_instance(value, "torch.optim", "Optimizer"):
            # The keys of `state` are the parameters, which `param_groups` lists already.
            for number, state in enumerate(attributes.pop("state", {}).values()):
                yield f".state[<key {number}>]", state
        for name, attribute in (self._class_data(kind) | attributes).items():
            yield f".{name}", attribute


def _contents(value: Any) -> Iterator[Part]:
    """List what an object holds apart from its attributes."""
    kind = type(value)
    if issubclass(kind, dict):
        for number, (key, item) in enumerate(dict.items(value)):
            if _is_literal(key):
                yield f"[{key!r}]", item
            else:
                yield f"[<key {number}>]", item
                yield f".<key {number}>", key
    elif issubclass(kind, _CONTAINERS):
        base: Any = next(base for base in _CONTAINERS if issubclass(kind, base))
        for number, item in enumerate(base.__iter__(value)):
            yield f"[{number}]" if base in _SEQUENCES else f".<item {number}>", item
    elif issubclass(kind, np.ndarray) and value.dtype.hasobject:
        array = np.asarray(value)
        if array.dtype.names:
            yield from ((f"[{field!r}]", array[field]) for field in array.dtype.names)
        elif array.dtype == object:
            yield from ((str(list(index) or [()]), item) for index, item in np.ndenumerate(array))
    elif is_instance(value, "torch", "Tensor"):
        if value.is_leaf or value.retains_grad:  # reading any other tensor's `grad` warns
            yield ".grad", value.grad
        yield ".grad_fn", value.grad_fn
    elif kind is types.FunctionType:
        for name, cell in zip(value.__code__.co_freevars, value.__closure__ or (), strict=True):
            with suppress(ValueError):  # the variable has no value yet
                yield f".<closure {name}>", cell.cell_contents
        yield ".__defaults__", value.__defaults__
        yield ".__kwdefaults__", value.__kwdefaults__
    elif issubclass(kind, types.MethodType | types.BuiltinFunctionType):
        is_bound = not issubclass(type(value.__self__), types.ModuleType)
        yield ".__self__", value.__self__ if is_bound else None


def _attributes(value: Any) -> dict[str, Any]:
    """Return the attributes that are stored in an object's `__dict__` and in its slots."""
    kind: Any = type(value)
    attributes = {}
    if kind.__dictoffset__:
        attributes.update(object.__getattribute__(value, "__dict__"))
    for name, slot in _slots(kind).items():
        with suppress(AttributeError):  # the slot is not set
            attributes[name] = slot.__get__(value)
    return attributes


@cache
def _slots(kind: type) -> dict[str, Any]:
    return {
        name: member
        for base in kind.__mro__
        if "__slots__" in vars(base)
        for name, member in vars(base).items()
        if type(member) is types.MemberDescriptorType
    }


def _class_data(kind: type) -> dict[str, Any]:
    """Return the values that a class stores. All of its instances share them."""
    return {
        name: member
        for base in reversed(kind.__mro__)
        if not _is_written_in_c(base)
        for name, member in vars(base).items()
        if not name.startswith("__") and _is_data(member)
    }


def _is_data(member: Any) -> bool:
    """Whether a member of a class is a value, and not a method, a property or a type."""
    kind: Any = type(member)
    is_code = hasattr(kind, "__get__") or issubclass(kind, type | types.BuiltinFunctionType)
    return not (is_code or kind.__module__ in ("typing", "_abc") or _is_plain(kind))


@cache
def _is_readable(kind: type) -> bool:
    """Whether the walk sees all that an instance holds. A class written in C can hide more."""
    return all(base in _READABLE for base in kind.__mro__ if _is_written_in_c(base))


def _is_written_in_c(kind: type) -> bool:
    has_c_constructor = type(vars(kind).get("__new__")) is types.BuiltinFunctionType
    is_generic = kind.__module__ == "typing"  # `Generic` is written in C, but stores nothing
    return (has_c_constructor or bool(kind.__flags__ & _IMMUTABLE_TYPE)) and not is_generic


@cache
def _is_plain(kind: type) -> bool:
    """Whether an instance of this class cannot hold an array."""
    is_plain_in_torch = kind.__module__ == "torch" and kind.__name__ in ("dtype", "device")
    return is_plain_in_torch or issubclass(kind, _PLAIN)


def _is_literal(key: Any) -> bool:
    if type(key) is tuple:
        return all(map(_is_literal, key))
    return type(key) in _LITERALS or issubclass(type(key), np.generic)


def _in_order(visits: list[_Visit]) -> list[Found]:
    return [visit.found for visit in sorted(visits, key=lambda visit: visit.order)]
