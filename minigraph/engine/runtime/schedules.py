"""A schedule chooses which of the ready tasks fires next."""

import random
from collections.abc import Callable, Sequence

from minigraph.engine.runtime.frames import Task

Schedule = Callable[[Sequence[Task]], int]


def oldest_first(ready: Sequence[Task]) -> int:
    """The default schedule, which gives the same order on every machine."""
    return 0


def at_random(seed: int) -> Schedule:
    rng = random.Random(seed)
    return lambda ready: rng.randrange(len(ready))
