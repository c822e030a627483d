"""Telling when two schedules have reached the same state, or the same result.

A fingerprint is a small hashable value that is equal for equal states, or for equal results.
"""

import hashlib
from collections.abc import Hashable
from typing import Any

import numpy as np

from minigraph.analysis.search.accesses import Owners
from minigraph.engine.runtime.executor import Execution
from minigraph.engine.runtime.forking import resources_of
from minigraph.engine.runtime.frames import Task
from minigraph.engine.values import nest
from minigraph.engine.values.buffers import Value, buffer_of, span
from minigraph.engine.values.errors import OpError
from minigraph.engine.values.resources import Resource

_KEPT_WHOLE = 256  # bytes; a longer value is replaced by its hash


def of_contents(value: Value) -> Hashable:
    if value.dtype.hasobject:
        return value.shape, tuple(value.flat)
    data = value.tobytes()
    return value.shape, data if len(data) <= _KEPT_WHOLE else hashlib.blake2b(data).digest()


def of_result(value: Any) -> Hashable:
    """Return a fingerprint of a result, in which 0.0 equals -0.0 and all NaNs are equal."""
    leaves = [np.asarray(leaf) for leaf in nest.flatten(value)]
    return tuple(
        of_contents(np.where(np.isnan(x), np.nan, x + 0) if x.dtype.kind == "f" else x)
        for x in leaves
    )


class Fingerprints:
    """Makes fingerprints of states. Only those from the same instance can be compared."""

    def __init__(self, owners: Owners) -> None:
        self._owners = owners
        self._numbers: dict[Hashable, int] = {}  # states share most of their parts

    def of_execution(self, execution: Execution) -> Hashable:
        """Return a fingerprint of a run in progress, ignoring the order of its ready tasks."""
        tasks = [*execution.ready, *execution.blocked]
        parts: list[Hashable] = [self._of(item) for item in execution.fetched.items()]
        for iteration in execution.root.walk():
            tasks += iteration.waiting.values()
            parts.append((iteration.tag, iteration.busy))
            for frame in iteration.frames.values():
                held = frozenset(map(self._of, frame.invariants + frame.deferred))
                parts.append((iteration.tag, held, frame.unused_exits))
        parts += map(self._of_task, tasks)
        parts += map(self.of_resource, resources_of(execution))
        return tuple(sorted(self._numbers.setdefault(part, len(self._numbers)) for part in parts))

    def of_resource(self, resource: Resource) -> Hashable:
        return resource.name, self._of(resource.save())

    def _of_task(self, task: Task) -> Hashable:
        tokens = [None if token is None else self._of(token) for token in task.inputs]
        answer = None if task.answer is None else self._of(task.answer)
        return task.node, task.iteration.tag, task.missing, task.dead, answer, *tokens

    def _of(self, thing: Any) -> Any:
        if isinstance(thing, np.ndarray):
            owner = self._owners.of(thing)
            if owner is None:
                return of_contents(thing)
            if owner.value is not None and buffer_of(owner.value) is buffer_of(thing):
                return owner.name, thing.shape, span(thing)  # the contents count with the variable
            return owner.name, of_contents(thing)
        if isinstance(thing, (tuple, list)):
            return tuple(map(self._of, thing))
        if isinstance(thing, Resource):
            return thing.name
        return thing.message if isinstance(thing, OpError) else thing
