"""The two accesses behind a race, and the edge that would order them.

A firing (an `Instance`) is one execution of an op, in one loop iteration.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from minigraph.analysis.causes.finding import (
    LESSON_ON_LOOPS,
    Finding,
    finding,
    named,
    resource_named,
)
from minigraph.analysis.explore import in_order
from minigraph.analysis.rerun import OtherArguments
from minigraph.analysis.search.accesses import BINDING, READ, Access
from minigraph.analysis.search.dependence import Dependence, members
from minigraph.analysis.search.fingerprints import of_result
from minigraph.analysis.search.outcomes import (
    Outcome,
    Path,
    lines_apart,
    moves_of,
    results_apart,
    states_apart,
)
from minigraph.analysis.search.search import Search
from minigraph.engine.graph.structure import Part
from minigraph.engine.ops.op_def import Flow
from minigraph.engine.runtime.frames import Instance
from minigraph.engine.runtime.recorder import Run

RESULTS_LISTED = 8


class Race(NamedTuple):
    run: Run
    search: Search  # stopped at its second result
    listing: Search  # continued, to list more results
    first: Instance
    second: Instance

    @property
    def outcomes(self) -> list[Outcome]:
        longer = max(self.listing, self.search, key=lambda search: len(search.outcomes))
        return sorted(longer.outcomes.values(), key=in_order)


def culprits(search: Search, outcome: Outcome) -> tuple[Instance, Instance]:
    """Return the two conflicting firings whose order led to this outcome.

    They are the first pair whose order differs from the schedule that was tried just before.
    """
    new, old = _times(outcome.path), _times(search.tried_before[outcome])
    instances = list(search.dependence.number)

    def swapped() -> Iterator[tuple[Instance, Instance]]:
        for early in new:
            number = search.dependence.number.get(early)
            for other in () if number is None else members(search.dependence.conflicts[number]):
                late = instances[other]
                was_first = old.get(late, math.inf) < old.get(early, math.inf)
                if was_first and new[early] < new.get(late, math.inf):
                    yield early, late

    # With no such pair, two ops fail, and the race is over which is first.
    failing = [list(_times(each.path))[-1] for each in search.outcomes.values()]
    first, second = sorted(next(swapped(), failing), key=_as_written)
    return first, _earliest_to_wait(search.dependence, first, second)


def _earliest_to_wait(dependence: Dependence, first: Instance, second: Instance) -> Instance:
    """Return the firing that must wait for `first`: `second`, or one that `second` needs.

    In `v.assign(v + 1)` the read must wait. An edge to the write would come too late.
    """
    if first not in dependence.number or second not in dependence.number:
        return second
    leading_to_it = (
        dependence.happens_before[dependence.number[second]]
        & dependence.conflicts[dependence.number[first]]
    )
    instances = list(dependence.number)
    earlier = [instances[number] for number in members(leading_to_it)]
    beside_it = [x for x in earlier if x[1] == second[1] and _as_written(x) > _as_written(first)]
    return min([second, *beside_it], key=_as_written)


def _times(path: Path) -> dict[Instance, int]:
    times: dict[Instance, int] = {}
    for time, move in enumerate(moves_of(path)):
        times.setdefault((move.node, move.tag), time)
    return times


def _as_written(instance: Instance) -> tuple[object, ...]:
    """Return a key that sorts firings as a reader of the program would expect them."""
    node, tag = instance
    return node.flow is Flow.FETCH, node.op.number if not tag else 0, tag, node.op.number


def describe(race: Race, step: int | None) -> Finding:
    search, first, second = race.search, race.first, race.second
    clashes = (
        (a, b)
        for a in _sorted(search, first)
        for b in _sorted(search, second)
        if a.conflicts_with(b)
    )
    clash = next(clashes, None)
    both = f"{_name(first)} and {_name(second)} can both fail"
    if clash:
        both = ", and ".join(map(_does, clash, (first, second)))
    if first[0].op is not second[0].op and _name(first) == _name(second):
        for node, _ in first, second:  # one call built both, so its text cannot tell them apart
            both = both.replace(named(node.op), f"'{node.op.name}'", 1)
    what = f"{both}. No edge puts one before the other. {_endings(race)}"
    advice = (
        "Decide which should come first. For this run only, build a new copy of the other, with "
        "its reads of the variable, inside `with tf.control_dependencies([the first])`. "
        "Keep the old op for any other runs, because every run of the new one also runs the first. "
        "If each op needs what the other overwrites, copy both values before either write."
    )
    ops = [first[0].op, second[0].op]
    if not in_two_iterations(first, second):
        return finding("race", what, advice, ops, step, evidence=race)
    advice = "Pass parallel_iterations=1 to the loop, so that its iterations do not overlap."
    return replace(finding("race", what, advice, ops, step, evidence=race), lesson=LESSON_ON_LOOPS)


def endings_of(outcomes: list[Outcome]) -> list[str]:
    """Describe each outcome in a few words. The values come before the errors."""
    errors = [outcome.error for outcome in outcomes if outcome.error]
    return results_apart(outcomes) + [
        error.message if isinstance(error, OtherArguments) else type(error).__name__
        for error in errors
    ]


def _endings(race: Race) -> str:
    """Return a sentence on the results that the race can have."""
    different = list({(of_result(x.value), type(x.error)): x for x in race.outcomes}.values())
    if len(different) == 1:
        printed = list(dict.fromkeys(lines_apart(race.outcomes[:RESULTS_LISTED])))
        if len(printed) > 1:
            choices = " or ".join(lines or "nothing there" for lines in printed)
            return f"The run gives the same either way, but it can print {choices}."
        return f"The run gives the same either way, but {states_apart(race.outcomes)}"
    *others, last = endings_of(different[:RESULTS_LISTED])
    if race.listing.why_incomplete:
        return f"The run can give {', '.join([*others, last][:3])}, and perhaps more."
    if more := len(different[RESULTS_LISTED:]):
        return f"The run can give {', '.join([*others, last])}, or any of {more:,} more."
    return f"The run can give {', '.join(others)} or {last}."


def in_two_iterations(first: Instance, second: Instance) -> bool:
    (_, one), (_, other) = first, second
    return bool(one and other) and one != other and one[-1][0] == other[-1][0]


def _sorted(search: Search, instance: Instance) -> list[Access]:
    return sorted(
        search.facts[instance], key=lambda a: (a.place[1] == BINDING, a.mode == READ, str(a))
    )


def _name(instance: Instance) -> str:
    node, tag = instance
    name = named(node.op)
    if node.flow is Flow.FETCH or node.op.part is Part.READ:
        name = f"the fetch of {name}"
    return f"{name} in iteration {tag[-1][1]}" if tag else name


def _does(access: Access, instance: Instance) -> str:
    cells, variable = sorted(access.cells or ()), resource_named(access.place[0], instance[0].op)
    part = f"element {cells[0]} of " if len(cells) == 1 else ""
    return f"{_name(instance)} {'changes' if access.writes else 'reads'} {part}{variable}"
