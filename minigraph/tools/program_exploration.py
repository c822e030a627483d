"""`mg.explore(function)`: every result that a whole program can give, in any order of threads."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from types import FunctionType
from typing import Any

from minigraph.analysis.interleavings.results import Program, Result
from minigraph.analysis.interleavings.search import (
    ProgramExploration,
    Progress,
    explore_program,
)
from minigraph.analysis.threads.reach import is_unseen_lock, reachable_things
from minigraph.engine.runtime.session import Session
from minigraph.engine.runtime.turns import current
from minigraph.engine.values.errors import teaching
from minigraph.pictures.presenters.program_results import results_of_program
from minigraph.pictures.view_models.results import Results
from minigraph.pictures.view_models.words import counted
from minigraph.pictures.views.page import embed_behind_links
from minigraph.pictures.views.progress import ProgressBar
from minigraph.pictures.views.reports import results_card, results_text
from minigraph.tools.recording import Playback
from minigraph.tools.showing import Wrapper

MAX_STEPS_IN_STEPPERS = 2_500  # in all of them together
_SECONDS_BEFORE_A_BAR = 2.0
_SECONDS_BETWEEN_BARS = 0.5


class ShownResult(Wrapper[Result]):
    """One way in which the program can end.

    It printed `stdout`. Then it returned `value`, raised `error`, or came to a `deadlock`.
    """

    def replay(self) -> Playback:
        """Return the recording of one order that ends in this way. Nothing is run again."""
        playback = Playback()
        vars(playback).update(vars(self._found.recording))
        return playback

    def __repr__(self) -> str:
        return repr(self._found)


class ShownProgramExploration(Wrapper[ProgramExploration]):
    """`outcomes` has each different result. If `complete`, there are no others."""

    @cached_property
    def outcomes(self) -> list[ShownResult]:
        return list(map(ShownResult, self._found.outcomes))

    @cached_property
    def _results(self) -> Results:
        return results_of_program(self._found)

    def __repr__(self) -> str:
        return results_text(self._results)

    def _repr_html_(self) -> str:
        results, steps = self._results, 0
        steppers: list[dict[str, Any]] = []
        for row in results.rows:
            playback = self.outcomes[row.number].replay()
            steps += playback.tape.steps
            if not playback.runs or (steppers and steps > MAX_STEPS_IN_STEPPERS):
                break
            steppers.append(playback._live()[0] | {"title": f"Result {row.number}: {row.ending}"})
        card = results_card(results, len(steppers))
        return embed_behind_links(card, steppers) if steppers else card


def explore_with_progress(
    program: Program, max_seconds: float, max_states: float, optimize: bool
) -> ShownProgramExploration:
    if current.scheduled:
        raise RuntimeError("Threads cannot be explored inside another search, or mg.watch(seed).")
    bar, next_time = ProgressBar("Trying every order of the threads."), _SECONDS_BEFORE_A_BAR

    def report(progress: Progress) -> None:
        nonlocal next_time
        if progress.seconds >= next_time:
            next_time = progress.seconds + _SECONDS_BETWEEN_BARS
            words = f"{counted(progress.results, 'result')} in {counted(progress.trials, 'trial')}."
            bar.show(min(progress.seconds / max_seconds, 1), f"{words} Interrupt to stop.")

    try:
        found = explore_program(program, max_seconds, max_states, optimize, report)
    finally:
        bar.close()
    return ShownProgramExploration(found)


def as_program(function: Callable[[], Any]) -> Program:
    """Return a function as a program, or raise an error that says why it cannot be one."""
    try:
        inspect.signature(function).bind()
    except TypeError as error:
        what = f"mg.explore calls the function with no arguments: {error}."
        raise TypeError(teaching(what, "Wrap it: mg.explore(lambda: function(...)).")) from None
    things = reachable_things(function)
    if any(is_unseen_lock(thing) or isinstance(thing, Session) for thing in things):
        raise ValueError(
            teaching(
                "The function uses a session, lock, event or queue that was made outside it.",
                "Each order must start from nothing. Build the graph, and make the session, the "
                "locks and the threads, inside the function.",
            )
        )
    namespaces = [thing.__globals__ for thing in things if isinstance(thing, FunctionType)]
    return partial(_with_replacements, function, namespaces[:1])


@contextmanager
def _with_replacements(
    function: Callable[[], Any], namespaces: list[dict[str, Any]], replacements: dict[int, Any]
) -> Iterator[Callable[[], Any]]:
    """Yield the function. Meanwhile a name from `from threading import Lock` means our Lock."""
    imported = [(x, name, value) for x in namespaces for name, value in x.items()]
    imported = [entry for entry in imported if id(entry[2]) in replacements]
    try:
        for namespace, name, value in imported:
            namespace[name] = replacements[id(value)]
        yield function
    finally:
        for namespace, name, value in imported:
            namespace[name] = value
