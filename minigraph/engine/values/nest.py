"""Nests: lists, tuples and dictionaries of any depth, with tensors or values as their leaves."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from minigraph.engine.values.errors import teaching

_CONTAINERS = (list, tuple, dict)


def is_nested(nest: Any) -> bool:
    return isinstance(nest, _CONTAINERS)


def as_list(one_or_several: Any) -> list[Any]:
    """The items of a list or a tuple. Anything else becomes a list of one item."""
    return list(one_or_several) if isinstance(one_or_several, list | tuple) else [one_or_several]


def flatten(nest: Any) -> list[Any]:
    """The leaves, left to right; a dictionary's are in the order of its sorted keys."""
    if not is_nested(nest):
        return [nest]
    leaves = []
    for child in children(nest):
        leaves += flatten(child)
    return leaves


def flatten_up_to(shallow: Any, nest: Any) -> list[Any]:
    """Flatten `nest` only as deeply as `shallow` is nested."""
    if not is_nested(shallow):
        return [nest]
    if not is_nested(nest) or len(nest) != len(shallow):
        what = f"The input does not match the expected structure: {nest!r}"
        raise TypeError(teaching(what, f"It should have {len(shallow)} parts."))
    pairs = zip(children(shallow), children(nest), strict=True)
    return [part for pair in pairs for part in flatten_up_to(*pair)]


def pack(like: Any, leaves: Iterable[Any]) -> Any:
    """Put the leaves in containers like those of `like`. This is the reverse of `flatten`."""
    return _fill(like, iter(leaves))


def map_leaves(function: Callable[[Any], Any], nest: Any) -> Any:
    return pack(nest, map(function, flatten(nest)))


def check_same_structure(a: Any, b: Any, advice: str) -> None:
    """Raise ValueError if two nests differ in structure, or TypeError if in container types."""
    outlines = [map_leaves(lambda _: "x", nest) for nest in (a, b)]
    what = "The two structures don't have the same nested structure: {} against {}".format(
        *outlines
    )
    if _as_lists(a) != _as_lists(b):
        if isinstance(a, list | tuple) and isinstance(b, list | tuple) and len(a) != len(b):
            what += ". The two structures don't have the same sequence length"
        raise ValueError(teaching(f"{what}.", advice))
    if outlines[0] != outlines[1]:
        what += ". They don't have the same sequence type."
        raise TypeError(teaching(what, f"{advice} A list does not pass for a tuple."))


def _keys(nest: dict[Any, Any]) -> list[Any]:
    try:
        return sorted(nest)
    except TypeError:  # fetches may have keys of any kind
        return list(nest)


def children(nest: Any) -> Any:
    """The items of one container. A dictionary's values are in the order of its sorted keys."""
    return [nest[key] for key in _keys(nest)] if isinstance(nest, dict) else nest


def with_children(like: Any, items: list[Any]) -> Any:
    """The reverse of `children`: the items in a container of the same type as `like`."""
    if isinstance(like, dict):
        filled = dict(zip(_keys(like), items, strict=True))
        pairs = [(key, filled[key]) for key in like]
        return dict(pairs) if isinstance(like, defaultdict) else type(like)(pairs)
    return type(like)(*items) if hasattr(like, "_fields") else type(like)(items)


def _fill(like: Any, leaves: Iterator[Any]) -> Any:
    if not is_nested(like):
        return next(leaves)
    return with_children(like, [_fill(child, leaves) for child in children(like)])


def _as_lists(nest: Any) -> Any:
    if isinstance(nest, dict):
        return {key: _as_lists(child) for key, child in nest.items()}
    return [_as_lists(child) for child in nest] if is_nested(nest) else None
