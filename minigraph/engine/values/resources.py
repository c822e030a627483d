"""Resources are the things that ops change, and a session's State is all of its resources."""

import random
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

from minigraph.engine.values.buffers import Value


class Resource:
    """A variable's slot, a queue, a TensorArray, a table, or a position in some stream."""

    def __init__(self, name: str) -> None:
        self.name = name

    def held(self) -> Iterator[Value]:
        """Every value that the resource holds."""
        return iter(())

    def save(self) -> tuple[Any, ...]:
        """The resource's changing state, as nested tuples of values and other hashable things."""
        return ()

    def restore(self, saved: tuple[Any, ...]) -> None:
        """Put the resource back as it was when `save` was called."""


# What an edge carries. None is the dead mark, sent down a branch that was not taken.
Token = Value | Resource | None

AnyResource = TypeVar("AnyResource", bound=Resource)


class State:
    """What a session remembers from run to run."""

    def __init__(self, default_seed: int) -> None:
        self.resources: dict[str, Resource] = {}
        self.runs_begun = 0
        self.default_seed = default_seed

    def open(self, name: str, make: Callable[[str], AnyResource]) -> AnyResource:
        """The resource of this name, which `make` creates on the first call."""
        if name not in self.resources:
            self.resources[name] = make(name)
        return cast(AnyResource, self.resources[name])

    def seed_for(self, name: str, seed: tuple[int, int] | None) -> int:
        """Where the random stream of the op with this name and this `seed` attribute starts."""
        return random.Random(str(seed or (self.default_seed, name))).getrandbits(64)
