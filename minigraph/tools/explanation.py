"""`mg.explain`: the findings in a recording, with their repairs, as text and as cards."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import NamedTuple

from minigraph.analysis import explain as analysis
from minigraph.analysis.causes.culprits import Race, endings_of
from minigraph.analysis.causes.finding import Finding
from minigraph.analysis.repairs.repair import Repair
from minigraph.analysis.repairs.search import MAX_SECONDS, RepairSearch, Trial, replay
from minigraph.engine.graph.tracebacks import filter_traceback
from minigraph.engine.values.errors import BUG_ERRORS, EngineFault
from minigraph.pictures.view_models.results import Cause, Edit
from minigraph.pictures.views.page import embed_behind_links
from minigraph.pictures.views.reports import cause_text, causes_card
from minigraph.tools.exploration import MAX_STEPPERS, steppers_for
from minigraph.tools.lessons import link_to
from minigraph.tools.recording import Playback
from minigraph.tools.verdict import verdict, verdict_on_arrays
from minigraph.watching.findings import explanation_of


class Offer(NamedTuple):
    """What the repair search came up with for one finding."""

    edits: list[Repair]  # tried or not
    is_cut_short: bool = False
    is_fixed_by_another: bool = False  # the repairs of another finding fix this one too
    needs_the_program: bool = False  # there may be an edit, but a replay cannot try it


@dataclass(frozen=True, repr=False)
class RepairableFinding(Finding):
    """A finding that prints itself, and looks for its repairs when they are first wanted."""

    _offer: Callable[[], Offer] = field(compare=False, kw_only=True)

    @property
    def repairs(self) -> list[Repair]:
        """Up to four edits of the source that were tried and work, the likeliest first."""
        return [repair for repair in self._offer().edits if repair.runs is not None]

    @property
    def fix(self) -> str:
        """The first repair in words, or general advice if there is none."""
        return str(self.repairs[0]) if self.repairs else self.advice

    def _cause(self) -> Cause:
        offer, advice = self._offer(), []
        if offer.is_fixed_by_another:
            advice.append("The repairs of the other finding fix this too.")
        elif not offer.edits:
            advice.append(f"{self.advice} (This advice is unchecked.)")
        if offer.needs_the_program:
            advice.append("Only `%%minigraph` and `minigraph run` can try an edit of this kind.")
        if offer.is_cut_short:
            advice.append("The search for repairs was cut short, so there may be more.")
        edits = [Edit(str(x), x.diff, x.source, x.printed) for x in offer.edits]
        parts = self.kind, self.headline, self.what, edits, " ".join(advice), self.lines
        return Cause(*parts, self.step, self.lesson)

    def __repr__(self) -> str:
        return cause_text(self._cause())


class Findings(list[RepairableFinding]):
    """The findings of a recording, as a list that shows itself.

    `notes` are remarks on what is no fault, and `unchecked` says what had to be left open.
    """

    def __init__(
        self,
        recording: Playback,
        explanation: analysis.Explanation,
        offer_for: Callable[[Finding], Offer],
    ) -> None:
        super().__init__(
            RepairableFinding(**vars(found), _offer=cache(partial(offer_for, found)))
            for found in explanation.findings
        )
        self._recording, self._explanation = recording, explanation
        self.notes, self.unchecked = explanation.notes, explanation.unchecked
        if recording.error and not self and not isinstance(recording.error, SystemExit):
            stop = (
                f"The program stopped with {type(recording.error).__name__}: see its message. "
                "What it would have done next is unchecked."
            )
            self.unchecked = [stop, *self.unchecked]

    def __repr__(self) -> str:
        return self._as_text()

    def _as_text(self, *more: str) -> str:
        """Return the whole report, with more paragraphs just before its closing line."""
        *remarks, closing_line = self._remarks()
        return "\n\n".join([*map(cause_text, self._causes()), *remarks, *more, closing_line])

    def _repr_html_(self) -> str:
        pictures, causes = self._recording._live() if self._has_steps() else [], []
        for found, cause in zip(self, self._causes(), strict=True):
            race = found.evidence
            outcomes = race.outcomes[:MAX_STEPPERS] if isinstance(race, Race) else []
            endings = endings_of(outcomes)
            steppers = steppers_for(outcomes, endings, at_least=3)
            results = dict(enumerate(endings[: len(steppers)], len(pictures)))
            pictures += steppers
            causes.append(
                replace(
                    cause, step=self._shown(cause.step), results=results, link=link_to(cause.lesson)
                )
            )
        card = causes_card(
            causes,
            self._remarks(),
            is_all_clear=self._is_all_clear,
        )
        return embed_behind_links(card, pictures) if pictures else card

    def _causes(self) -> list[Cause]:
        """Return what to show of each finding. A repair that two of them share is shown once."""
        causes: list[Cause] = []
        for cause in (found._cause() for found in self):
            shown = {edit.source for earlier in causes for edit in earlier.edits}
            if any(edit.source in shown for edit in cause.edits):
                edits = [edit for edit in cause.edits if edit.source not in shown]
                cause = replace(cause, edits=edits, advice="A repair above fixes this too.")
            causes.append(cause)
        return causes

    @property
    def _is_all_clear(self) -> bool:
        arrays = self._recording._arrays
        has_run = bool(self._recording.runs or (arrays and arrays.count))
        return has_run and not self and not self.unchecked

    def _remarks(self) -> list[str]:
        if arrays := self._recording._arrays:
            closing_line = verdict_on_arrays(arrays, self._is_all_clear)
        else:
            closing_line = verdict(self._recording, self._explanation, self._is_all_clear)
        return [*(f"Note: {note}" for note in self.notes), *self.unchecked, closing_line]

    def _has_steps(self) -> bool:
        return any(self._shown(found.step) for found in self)

    def _shown(self, step: int | None) -> int | None:
        """Return the step if the stepper has it. It holds only the start of a long recording."""
        return step if step and step < len(self._recording._trace().steps) else None


@filter_traceback
def explain(recording: Playback) -> Findings:
    """Return the causes of whatever is surprising in a recording. A correct program has none.

    Each finding has a `kind`, and prints as what happened, where, and how to repair it.
    """
    if not isinstance(recording, Playback):
        given = type(recording).__name__
        raise TypeError(
            f"mg.explain takes what `with mg.watch() as recording:` gives, not {given}."
        )
    if recording._arrays:
        return Findings(recording, explanation_of(recording._arrays), _offer_without_a_replay)
    try:
        start = Trial(recording, analysis.explain(recording))
        return Findings(recording, start.explanation, partial(_offer_from_replays, start))
    except BUG_ERRORS as fault:
        raise EngineFault("mg.explain") from fault


def _offer_without_a_replay(found: Finding) -> Offer:
    return Offer([], needs_the_program=found.evidence.edit is not None)


def _offer_from_replays(start: Trial, found: Finding) -> Offer:
    """Return the edits that change only what is built, since no others can be replayed."""
    search = RepairSearch(start, replay, MAX_SECONDS)
    repairs = search.repairs(found, [x for x in start.explanation.findings if x is not found])
    tried = [repair for repair in repairs if repair.runs is not None]
    return Offer(tried, search.is_cut_short, needs_the_program=bool(repairs) and not tried)
