"""The memory panel for live Python values, and a sentence that says what they share."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from minigraph.analysis.live.arrays import LiveArray, NoBuffer, locate
from minigraph.analysis.live.buffers import LiveBuffer, buffers_of, places_of
from minigraph.analysis.live.walk import Found, Walk, walk
from minigraph.pictures.presenters.memory.panel import MemoryPanel
from minigraph.pictures.view_models.trace import Holder, Memory, Shelf

MAX_HOLDERS = 10  # for each name
LONGEST_LABEL = 44
MAX_UNOPENED_NAMED = 4


@dataclass
class _Row:
    name: str
    path: str
    target: LiveArray | NoBuffer
    buffer: LiveBuffer | None = None


def live_memory(values: Mapping[str, Any]) -> tuple[Memory, str]:
    """Return the panel and its summary. The summary also counts the arrays that are not drawn."""
    walks = {name: walk(name, value) for name, value in values.items()}
    rows = [row for name in values for row in _rows(Found(name, values[name]), walks[name])]
    located = [(row, row.target) for row in rows if isinstance(row.target, LiveArray)]
    buffers = buffers_of([array for _, array in located])
    for (row, _), buffer in zip(located, buffers, strict=True):
        row.buffer = buffer
    panel = MemoryPanel()
    shelves = [
        Shelf(title, "variable", title, tuple(_holder(panel, *x) for x in enumerate(shown)), more)
        for title, shown, more in _shelves(rows)
    ]
    unopened = [
        row.path for row in rows if isinstance(row.target, NoBuffer) and row.target.may_share
    ]
    unopened += [found.path for each in walks.values() for found in each.unopened]
    return panel.finish_step(shelves), _summary(buffers, unopened)


def _rows(root: Found, found: Walk) -> list[_Row]:
    """Return a row for each array. Other values get rows only if there is no array."""
    if found.arrays:
        return [_Row(root.path, path, locate(array)) for path, array in found.arrays]
    is_container = issubclass(type(root.value), list | tuple | dict)
    others = found.plain if is_container and found.plain else [root]
    return [_Row(root.path, path, NoBuffer(_describe(value))) for path, value in others]


def _describe(value: Any) -> str:
    if value is None:
        return "None"
    if issubclass(type(value), int | np.integer):
        return f"the number {value}"
    if issubclass(type(value), float | np.inexact):
        return f"the number {value:.6g}"
    return f"no array seen in this {type(value).__name__}"


def _shelves(rows: list[_Row]) -> list[tuple[str, list[_Row], int]]:
    """Group the rows. Return each group's title, its rows, and how many rows did not fit.

    If not all rows fit, prefer those that share a buffer with another name, and then those that
    share a buffer with any row.
    """
    holders = Counter(row.buffer for row in rows if row.buffer)
    names = Counter(buffer for buffer, _ in {(row.buffer, row.name) for row in rows} if buffer)
    first_row = {row.buffer: number for number, row in reversed(list(enumerate(rows)))}

    def priority(number: int) -> tuple[bool, bool, int]:
        buffer = rows[number].buffer
        if buffer is None:
            return True, True, len(rows)
        return names[buffer] == 1, holders[buffer] == 1, first_row[buffer]

    # A name that is itself an array goes with the other such names, unless it has many parts.
    sizes = Counter(row.name for row in rows)
    simple = {row.name for row in rows if row.path == row.name and sizes[row.name] <= MAX_HOLDERS}
    by_title = defaultdict(list)
    for number, row in enumerate(rows):
        by_title["names" if row.name in simple else f"in {row.name}"].append(number)
    shelves = []
    for title, numbers in by_title.items():
        kept = numbers if title == "names" else sorted(sorted(numbers, key=priority)[:MAX_HOLDERS])
        shelves.append((title, [rows[number] for number in kept], len(numbers) - len(kept)))
    return shelves


def _holder(panel: MemoryPanel, number: int, row: _Row) -> Holder:
    key, label, target = str(number), _shortened(row.path), row.target
    if isinstance(target, NoBuffer):
        return Holder(key, label, None, target.reason)
    assert row.buffer
    holder = panel.holder(key, label, row.buffer, row.buffer, places_of(target, row.buffer))
    return replace(holder, part=" of ".join(filter(None, [target.transform, holder.part])))


def _shortened(path: str) -> str:
    """Cut the middle out of a long path, such as `model.layers[0].weight`, and keep both ends."""
    if len(path) <= LONGEST_LABEL:
        return path
    head = LONGEST_LABEL // 3
    return f"{path[:head]}…{path[head + 1 - LONGEST_LABEL :]}"


def _summary(buffers: list[LiveBuffer], unopened: list[str]) -> str:
    """Return sentences on how many buffers the arrays use, and on what was not looked into.

    `buffers` has one entry for each array.
    """
    arrays = f"{len(buffers):,} arrays seen" if unopened else f"{len(buffers):,} arrays"
    different = len(set(buffers))
    sentences = []
    if different == len(buffers) > 1:
        sentences.append(f"Each of the {arrays} has a buffer of its own.")
    elif different < len(buffers):
        count = "one buffer" if different == 1 else f"{different:,} buffers"
        sentences.append(f"The {arrays} are on {count}.")
    if unopened:
        named = ", ".join(map(_shortened, unopened[:MAX_UNOPENED_NAMED]))
        if len(unopened) > MAX_UNOPENED_NAMED:
            named += f" and {len(unopened) - MAX_UNOPENED_NAMED:,} more"
        sentences.append(f"Not looked into: {named}.")
    return " ".join(sentences)
