"""Values as short text."""

from typing import Any

import numpy as np

from minigraph.analysis.source_map import clip
from minigraph.engine.values.buffers import Value
from minigraph.pictures.view_models.words import numeral

LONGEST_STRING = 24
LONGEST_ON_EDGE = 12
GAP = "…"


def element(item: Any) -> str:
    """Return one element as text."""
    if isinstance(item, bytes):
        return f'"{clip(item.decode(errors="backslashreplace"), LONGEST_STRING)}"'
    if isinstance(item, float | np.floating):
        return numeral(float(str(item)))  # `str` keeps a float32's 0.1 as 0.1
    return str(item)


def abbreviate(value: Value, length: int = 40) -> str:
    """Return the whole value if it fits, or the two ends of a vector, or only the shape."""
    if not value.ndim:
        return element(value[()])
    if value.size <= length // 2 and len(whole := _nested(value)) <= length:
        return whole
    if value.ndim == 1:
        for head in range(min(value.size - 2, length // 2), 0, -1):
            ends = f"[{' '.join(map(element, value[:head]))} {GAP} {element(value[-1])}]"
            if len(ends) <= length:
                return ends
    return shape_text(value.shape)


def shape_text(shape: tuple[int, ...]) -> str:
    return f"({shape[0]} values)" if len(shape) == 1 else f"({'x'.join(map(str, shape))})"


def _nested(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"[{' '.join(map(_nested, value))}]"
    return element(value)
