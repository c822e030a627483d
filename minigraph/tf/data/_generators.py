"""A Python generator as a dataset's source."""

from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

from minigraph.engine.values import nest
from minigraph.engine.values.buffers import Value
from minigraph.engine.values.errors import teaching
from minigraph.engine.values.literals import coerce
from minigraph.engine.values.shapes import compatible

REMEMBERED = 4096  # items of each reading


class Readings:
    """The items of a generator function. A "reading" is one pass over a new generator.

    The latest items are stored. `mg.explore` tries one run many times, and each try must get the
    same items.
    """

    def __init__(self, generator: Callable[..., Any], specs: Any) -> None:
        self._generator, self._specs = generator, specs
        self._numbers = count()
        self._open: dict[int, tuple[Iterator[tuple[int, Any]], dict[int, list[Value]]]] = {}

    def begin(self, *arguments: Any) -> int:
        number = next(self._numbers)
        self._open[number] = enumerate(self._generator(*arguments)), {}
        self._open.pop(number - REMEMBERED, None)
        return number

    def item(self, reading: int, place: int) -> list[Value]:
        source, items = self._open[reading]
        if items and place < next(iter(items)):
            raise LookupError(f"Only the generator's last {REMEMBERED:,} items are remembered.")
        while place not in items:
            latest, item = next(source)
            items[latest] = self._checked(item)
            items.pop(latest - REMEMBERED, None)
        return items[place]

    def _checked(self, item: Any) -> list[Value]:
        values = []
        for spec, data in zip(
            nest.flatten(self._specs), nest.flatten_up_to(self._specs, item), strict=True
        ):
            values.append(value := coerce(data, spec.dtype).copy())
            if not compatible(value.shape, spec.shape.sizes):
                what = (
                    f"`generator` yielded an element of shape {value.shape} "
                    f"where an element of shape {spec.shape} was expected."
                )
                raise ValueError(
                    teaching(what, "Put None in output_shapes for a size that varies.")
                )
        return values
