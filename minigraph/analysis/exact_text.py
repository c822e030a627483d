"""Results on one short line, with every digit, for telling one from another."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from minigraph.engine.values import nest

_PLACES_NAMED = 4
_LONGEST_STRING = 80


def exact_text(value: Any) -> str:
    """Return a value, or a nest of values, as text. The middle of a long array is left out."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {exact_text(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        items = ", ".join(map(exact_text, value))
        return f"[{items}]" if isinstance(value, list) else f"({items})"
    if not np.ndim(value):
        return _element_text(value)
    text = np.array2string(value, threshold=16, separator=", ", formatter={"all": _element_text})
    return " ".join(text.split())


def _element_text(element: Any) -> str:
    """Return a number with every digit, or a string with its middle left out if it is long."""
    text = str(element)
    if len(text) <= _LONGEST_STRING:
        return text
    return f"{text[: _LONGEST_STRING // 2]}...{text[-_LONGEST_STRING // 2 :]}"


def told_apart(values: Sequence[Any]) -> list[str]:
    """Return each value as text. If two look alike, also name the elements that vary."""
    texts = list(map(exact_text, values))
    if len(set(texts)) == len(texts):
        return texts
    leaves = zip(*map(nest.flatten, values), strict=True)
    varying = [(arrays, place) for arrays in leaves for place in _places_that_vary(arrays)]
    details = [
        ", ".join(
            f"{list(at)} = {_element_text(x[number][at])}" for x, at in varying[:_PLACES_NAMED]
        )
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
