"""Generate and test: make each proposed edit, run the recording again, and explain that.

A repair holds if its finding is gone and no new one has come, which takes in races and the
optimizer. If an edit only uncovers the next fault, as a copy may leave a race, the search goes on
from there.
"""

import difflib
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from minigraph.analysis.causes.finding import Finding
from minigraph.analysis.exact_text import exact_text
from minigraph.analysis.explain import explain
from minigraph.analysis.recording import Recording
from minigraph.analysis.repairs import building, copying, ordering, placing, running
from minigraph.analysis.repairs.draft import Draft, Proposal
from minigraph.analysis.repairs.editor import CannotEdit
from minigraph.analysis.rerun import OtherArguments
from minigraph.analysis.resources import target_of
from minigraph.analysis.source_map import clip, is_discarded
from minigraph.engine.ops.op_def import Role
from minigraph.engine.runtime.recorder import Run
from minigraph.engine.values import nest
from minigraph.engine.values.errors import OpError

MAX_REPAIRS = 4
MAX_EDITS = 3  # in one repair
MAX_SECONDS = 20.0
RESULTS_TOLD = 4

PROPOSERS: dict[str, Callable[[Finding], Iterator[Proposal]]] = {
    "race": ordering.for_race,
    "shared-buffer": copying.for_shared_buffer,
    "optimizer": copying.for_optimizer,
    "built-outside": placing.for_built_outside,
    "never-runs": running.for_never_runs,
    "blocked": running.for_blocked,
    "uninitialized": running.for_uninitialized,
    "built-too-early": running.for_built_too_early,
    "taken-again": running.for_taken_again,
    "not-a-variable": building.for_not_a_variable,
    "both-sides": building.for_both_sides,
    "graph-grows": building.for_graph_grows,
}


@dataclass(frozen=True, repr=False)
class Repair:
    """`values` has what each run then gives, or raises. It is None if the edit is unchecked."""

    purpose: str
    change: str
    _files: dict[str, tuple[str, str]]  # the text of each, before and after
    values: list[Any] | None
    gives: str = ""
    caveat: str = ""
    _seen: tuple[Any, ...] = ()  # those of the values that the program does not drop

    def checked_by(self, runs: list[Run], caveats: list[str]) -> "Repair":
        return replace(
            self, values=results_of(runs), caveat=" ".join(caveats), _seen=_seen_in(runs)
        )

    @property
    def source(self) -> str:
        """The whole edited script or cell. If several cells are edited, one after another."""
        return "\n".join(after for _, after in self._files.values())

    @property
    def diff(self) -> str:
        rows = []
        for before, after in self._files.values():
            lines = list(
                difflib.unified_diff(before.splitlines(), after.splitlines(), n=1, lineterm="")
            )
            rows += ["..." if line.startswith("@@") else line for line in lines[3:]]
        return "\n".join(rows)

    def __str__(self) -> str:
        gives = f" That gives {self.gives}." * bool(self.gives)
        return f"To{self.purpose.removeprefix('to')}, {self.change}.{gives} {self.caveat}".strip()

    __repr__ = __str__


def repairs_for(
    found: Finding, recording: Recording, known: list[Finding]
) -> tuple[list[Repair], bool]:
    """The likeliest first, and the unchecked last; and whether there was time to try them all."""
    deadline, kept = time.monotonic() + MAX_SECONDS, dict[str, Repair]()
    for proposal in _proposals(found):
        if time.monotonic() > deadline:
            break
        if proposal.purpose not in kept or kept[proposal.purpose].values is None:
            others = [x for x in known if x is not found]
            if repair := _attempt(proposal, found, recording, None, others, MAX_EDITS):
                kept.setdefault(proposal.purpose, repair)
                kept[proposal.purpose] = kept[proposal.purpose] if repair.values is None else repair
    sources = [repair.source for repair in kept.values()]
    different = [x for at, x in enumerate(kept.values()) if x.source not in sources[:at]]
    repairs = sorted(different, key=lambda repair: repair.values is None)
    return with_results(repairs[:MAX_REPAIRS], recording), time.monotonic() <= deadline


def _proposals(found: Finding) -> Iterator[Proposal]:
    return PROPOSERS[found.kind](found) if found.kind in PROPOSERS else iter(())


def _attempt(
    proposal: Proposal,
    found: Finding,
    recording: Recording,
    earlier: Draft | None,
    others: list[Finding],
    edits_left: int,
) -> Repair | None:
    """`others` are the findings that the program had besides, which may remain."""
    try:
        graph = found.culprits[0].graph
        draft = Draft(recording, graph if graph in recording.graphs else graph.original, earlier)
        repair = Repair(proposal.purpose, proposal.edit(draft), draft.texts(), None)
        if not draft.can_replay or recording.has_threads:
            return repair
        again, made = draft.replay()
    except (CannotEdit, OpError, TypeError, ValueError):  # the builder refuses the edit, too
        return None
    if any(isinstance(run.error, OtherArguments) for run in again.runs):
        return repair  # only the user's Python could say what it answers now
    explanation = explain(again, briefly=True)
    new = [x for x in explanation.findings if not any(_is_like(x, other) for other in others)]
    if new:
        if edits_left == 1 or any(_is_like(x, found) and x.lines == found.lines for x in new):
            return None
        for more in _proposals(new[0]):
            rest = _attempt(more, new[0], again, draft, others, edits_left - 1)
            if rest and rest.values is not None:
                return replace(
                    rest, purpose=repair.purpose, change=f"{repair.change}, and {rest.change}"
                )
        return None
    if not all(
        _fails_as_meant(old, run, found) for old, runs in made.items() for run in runs if run.error
    ):
        return None
    caveats = [*explanation.unchecked, *_how_far(recording, explanation.findings)]
    if any(run.error and not old.error for old, runs in made.items() for run in runs):
        caveats.append("What your Python does after that error is unchecked.")
    return repair.checked_by(again.runs, caveats)


def _is_like(one: Finding, other: Finding) -> bool:
    return one.kind == other.kind and not set(one.lines).isdisjoint(other.lines)


def _fails_as_meant(old: Run, new: Run, found: Finding) -> bool:
    """A check that now runs may fail, and a run that failed for another reason still may."""
    op = getattr(new.error, "op", None)
    if op is not None and op.kind.role is Role.CHECK:
        return True
    is_related = op is None or target_of(op).name == target_of(found.culprits[0]).name
    return type(old.error) is type(new.error) and not is_related


def _how_far(recording: Recording, remaining: list[Finding]) -> Iterator[str]:
    if recording.error:
        yield "It is checked only as far as the program had got."
    if recording.tape.skipped:
        yield f"The check left out {recording.tape.skipped:,} repeated runs."
    if remaining:
        yield "The other findings remain."


def results_of(runs: list[Run]) -> list[Any]:
    """What the runs give or raise. An op gives nothing."""
    results = []
    for run in runs:
        values = [x for x in nest.flatten(run.value) if x is not None]
        if run.error or values:
            results.append(run.error or (values[0] if len(values) == 1 else values))
    return results


def _seen_in(runs: list[Run]) -> tuple[Any, ...]:
    dropped = cache(is_discarded)
    return tuple(results_of([run for run in runs if run.error or not dropped(run.origin)]))


def with_results(repairs: list[Repair], recording: Recording) -> list[Repair]:
    """Each says what it gives, from the first result on which any of the programs differ."""
    lists = [_seen_in(recording.runs), *(x._seen for x in repairs if x.values is not None)]
    start = next(
        (n for n, row in enumerate(zip(*lists, strict=False)) if len(set(map(_told, row))) > 1), 0
    )

    def gives(values: tuple[Any, ...]) -> str:
        told = [_told(value) for value in values[start : start + RESULTS_TOLD]]
        return ", then ".join(told) + ", and so on" * (len(values) > start + RESULTS_TOLD)

    return [replace(x, gives=gives(x._seen)) for x in repairs]


def _told(result: Any) -> str:
    return (
        type(result).__name__ if isinstance(result, BaseException) else clip(exact_text(result), 60)
    )
