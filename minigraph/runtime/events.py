"""What every Session announces, and the two settings that an observer may impose on them all."""

from collections.abc import Mapping
from typing import Any
from weakref import ref

from minigraph.graph.events import Event
from minigraph.graph.graph import Graph
from minigraph.runtime.executor import Execution
from minigraph.runtime.frames import Instance
from minigraph.runtime.kernel_context import Call, Ticket
from minigraph.runtime.request import Request
from minigraph.runtime.schedules import Schedule, oldest_first
from minigraph.values.errors import OpError
from minigraph.values.resources import State

turn_taken = Event[[State, Mapping[Execution, Request]]]()  # with the runs that are under way
run_began = Event[[Execution, Request]]()
steps_taken = Event[[Execution, tuple[Instance, ...]]]()
python_called = Event[[State, Ticket, Call]]()
run_aborted = Event[[Execution, OpError]]()
run_ended = Event[[Execution, Any, BaseException | None]]()  # with its value or its error

# Of each, the last is in force.
schedules: list[Schedule] = [oldest_first]
optimizing = [False]

# Coverage. A WeakKeyDictionary's callbacks would swallow an interrupt that came meanwhile.
_coverage: list[tuple[ref[Graph], set[str]]] = []


def ever_run(graph: Graph) -> set[str]:
    """The names of the ops that some real run has needed, whether or not anyone was watching."""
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
