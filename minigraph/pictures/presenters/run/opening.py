"""Chooses the step that a recording opens on, which is also its still picture."""

from collections import Counter
from collections.abc import Container, Sequence

from minigraph.pictures.view_models.trace import Memory, Step


def opening_step(steps: Sequence[Step], failure: int | None, routine: Container[int]) -> int:
    """Return the step of the final error, or of the first early read, or with the most sharing."""
    if failure is not None and steps[failure].run == steps[-1].run:
        return failure
    for number, step in enumerate(steps):
        if step.lane and step.lane.too_early_for is not None:
            return number
    changes = [n for n, step in enumerate(steps) if step.changes_state and n not in routine]
    if not changes:
        return _end_of_busiest_run(steps)
    return max(changes, key=lambda number: (_sharing(steps[number].memory), number))


def _end_of_busiest_run(steps: Sequence[Step]) -> int:
    work = Counter(step.run for step in steps if not (step.plumbing or step.changes_state))
    busiest = max(work, key=lambda run: (work[run], run))
    return max(number for number, step in enumerate(steps) if step.run == busiest)


def _sharing(memory: Memory) -> tuple[int, int]:
    """Return the most holders that one buffer has, and the number of holders, without tensors."""
    lasting = [shelf for shelf in memory.shelves if shelf.role != "tensor"]
    holders = Counter(holder.buffer for shelf in lasting for holder in shelf.holders)
    del holders[None]
    return max(holders.values(), default=0), holders.total() + sum(shelf.more for shelf in lasting)
