"""Writes the sentence for one step of a run: what the op did, and what that changed or shared."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from minigraph.analysis.replay import Fired, Upcoming
from minigraph.analysis.search.accesses import Access, Owners
from minigraph.analysis.source_map import clip
from minigraph.engine.graph.structure import Branch
from minigraph.engine.ops.op_def import Effect, Role
from minigraph.engine.ops.sources import FETCH
from minigraph.engine.ops.variables import ASSIGN, ASSIGN_OF_ANOTHER_SIZE
from minigraph.engine.runtime.executor import Execution
from minigraph.engine.runtime.recorder import Run
from minigraph.engine.values import nest
from minigraph.engine.values.buffers import Value, buffer_of
from minigraph.engine.values.errors import OpError
from minigraph.engine.values.resources import Resource, Token
from minigraph.engine.values.slots import RefSlot, Slot
from minigraph.pictures.presenters.abbreviation import abbreviate, element
from minigraph.pictures.presenters.graph.labels import Labels
from minigraph.pictures.presenters.memory.holders import groups_of, name_of
from minigraph.pictures.presenters.run.access import element_of, value_of
from minigraph.pictures.view_models.words import counted

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


class Narrator:
    """Writes one task's sentence. Create it before the task fires and changes its inputs."""

    def __init__(self, upcoming: Upcoming, access: Access | None, labels: Labels) -> None:
        self.task, self.execution = upcoming.task, upcoming.execution
        self.access, self.labels = access, labels
        self.kind = self.task.node.kind
        self.inputs = [self._input(place, token) for place, token in enumerate(self.task.inputs)]
        last = len(self.kind.parameters) - 1
        if last > 0 and self.kind.parameters[last].is_list and len(self.inputs) > last + 1:
            self.inputs[last] = f"({', '.join(self.inputs[last:])})"
        self.target = value_of(access.resource) if access and access.writes else None

    def tell(self, fired: Fired) -> str:
        """Return the sentence without its subject, which is the op."""
        if self.task.dead:
            in_branch = isinstance(self.task.node.op.context, Branch)
            why = "its branch was not taken" if in_branch else "a dead mark reached it"
            return f"does not run: {why}."
        if isinstance(fired.result, OpError):
            return f"fails with {error_in_brief(fired.result)}"
        if fired.result is None:
            return self._waiting()
        outputs = " and ".join(self._words(token) for token in fired.result if token is not None)
        sentence = ASSIGN_OF_ANOTHER_SIZE if self._changed_size() else self.kind.sentence
        action = sentence.format(*self.inputs, out=outputs)
        return action.removesuffix(".") + self._consequence(fired.result) + "."

    def _changed_size(self) -> bool:
        if self.kind is not ASSIGN or self.target is None or self.access is None:
            return False
        return bool(self.access.resource.read().size != self.target.size)

    def _input(self, place: int, token: Token) -> str:
        """Describe an input. A variable is given by name if the op works on the variable itself."""
        access = self.access
        if place == 0 and access and (access.writes or access.cells is not None):
            says_where = access.writes or "{1}" in self.kind.sentence
            index = f"[{element_of(access)}]" if element_of(access) and not says_where else ""
            return name_of(access.resource, self.labels) + index
        if isinstance(token, Slot) and place not in self.task.node.derefs:
            return name_of(token, self.labels)
        return self._words(token)

    def _words(self, token: Token) -> str:
        if (value := value_of(token)) is not None:
            return abbreviate(value)
        return name_of(token, self.labels) if isinstance(token, Resource) else "nothing"

    def _waiting(self) -> str:
        queue = self.execution.blocked.get(self.task)
        if queue is None:
            return "is served by its queue, and is ready to go on."
        contents = f"holds {len(queue.items)} of {queue.capacity}" if queue.items else "is empty"
        floor = f" and must keep {queue.floor}" if 0 < len(queue.items) <= queue.floor else ""
        return f"is blocked: {name_of(queue, self.labels)} {contents}{floor}."

    def _consequence(self, outputs: Sequence[Token]) -> str:
        if self.access and self.access.writes:
            return self._after_write(self.access.resource)
        if self.kind.role is Role.WRITE:
            return self._after_storing()
        if self.kind.role in (Role.PLUMBING, Role.VARIABLE):
            return ""
        if self.kind is FETCH and self.execution.finished:
            return ""
        owners = Owners(self.execution.state)
        for output in outputs:
            if isinstance(output, np.ndarray) and (slot := owners.of(output)):
                name = name_of(slot, self.labels)
                if self.kind is FETCH:
                    return f", so writes to {name} still show in it"
                return f", still on {name}'s own buffer"
        if self.access and self.kind.effect is Effect.ALLOCATES:
            return ", on a new buffer that later writes cannot reach"
        return ""

    def _after_write(self, slot: Slot) -> str:
        if self.target is None or slot.value is None:
            return ""
        sharers = list(holders_of(self.target, self.execution, self.labels, but=slot))
        if not sharers:
            return ""
        held = [value for _, values in sharers for value in values]
        who, many = _listed(sharers), len(held) > 1
        in_place = isinstance(slot, RefSlot) and buffer_of(slot.value) is buffer_of(self.target)
        if in_place and any(value.size < self.target.size for value in held):
            verbs = "share part of that buffer, and see" if many else "shares part of it, and sees"
            return f": {who} {verbs} what was written there"
        if in_place:
            verbs = "share that buffer, so they" if many else "shares that buffer, so it"
            return f": {who} {verbs} now hold{'' if many else 's'} {abbreviate(self.target)} too"
        return f", so {who} keep{'' if many else 's'} the old one, with {abbreviate(self.target)}"

    def _after_storing(self) -> str:
        owners = Owners(self.execution.state)
        for token in self.task.inputs[1:]:
            slot, value = owners.of(token), value_of(token)
            if slot and value is not None:
                sharers = holders_of(value, self.execution, self.labels, but=slot, lasting=True)
                if who := _listed(list(sharers)):
                    return f". Now {name_of(slot, self.labels)} and {who} share one buffer"
        return ""


def holders_of(
    value: Value, execution: Execution, labels: Labels, but: Slot, lasting: bool = False
) -> Iterator[tuple[str, list[Value]]]:
    """Yield the words for each thing that shares the value's buffer, with its values there.

    An example is "2 items in queue". The variable `but` is skipped. With `lasting`, tensors and
    fetches are skipped too.
    """
    buffer = buffer_of(value)
    for group in groups_of(execution, labels):
        if group.role == "queue":
            if items := [item for item in group.all_values if buffer_of(item) is buffer]:
                yield f"{counted(len(items), 'item')} in {group.name}", items
        elif group.role == "variable" or not lasting:
            prefix = {"fetch": "the fetch of ", "tensor": "the tensor "}.get(group.role, "")
            for key, label, held, stands_for in group.holdings:
                is_other = but.name not in (key, stands_for)
                if is_other and held is not None and buffer_of(held) is buffer:
                    yield prefix + label, [held]


def ending_of(run: Run) -> str:
    """Say how a run ended, such as "returns 8" or "raises OutOfRangeError: ..."."""
    if run.error:
        return f"raises {error_in_brief(run.error).removesuffix('.')}"
    return f"returns {clip(result_in_brief(run.value), 100)}"


def error_in_brief(error: BaseException) -> str:
    words = clip(_ADDRESS.sub("", str(error).partition("\n")[0]).removesuffix("."), 140)
    return f"{type(error).__name__}: {words}." if words else f"{type(error).__name__}."


def result_in_brief(value: Any) -> str:
    if isinstance(value, dict):
        return (
            "{" + ", ".join(f"{_key(key)}: {result_in_brief(x)}" for key, x in value.items()) + "}"
        )
    if nest.is_nested(value):
        return "[" + ", ".join(map(result_in_brief, value)) + "]"
    return abbreviate(value, 48) if isinstance(value, np.ndarray) else element(value)


def _key(key: object) -> str:
    return str(key) if isinstance(key, str | int) else "…"  # other keys may print an address


def _listed(sharers: list[tuple[str, list[Value]]]) -> str:
    phrases = [phrase for phrase, _ in sharers]
    if len(phrases) > 3:
        phrases[2:] = [counted(sum(len(values) for _, values in sharers[2:]), "other")]
    return " and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))
