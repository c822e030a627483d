"""Datasets as lazy lists. A stream gives its first element and the stream of all the rest.

    element, rest = counting(0, 3, 1, reader)      # element is (0,), and rest counts from 1

Reading a stream never changes it. So an iterator is only a pointer to a stream, and the explorer
goes back in time by putting an earlier pointer back.
"""

import random
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Protocol

import numpy as np

from minigraph.engine.values.buffers import Value, allocate
from minigraph.engine.values.errors import InvalidArgumentError, OpError, OutOfRangeError

Element = tuple[Any, ...]  # one value per component


class Reader(Protocol):
    """Whoever reads a stream runs its functions for it."""

    def call(self, function: Any, element: Element) -> Element | OpError: ...


# An error takes the place of one element, and the stream goes on after it.
Next = tuple[Element | OpError, "Stream"] | None
Stream = Callable[[Reader], Next]


def empty(_: Reader) -> Next:
    return None


def counting(start: int, stop: int, step: int, _: Reader) -> Next:
    if not range(start, stop, step):
        return None
    return (np.array(start, np.int64),), partial(counting, start + step, stop, step)


def rows(tables: Sequence[Value], row: int, _: Reader) -> Next:
    if row == len(tables[0]):
        return None
    return tuple(table[row, ...] for table in tables), partial(rows, tables, row + 1)


def mapped(function: Any, source: Stream, reader: Reader) -> Next:
    if not (first := source(reader)):
        return None
    element, rest = first
    result = element if isinstance(element, OpError) else reader.call(function, element)
    # This is how a function, and so a generator, says that its data has ended.
    return (
        None if isinstance(result, OutOfRangeError) else (result, partial(mapped, function, rest))
    )


def filtered(predicate: Any, source: Stream, reader: Reader) -> Next:
    while first := source(reader):
        element, source = first
        verdict = element if isinstance(element, OpError) else reader.call(predicate, element)
        if isinstance(verdict, OpError) or verdict[0]:
            kept = verdict if isinstance(verdict, OpError) else element
            return kept, partial(filtered, predicate, source)
    return None


def interleaved(
    streams: Stream, cycle: tuple[Stream | None, ...], block: int, taken: int, reader: Reader
) -> Next:
    """Take `block` elements from each stream of the cycle in turn. `streams` refills its places."""
    while streams is not empty or any(cycle):
        current, *others = cycle
        if current is None and (opened := streams(reader)):
            element, streams = opened
            if isinstance(element, OpError):
                return element, partial(interleaved, streams, cycle, block, 0)
            current = element[0]
        elif current is None:
            streams = empty
        if current and (first := current(reader)):
            element, rest = first
            cycle = (rest, *others) if taken + 1 < block else (*others, rest)
            return element, partial(interleaved, streams, cycle, block, (taken + 1) % block)
        cycle, taken = (*others, None), 0
    return None


def cached(source: Stream) -> Stream:
    """Each element is worked out once, however often it is read."""
    known: list[Next] = []

    def stream(reader: Reader) -> Next:
        if not known:
            first = source(reader)
            known.append(first and (first[0], cached(first[1])))
        return known[0]

    return stream


def chained(one: Stream, other: Stream, reader: Reader) -> Next:
    if first := one(reader):
        return first[0], partial(chained, first[1], other)
    return other(reader)


def repeated(open_epoch: Callable[[int], Stream], epoch: int, count: int, reader: Reader) -> Next:
    if epoch == count or not (first := open_epoch(epoch)(reader)):
        return None
    return first[0], partial(chained, first[1], partial(repeated, open_epoch, epoch + 1, count))


def sliced(source: Stream, skip: int, take: int, every: int, reader: Reader) -> Next:
    """As itertools.islice, except that a negative number means all."""
    while take and (first := source(reader)):
        element, source = first
        if not skip:
            return element, partial(sliced, source, every - 1, take - 1, every)
        skip -= 1
    return None


def zipped(sources: Sequence[Stream], reader: Reader) -> Next:
    firsts = [first for source in sources if (first := source(reader))]
    if len(firsts) < len(sources):
        return None
    elements, rests = zip(*firsts, strict=True)
    errors = [element for element in elements if isinstance(element, OpError)]
    return errors[0] if errors else sum(elements, ()), partial(zipped, rests)


def batched(
    stack: Callable[..., Element], source: Stream, size: int, whole: bool, reader: Reader
) -> Next:
    elements: list[Element] = []
    while len(elements) < size and (first := source(reader)):
        element, source = first
        if isinstance(element, OpError):
            return element, partial(batched, stack, source, size, whole)
        elements.append(element)
    if not elements or (whole and len(elements) < size):
        return None
    rest = partial(batched, stack, source, size, whole) if len(elements) == size else empty
    try:
        return stack(*zip(*elements, strict=True)), rest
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
    """A limit of -1 means as long as the longest in the batch."""
    batches = []
    for limit, filler, column in zip(limits, fillers, columns, strict=True):
        if any(value.ndim != len(limit) for value in column):
            what = "All elements in a batch must have the same rank as the padded shape."
            raise InvalidArgumentError.saying(what, "Give one size for each axis of an element.")
        longest = np.max([value.shape for value in column], axis=0).astype(int)
        sizes = np.where(limit < 0, longest, limit)
        if (longest > sizes).any():
            what = "Attempted to pad to a smaller size than the input element."
            raise InvalidArgumentError.saying(what, "Use None for a size that varies.")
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
    elements, draws = list(buffer), random.Random(seed)
    while len(elements) < size:
        if not (first := source(reader)):
            draws.shuffle(elements)
            return listed(elements, 0, reader)
        element, source = first
        if isinstance(element, OpError):
            return element, partial(shuffled, source, size, tuple(elements), seed)
        elements.append(element)
    chosen = elements.pop(draws.randrange(size))
    return chosen, partial(shuffled, source, size, tuple(elements), draws.getrandbits(64))


def listed(elements: Sequence[Element], place: int, _: Reader) -> Next:
    if place == len(elements):
        return None
    return elements[place], partial(listed, elements, place + 1)
