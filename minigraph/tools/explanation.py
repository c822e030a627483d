"""`mg.explain`."""

from dataclasses import replace
from functools import cached_property
from itertools import count

from minigraph.analysis import explain as analysis
from minigraph.analysis.causes.culprits import RESULTS_LISTED, Race, endings_of
from minigraph.analysis.causes.finding import Finding
from minigraph.analysis.repairs.search import Repair, repairs_for
from minigraph.analysis.search.outcomes import moves_of
from minigraph.engine.graph.tracebacks import filter_traceback
from minigraph.engine.values.errors import ACCIDENTS, EngineFault
from minigraph.pictures.view_models.results import Cause, Edit
from minigraph.pictures.view_models.words import counted
from minigraph.pictures.views.page import embed_behind_links
from minigraph.pictures.views.reports import cause_text, causes_card
from minigraph.tools.lessons import link_to
from minigraph.tools.recording import Playback

_STEPS_OF_RESULTS = 600
_UNCHECKED = "This is unchecked: only running the edited program can tell."


class RepairableFinding:
    """What happened, where, and what mends it. Its repairs are looked for when first wanted."""

    def __init__(self, found: Finding, recording: Playback, known: list[Finding]) -> None:
        self._found, self._recording, self._known = found, recording, known
        self.kind, self.headline, self.what = found.kind, found.headline, found.what
        self.ops, self.lines, self.step, self.lesson = (
            found.ops,
            found.lines,
            found.step,
            found.lesson,
        )

    @cached_property
    def _search(self) -> tuple[list[Repair], bool]:
        return repairs_for(self._found, self._recording, self._known)

    @property
    def repairs(self) -> list[Repair]:
        """Up to four edits of the source, the likeliest first, each checked on the recording."""
        return [repair for repair in self._search[0] if repair.values is not None]

    @property
    def fix(self) -> str:
        return str(self.repairs[0]) if self.repairs else self._found.advice

    def _cause(self) -> Cause:
        offered, is_whole = self._search
        repairs = self.repairs or offered[:1]
        edits = [
            Edit(f"{x} {_UNCHECKED}" if x.values is None else str(x), x.diff, x.source)
            for x in repairs
        ]
        advice = "" if edits else f"{self._found.advice} (This advice is unchecked.)"
        advice += "" if is_whole else " The search for repairs was cut short, so there may be more."
        return Cause(
            self.kind,
            self.headline,
            self.what,
            edits,
            advice.strip(),
            self.lines,
            self.step,
            self.lesson,
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RepairableFinding) and self._found == other._found

    def __hash__(self) -> int:
        return hash(self._found)

    def __repr__(self) -> str:
        return cause_text(self._cause())


class Findings(list[RepairableFinding]):
    """A list that shows itself. `notes` are no faults, and `unchecked` was left open."""

    def __init__(self, recording: Playback, explanation: analysis.Explanation) -> None:
        super().__init__(
            RepairableFinding(x, recording, explanation.findings) for x in explanation.findings
        )
        self._recording, self._searched = recording, explanation.searched
        self.notes, self.unchecked = explanation.notes, explanation.unchecked
        error = recording.error
        if error and not self and not isinstance(error, SystemExit):
            stop = (
                f"No verdict: the program stopped with {type(error).__name__}, of no known cause."
            )
            self.unchecked = [
                f"{stop} What it would have gone on to do is unchecked.",
                *self.unchecked,
            ]

    def __repr__(self) -> str:
        return "\n\n".join([*map(cause_text, self._causes()), *self._remarks()])

    def _repr_html_(self) -> str:
        pictures, causes = self._recording._live() if self._has_steps() else [], []
        for found, cause in zip(self, self._causes(), strict=True):
            race = found._found.evidence
            outcomes = race.outcomes[:RESULTS_LISTED] if isinstance(race, Race) else []
            if outcomes:  # each has a stepper of its own, and a long run's is large
                del outcomes[max(3, _STEPS_OF_RESULTS // len(moves_of(outcomes[0].path))) :]
            results = dict(zip(count(len(pictures)), endings_of(outcomes)))
            for outcome, ending in zip(outcomes, results.values(), strict=True):
                pictures.append(Playback(tape=outcome.replay().tape)._live()[0] | {"title": ending})
            causes.append(
                replace(
                    cause, step=self._shown(cause.step), results=results, link=link_to(cause.lesson)
                )
            )
        card = causes_card(
            causes,
            self._remarks(),
            is_all_clear=not (self or self.unchecked) and bool(self._recording.runs),
        )
        return embed_behind_links(card, pictures) if pictures else card

    def _causes(self) -> list[Cause]:
        """Where two findings have one root, their repairs are shown once."""
        causes: list[Cause] = []
        for cause in (found._cause() for found in self):
            shown = {edit.source for earlier in causes for edit in earlier.edits}
            if any(edit.source in shown for edit in cause.edits):
                edits = [edit for edit in cause.edits if edit.source not in shown]
                cause = replace(cause, edits=edits, advice="A repair above mends this too.")
            causes.append(cause)
        return causes

    def _remarks(self) -> list[str]:
        verdict = [] if self or self.unchecked else [self._all_clear()]
        return [*verdict, *self.unchecked, *(f"Note: {note}" for note in self.notes)]

    def _all_clear(self) -> str:
        recording = self._recording
        if not recording.runs:
            return "Nothing ran, so there was nothing to check."
        runs = len([run for run in recording.runs if not run.is_skipped]) + recording.tape.skipped
        if recording.has_threads:
            return (
                f"No findings in {counted(runs, 'run')}. Not checked: the order of threads, "
                "the optimizer, and other feeds."
            )
        searched = "each" if self._searched == runs else f"{self._searched:,} of them"
        return (
            f"No findings in {counted(runs, 'run')}, as written or optimized; every schedule "
            f"of {searched} was tried. Not checked: other feeds, and code that did not run."
        )

    def _has_steps(self) -> bool:
        return any(self._shown(found.step) for found in self)

    def _shown(self, step: int | None) -> int | None:
        """The stepper has only the first part of a very long recording."""
        return step if step and step < len(self._recording._trace().steps) else None


@filter_traceback
def explain(recording: Playback) -> Findings:
    """The causes of whatever is surprising in a recording. A correct program has none.

    Each finding has a `kind`, and prints as what happened, where, and how to repair it.
    """
    if not isinstance(recording, Playback):
        given = type(recording).__name__
        raise TypeError(
            f"mg.explain takes what `with mg.watch() as recording:` gives, not {given}."
        )
    try:
        return Findings(recording, analysis.explain(recording))
    except ACCIDENTS as fault:
        raise EngineFault("mg.explain") from fault
