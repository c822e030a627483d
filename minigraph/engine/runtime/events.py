"""What every Session announces, and the two settings that an observer may impose on them all."""

from collections.abc import Mapping
from typing import Any
from weakref import ref

from minigraph.engine.graph.events import Event
from minigraph.engine.graph.graph import Graph
from minigraph.engine.runtime.executor import Execution
from minigraph.engine.runtime.frames import Instance
from minigraph.engine.runtime.kernel_context import Call, Ticket
from minigraph.engine.runtime.request import Request
from minigraph.engine.runtime.schedules import Schedule, oldest_first
from minigraph.engine.values.errors import OpError
from minigraph.engine.values.resources import State

turn_taken = Event[[State, Mapping[Execution, Request]]]()  # with the runs that are under way
run_began = Event[[Execution, Request]]()
steps_taken = Event[[Execution, tuple[Instance, ...]]]()
python_called = Event[[State, Ticket, Call]]()
run_aborted = Event[[Execution, OpError]]()
run_ended = Event[[Execution, Any, BaseException | None]]()  # with its value or its error

# In each list, the last entry is the one in force.
schedules: list[Schedule] = [oldest_first]
optimizing = [False]

# Coverage. A WeakKeyDictionary's callbacks would swallow an interrupt that came meanwhile.
_coverage: list[tuple[ref[Graph], set[str]]] = []


def ever_run(graph: Graph) -> set[str]:
    """Return the names of the ops that some real run has needed, recorded or not."""
    for known, names in reversed(_coverage):
        if known() is graph:
            return names
    _coverage[:] = [*(entry for entry in _coverage if entry[0]()), (ref(graph), names := set())]
    return names


def _cover(execution: Execution, request: Request) -> None:
    request = request.as_written
    if not request.plan.has_run:
        request.plan.has_run = True
        ever_run(request.graph).update(op.name for op in request.plan.ops)


run_began.append(_cover)
