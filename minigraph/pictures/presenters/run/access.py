"""Finds the variable that a step reads or writes, for the step's sentence and highlights."""

import numpy as np

from minigraph.analysis.search.accesses import Access, Footprint, Owners
from minigraph.engine.ops.op_def import Effect
from minigraph.engine.runtime.frames import Task
from minigraph.engine.values.buffers import Value
from minigraph.engine.values.resources import State, Token
from minigraph.engine.values.slots import Slot


def access_of(task: Task, state: State) -> Access | None:
    """Return the task's write to a variable or, if it has none, its first read of one."""
    effect = task.node.kind.effect
    on_another_resource = (
        effect.on_resource and not task.dead and not isinstance(task.inputs[0], Slot)
    )
    if task.dead or on_another_resource or effect is Effect.SHARES:
        return None
    accesses = Footprint(task, Owners(state)).accesses
    return next((access for access in accesses if isinstance(access.resource, Slot)), None)


def element_of(access: Access) -> str:
    """Return the index as text if the access is to one element of a vector, and otherwise ""."""
    is_one = np.ndim(access.resource.value) == 1 and len(access.cells or ()) == 1
    return str(*access.cells or ()) if is_one else ""


def value_of(token: Token) -> Value | None:
    """Return the array in an op's input or output. For a variable, return its current value."""
    value = token.value if isinstance(token, Slot) else token
    return value if isinstance(value, np.ndarray) else None
