"""Which live arrays share a buffer, and which of its elements each array covers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from minigraph.analysis.live.arrays import LiveArray, Storage


@dataclass(eq=False)
class LiveBuffer:
    """Storages that overlap. One library's can be part of another's, as after `from_numpy`."""

    device: str
    addresses: range  # its step is the size of an element
    shape: tuple[int, ...]
    storages: list[Storage]

    def take(self, places: Iterable[int], /) -> list[Any]:
        """Read only these elements, like `numpy.take`."""
        return [self._read(self.addresses[place]) for place in places]

    def _read(self, address: int) -> Any:
        storage = next(each for each in self.storages if address < each.addresses.stop)
        return storage.read((address - storage.addresses.start) // storage.addresses.step)


def buffers_of(arrays: Sequence[LiveArray]) -> list[LiveBuffer]:
    """Return the buffer of each array. Arrays that share a buffer get the same object."""

    def by_address(number: int) -> tuple[str, int, int]:
        storage = arrays[number].storage
        return storage.device, storage.addresses.start, -storage.addresses.stop

    buffers: dict[int, LiveBuffer] = {}
    buffer = None
    for number in sorted(range(len(arrays)), key=by_address):
        storage = arrays[number].storage
        device, addresses = storage.device, storage.addresses
        if not buffer or buffer.device != device or addresses.start >= buffer.addresses.stop:
            buffer = LiveBuffer(device, addresses, storage.shape, [storage])
        elif addresses.stop > buffer.addresses.stop:
            buffer.addresses = range(buffer.addresses.start, addresses.stop, buffer.addresses.step)
            buffer.shape = (len(buffer.addresses),)
            buffer.storages.append(storage)
        buffers[number] = buffer
    return [buffers[number] for number in range(len(arrays))]


def places_of(array: LiveArray, buffer: LiveBuffer) -> Sequence[int]:
    """Return, in order, the places of the buffer's elements that the array covers.

    An array without gaps gives a `range`, at no cost. The array may have another dtype.
    """
    axes = list(zip(array.strides, array.shape, strict=True))
    start = array.address - buffer.addresses.start
    start += sum(stride * (count - 1) for stride, count in axes if stride < 0)
    # The array is some pieces of equal length. An axis either makes them longer or repeats them.
    starts, length = np.array([start]), array.itemsize
    for stride, count in sorted((abs(stride), count) for stride, count in axes):
        if stride <= length:
            length += stride * (count - 1)
        else:
            starts = np.add.outer(np.arange(count) * stride, starts).ravel()
    size = buffer.addresses.step
    firsts, lasts = starts // size, (starts + length - 1) // size
    if len(starts) == 1:
        return range(firsts[0], lasts[0] + 1)
    places = np.add.outer(firsts, np.arange((lasts - firsts).max() + 1))
    return cast(Sequence[int], np.unique(np.minimum(places, lasts[:, None])))
