"""The repair search: make each proposed edit, try it, and look for findings in the result.

An edit is offered if its finding is gone, no new one has come, and it did no harm (`harm.py`). If
it only uncovers the next fault, as a copy may leave a race, the search goes on from there.

The caller says how an edit is tried. `%%minigraph` and `minigraph run` run the edited text.
`mg.explain` has only a recording, and replays that on the edited graph.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from minigraph.analysis.causes.finding import Finding
from minigraph.analysis.exact_text import exact_text
from minigraph.analysis.explain import Explanation, explain
from minigraph.analysis.recording import Recording
from minigraph.analysis.repairs import (
    building,
    copying,
    initializing,
    merging,
    ordering,
    placing,
    running,
)
from minigraph.analysis.repairs.draft import Draft, Proposal
from minigraph.analysis.repairs.editor import CannotEdit
from minigraph.analysis.repairs.harm import does_harm, is_failed_check
from minigraph.analysis.repairs.repair import Repair, results_used
from minigraph.analysis.rerun import OtherArguments
from minigraph.analysis.source_map import clip
from minigraph.engine.values.errors import OpError

MAX_REPAIRS = 4
MAX_EDITS = 4  # in one repair
MAX_TRIALS = 32
MAX_SECONDS = 20.0
RESULTS_SHOWN = 4

PROPOSERS: dict[str, Callable[[Finding, Recording], Iterator[Proposal]]] = {
    "race": ordering.for_race,
    "shared-buffer": copying.for_shared_buffer,
    "optimizer": copying.for_optimizer,
    "built-outside": placing.for_built_outside,
    "built-too-early": placing.for_built_too_early,
    "never-runs": running.for_never_runs,
    "blocked": running.for_blocked,
    "uninitialized": initializing.for_uninitialized,
    "taken-again": merging.for_taken_again,
    "not-a-variable": building.for_not_a_variable,
    "both-sides": building.for_both_sides,
    "graph-grows": building.for_graph_grows,
}


class Trial(NamedTuple):
    """One execution of the program, as the user wrote it or after some edits."""

    recording: Recording
    explanation: Explanation
    printed: str | None = None  # None unless an edited text was run
    replayed: Draft | None = None  # the draft on whose graph the recording was replayed


class CannotTry(Exception):
    """Raised when an edit may be right, but there is no way to try it now."""


def replay(draft: Draft) -> Trial:
    """Try an edit on the recording alone, which calls none of the user's Python."""
    if not draft.can_replay or draft.recording.has_threads:
        raise CannotTry
    again = draft.replay()
    if any(isinstance(run.error, OtherArguments) for run in again.runs):
        raise CannotTry  # a py_func gets new arguments, and only Python knows its answer
    return Trial(again, explain(again, briefly=True), replayed=draft)


class RepairSearch:
    """A search for the repairs of one program, within a number of trials and a time."""

    def __init__(self, start: Trial, try_out: Callable[[Draft], Trial], seconds: float) -> None:
        self.is_cut_short = False
        self._start, self._try_out = start, try_out
        self._deadline, self._trials_left = time.monotonic() + seconds, MAX_TRIALS

    def repairs(self, found: Finding, may_remain: Sequence[Finding]) -> list[Repair]:
        """Return one repair for each purpose, likeliest first. Those not tried come last."""
        kept: dict[str, Repair] = {}
        for proposal in _proposals(found, self._start):
            if proposal.purpose in kept and kept[proposal.purpose].runs is not None:
                continue
            repair = self._attempt(proposal, found, self._start, may_remain, MAX_EDITS)
            if repair and (proposal.purpose not in kept or repair.runs is not None):
                kept[proposal.purpose] = repair
        sources = [repair.source for repair in kept.values()]
        different = [x for at, x in enumerate(kept.values()) if x.source not in sources[:at]]
        repairs = sorted(different, key=lambda repair: repair.runs is None)
        repairs = _with_results(repairs[:MAX_REPAIRS], self._start.recording)
        if found.kind == "race":  # only here may the author have meant different results
            return repairs
        outputs = [(repair.gives, repair.printed) for repair in repairs]
        return [x for x in repairs if x.runs is None or (x.gives, x.printed) == outputs[0]]

    def _attempt(
        self,
        proposal: Proposal,
        found: Finding,
        before: Trial,
        may_remain: Sequence[Finding],
        edits_left: int,
    ) -> Repair | None:
        """Make and try one edit, and then further edits for the findings that are left."""
        if time.monotonic() > self._deadline or not self._trials_left:
            self.is_cut_short = True
            return None
        try:
            draft = _draft_for(found, before)
            change, texts = proposal.edit(draft), draft.texts()
            repair = Repair(proposal.purpose, change, tuple(texts), tuple(texts.values()))
            if not texts:
                return None
            self._trials_left -= 1
            after = self._try_out(draft)
        except CannotTry:
            return repair
        except (CannotEdit, OpError, TypeError, ValueError):  # the builder may refuse the edit too
            return None
        findings = after.explanation.findings
        if any(_is_same(x, found) for x in findings) or does_harm(found, draft, after.recording):
            return None
        left = [x for x in findings if not any(_is_like(x, other) for other in may_remain)]
        if not left:
            if _ends_in_a_new_error(after, before):
                return None
            caveat = " ".join(_caveats(after, self._start.recording))
            return replace(repair, runs=after.recording.runs, printed=after.printed, caveat=caveat)
        for further in _proposals(left[0], after) if edits_left > 1 else ():
            rest = self._attempt(further, left[0], after, may_remain, edits_left - 1)
            if rest and rest.runs is not None:
                return joined(repair, rest)
        return None


def _proposals(found: Finding, trial: Trial) -> Iterator[Proposal]:
    return PROPOSERS[found.kind](found, trial.recording) if found.kind in PROPOSERS else iter(())


def _draft_for(found: Finding, trial: Trial) -> Draft:
    graph = found.culprits[0].graph
    is_recorded = graph in trial.recording.graphs  # an op of the optimizer's graph is not
    return Draft(trial.recording, graph if is_recorded else graph.original, trial.replayed)


def joined(first: Repair, rest: Repair) -> Repair:
    """Return one repair that makes the first edit, and then the rest."""
    both = replace(rest, purpose=first.purpose, change=f"{first.change}, and {rest.change}")
    if rest.printed is None:  # a replayed draft already holds the earlier edits
        return both
    return replace(both, files=first.files, texts=((first.texts[0][0], rest.source),))


def _line_texts(found: Finding) -> list[str]:
    """Return the finding's lines without their numbers, which an edit changes."""
    return [text for _, text in found.lines]


def _is_same(one: Finding, other: Finding) -> bool:
    return one.kind == other.kind and _line_texts(one) == _line_texts(other)


def _is_like(one: Finding, other: Finding) -> bool:
    return one.kind == other.kind and not set(_line_texts(one)).isdisjoint(_line_texts(other))


def _ends_in_a_new_error(after: Trial, before: Trial) -> bool:
    """Whether the trial failed, with an error that is new and is not a failed assertion."""
    error = after.recording.error
    if error is None or is_failed_check(error):
        return False
    # A replay ends where the recording did, so another finding's error is still there.
    is_as_before = type(error) is type(before.recording.error)
    return not (after.replayed and after.explanation.findings and is_as_before)


def _caveats(trial: Trial, original: Recording) -> Iterable[str]:
    """Yield a sentence for each thing that the trial did not check or did not fix."""
    yield from trial.explanation.unchecked
    if trial.replayed:
        if original.error:
            yield "It is checked only as far as the program had got."
        if original.tape.skipped:
            yield f"The check left out {original.tape.skipped:,} repeated runs."
        errors = (sum(bool(run.error) for run in x.runs) for x in (trial.recording, original))
        if next(errors) > next(errors):
            yield "What your Python does after that error is unchecked."
    elif error := trial.recording.error:
        yield f"The assertion fails, and stops the program with {type(error).__name__}."
    if trial.explanation.findings:
        yield "The other findings remain."


def _with_results(repairs: list[Repair], original: Recording) -> list[Repair]:
    """Fill in what each repair gives, from the first result on which the programs differ."""
    results = [[_as_text(x) for x in results_used(repair.runs or [])] for repair in repairs]
    compared = [map(_as_text, results_used(original.runs)), *filter(None, results)]
    rows = enumerate(zip(*compared, strict=False))
    start = next((number for number, row in rows if len(set(row)) > 1), 0)

    def in_brief(texts: list[str]) -> str:
        more = ", and so on" if len(texts) > RESULTS_SHOWN else ""
        return ", then ".join(texts[:RESULTS_SHOWN]) + more

    return [
        replace(repair, gives=in_brief(texts[start:]))
        for repair, texts in zip(repairs, results, strict=True)
    ]


def _as_text(result: Any) -> str:
    if isinstance(result, BaseException):
        return type(result).__name__
    return clip(exact_text(result), 60)
