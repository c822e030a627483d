"""A buffer as a small grid of cells, and a part of a buffer as cells and as an index.

A place is an element's number in its buffer. Places are always given in increasing order.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import numpy as np

from minigraph.pictures.presenters.abbreviation import GAP, element, shape_text
from minigraph.pictures.view_models.trace import Cell, Contents

MAX_COLUMNS = 12
MAX_ROWS = 4
LONG_FLOAT = 8  # characters


class Buffer(Protocol):
    """A NumPy array, or anything else that can read a few of its elements."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def take(self, places: list[int], /) -> Any: ...


class Grid:
    """The rows and columns of a buffer that are drawn. The buffer's last axis is horizontal.

    If the buffer is too big, one drawn row or column stands for many, and is shown as a gap.
    """

    def __init__(self, buffer: Buffer, expects_long_floats: bool = False) -> None:
        self._shape, self._size = buffer.shape, math.prod(buffer.shape)
        self._width = self._shape[-1] if self._shape else 1
        sample = buffer.take(list(range(min(self._size, MAX_COLUMNS)))) if self._size else []
        longest = max((len(element(item)) for item in sample), default=0)
        if expects_long_floats and any(isinstance(item, np.floating) for item in sample):
            longest = max(longest, LONG_FLOAT)
        self._columns = _ranges(self._width, MAX_COLUMNS if longest <= 4 else max(3, 36 // longest))
        self._rows = _ranges(math.prod(self._shape[:-1]), MAX_ROWS)

    def read(self, buffer: Buffer) -> Contents:
        """Read the elements that are drawn, and no others."""
        if not self._size:
            return Contents((("[]",),), shape_text(self._shape))
        places = [
            [
                row[0] * self._width + x[0] if len(row) == len(x) == 1 else None
                for x in self._columns
            ]
            for row in self._rows
        ]
        drawn = [place for row in places for place in row if place is not None]
        texts = dict(zip(drawn, map(element, buffer.take(drawn)), strict=True))
        cells = tuple(tuple(GAP if at is None else texts[at] for at in row) for row in places)
        shows_shape = len(self._shape) <= 2 and len(drawn) == self._size
        return Contents(cells, "" if shows_shape else shape_text(self._shape))

    def cells_at(self, places: Sequence[int] | None) -> frozenset[Cell]:
        """Return the cells that stand for any of these places. None means all places."""
        if not self._size:
            return frozenset([(0, 0)] if places is None else [])
        return frozenset(self._cells_at(range(self._size) if places is None else places))

    def _cells_at(self, places: Sequence[int]) -> Iterator[Cell]:
        width = self._width
        for row_number, row in enumerate(self._rows):
            start = row.start * width
            in_row = _between(places, start, row.stop * width)
            if len(row) > 1:  # a gap: merge its rows into one
                is_full = isinstance(in_row, range) and len(in_row) >= width
                in_row = range(width) if is_full else np.unique(np.mod(in_row, width)).tolist()
                start = 0
            for column_number, column in enumerate(self._columns):
                if len(_between(in_row, start + column.start, start + column.stop)):
                    yield row_number, column_number


def index_text(places: Sequence[int], shape: tuple[int, ...]) -> str:
    """Return an index that selects exactly these places, such as `[:, 1]`, or else their count."""
    if not len(places):
        return "no elements"
    axes: list[Sequence[int]]
    if isinstance(places, range):
        first, last = (np.unravel_index(place, shape) for place in (places[0], places[-1]))
        axes = [range(start, end + 1) for start, end in zip(first, last, strict=True)]
        if math.prod(map(len, axes)) != len(places):
            return f"flat[{places.start}:{places.stop}]"
    else:
        axes = [np.unique(axis).tolist() for axis in np.unravel_index(places, shape)]
        is_evenly_spaced = all(len(set(np.diff(axis))) <= 1 for axis in axes)
        if not is_evenly_spaced or math.prod(map(len, axes)) != len(places):
            return f"{len(places)} elements"
    slices = list(map(_slice_text, axes, shape))
    while slices[-1] == ":":
        slices.pop()
    return f"[{', '.join(slices)}]"


def _slice_text(indices: Sequence[int], length: int) -> str:
    if len(indices) == length:
        return ":"
    if len(indices) == 1:
        return str(indices[0])
    bounds, step = f"{indices[0]}:{indices[-1] + 1}", indices[1] - indices[0]
    return f"{bounds}:{step}" if step > 1 else bounds


def _between(places: Sequence[int], start: int, stop: int) -> Sequence[int]:
    return places[bisect_left(places, start) : bisect_left(places, stop)]


def _ranges(count: int, room: int) -> list[range]:
    """Split `range(count)` into at most `room` ranges: the first few, a gap, and the last."""
    if count <= room:
        return [range(at, at + 1) for at in range(count)]
    return [*_ranges(room - 2, room), range(room - 2, count - 1), range(count - 1, count)]
