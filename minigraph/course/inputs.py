"""Varied inputs for a check, so that an answer with hard-coded results fails."""

from collections.abc import Callable
from random import Random
from typing import Any

DRAWS = 4


def varied(*examples: Any, draw: Callable[[Random], Any] | None = None) -> list[Any]:
    """Return the examples, and four more inputs that are random but the same in every process.

    A new input has the type and structure of an example, with other numbers. If only some inputs
    are valid, give `draw`: a function that makes one input from a seeded `Random`.
    """
    random = Random(repr(examples))
    patterns = (examples[n % len(examples)] for n in range(DRAWS))
    return [*examples, *(draw(random) if draw else like(x, random) for x in patterns)]


def between(low: int, high: int) -> Callable[[Random], int]:
    """Return a function that draws a whole number from `low` to `high`, both included."""
    return lambda random: random.randint(low, high)


def like(example: Any, random: Random) -> Any:
    """Draw a value that has the example's type and structure."""
    match example:
        case bool():
            return random.random() < 0.5
        case int():
            return random.randint(-40, 90)
        case float():
            return random.randrange(-159, 160, 2) / 8  # never whole, and exact in float32
        case list() | tuple():
            return type(example)(like(item, random) for item in example)
    raise TypeError(f"Only numbers, lists and tuples can be varied, not {example!r}. Give `draw`.")
