"""`tf.nest`: lists, tuples and dictionaries of any depth."""

from typing import Any as _Any

from minigraph.engine.values import nest as _nest
from minigraph.engine.values.errors import teaching as _teaching
from minigraph.tf._core.namespaces import lacking as _lacking

is_nested = is_sequence = _nest.is_nested


def flatten(structure: _Any, expand_composites: bool = False) -> list[_Any]:
    return _nest.flatten(structure)


def pack_sequence_as(structure: _Any, flat_sequence: _Any, expand_composites: bool = False) -> _Any:
    if (wanted := len(flatten(structure))) != len(flat_sequence):
        what = f"Could not pack sequence. Structure had {wanted} elements, but flat_sequence had"
        raise ValueError(
            _teaching(f"{what} {len(flat_sequence)} elements.", "Each leaf takes one.")
        )
    return _nest.pack(structure, flat_sequence)


def assert_same_structure(nest1: _Any, nest2: _Any, check_types: bool = True) -> None:
    try:
        _nest.check_same_structure(nest1, nest2, "Their leaves must pair up.")
    except TypeError:
        if check_types:
            raise


def map_structure(func: _Any, *structure: _Any, check_types: bool = True) -> _Any:
    for other in structure[1:]:
        assert_same_structure(structure[0], other, check_types)
    return _nest.pack(structure[0], map(func, *map(flatten, structure)))


__getattr__ = _lacking(__name__)
