"""A queue's items, and its two waiting lines: requests to enqueue and requests to dequeue."""

import bisect
import random
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple

from minigraph.engine.values.buffers import Value, allocate, zeros
from minigraph.engine.values.dtypes import DType
from minigraph.engine.values.errors import CancelledError, OpError, OutOfRangeError
from minigraph.engine.values.resources import Resource
from minigraph.engine.values.shapes import Shape

Item = tuple[Value, ...]  # one value per component
Ticket = Hashable  # identifies the firing that made a request
Answer = Item | OpError
Pick = Callable[[int, int], int]  # from the number of items and a random index, the index to take


ENQUEUE_CANCELLED = "Enqueue operation was cancelled"


class Put(NamedTuple):
    """A request to enqueue one item, or each row of a batch."""

    ticket: Ticket
    values: Item
    rows: int | None = None  # None: the values are one item, and go in without a copy
    moved: int = 0  # how many rows are already in the queue


class Close(NamedTuple):
    """A request to close the queue. It waits behind the earlier requests to enqueue."""

    ticket: Ticket


class Take(NamedTuple):
    """A request to dequeue one item, or a batch of `rows` items."""

    ticket: Ticket
    rows: int | None = None  # None: one item, which comes out without a copy
    allow_fewer: bool = False
    taken: tuple[Item, ...] = ()


class Queue(Resource):
    """A first-in, first-out queue. Subclasses change where an item goes in or comes out."""

    title = "FIFOQueue"  # its class name in `tf`, for error messages
    floor = 0  # how many items must stay behind while the queue is open

    def __init__(
        self, name: str, capacity: int, dtypes: Sequence[DType], item_shapes: Sequence[Shape] | None
    ) -> None:
        super().__init__(name)
        self.capacity = capacity if capacity >= 0 else 2**31 - 1
        self.dtypes = dtypes
        self.item_shapes = item_shapes
        self.items: deque[Item] = deque()
        self.closed = False
        self.putters: deque[Put | Close] = deque()
        self.takers: deque[Take] = deque()
        self.answers: dict[Ticket, Answer] = {}

    def submit(self, request: Put | Close | Take, pick: Pick) -> None:
        """Add a request to its waiting line. Once it is served, its answer is in `answers`."""
        if isinstance(request, Take):
            self.takers.append(request)
        elif self.closed:
            self.answers[request.ticket] = self._closed_error(request)
        else:
            self.putters.append(request)
        self._serve(pick)

    def close_now(self, pick: Pick) -> None:
        """Close the queue at once, and cancel all the requests that wait to enqueue."""
        advice = "Its queue was closed with cancel_pending_enqueues=True while it waited for room."
        while self.putters:
            self._answer(self.putters, CancelledError.saying(ENQUEUE_CANCELLED, advice))
        self.closed = True
        self._serve(pick)

    def withdraw(self, ticket: Ticket) -> None:
        """Cancel a request. The items that it has already added or taken are not restored."""
        self.putters = deque(put for put in self.putters if put.ticket != ticket)
        self.takers = deque(take for take in self.takers if take.ticket != ticket)
        self.answers.pop(ticket, None)
        self._serve(lambda _, drawn: drawn)

    def why_waiting(self, ticket: Ticket) -> str:
        """Say why a request cannot be served, in words that follow the queue's name."""
        size = len(self.items)
        take = next((take for take in self.takers if take.ticket == ticket), None)
        if take is None:
            return f"is full ({size} of {self.capacity} items), and nothing dequeues from it"
        if size:
            kept = f"must keep {self.floor} (min_after_dequeue)"
            return f"holds {size} but {kept}, and nothing enqueues to it or closes it"
        short = f"gave {len(take.taken)} of {take.rows} items" if take.taken else "is empty"
        return f"{short}, and nothing enqueues to it or closes it"

    def _serve(self, pick: Pick) -> None:
        """Serve the waiting requests until none can make progress."""
        while self._serve_putter() | self._serve_taker(pick):
            pass

    def _serve_putter(self) -> bool:
        """Serve the first request to enqueue as far as possible. Return whether it progressed."""
        if not self.putters:
            return False
        put = self.putters[0]
        room = self.capacity - len(self.items)
        if self.closed:
            return self._answer(self.putters, self._closed_error(put))
        if isinstance(put, Close):
            self.closed = True
        elif room <= 0 and put.rows != 0:
            return False
        elif put.rows is None:
            self._insert(put.values)
        else:
            end = min(put.rows, put.moved + room)
            for row in range(put.moved, end):
                self._insert(tuple(allocate(value[row, ...]) for value in put.values))
            if end < put.rows:
                self.putters[0] = put._replace(moved=end)
                return True
        return self._answer(self.putters, ())

    def _serve_taker(self, pick: Pick) -> bool:
        """Serve the first request to dequeue as far as possible. Return whether it progressed."""
        if not self.takers:
            return False
        take = self.takers[0]
        missing = 1 if take.rows is None else take.rows - len(take.taken)
        available = len(self.items) - (0 if self.closed else self.floor)
        if self.closed and available < missing:
            if not (take.allow_fewer and (available or take.taken)):
                self.items.extendleft(reversed(take.taken))
                return self._answer(self.takers, self._exhausted_error(take))
            missing = available
        if available <= 0 < missing:
            return False
        if take.rows is None:
            return self._answer(self.takers, self._remove(pick))
        moved = [tuple(map(allocate, self._remove(pick))) for _ in range(min(missing, available))]
        if len(moved) < missing:
            self.takers[0] = take._replace(taken=(*take.taken, *moved))
            return True
        return self._answer(self.takers, self._batch([*take.taken, *moved]))

    def _answer(self, line: deque[Any], answer: Answer) -> bool:
        """Answer the first request in a line and remove it. Always returns True, for progress."""
        self.answers[line.popleft().ticket] = answer
        return True

    def _insert(self, item: Item) -> None:
        self.items.append(item)

    def _remove(self, pick: Pick) -> Item:
        return self.items.popleft()

    def _batch(self, items: list[Item]) -> Item:
        """Stack the items. In a padding queue their sizes may differ, and zeros fill the rest."""
        batches = []
        for component, shape in enumerate(self.item_shapes or ()):
            rows = [item[component] for item in items]
            declared = [size or 0 for size in shape or ()]
            sizes = map(max, zip(declared, *(row.shape for row in rows), strict=True))
            batch = zeros((len(rows), *sizes), self.dtypes[component].numpy)
            for number, row in enumerate(rows):
                corner: Any = (number, *map(slice, row.shape), ...)
                batch[corner] = row
            batches.append(batch)
        return tuple(batches)

    def _closed_error(self, request: Put | Close) -> OpError:
        state = "already closed" if isinstance(request, Close) else "closed"
        advice = "Closing is final: the queue takes nothing more until a new session."
        return CancelledError.saying(f"{self.title} '{self.name}' is {state}.", advice)

    def _exhausted_error(self, take: Take) -> OpError:
        return OutOfRangeError.saying(
            f"{self.title} '{self.name}' is closed and has insufficient elements "
            f"(requested {take.rows or 1}, current size {len(self.items)})",
            "This is how a queue says that its input has ended: catch tf.errors.OutOfRangeError. "
            "If it came too soon, the thread that filled the queue may have failed; "
            "Coordinator.join raises that thread's error.",
        )

    def held(self) -> Iterator[Value]:
        for item in self.items:
            yield from item
        for put in self.putters:
            yield from put.values if isinstance(put, Put) else ()
        for answer in self.answers.values():
            yield from answer if isinstance(answer, tuple) else ()

    def save(self) -> tuple[Any, ...]:
        lines = tuple(self.putters), tuple(self.takers), tuple(self.answers.items())
        return tuple(self.items), self.closed, *lines

    def restore(self, saved: tuple[Any, ...]) -> None:
        items, self.closed, putters, takers, answers = saved
        self.items, self.putters, self.takers = deque(items), deque(putters), deque(takers)
        self.answers = dict(answers)


class PaddingQueue(Queue):
    title = "PaddingFIFOQueue"


class ShuffleQueue(Queue):
    """A queue that dequeues a random item. While it is open, it keeps `floor` items."""

    title = "RandomShuffleQueue"
    seed = 0

    def _remove(self, pick: Pick) -> Item:
        self.seed = random.Random(self.seed).getrandbits(64)
        place = pick(len(self.items), self.seed % len(self.items))
        item = self.items[place]
        del self.items[place]
        return item

    def save(self) -> tuple[Any, ...]:
        return self.seed, *super().save()

    def restore(self, saved: tuple[Any, ...]) -> None:
        self.seed = saved[0]
        super().restore(saved[1:])


class PriorityQueue(Queue):
    """A queue that dequeues the item whose first component is smallest."""

    title = "PriorityQueue"

    def _insert(self, item: Item) -> None:
        bisect.insort(self.items, item, key=lambda queued: int(queued[0]))
