"""A dataset is a recipe for a stream. An iterator is the state: how far it has been read."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from minigraph.engine.values.buffers import Value, allocate, buffer_of, span
from minigraph.engine.values.permanent import Permanent
from minigraph.engine.values.resources import Resource, State
from minigraph.engine.values.shapes import Shape
from minigraph.engine.values.slots import RefSlot
from minigraph.engine.values.streams import Element, Stream


class Place(NamedTuple):
    """Where a dataset is in an iterator's pipeline. One that is used twice has two places."""

    inputs: tuple[int, ...] = ()  # the path from the iterator: which input of each dataset
    slots: tuple[int, ...] = ()  # for each interleave or flat_map on that path, which inner dataset

    def input(self, number: int = 0) -> "Place":
        return Place((*self.inputs, number), self.slots)

    def slot(self, number: int) -> "Place":
        return Place(self.inputs, (*self.slots, number))


class Recipe(Resource, Permanent):
    """The output of a dataset op: a way to open a stream of its elements. It never changes."""

    def __init__(
        self, name: str, open: Callable[[Place], Stream], kept: list[Any], shapes: list[Shape]
    ) -> None:
        super().__init__(name)
        self.open = open
        self.shapes = shapes  # of an element's components; empty if a function makes them
        self.uses: dict[str, bool] = {}  # each resource's name, and whether reading may change it
        for token in kept:
            if isinstance(token, Recipe):
                self.uses |= token.uses
            elif isinstance(token, Borrowed):
                self.uses[token.variable] = False
            elif isinstance(token, Resource):
                self.uses[token.name] = True


class Borrowed:
    """A value on a ref variable's buffer. A dataset that is given one sees later writes to it.

    A recipe is shared by all forks of a session, so it finds the buffer by the variable's name.
    """

    def __init__(self, value: Value, variable: str) -> None:
        self.shape = value.shape
        self.variable, self._buffer_size = variable, buffer_of(value).size
        self._places, self._first_value = span(value), allocate(value)

    def value_in(self, state: State) -> Value:
        buffer = buffer_of(next(state.resources[self.variable].held()))
        if buffer.size != self._buffer_size:  # the variable has moved to another buffer
            return self._first_value
        return buffer.reshape(-1)[self._places.start : self._places.stop].reshape(self.shape)


def keep(token: Any, state: State) -> Any:
    """Return what a recipe stores for an input: a link to a variable's buffer, or else a copy.

    The function `current` turns that back into a value.
    """
    if not isinstance(token, np.ndarray) or not token.flags.writeable:  # a constant never changes
        return token
    for slot in state.resources.values():
        if isinstance(slot, RefSlot) and any(buffer_of(x) is buffer_of(token) for x in slot.held()):
            return Borrowed(token, slot.name)
    return allocate(token)


def current(kept: Any, state: State) -> Any:
    """Return the value or the resource that a kept input stands for in this state."""
    if isinstance(kept, Borrowed):
        return kept.value_in(state)
    is_state = isinstance(kept, Resource) and not isinstance(kept, Recipe)
    return state.resources[kept.name] if is_state else kept


@dataclass(frozen=True)
class Cursor(Permanent):
    """How far an iterator has read. Each read makes a new Cursor."""

    started_by: Hashable  # the firing of the initializer, or None for a one-shot iterator
    taken: int
    recipe: Recipe = field(compare=False)
    rest: Stream = field(compare=False)
    latest: Element = field(compare=False, default=())
    # What outlasts one pass over a dataset: a cache's elements, and counts of epochs and calls.
    memory: Mapping[Hashable, Any] = field(compare=False, default_factory=dict)


class DatasetIterator(Resource):
    cursor: Cursor | None = None
    specs: Sequence[Any] = ()  # the type and shape of each component

    def held(self) -> Iterator[Value]:
        return iter(self.cursor.latest if self.cursor else ())

    def save(self) -> tuple[Any, ...]:
        return (self.cursor,)

    def restore(self, saved: tuple[Any, ...]) -> None:
        (self.cursor,) = saved
