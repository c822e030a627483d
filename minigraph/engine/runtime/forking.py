"""Two ways to save a moment of a run: a fork is a separate copy, and a checkpoint restores it."""

import copy
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from minigraph.engine.runtime.executor import Execution
from minigraph.engine.values.buffers import Value, buffer_of, span
from minigraph.engine.values.resources import Resource, State, Token
from minigraph.engine.values.slots import RefSlot


def fork(state: State, executions: Sequence[Execution] = ()) -> tuple[State, list[Execution]]:
    """Copy a state and its runs. Values that share a buffer also share one in the copy."""
    slots = [r for r in state.resources.values() if isinstance(r, RefSlot)]
    writable = [buffer_of(value) for slot in slots for value in slot.held()]
    copies = {id(buffer): buffer.copy() for buffer in writable}

    def moved(value: Value) -> Value:
        buffer = copies.get(id(buffer_of(value)))
        if buffer is None:
            return value
        places = span(value)
        return buffer.reshape(-1)[places.start : places.stop].reshape(value.shape)

    values = [value for resource in state.resources.values() for value in resource.held()]
    values += [x for run in executions for x in tokens_of(run) if isinstance(x, np.ndarray)]
    return copy.deepcopy((state, list(executions)), {id(value): moved(value) for value in values})


def tokens_of(execution: Execution) -> Iterator[Token]:
    """Every token that a run still holds."""
    tasks = [*execution.ready, *execution.blocked]
    for iteration in execution.root.walk():
        tasks += iteration.waiting.values()
        for frame in iteration.frames.values():
            for _, outputs in frame.invariants + frame.deferred:
                yield from outputs
    for task in tasks:
        yield from task.inputs
        yield from task.answer if isinstance(task.answer, tuple) else ()
    for resource in execution.scratch.values():
        yield from resource.held()
    yield from execution.fetched.values()


def resources_of(execution: Execution) -> Iterable[Resource]:
    return (*execution.state.resources.values(), *execution.scratch.values())


class Checkpoint:
    """A saved moment of an execution and its state, which can be restored any number of times."""

    def __init__(self, execution: Execution) -> None:
        self.execution = run = execution
        self.error = run.error
        self.containers = run.ready.copy(), run.blocked.copy(), run.fetched.copy()
        self.registries = run.scratch.copy(), run.state.resources.copy()
        parts: list[Any] = list(resources_of(run))
        for iteration in run.root.walk():
            parts += iteration, *iteration.frames.values()
        self.saved = [(part, part.save()) for part in parts]

    def restore(self) -> None:
        run = self.execution
        run.error = self.error
        ready, blocked, fetched = self.containers
        run.ready, run.blocked, run.fetched = ready.copy(), blocked.copy(), fetched.copy()
        run.scratch, run.state.resources = (registry.copy() for registry in self.registries)
        for part, saved in self.saved:
            part.restore(saved)
