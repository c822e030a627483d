"""Samples a variable's value, or a queue's length, over a recording."""

import math

import numpy as np

from minigraph.analysis.recording import Recording
from minigraph.analysis.replay import Fired, Opening, replay
from minigraph.analysis.resources import resource_name
from minigraph.engine.graph.nodes import Operation
from minigraph.engine.ops.op_def import Role
from minigraph.engine.values.queues import Queue
from minigraph.engine.values.resources import Resource
from minigraph.engine.values.slots import Slot
from minigraph.pictures.presenters.run.trace import outliner_for
from minigraph.pictures.view_models.trace import Series

MAX_LINES = 16  # elements of one variable


def series_of(recording: Recording, store: Operation) -> Series:
    if store.kind.role not in (Role.VARIABLE, Role.QUEUE):
        raise TypeError(
            f"Only a variable or a queue can be plotted, and {store.name!r} is neither."
        )
    samples = _sample(recording, store)
    if not samples:
        raise ValueError(f"{store.name!r} held nothing during this recording. Did any run use it?")
    title = outliner_for(recording, store.graph).labels.short(store)
    steps, values = tuple(samples), tuple(samples.values())
    if store.kind.role is Role.QUEUE:
        return Series(title, "items in the queue", steps, values, ("length",))
    lines, shape = max(map(len, values)), store.attrs["shape"]
    if shape is None or None in shape or math.prod(shape) < lines:
        shape = (lines,)
    if math.prod(shape) > MAX_LINES:
        title += f" (the first {MAX_LINES} of {math.prod(shape):,} elements)"
    labels = (str([int(i) for i in np.unravel_index(at, shape)]) for at in range(lines))
    return Series(title, "value", steps, values, tuple(labels))


def _sample(recording: Recording, store: Operation) -> dict[int, tuple[float, ...]]:
    """Return the numbers at each step that changes them, and at the last step."""
    key = resource_name(store)
    samples: dict[int, tuple[float, ...]] = {}
    step, latest = 0, None
    for moment in replay(recording.tape):
        if isinstance(moment, Opening | Fired):
            step = moment.step if isinstance(moment, Fired) else step
            if moment.run.request.as_written.graph is store.graph:
                numbers = _numbers(moment.execution.state.resources.get(key))
                if numbers and numbers != latest:
                    samples[step] = latest = numbers
    return samples | ({step: latest} if latest else {})


def _numbers(resource: Resource | None) -> tuple[float, ...]:
    if isinstance(resource, Queue):
        return (float(len(resource.items)),)
    if not isinstance(resource, Slot) or resource.value is None:
        return ()
    if resource.value.dtype.kind not in "biuf":
        raise TypeError(f"{resource.name!r} holds no real numbers, so it cannot be plotted.")
    return tuple(map(float, resource.value.flat[:MAX_LINES]))
