"""A dataset is a recipe for a stream. An iterator is the state: how far it has been read."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from minigraph.engine.values.buffers import Value
from minigraph.engine.values.permanent import Permanent
from minigraph.engine.values.resources import Resource
from minigraph.engine.values.streams import Element, Stream, cached

Epoch = tuple[int, ...]  # which time this is that the dataset is read, for a shuffle to tell apart


class Recipe(Resource, Permanent):
    """What a dataset op gives. It never changes."""

    def __init__(self, name: str, open: Callable[[Epoch], Stream]) -> None:
        super().__init__(name)
        self.open = open

    @cached_property
    def first_epoch(self) -> Stream:
        return cached(self.open(()))


@dataclass(frozen=True)
class Cursor(Permanent):
    started_by: Hashable
    taken: int
    rest: Stream = field(compare=False)
    latest: Element = field(compare=False, default=())


class DatasetIterator(Resource):
    cursor: Cursor | None = None

    def held(self) -> Iterator[Value]:
        return iter(self.cursor.latest if self.cursor else ())

    def save(self) -> tuple[Any, ...]:
        return (self.cursor,)

    def restore(self, saved: tuple[Any, ...]) -> None:
        (self.cursor,) = saved
