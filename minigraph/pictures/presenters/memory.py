"""The memory panel's data: as many holders as fit, and the buffers that they point at."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from minigraph.analysis.search.accesses import Access
from minigraph.engine.values.buffers import Value, buffer_of, span
from minigraph.engine.values.slots import RefSlot
from minigraph.pictures.presenters.abbreviation import Grid, cells_of, grid_of, shape_of
from minigraph.pictures.presenters.holders import Group, Holding
from minigraph.pictures.view_models.trace import Cell, Contents, Holder, Memory, Shelf, ShelfRole

MAX_HOLDERS: dict[ShelfRole, int] = {"variable": 8, "queue": 10, "tensor": 5, "fetch": 4}
MAX_QUEUES = 3


class _Seen(NamedTuple):
    """Keeping the value keeps its `id` from being used again."""

    number: int
    value: Value
    grid: Grid
    contents: Contents


class MemoryCamera:
    """Numbers each buffer when it first appears, and reads it again only if it was written."""

    def __init__(self, has_training: bool = False) -> None:
        self._has_training = has_training
        self._numbers = count()
        self._seen: dict[int, _Seen] = {}

    def picture(self, groups: Iterable[Group], access: Access | None = None) -> Memory:
        """`access` is what the op that has just fired did to a variable."""
        before, self._seen = self._seen, {}
        queues = count()
        shelves = []
        for group in groups:
            place = next(queues) if group.role == "queue" else 0
            if place < MAX_QUEUES and (group.size or group.role == "queue"):
                shelves.append(self._shelf(f"{group.role}{place}", group, before))
        if (unseen := next(queues) - MAX_QUEUES) > 0:
            shelves.append(Shelf("more queues", "queue", "other queues", (), unseen))
        buffers = {seen.number: seen.contents for seen in self._seen.values()}
        if access and access.resource.value is not None:
            key = id(buffer_of(access.resource.value))
            if key in self._seen:
                marked = self._mark(key, access, is_old=key in before)
                buffers[self._seen[key].number] = marked
        return Memory(tuple(shelves), buffers)

    def _shelf(self, key: str, group: Group, before: dict[int, _Seen]) -> Shelf:
        shown = islice(group.holdings, MAX_HOLDERS[group.role])
        holders = [self._holder(holding, before) for holding in shown]
        return Shelf(key, group.role, group.title, tuple(holders), group.size - len(holders))

    def _holder(self, holding: Holding, before: dict[int, _Seen]) -> Holder:
        if holding.value is None:
            return Holder(holding.key, holding.label, None)
        value, buffer = holding.value, buffer_of(holding.value)
        is_whole, key = value.size == buffer.size, id(buffer)
        if key not in self._seen:
            self._seen[key] = before.get(key) or self._meet(value if is_whole else buffer)
        seen = self._seen[key]
        if is_whole:
            return Holder(holding.key, holding.label, seen.number)
        places = span(value)
        cells = frozenset(touched_cells(seen.grid, places))
        return Holder(holding.key, holding.label, seen.number, _in_words(places, seen.value), cells)

    def _meet(self, value: Value) -> _Seen:
        grid = grid_of(value, self._has_training)
        is_whole = value.ndim <= 2 and all(None not in row for row in grid)
        contents = Contents(cells_of(value, grid), "" if is_whole else shape_of(value))
        return _Seen(next(self._numbers), value, grid, contents)

    def _mark(self, key: int, access: Access, is_old: bool) -> Contents:
        seen = self._seen[key]
        touched = touched_cells(seen.grid, access.cells)
        if not access.writes:
            return replace(seen.contents, read=frozenset(touched))
        contents = replace(seen.contents, cells=cells_of(seen.value, seen.grid))
        self._seen[key] = seen._replace(contents=contents)
        if not is_old or not isinstance(access.resource, RefSlot):
            return contents
        old = seen.contents.cells
        return replace(contents, old={(row, column): old[row][column] for row, column in touched})


def _in_words(places: range, whole: Value) -> str:
    row = whole.size // len(whole)
    if whole.ndim == 1 or places.start % row or len(places) % row:
        return f"{'flat' * (whole.ndim > 1)}[{places.start}:{places.stop}]"
    first, end = places.start // row, places.stop // row
    return f"[{first}]" if end == first + 1 else f"[{first}:{end}]"


def touched_cells(grid: Grid, places: Collection[int] | None) -> list[Cell]:
    """A gap in the grid stands for the elements that are left out before the next cell."""
    cells = [(at, (r, c)) for r, line in enumerate(grid) for c, at in enumerate(line)]
    if places is None:
        return [cell for _, cell in cells]
    drawn = [at for at, _ in cells if at is not None]
    # For each place that is not drawn, how many drawn cells come before it.
    gaps = set(np.searchsorted(drawn, list(set(places).difference(drawn))).tolist())
    touched, passed = [], 0
    for at, cell in cells:
        if passed in gaps if at is None else at in places:
            touched.append(cell)
        gaps -= {passed} if at is None else set()
        passed += at is not None
    return touched
