"""Places each holder and each buffer in the memory panel.

A holder is anything that refers to a buffer, such as a variable. A shelf is a group of holders with
a title. The plan is made for the whole trace at once, so nothing moves from step to step, and a new
buffer appears beside the holders that will keep it.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count
from math import ceil
from typing import get_args

from minigraph.pictures.view_models.trace import Contents, Memory, Shelf, ShelfRole

ROW = 28
CELL_HEIGHT = 24
OLD_VALUE_HEIGHT = 17
# A buffer is placed beside the holders that keep it longest, which have the lowest rank.
_RANK: dict[ShelfRole, int] = {"variable": 0, "queue": 0, "fetch": 1, "tensor": 2}


@dataclass
class ShelfPlace:
    """A shelf takes a row for its title, then `rows` for its holders."""

    role: ShelfRole
    top: int = 0
    rows: int = 0
    overflows: bool = False  # if so, an extra row counts the holders that did not fit


@dataclass
class BufferPlace:
    first_step: int
    last_step: int = 0
    top: int = 0
    rows: int = 1
    grid_rows: int = 1
    is_array: bool = False
    written: bool = False
    has_parts: bool = False  # some holder covers only a part of it
    longest_cell: str = ""
    # The most holders that it ever has of each rank, and the mean row of those of the lowest rank.
    holder_counts: tuple[int, ...] = (0, 0, 0)
    middle_row: float = 0

    @property
    def line_height(self) -> int:
        """The height of one row of cells. It includes room for old values if they are shown."""
        return CELL_HEIGHT + (OLD_VALUE_HEIGHT if self.is_array and self.written else 0)

    def make_room_for(self, contents: Contents) -> None:
        self.grid_rows = max(self.grid_rows, len(contents.cells))
        self.is_array |= len(contents.cells) > 1 or len(contents.cells[0]) > 1
        self.written |= bool(contents.old)
        self.longest_cell = max(self.longest_cell, *chain(*contents.cells), key=len)


class MemoryPlan:
    def __init__(self, memories: Sequence[Memory]) -> None:
        self.shelves: dict[str, ShelfPlace] = {}
        self.buffers: dict[int, BufferPlace] = {}
        self._holder_rows: list[dict[str, dict[str, int]]] = []
        self.rows = 0
        for memory in memories:
            self._holder_rows.append(
                {shelf.key: self._assign_rows(shelf) for shelf in memory.shelves}
            )
        self._stack_shelves()
        for step, memory in enumerate(memories):
            self._measure_buffers(step, memory, memories[step - 1].buffers if step else {})
        self._place_buffers()

    def row_of(self, step: int, shelf: str, holder: str) -> int:
        return self.shelves[shelf].top + 1 + self._holder_rows[step][shelf][holder]

    def _assign_rows(self, shelf: Shelf) -> dict[str, int]:
        """Give each holder a row: the one that it had in the last step, or the first free one."""
        before = self._holder_rows[-1].get(shelf.key, {}) if self._holder_rows else {}
        keys = [holder.key for holder in shelf.holders]
        rows = {key: before[key] for key in keys if key in before}
        taken = set(rows.values())
        free = (row for row in count() if row not in taken)
        rows.update({key: next(free) for key in keys if key not in before})
        place = self.shelves.setdefault(shelf.key, ShelfPlace(shelf.role))
        place.rows = max(place.rows, len(rows))
        place.overflows |= shelf.more > 0
        return rows

    def _stack_shelves(self) -> None:
        order = get_args(ShelfRole)
        for place in sorted(self.shelves.values(), key=lambda place: order.index(place.role)):
            place.top = self.rows
            self.rows += 1 + place.rows + place.overflows

    def _measure_buffers(self, step: int, memory: Memory, before: Mapping[int, Contents]) -> None:
        held: dict[int | None, list[list[int]]] = defaultdict(lambda: [[], [], []])
        with_parts = set()
        for shelf in memory.shelves:
            for holder in shelf.holders:
                row = self.row_of(step, shelf.key, holder.key)
                held[holder.buffer][_RANK[shelf.role]].append(row)
                if holder.cells:
                    with_parts.add(holder.buffer)
        for buffer, contents in memory.buffers.items():
            if buffer not in self.buffers:
                self.buffers[buffer] = BufferPlace(step)
            place = self.buffers[buffer]
            place.last_step = step
            place.has_parts |= buffer in with_parts
            if contents is not before.get(buffer):
                place.make_room_for(contents)
            holder_counts = tuple(map(len, held[buffer]))
            if holder_counts > place.holder_counts:
                holders = next(filter(None, held[buffer]))
                place.holder_counts, place.middle_row = holder_counts, sum(holders) / len(holders)

    def _place_buffers(self) -> None:
        taken_until: dict[int, int] = defaultdict(lambda: -1)
        for place in self.buffers.values():
            room_for_arrows = 1 if place.is_array else min(3, ceil(place.holder_counts[0] / 3))
            place.rows = max(room_for_arrows, ceil(place.grid_rows * place.line_height / ROW))
            wanted = place.middle_row - (0 if place.is_array else (place.rows - 1) / 2)
            for top in sorted(range(1, self.rows + 2), key=lambda top: abs(top - wanted - 0.1)):
                rows = range(top, top + place.rows)
                if all(taken_until[row] < place.first_step for row in rows):
                    break
            place.top = top
            taken_until.update(dict.fromkeys(rows, place.last_step))
            self.rows = max(self.rows, rows.stop)
