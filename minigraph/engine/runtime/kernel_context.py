"""What a kernel can know about its run, and how it calls code outside the graph."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from minigraph.engine.runtime.frames import Tag
from minigraph.engine.values.buffers import Value
from minigraph.engine.values.permanent import Permanent
from minigraph.engine.values.resources import Resource, State

Ticket = tuple[int, str, Tag]


class Call(NamedTuple):
    """What a Python function in the graph was given, and what it returned or raised."""

    arguments: Sequence[Value]
    result: Any


class Environment(Permanent):
    """Makes a kernel's random choices and Python calls. Replay and search override both."""

    def pick(self, ticket: Ticket, options: int, drawn: int) -> int:
        return drawn

    def call(self, ticket: Ticket, function: Callable[..., Any], arguments: Sequence[Value]) -> Any:
        return function(*arguments)


@dataclass(slots=True)
class KernelContext:
    """The executor's implementation of the protocol `ops.op_def.KernelContext`."""

    run: int
    name: str
    tag: Tag
    state: State
    scratch: dict[str, Resource]
    environment: Environment

    @property
    def ticket(self) -> Ticket:
        return self.run, self.name, self.tag

    def keep_for_run(self, resource: Resource) -> None:
        self.scratch[resource.name] = resource

    def pick(self, options: int, drawn: int) -> int:
        return self.environment.pick(self.ticket, options, drawn)

    def call(self, function: Callable[..., Any], arguments: Sequence[Value]) -> Any:
        return self.environment.call(self.ticket, function, arguments)
