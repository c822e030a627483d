"""Datasets as lazy lists. A stream gives its first element and the stream of all the rest.

    element, rest = counting(0, 3, 1, reader)      # element is (0,), and rest counts from 1

Reading a stream never changes it. So an iterator is only a pointer to a stream, and restoring an
earlier pointer undoes the reading.
"""

import random
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np

from minigraph.engine.values.buffers import Value, allocate
from minigraph.engine.values.errors import (
    DataLossError,
    InvalidArgumentError,
    OpError,
    OutOfRangeError,
)

Element = tuple[Any, ...]  # one value per component


class Reader(Protocol):
    """The iterator's side of one reading of a stream."""

    def call(self, function: Any, element: Element) -> Element | OpError:
        """Run a traced function on an element."""

    def current(self, kept: Any) -> Any:
        """The present value of something that a dataset op was given."""

    def recall(self, key: Hashable, default: Any) -> Any:
        """What was remembered under this key since the iterator was initialized."""

    def remember(self, key: Hashable, value: Any) -> None: ...


# A stream can give an error in place of an element, and go on after it.
Next = tuple[Element | OpError, "Stream"] | None
Stream = Callable[[Reader], Next]

_CHUNK = 256  # elements in each chunk of a shuffle's buffer


def empty(_: Reader) -> Next:
    return None


def counting(start: int, stop: int, step: int, _: Reader) -> Next:
    if not range(start, stop, step):
        return None
    return (np.array(start, np.int64),), partial(counting, start + step, stop, step)


def single(components: Sequence[Any], reader: Reader) -> Next:
    return tuple(allocate(reader.current(x)) for x in components), empty


def rows(tables: Sequence[Any], row: int, reader: Reader) -> Next:
    if row == tables[0].shape[0]:
        return None
    element = tuple(allocate(reader.current(table)[row, ...]) for table in tables)
    return element, partial(rows, tables, row + 1)


def mapped(function: Any, source: Stream, reader: Reader) -> Next:
    if not (first := source(reader)):
        return None
    element, rest = first
    result = element if isinstance(element, OpError) else reader.call(function, element)
    if isinstance(result, OutOfRangeError):  # this is how a generator says that it has ended
        return None
    return result, partial(mapped, function, rest)


def filtered(predicate: Any, source: Stream, reader: Reader) -> Next:
    """Read the elements of the source for which the predicate is true."""
    while first := source(reader):
        element, source = first
        verdict = element if isinstance(element, OpError) else reader.call(predicate, element)
        if isinstance(verdict, OpError) or verdict[0]:
            kept = verdict if isinstance(verdict, OpError) else element
            return kept, partial(filtered, predicate, source)
    return None


class Interleaving(NamedTuple):
    open: Callable[[Any, int], Stream]  # opens a dataset, and is told the number of the turn
    block: int


def interleaved(
    how: Interleaving,
    datasets: Stream,
    cycle: tuple[Stream | None, ...],
    turn: int,
    taken: int,
    reader: Reader,
) -> Next:
    """Take a block of elements from each stream of the cycle in turn. `datasets` fills its gaps."""
    while datasets is not empty or any(cycle):
        current, *others = cycle
        if current is None and (new := datasets(reader)):
            element, datasets = new
            if isinstance(element, OpError):
                return element, partial(interleaved, how, datasets, cycle, turn, 0)
            current = how.open(element[0], turn)
        elif current is None:
            datasets = empty
        if current and (first := current(reader)):
            element, rest = first
            if not isinstance(element, OpError):
                taken += 1
            if taken < how.block:
                return element, partial(interleaved, how, datasets, (rest, *others), turn, taken)
            return element, partial(interleaved, how, datasets, (*others, rest), turn + 1, 0)
        cycle, turn, taken = (*others, None), turn + 1, 0
    return None


def cached(key: Hashable, source: Stream, seen: Any, reader: Reader) -> Next:
    """Read the source. Once it has been read to its end, later readings repeat those elements.

    `seen` is a linked list of the elements so far: None, or the latest and the earlier ones.
    """
    if seen is None and (elements := reader.recall(key, None)) is not None:
        return listed(elements, 0, reader)
    if first := source(reader):
        element, rest = first
        seen = seen if isinstance(element, OpError) else (element, seen)
        return element, partial(cached, key, rest, seen)
    elements = []
    while seen:
        element, seen = seen
        elements.append(element)
    reader.remember(key, elements[::-1])
    return None


def chained(one: Stream, other: Stream, reader: Reader) -> Next:
    """Read one stream, and then the other."""
    if first := one(reader):
        return first[0], partial(chained, first[1], other)
    return other(reader)


def repeated(source: Stream, count: int, reader: Reader) -> Next:
    """Read the source `count` times, or forever if that is negative."""
    if not count or not (first := source(reader)):
        return None
    return first[0], partial(chained, first[1], partial(repeated, source, count - 1))


def sliced(source: Stream, skip: int, take: int, every: int, reader: Reader) -> Next:
    """Like itertools.islice, except that a negative number means all. Errors are not counted."""
    while take and (first := source(reader)):
        element, source = first
        if isinstance(element, OpError):
            return element, partial(sliced, source, skip, take, every)
        if not skip:
            return element, partial(sliced, source, every - 1, take - 1, every)
        skip -= 1
    return None


def zipped(sources: Sequence[Stream], reader: Reader) -> Next:
    """Read each source in turn. After an error the later ones are not read, so they fall behind."""
    components: Element = ()
    rests = list(sources)
    for number, source in enumerate(sources):
        if not (first := source(reader)):
            return None
        element, rests[number] = first
        if isinstance(element, OpError):
            return element, partial(zipped, rests)
        components += element
    return components, partial(zipped, rests)


class Batching(NamedTuple):
    size: int
    stack: Callable[..., Element]
    drop_remainder: bool
    reads_past_errors: bool  # an error then costs the whole batch, and not only its start


def batched(how: Batching, source: Stream, reader: Reader) -> Next:
    elements: list[Any] = []
    while len(elements) < how.size and (first := source(reader)):
        element, source = first
        if isinstance(element, OpError) and not how.reads_past_errors:
            return element, partial(batched, how, source)
        elements.append(element)
    is_full = len(elements) == how.size
    rest = partial(batched, how, source) if is_full else empty
    for element in elements:
        if isinstance(element, OpError):
            return element, rest
    if not elements or (how.drop_remainder and not is_full):
        return None
    try:
        return how.stack(*zip(*elements, strict=True)), rest
    except OpError as error:
        return error, rest


def stacked(*columns: Sequence[Value]) -> Element:
    for number, column in enumerate(columns):
        if len(found := {value.shape for value in column}) > 1:
            what = (
                "Cannot add tensor to the batch. "
                f"Cannot batch tensors with different shapes in component {number}"
            )
            advice = f"Its shapes are {sorted(found)}. Use padded_batch."
            raise InvalidArgumentError.saying(f"{what}.", advice)
    return tuple(map(np.stack, columns))


def padded(limits: Sequence[Value], fillers: Sequence[Value], *columns: Sequence[Value]) -> Element:
    """Stack each column, padded to its limits. A limit of -1 means the longest in the batch."""
    batches = []
    for limit, filler, column in zip(limits, fillers, columns, strict=True):
        if any(value.ndim != len(limit) for value in column):
            what = "All elements in a batch must have the same rank as the padded shape."
            raise InvalidArgumentError.saying(what, "Give one size for each axis of an element.")
        longest = np.max([value.shape for value in column], axis=0).astype(int)
        sizes = np.where(limit < 0, longest, limit)
        if (longest > sizes).any():
            what = "Attempted to pad to a smaller size than the input element."
            raise DataLossError.saying(what, "Use None for a size that varies.")
        batch = allocate(np.broadcast_to(filler, (len(column), *sizes)))
        for row, value in enumerate(column):
            corner: Any = (row, *map(slice, value.shape), ...)
            batch[corner] = value
        batches.append(batch)
    return tuple(batches)


def shuffled(
    source: Stream, size: int, buffer: tuple[Element, ...], seed: int, reader: Reader
) -> Next:
    """Fill a buffer, and give out any one of its elements. So a small buffer shuffles little."""
    elements = list(buffer)
    while len(elements) < size:
        if not (first := source(reader)):
            return _drained(elements, seed, reader)
        element, source = first
        if isinstance(element, OpError):
            return element, partial(shuffled, source, size, tuple(elements), seed)
        elements.append(element)
    chunks = [elements[start : start + _CHUNK] for start in range(0, size, _CHUNK)]
    return _drawn(source, size, chunks, seed)


def _drawn(source: Stream, size: int, chunks: list[list[Element]], seed: int) -> Next:
    """Give out one element of a full buffer. The next reading refills its place."""
    draws = random.Random(seed)
    chunk, place = divmod(draws.randrange(size), _CHUNK)
    rest = partial(_refilled, source, size, chunks, (chunk, place), draws.getrandbits(64))
    return chunks[chunk][place], rest


def _refilled(
    source: Stream,
    size: int,
    chunks: list[list[Element]],
    gap: tuple[int, int],
    seed: int,
    reader: Reader,
) -> Next:
    chunk, place = gap
    if not (first := source(reader)):
        elements = [element for some in chunks for element in some]
        del elements[chunk * _CHUNK + place]
        return _drained(elements, seed, reader)
    element, source = first
    if isinstance(element, OpError):
        return element, partial(_refilled, source, size, chunks, gap, seed)
    # Earlier streams still use the old buffer. Copying just one chunk of it is cheap.
    chunks = chunks.copy()
    chunks[chunk] = [*chunks[chunk][:place], element, *chunks[chunk][place + 1 :]]
    return _drawn(source, size, chunks, seed)


def _drained(elements: list[Element], seed: int, reader: Reader) -> Next:
    random.Random(seed).shuffle(elements)
    return listed(elements, 0, reader)


def listed(elements: Sequence[Element], place: int, _: Reader) -> Next:
    if place == len(elements):
        return None
    return elements[place], partial(listed, elements, place + 1)
