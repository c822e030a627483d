"""The memory panel for one step of a run: as many holders as fit, and their buffers.

A holder is anything that refers to a buffer, such as a variable or a queue's item.
"""

from collections.abc import Iterable, Iterator
from itertools import islice

from minigraph.analysis.search.accesses import Access
from minigraph.engine.values.buffers import buffer_of, span
from minigraph.engine.values.slots import RefSlot
from minigraph.pictures.presenters.memory.holders import Group, Holding
from minigraph.pictures.presenters.memory.panel import MemoryPanel, Touch
from minigraph.pictures.view_models.trace import Holder, Memory, Shelf, ShelfRole

MAX_HOLDERS: dict[ShelfRole, int] = {"variable": 8, "queue": 10, "tensor": 5, "fetch": 4}
MAX_QUEUES = 3


def memory_of(panel: MemoryPanel, groups: Iterable[Group], access: Access | None = None) -> Memory:
    """Return the panel's next step. `access` is what the step's op did to a variable."""
    return panel.finish_step(_shelves(panel, groups), _touches(access))


def _shelves(panel: MemoryPanel, groups: Iterable[Group]) -> Iterator[Shelf]:
    queues = 0
    for group in groups:
        if group.role == "queue":
            if queues < MAX_QUEUES:
                yield _shelf(panel, f"queue{queues}", group)
            queues += 1
        elif group.size:
            yield _shelf(panel, group.role, group)
    if queues > MAX_QUEUES:
        yield Shelf("more queues", "queue", "other queues", (), queues - MAX_QUEUES)


def _shelf(panel: MemoryPanel, key: str, group: Group) -> Shelf:
    holders = tuple(_holder(panel, x) for x in islice(group.holdings, MAX_HOLDERS[group.role]))
    return Shelf(key, group.role, group.title, holders, group.size - len(holders))


def _holder(panel: MemoryPanel, holding: Holding) -> Holder:
    key, label, value, _ = holding
    if value is None:
        return Holder(key, label, None)
    buffer = buffer_of(value)
    if value.size == buffer.size:
        return panel.holder(key, label, id(buffer), value, None)
    return panel.holder(key, label, id(buffer), buffer, span(value))


def _touches(access: Access | None) -> Iterator[Touch]:
    if access is None or access.resource.value is None:
        return
    identity = id(buffer_of(access.resource.value))
    places = None if access.cells is None else sorted(access.cells)
    if not access.writes:
        yield Touch(identity, "read", places)
    else:
        yield Touch(
            identity, "write" if isinstance(access.resource, RefSlot) else "replace", places
        )
