"""The dependence relation, happens-before, and persistent sets, as in partial-order reduction.

A firing is one execution of an op. Two firings are dependent if their accesses conflict and neither
happens before the other. Say that `a` and `b` are ready, `c` waits for `b`, and only `a` and `c`
conflict. Then {b} is a persistent set: firing `b` first loses no result. {a} is not, because it
loses the order `b`, `c`, `a`.

Each firing that accesses changing state has a number. A set of firings is an integer, in which the
bits with those numbers are set.
"""

import functools
import operator
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator

from minigraph.analysis.search.accesses import CONSOLE, PYTHON, READ, WRITE, Access, Place
from minigraph.engine.graph.traversal import topological_order
from minigraph.engine.ops.op_def import Flow
from minigraph.engine.runtime.frames import Instance, Tag, Task
from minigraph.engine.runtime.plan import PlanNode

Facts = dict[Instance, frozenset[Access]]  # for each live firing on any schedule so far

MAX_ACCESSES = 50_000
_MERGE = Flow.MERGE


class TooManyAccesses(Exception):
    pass


class Dependence:
    def __init__(self, facts: Facts) -> None:
        changing = {a.place for accesses in facts.values() for a in accesses if a.mode != READ}
        touching = [x for x, does in facts.items() if does and changing & {a.place for a in does}]
        if len(touching) > MAX_ACCESSES:
            raise TooManyAccesses
        self.number = {instance: number for number, instance in enumerate(touching)}
        self.conflicts = [0] * len(touching)
        self.happens_before = _Ancestry(facts, self.number).of(touching) if touching else []
        self.has_unordered_calls = False
        self.unordered_prints: dict[int, int] = {}  # for a print, one that may come before or after
        self._find_conflicts([facts[instance] for instance in touching])
        self._choices: dict[tuple[int, int], int] = {}

    def _find_conflicts(self, footprints: list[frozenset[Access]]) -> None:
        earlier: dict[Place, _AccessIndex] = defaultdict(_AccessIndex)
        for number, accesses in enumerate(footprints):
            for access in accesses:
                unordered = earlier[access.place].against(access) & ~self.happens_before[number]
                for other in members(unordered):
                    if self.happens_before[other] >> number & 1:
                        continue
                    if access.place == PYTHON:
                        self.has_unordered_calls = True
                    elif access.place == CONSOLE:
                        self.unordered_prints[number] = other
                        break
                    else:
                        self.conflicts[number] |= 1 << other
                        self.conflicts[other] |= 1 << number
            for access in accesses:
                earlier[access.place].add(access, 1 << number)

    def contested_number(self, task: Task, fired: int) -> int | None:
        """Return the task's number if it conflicts with a firing that is not in `fired`."""
        number = self.number.get((task.node, task.iteration.tag))
        if number is None or task.dead or task.answer is not None:
            return None
        return number if self.conflicts[number] & ~fired else None

    def as_set(self, task: Task) -> int:
        """Return the set with only this task's firing. It is empty if that has no number."""
        number = self.number.get((task.node, task.iteration.tag))
        return 0 if number is None else 1 << number

    def persistent_set(self, ready: int, fired: int) -> int:
        """Return a small subset of `ready`, such that firing one of these next loses no result."""
        if (ready, fired) not in self._choices:
            groups = (self._group(number, ready, fired) for number in members(ready))
            self._choices[ready, fired] = min(groups, key=int.bit_count)
        return self._choices[ready, fired]

    def _group(self, seed: int, ready: int, fired: int) -> int:
        """Return a persistent set that contains the firing `seed`.

        Add ready firings until each one that conflicts with the set is in it or must wait for it.
        """
        group, unchecked = 1 << seed, [seed]
        while unchecked:
            for other in members(self.conflicts[unchecked.pop()] & ~fired):
                blockers = (self.happens_before[other] | 1 << other) & ready
                if not blockers:
                    return ready
                if not blockers & group:
                    unchecked.append(next(members(blockers)))
                    group |= 1 << unchecked[-1]
        return group

    def gives_same_choices(self, other: "Dependence") -> bool:
        """Return whether a search guided by `other` would make the same choices."""
        if not any(self.conflicts) and not any(other.conflicts):
            return True
        return (self.number, self.conflicts, self.happens_before) == (
            other.number,
            other.conflicts,
            other.happens_before,
        )


def has_conflicts_for_other_values(facts: Facts) -> bool:
    """Return whether firings with no conflict could have one, given other indices or values."""
    general = {x: frozenset(a.for_any_values() for a in accesses) for x, accesses in facts.items()}
    return general != facts and any(Dependence(general).conflicts)


def members(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


class _AccessIndex:
    """The firings that have accessed one place, by mode and by element."""

    def __init__(self) -> None:
        self._anywhere: dict[Hashable, int] = defaultdict(int)
        self._at: dict[tuple[Hashable, int | None], int] = defaultdict(int)

    def add(self, access: Access, bit: int) -> None:
        self._anywhere[access.mode] |= bit
        for cell in [None] if access.cells is None else access.cells:
            self._at[access.mode, cell] |= bit

    def against(self, access: Access) -> int:
        modes = [mode for mode in self._anywhere if mode != access.mode or mode == WRITE]
        if access.cells is None:
            return _union(self._anywhere[mode] for mode in modes)
        cells = (None, *access.cells)
        return _union(self._at.get((mode, cell), 0) for mode in modes for cell in cells)


class _Ancestry:
    """Computes happens-before: the earlier firings that each firing always has to wait for."""

    def __init__(self, facts: Facts, number: dict[Instance, int]) -> None:
        self._facts, self._number = facts, number
        self._after: dict[Instance, int] = {}  # what happens before a firing, and itself
        self._exits: dict[Instance, list[Instance]] = defaultdict(list)
        for node, tag in facts:
            if node.flow is Flow.EXIT:
                self._exits[node, tag[:-1]].append((node, tag))
        # The firings of each iteration, and of those before it.
        self._up_to = dict.fromkeys(sorted({tag for _, tag in facts if tag}), 0)
        for (_, tag), place in number.items():
            for depth in range(1, len(tag) + 1):
                self._up_to[tag[:depth]] = self._up_to.get(tag[:depth], 0) | 1 << place
        for tag, own in self._up_to.items():
            self._up_to[tag] = _union([own, self._up_to.get(_earlier(tag, 1), 0)])

    def of(self, wanted: list[Instance]) -> list[int]:
        for instance in self._facts:
            try:
                self._note(instance)
            except KeyError:  # it has a sender that fired only on a later schedule
                for earlier in topological_order([instance], self._senders_to_note):
                    self._note(earlier)
        return [self._after[instance] ^ 1 << self._number[instance] for instance in wanted]

    def _note(self, instance: Instance) -> None:
        itself = 1 << self._number[instance] if instance in self._number else 0
        self._after[instance] = self._before(*instance) | itself

    def _senders_to_note(self, instance: Instance) -> list[Instance]:
        node, tag = instance
        senders = (sender for source in node.sources for sender in self._senders(source, tag))
        return [sender for sender in senders if sender not in self._after]

    def _before(self, node: PlanNode, tag: Tag) -> int:
        if node.flow is _MERGE:
            return self._whichever_sends(node.sources, tag) | self._must_have_ended(node, tag)
        before = 0
        for source in node.sources:
            if source.flow is None or source.flow is _MERGE:
                before |= self._after[source, tag]
            else:
                before |= self._whichever_sends([source], tag)
        return before

    def _whichever_sends(self, sources: list[PlanNode], tag: Tag) -> int:
        """Return the firings that precede an input, no matter which of `sources` sends it."""
        ways = [self._after[x] for source in sources for x in self._senders(source, tag)]
        return functools.reduce(operator.and_, ways) if ways else 0

    def _senders(self, source: PlanNode, tag: Tag) -> list[Instance]:
        if source.flow is Flow.EXIT:
            return self._exits[source, tag]
        if source.flow is Flow.ENTER:
            if tag[-1][1] and not source.op.attrs["is_constant"]:
                return []
            tag = tag[:-1]
        elif source.flow is Flow.NEXT:
            tag = _earlier(tag, 1)
        return [(source, tag)] if (source, tag) in self._facts else []

    def _must_have_ended(self, node: PlanNode, tag: Tag) -> int:
        """Return the firings that are at least `parallel_iterations` iterations earlier."""
        loop = node.sources[0].loop
        if loop is None or node.sources[-1].flow is not Flow.NEXT:
            return 0
        return self._up_to.get(_earlier(tag, loop.parallel_iterations), 0)


def _earlier(tag: Tag, by: int) -> Tag:
    loop, iteration = tag[-1]
    return (*tag[:-1], (loop, iteration - by))


def _union(sets: Iterable[int]) -> int:
    return functools.reduce(operator.or_, [bits for bits in sets if bits] or [0])
