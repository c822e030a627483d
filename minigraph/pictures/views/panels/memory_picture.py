"""The memory panel: holders on the left, buffers on the right, and an arrow from each holder.

A holder is anything that refers to a buffer, such as a variable or a queue's item.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from math import atan2, degrees

from minigraph.pictures.view_models.trace import Cell, Contents, Holder, Memory, ShelfRole
from minigraph.pictures.views.film import Film, slot
from minigraph.pictures.views.markup import rect, tag, text, text_width
from minigraph.pictures.views.panel import Panel
from minigraph.pictures.views.panels.memory_plan import CELL_HEIGHT, ROW, BufferPlace, MemoryPlan

ARROW_LENGTH = 76
MARGIN = 6
FONT_SIZE = 15
CROWDED_FONT_SIZE = 26
PART_FONT_SIZE = 14
# The parts of one buffer take these styles in turn. Each has its own colour and dashes (see
# picture.css), and its own distance from the cells, so that outlines do not hide each other.
PART_PADDINGS = (2, -2.5, 5, 0)


def draw_memory(film: Film, memories: Sequence[Memory]) -> Panel:
    """Draw the panel with empty slots, and add to `film` what fills them at each step.

    Each row has two slots: one for a holder and one for a buffer.
    """
    painter = _Painter(memories)
    before: dict[str, str] = {}
    for step, memory in enumerate(memories):
        now = dict(painter.paint(step, memory))
        for track, markup in (dict.fromkeys(before, "") | now).items():
            if markup != before.get(track):
                film.show(track, step, markup)
        before = now
    rows = painter.plan.rows
    slots = [slot(f"{column}{row}") for column in ("buffer", "holder") for row in range(rows)]
    return Panel(tag("g", *slots, class_="memory"), painter.width, rows * ROW + MARGIN)


class _Painter:
    def __init__(self, memories: Sequence[Memory]) -> None:
        self.plan = MemoryPlan(memories)
        shelves = [shelf for memory in memories for shelf in memory.shelves]
        holders = list(dict.fromkeys(holder for shelf in shelves for holder in shelf.holders))
        self.holder_width = max([60, *map(_label_width, holders)]) + 30
        self.left = MARGIN + self.holder_width + ARROW_LENGTH
        self.part_styles: dict[int | None, dict[str, int]] = defaultdict(dict)
        for holder in holders:
            if holder.cells:
                styles = self.part_styles[holder.buffer]
                styles.setdefault(holder.part, len(styles) % len(PART_PADDINGS))
        titles = {shelf.title for shelf in shelves}
        self.width = max([self.left + 60, *(text_width(title, 13) + 12 for title in titles)])
        # Most steps leave most of the panel as it was.
        rows = range(self.plan.rows)
        self.vacant = [rect(MARGIN, row * ROW, self.holder_width, ROW, "vacant") for row in rows]
        self.holder = cache(self._holder)
        self.arrow = cache(self._arrow)
        self.painted: dict[int, tuple[Contents, str]] = {}

    def paint(self, step: int, memory: Memory) -> Iterator[tuple[str, str]]:
        for shelf in memory.shelves:
            top = self.plan.shelves[shelf.key].top
            yield f"holder{top}", text(shelf.title, MARGIN, _middle(top) + 4, "heading")
            if shelf.more:
                row = top + 1 + self.plan.shelves[shelf.key].rows
                yield f"holder{row}", text(f"+{shelf.more} more", MARGIN, _middle(row), "caption")
            if shelf.role == "queue":  # its holders are painted over these empty slots
                for row in range(top + 1, top + 1 + self.plan.shelves[shelf.key].rows):
                    yield f"holder{row}", self.vacant[row]
            for holder in shelf.holders:
                row = self.plan.row_of(step, shelf.key, holder.key)
                affected = holder.buffer is not None and bool(memory.buffers[holder.buffer].old)
                yield f"holder{row}", self.holder(shelf.role, holder, row, affected)
        for buffer, contents in memory.buffers.items():
            place = self.plan.buffers[buffer]
            if buffer not in self.painted or self.painted[buffer][0] is not contents:
                draw = self._array if place.is_array else self._scalar
                markup = tag("g", *draw(contents, place), class_="buffer", data_buffer=str(buffer))
                self.painted[buffer] = contents, markup
            yield f"buffer{place.top}", self.painted[buffer][1]

    def _holder(self, role: ShelfRole, holder: Holder, row: int, affected: bool) -> str:
        y = _middle(row)
        tall = ROW if role == "queue" else CELL_HEIGHT  # a queue's slots touch
        parts = [
            rect(MARGIN, y - tall / 2, self.holder_width, tall, "slot"),
            text(holder.label, MARGIN + 7, y),
        ]
        style = f"holder {role}" + (" affected" if affected else "")
        if holder.buffer is None:
            why, x = holder.part or "empty", MARGIN + self.holder_width + 8
            parts.append(text(why, x, y, "caption"))
            self._reach(x + text_width(why, 13))
            return tag("g", *parts, class_=style)
        place = self.plan.buffers[holder.buffer]
        top, height = _extent(place)
        if holder.cells:
            part_style = self.part_styles[holder.buffer][holder.part]
            style += f" part-style-{part_style}"
            parts += self._outlines(holder.cells, place, PART_PADDINGS[part_style])
            top += min(holder.cells)[0] * place.line_height
        parts.append(self.arrow(y, top, height))
        if holder.part:  # inside the holder's box, where no arrow passes
            parts.append(text(holder.part, MARGIN + self.holder_width - 21, y, "part-name"))
        return tag("g", *parts, class_=style, data_points_at=str(holder.buffer))

    def _outlines(self, cells: frozenset[Cell], place: BufferPlace, padding: float) -> list[str]:
        """Draw one outline if the cells fill a rectangle, and otherwise one around each cell."""
        rows, columns = zip(*cells, strict=True)
        down, across = max(rows) - min(rows), max(columns) - min(columns) + 1
        if len(cells) < (down + 1) * across:
            singles = (frozenset([cell]) for cell in sorted(cells))
            return [x for single in singles for x in self._outlines(single, place, padding)]
        left = self.left + min(columns) * _cell_width(place)
        top = _extent(place)[0] + min(rows) * place.line_height
        width, height = across * _cell_width(place), down * place.line_height + CELL_HEIGHT
        return [
            rect(left - padding, top - padding, width + 2 * padding, height + 2 * padding, "part")
        ]

    def _arrow(self, y: float, top: float, height: float) -> str:
        """Draw an arrow. Arrows to one buffer end at different heights, so they can be counted."""
        middle, reach = top + height / 2, height / 2 - 4
        landing = middle + max(-reach, min(reach, (y - middle) / 3.5))
        dot = MARGIN + self.holder_width - 11
        bend, tip = dot + 20, self.left - 2
        angle = degrees(atan2(landing - y, tip - bend))
        aim = f"translate({tip:.0f} {landing:.0f}) rotate({angle:.0f})"
        return tag(
            "g",
            tag("circle", cx=dot, cy=y, r=3.5),
            tag("path", d=f"M{dot:.0f} {y:.0f}H{bend:.0f}L{tip:.0f} {landing:.0f}"),
            tag("path", d="M1 0L-10 -4V4Z", transform=aim, class_="head"),
            class_="arrow",
        )

    def _scalar(self, contents: Contents, place: BufferPlace) -> Iterator[str]:
        top, height = _extent(place)
        crowded = place.rows > 1
        font_size = CROWDED_FONT_SIZE if crowded else FONT_SIZE
        width = max(text_width(place.longest_cell, font_size) + 20, 64 if crowded else 44)
        middle, right = top + height / 2, self.left + width
        yield rect(self.left, top, width, height, _cell_style(contents, 0, 0))
        style = "number large" if crowded else "number"
        yield text(contents.cells[0][0], self.left + width / 2, middle, style)
        beside = f"was {contents.old[0, 0]}" if contents.old else contents.caption
        if beside:
            yield text(beside, right + 8, middle, "was" if contents.old else "caption")
        self._reach(right + 8 + text_width(beside, FONT_SIZE))

    def _array(self, contents: Contents, place: BufferPlace) -> Iterator[str]:
        top, _ = _extent(place)
        width = _cell_width(place)
        for row, cells in enumerate(contents.cells):
            y = top + row * place.line_height
            for column, cell in enumerate(cells):
                x = self.left + column * width
                yield rect(x, y, width, CELL_HEIGHT, _cell_style(contents, row, column))
                yield text(cell, x + width / 2, y + CELL_HEIGHT / 2, "number")
                if (row, column) in contents.old:
                    yield text(contents.old[row, column], x + width / 2, y + 34, "old")
            if written := [column for at, column in contents.old if at == row]:
                yield text("was", self.left + min(written) * width - 16, y + 34, "old")
        right = self.left + len(contents.cells[0]) * width
        if contents.caption:
            yield text(contents.caption, right + 6, top + CELL_HEIGHT / 2, "caption")
        self._reach(right + text_width(contents.caption, 13))

    def _reach(self, x: float) -> None:
        self.width = max(self.width, x + MARGIN)


def _label_width(holder: Holder) -> float:
    has_part = holder.part and holder.buffer is not None
    part_width = text_width(f" {holder.part}", PART_FONT_SIZE) if has_part else 0
    return text_width(holder.label, FONT_SIZE) + part_width


def _cell_width(place: BufferPlace) -> float:
    padding = 12 if len(place.longest_cell) < 2 else 7
    if place.has_parts:  # leave room for outlines inside the cells
        padding += 8
    return text_width(place.longest_cell, FONT_SIZE) + padding


def _middle(row: int) -> float:
    return (row + 0.5) * ROW


def _extent(place: BufferPlace) -> tuple[float, float]:
    """Return the top and the height of a buffer's box, or of an array's first row."""
    gap = ROW - CELL_HEIGHT
    return place.top * ROW + gap / 2, CELL_HEIGHT if place.is_array else place.rows * ROW - gap


def _cell_style(contents: Contents, row: int, column: int) -> str:
    if (row, column) in contents.old:
        return "cell written"
    return "cell read" if (row, column) in contents.read else "cell"
