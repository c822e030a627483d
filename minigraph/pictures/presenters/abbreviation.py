"""Values as a few characters, or as a small grid."""

import math
from typing import Any

import numpy as np

from minigraph.analysis.source_map import clip
from minigraph.engine.values.buffers import Value
from minigraph.pictures.view_models.words import numeral

MAX_COLUMNS = 12
MAX_ROWS = 4
USUAL_FLOAT = 8  # characters
LONGEST_STRING = 24
LONGEST_ON_EDGE = 12
GAP = "…"

Grid = list[list[int | None]]  # each cell's place in the buffer, or None for those left out


def element(item: Any) -> str:
    if isinstance(item, bytes):
        return f'"{clip(item.decode(errors="backslashreplace"), LONGEST_STRING)}"'
    if isinstance(item, float | np.floating):
        return numeral(float(str(item)))  # by way of `str`, a float32's 0.1 stays 0.1
    return str(item)


def abbreviate(value: Value, length: int = 40) -> str:
    """The value itself if it fits, else the ends of a vector, else the shape."""
    if not value.ndim:
        return element(value[()])
    if value.size <= length // 2 and len(whole := _nested(value)) <= length:
        return whole
    if value.ndim == 1:
        for head in range(min(value.size - 2, length // 2), 0, -1):
            ends = f"[{' '.join(map(element, value[:head]))} {GAP} {element(value[-1])}]"
            if len(ends) <= length:
                return ends
    return shape_of(value)


def shape_of(value: Value) -> str:
    return f"({value.size} values)" if value.ndim == 1 else f"({'x'.join(map(str, value.shape))})"


def grid_of(value: Value, is_trained: bool = False) -> Grid:
    """The last axis runs across. Long cells leave room for fewer columns.

    The cells of a trained variable will be long, even if they start as zeros.
    """
    if not value.size:
        return [[None]]
    width = value.shape[-1] if value.ndim else 1
    longest = max(len(element(item)) for item in value.flat[:MAX_COLUMNS])
    longest = max(longest, USUAL_FLOAT) if is_trained and value.dtype.kind == "f" else longest
    columns = _ends(width, MAX_COLUMNS if longest <= 4 else max(3, 36 // longest))
    return [
        [None if row is None or column is None else row * width + column for column in columns]
        for row in _ends(math.prod(value.shape[:-1]), MAX_ROWS)
    ]


def cells_of(value: Value, grid: Grid) -> tuple[tuple[str, ...], ...]:
    gap = GAP if value.size else "[]"
    return tuple(
        tuple(gap if at is None else element(value.flat[at]) for at in row) for row in grid
    )


def _ends(count: int, room: int) -> list[int | None]:
    return list(range(count)) if count <= room else [*range(room - 2), None, count - 1]


def _nested(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"[{' '.join(map(_nested, value))}]"
    return element(value)
