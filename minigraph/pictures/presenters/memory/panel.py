"""The builder of the memory panel's data. `run_memory` and `live_memory` say what goes in it.

Each row of the panel is a holder: something that refers to a buffer, such as a variable. A place is
an element's number in its buffer.
"""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import count
from typing import Literal, NamedTuple

from minigraph.pictures.presenters.memory.grid import Buffer, Grid, index_text
from minigraph.pictures.view_models.trace import Contents, Holder, Memory, Shelf


class Touch(NamedTuple):
    """What one step did to a buffer. After "replace", the old values are not shown."""

    identity: Hashable
    action: Literal["read", "write", "replace"]
    places: Sequence[int] | None = None  # None means all


class _Drawn(NamedTuple):
    number: int
    buffer: Buffer  # kept alive, so that no other buffer gets its identity
    grid: Grid
    contents: Contents


class MemoryPanel:
    """Builds one `Memory` for each step: call `holder` for each row, and then `finish_step`.

    A buffer keeps its number from step to step, and is read again only after a write.
    """

    def __init__(self, expects_long_floats: bool = False) -> None:
        """With `expects_long_floats`, make wide cells, since training turns zeros into floats."""
        self._expects_long_floats = expects_long_floats
        self._numbers = count()
        self._before: dict[Hashable, _Drawn] = {}
        self._now: dict[Hashable, _Drawn] = {}

    def holder(
        self, key: str, label: str, identity: Hashable, buffer: Buffer, places: Sequence[int] | None
    ) -> Holder:
        """Return a row that points at these places of a buffer. None means all of them."""
        if identity not in self._now:
            self._now[identity] = self._before.get(identity) or self._draw(buffer)
        drawn = self._now[identity]
        if places is None or len(places) == math.prod(drawn.buffer.shape):
            return Holder(key, label, drawn.number)
        index = index_text(places, drawn.buffer.shape)
        return Holder(key, label, drawn.number, index, drawn.grid.cells_at(places))

    def finish_step(self, shelves: Iterable[Shelf], touches: Iterable[Touch] = ()) -> Memory:
        shelves = tuple(shelves)
        buffers = {drawn.number: drawn.contents for drawn in self._now.values()}
        for touch in touches:
            if touch.identity in self._now:
                buffers[self._now[touch.identity].number] = self._mark(touch)
        self._before, self._now = self._now, {}
        return Memory(shelves, buffers)

    def _draw(self, buffer: Buffer) -> _Drawn:
        grid = Grid(buffer, self._expects_long_floats)
        return _Drawn(next(self._numbers), buffer, grid, grid.read(buffer))

    def _mark(self, touch: Touch) -> Contents:
        drawn = self._now[touch.identity]
        if touch.action == "read":
            return replace(drawn.contents, read=drawn.grid.cells_at(touch.places))
        contents = drawn.grid.read(drawn.buffer)
        self._now[touch.identity] = drawn._replace(contents=contents)
        if touch.action == "replace" or touch.identity not in self._before:
            return contents
        cells = sorted(drawn.grid.cells_at(touch.places))
        return replace(contents, old={(r, c): drawn.contents.cells[r][c] for r, c in cells})
