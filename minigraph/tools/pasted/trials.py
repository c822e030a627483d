"""Repairs for a whole program. Each edited text is tried by running it."""

import io
import linecache
from collections.abc import Sequence
from contextlib import nullcontext, redirect_stderr, redirect_stdout
from dataclasses import replace
from functools import partial
from typing import NamedTuple, cast

from minigraph.analysis.explain import Explanation, explain
from minigraph.analysis.repairs.draft import Draft
from minigraph.analysis.repairs.editor import CannotEdit
from minigraph.analysis.repairs.repair import Repair
from minigraph.analysis.repairs.search import (
    MAX_EDITS,
    MAX_SECONDS,
    RepairSearch,
    Trial,
    joined,
    replay,
)
from minigraph.tools.explanation import Findings, Offer
from minigraph.tools.pasted.program import Ending, random_states_set, run_program, stop_threads
from minigraph.tools.pasted.side_effects import OutsideEffect, no_outside_effects, unknown_name_in
from minigraph.tools.pasted.source import with_same_division
from minigraph.tools.recording import Playback
from minigraph.tools.time_limit import TimeUp, call_within
from minigraph.watching.findings import explanation_of, repair_of

QUICK_SECONDS = 3.0  # a program that took longer is run again only if the user asks
TRIAL_SECONDS = 10.0
ASKED_TRIAL_SECONDS = 120.0  # or ten times as long as the program took, if that is more

_PARTLY_WATCHED = "Only the first part of the edited program was checked."


class Program(NamedTuple):
    """A script or a cell, and how the user had it run."""

    text: str
    argv: Sequence[str]
    optimize: bool
    header: str = ""  # a cell's `%%minigraph`, which stands on the empty first line of the text

    @property
    def filename(self) -> str:
        return self.argv[0]


class MustAsk(Exception):
    """The program may not be run again without permission. The message says why."""


def _explained(ending: Ending, briefly: bool = False) -> Explanation:
    arrays = ending.recording._arrays
    return explanation_of(arrays) if arrays else explain(ending.recording, briefly)


class ProgramRepairs:
    """Finds the repairs of a program that has ended.

    `how_to_ask` is the sentence that tells the user how to have an untried edit tried.
    """

    def __init__(self, program: Program, ending: Ending, how_to_ask: str) -> None:
        self.is_waiting = False  # whether an edit is shown that has not been tried
        self._program, self._ending = program, ending
        self._how_to_ask = how_to_ask
        self._start = Trial(ending.recording, _explained(ending))
        self._source = linecache.cache.get(program.filename)
        self._trial_files: list[str] = []
        self._timed_out = False

    def findings(self, is_asked: bool = False) -> Findings:
        """Return the findings with their repairs.

        With `is_asked`, the edited program is run even if it has effects outside the process.
        """
        if self._source:  # a later cell has the same file name
            linecache.cache[self._program.filename] = self._source
        self.is_waiting = False
        try:
            offers = self._tried(is_asked) if self._start.explanation.findings else []
        except MustAsk as reason:
            offers = self._untried(f"Not tried, because the program {reason}. {self._how_to_ask}")
        finally:
            while self._trial_files:
                linecache.cache.pop(self._trial_files.pop(), None)
        by_finding = dict(zip(self._start.explanation.findings, offers, strict=True))
        return Findings(self._ending.recording, self._start.explanation, by_finding.__getitem__)

    def _tried(self, is_asked: bool) -> list[Offer]:
        """Return an offer for each finding. One finding gets the repairs, which fix them all."""
        if not is_asked:
            self._require_harmless_to_run()
        if self._ending.recording._arrays:
            return self._tried_on_arrays(is_asked)
        seconds = float("inf") if is_asked else MAX_SECONDS
        search = RepairSearch(self._start, partial(self._run, is_asked), seconds)
        findings = self._start.explanation.findings
        slow = [x for x in findings if x.kind == "graph-grows"]  # it makes no result wrong
        for may_remain in ([], slow) if slow else ([],):
            for found in (x for x in findings if x not in may_remain):
                if repairs := search.repairs(found, may_remain):
                    own = Offer(list(map(self._as_typed, repairs)))
                    shared = Offer([], is_fixed_by_another=True)
                    return [
                        own if x is found else Offer([]) if x in may_remain else shared
                        for x in findings
                    ]
        return [Offer([], search.is_cut_short or self._timed_out) for _ in findings]

    def _tried_on_arrays(self, is_asked: bool) -> list[Offer]:
        """Make every finding's edit, and go on while the edited program has new findings."""
        findings = self._start.explanation.findings
        trial, file, repair = self._start, self._program.filename, None
        for _ in range(MAX_EDITS):
            edit = repair_of([x.evidence for x in trial.explanation.findings], file)
            if edit is None:
                break
            repair = joined(repair, replace(edit, printed="")) if repair else edit
            try:
                trial = self._run_text(is_asked, edit.source)
            except CannotEdit:
                break
            if not trial.explanation.findings:
                watcher = cast(Playback, trial.recording)._arrays
                if trial.recording.error or not watcher or not watcher.count:
                    break
                repair = replace(repair, caveat=watcher.stopped and _PARTLY_WATCHED)
                tried = self._as_typed(replace(repair, runs=[], printed=trial.printed))
                others = [Offer([], is_fixed_by_another=True) for _ in findings[1:]]
                return [Offer([tried]), *others]
            file = self._trial_files[-1]
        return [Offer([], self._timed_out) for _ in findings]

    def _untried(self, caveat: str) -> list[Offer]:
        """Return one edit for each finding, marked as not tried, without running the program.

        For a TensorFlow program, the recorded runs are replayed on the edited graph where that is
        possible, and an edit that fails there is left out.
        """
        search, offers = RepairSearch(self._start, replay, MAX_SECONDS), []
        for found in (findings := self._start.explanation.findings):
            if self._ending.recording._arrays:
                repairs = [*filter(None, [repair_of([found.evidence], self._program.filename)])]
            else:
                repairs = search.repairs(found, [x for x in findings if x is not found])
            own = [x for x in repairs if x.files == (self._program.filename,)][:1]
            untried = [replace(x, runs=None, gives="", caveat=caveat) for x in own]
            offers.append(Offer(list(map(self._as_typed, untried))))
            self.is_waiting |= bool(untried)
        return offers

    def _require_harmless_to_run(self) -> None:
        if name := unknown_name_in("".join(linecache.getlines(self._program.filename))):
            raise MustAsk(f"uses `{name}`, which could act outside this process")
        if isinstance(self._ending.error, KeyboardInterrupt):
            raise MustAsk("was interrupted")
        if self._ending.seconds > QUICK_SECONDS:
            raise MustAsk(f"takes more than {QUICK_SECONDS:g} seconds")

    def _run(self, is_asked: bool, draft: Draft) -> Trial:
        """Run the draft's text as the user would, but capture its output."""
        (file, (_, text)), *others = draft.texts().items()
        if others or file not in (self._program.filename, *self._trial_files):
            raise CannotEdit  # the edit is in a module that the program imports
        return self._run_text(is_asked, text)

    def _run_text(self, is_asked: bool, text: str) -> Trial:
        self._trial_files.append(f"{self._program.filename} (edit {len(self._trial_files) + 1})")
        program, printed = self._program, io.StringIO()
        options = program.argv, bool(program.header), program.optimize, print, self._trial_files[-1]

        def run() -> Ending:
            with nullcontext() if is_asked else no_outside_effects():
                stop_threads(ending := run_program(self._finished(text), *options))
            return ending

        seconds = max(ASKED_TRIAL_SECONDS, 10 * self._ending.seconds) if is_asked else TRIAL_SECONDS
        try:
            with (
                redirect_stdout(printed),
                redirect_stderr(printed),
                random_states_set(self._ending.random_states),
            ):
                ending = call_within(seconds, run)
            if isinstance(ending.error, KeyboardInterrupt | TimeUp):
                raise ending.error
        except OutsideEffect as effect:
            raise MustAsk(effect) from None
        except TimeUp:
            if not is_asked:
                raise MustAsk(f"takes more than {seconds:g} seconds after the edit") from None
            self._timed_out = True
            raise CannotEdit from None
        return Trial(ending.recording, _explained(ending, briefly=True), printed.getvalue())

    def _finished(self, edited: str) -> str:
        """Return an edited text as the user gets it, but without a cell's header."""
        return with_same_division(edited.rstrip() + "\n", self._program.text)

    def _as_typed(self, repair: Repair) -> Repair:
        """Return the repair with the whole text that the user would type."""
        before, after = repair.texts[0]
        header = self._program.header
        return replace(repair, texts=((header + before.rstrip(), header + self._finished(after)),))
