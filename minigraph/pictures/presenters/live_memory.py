"""The memory panel's data for live Python values. Arrays whose storage overlaps share a buffer."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from minigraph.analysis.source_map import clip
from minigraph.engine.values.buffers import Value
from minigraph.pictures.presenters.abbreviation import cells_of, grid_of, shape_of
from minigraph.pictures.presenters.live_arrays import LiveArray, Storage, is_array, leaves, locate
from minigraph.pictures.presenters.memory import touched_cells
from minigraph.pictures.view_models.trace import Contents, Holder, Memory, Shelf

MAX_HOLDERS = 10  # for each name
LONGEST_LABEL = 40


def live_memory(values: Mapping[str, Any]) -> tuple[Memory, str]:
    """The panel, and a sentence on all the arrays, whether or not there was room to draw them."""
    shelves: dict[str, dict[str, LiveArray | str]] = {}
    for name, value in values.items():
        found = _places(name, value)
        shelves.setdefault("names" if name in found else f"in {name}", {}).update(found)
    arrays = [x for shelf in shelves.values() for x in shelf.values() if not isinstance(x, str)]
    buffers = _merged(array.storage for array in arrays)
    drawn: dict[int, Contents] = {}

    def holder(label: str, array: LiveArray | str) -> Holder:
        if isinstance(array, str):
            return Holder(label, clip(label, LONGEST_LABEL), None, array)
        number = _buffer_of(array, buffers)
        elements, covered = buffers[number].elements, _covered(array, buffers[number])
        grid = grid_of(elements)
        is_whole = elements.ndim <= 2 and all(None not in row for row in grid)
        drawn[number] = Contents(cells_of(elements, grid), "" if is_whole else shape_of(elements))
        if covered.all():
            return Holder(label, clip(label, LONGEST_LABEL), number)
        cells = frozenset(touched_cells(grid, np.flatnonzero(covered)))
        return Holder(label, clip(label, LONGEST_LABEL), number, _as_index(covered), cells)

    def shelf(title: str, places: dict[str, LiveArray | str]) -> Shelf:
        shown = list(places.items())[: None if title == "names" else MAX_HOLDERS]
        holders = tuple(holder(*place) for place in shown)
        return Shelf(title, "variable", title, holders, len(places) - len(holders))

    memory = Memory(tuple(shelf(*each) for each in shelves.items()), drawn)
    return memory, _summary(Counter(_buffer_of(array, buffers) for array in arrays))


def _places(name: str, value: Any) -> dict[str, LiveArray | str]:
    """Beside arrays, the other things in a container would only be clutter."""
    found = dict(leaves(value, name)) or {name: value}
    arrays = {path: locate(x) for path, x in found.items() if is_array(x)}
    return arrays or {path: _no_array(x) for path, x in found.items()}


def _no_array(value: Any) -> str:
    if value is None:
        return "None"
    if isinstance(value, int | float | np.number):
        return f"the number {value:.6g}"
    return f"no array seen in this {type(value).__name__}"


def _merged(storages: Iterable[Storage]) -> list[Storage]:
    """One framework's storage may be a piece of another's, as after `torch.from_numpy`."""
    buffers: list[Storage] = []
    for device, addresses, elements in sorted(storages, key=_widest_first):
        last = buffers[-1] if buffers else None
        if not last or last.device != device or addresses.start >= last.addresses.stop:
            buffers.append(Storage(device, addresses, elements))
        elif addresses.stop > last.addresses.stop:
            both = range(last.addresses.start, addresses.stop, last.addresses.step)
            beyond = elements.ravel()[len(last.addresses) - len(both) :]
            buffers[-1] = Storage(device, both, np.append(last.elements, beyond))
    return buffers


def _widest_first(storage: Storage) -> tuple[str, int, int]:
    return storage.device, storage.addresses.start, -storage.addresses.stop


def _buffer_of(array: LiveArray, buffers: list[Storage]) -> int:
    return next(
        number
        for number, (device, addresses, _) in enumerate(buffers)
        if device == array.storage.device and addresses.start <= array.address < addresses.stop
    )


def _covered(array: LiveArray, buffer: Storage) -> Value:
    """For each of the buffer's elements, whether the array has it. Its dtype may be another."""
    marks = np.zeros(len(buffer.addresses) * buffer.addresses.step, bool)
    first = marks[array.address - buffer.addresses.start :]
    as_strided(first, (*array.shape, array.itemsize), (*array.strides, 1))[...] = True
    return np.reshape(marks.reshape(-1, buffer.addresses.step).any(axis=1), buffer.elements.shape)


def _as_index(covered: Value) -> str:
    """Such as `[:, 1]`, if one index picks just these elements."""
    axes = range(covered.ndim)
    along = [np.flatnonzero(covered.any(axis=tuple(set(axes) - {axis}))) for axis in axes]
    is_even = all(len(set(np.diff(places))) <= 1 for places in along)
    if not is_even or np.prod([*map(len, along)]) != covered.sum():
        return f"{covered.sum()} elements"
    return f"[{', '.join(map(_as_slice, along, covered.shape)).removesuffix(', :')}]"


def _as_slice(places: Value, length: int) -> str:
    if len(places) == length:
        return ":"
    if len(places) == 1:
        return str(places[0])
    step = places[1] - places[0]
    return f"{places[0]}:{places[-1] + 1}" + f":{step}" * int(step > 1)


def _summary(holders: Counter[int]) -> str:
    if holders.total() < 2:
        return ""
    if len(holders) == holders.total():
        return f"Each of the {len(holders)} arrays has a buffer of its own."
    buffers = "one buffer" if len(holders) == 1 else f"{len(holders)} buffers"
    return f"The {holders.total()} arrays are on {buffers}."
