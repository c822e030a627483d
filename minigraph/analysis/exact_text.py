"""Results on one short line, with every digit, for telling one from another."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from minigraph.engine.values import nest

_PLACES_NAMED = 4


def exact_text(value: Any) -> str:
    """A value, or a nest of them. A long array loses its middle."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {exact_text(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        items = ", ".join(map(exact_text, value))
        return f"[{items}]" if isinstance(value, list) else f"({items})"
    if not np.ndim(value):
        return str(value)
    text = np.array2string(value, threshold=16, separator=", ", formatter={"all": str})
    return " ".join(text.split())


def told_apart(values: Sequence[Any]) -> list[str]:
    """Each as text. If that makes two look alike, each also names the elements that vary."""
    texts = list(map(exact_text, values))
    if len(set(texts)) == len(texts):
        return texts
    leaves = zip(*map(nest.flatten, values), strict=True)
    varying = [(arrays, place) for arrays in leaves for place in _places_that_vary(arrays)]
    details = [
        ", ".join(f"{list(at)} = {arrays[number][at]}" for arrays, at in varying[:_PLACES_NAMED])
        for number in range(len(values))
    ]
    return [f"{x} with {more}" if more else x for x, more in zip(texts, details, strict=True)]


def _places_that_vary(arrays: Sequence[Any]) -> list[tuple[int, ...]]:
    if len(set(map(np.shape, arrays))) > 1 or not np.ndim(arrays[0]):
        return []
    stacked = np.stack(arrays)
    is_number = stacked == stacked  # NaN differs even from itself
    differs = (stacked != stacked[0]) & (is_number | is_number[0])
    return list(map(tuple, np.argwhere(differs.any(axis=0))[:_PLACES_NAMED].tolist()))
