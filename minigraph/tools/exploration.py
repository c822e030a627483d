"""`mg.explore`: every result that one run can give."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from numbers import Real
from typing import Any, cast

from minigraph.analysis import explore as analysis
from minigraph.analysis.explore import Exploration
from minigraph.analysis.search.outcomes import Outcome, moves_of
from minigraph.analysis.search.search import MAX_SECONDS, MAX_STATES, Limits, Progress
from minigraph.engine.graph.tracebacks import filter_traceback
from minigraph.engine.runtime.session import Session
from minigraph.pictures.presenters.results import results_of
from minigraph.pictures.view_models.results import Results
from minigraph.pictures.views.page import embed_behind_links
from minigraph.pictures.views.progress import ProgressBar
from minigraph.pictures.views.reports import results_card, results_text
from minigraph.tools.recording import Playback
from minigraph.tools.showing import Wrapper

MAX_STEPPERS = 40
MAX_STEPS_IN_STEPPERS = 2_500  # in all of them together
_STEPS_BEFORE_A_BAR = 40_000
_STEPS_BETWEEN_BARS = 10_000


class ShownOutcome(Wrapper[Outcome]):
    """One way in which the run can end: it returns `value`, or it raises `error`."""

    def replay(self) -> Playback:
        """Return a recording of one schedule that ends in this way."""
        return Playback(tape=self._found.replay().tape)

    def __repr__(self) -> str:
        return repr(self._found)


class ShownExploration(Wrapper[Exploration]):
    """`outcomes` has the values in order, then the errors. If `complete`, there are no others."""

    @cached_property
    def outcomes(self) -> list[ShownOutcome]:
        return list(map(ShownOutcome, self._found.outcomes))

    @cached_property
    def _results(self) -> Results:
        return results_of(self._found)

    def __repr__(self) -> str:
        return results_text(self._results)

    def _repr_html_(self) -> str:
        results = self._results
        rows = [*results.rows, *results.folded]
        outcomes = [self._found.outcomes[row.number] for row in rows]
        titles = [f"Result {row.number}: {row.ending}" for row in rows]
        steppers = steppers_for(outcomes, titles, at_least=len(results.rows))
        return embed_behind_links(results_card(results, len(steppers)), steppers)


def steppers_for(
    outcomes: Sequence[Outcome], titles: Sequence[str], at_least: int
) -> list[dict[str, Any]]:
    """Return a stepper's data for each outcome, or for as many as fit in one output."""
    steppers: list[dict[str, Any]] = []
    steps = 0
    for outcome, title in zip(outcomes[:MAX_STEPPERS], titles, strict=False):
        steps += len(moves_of(outcome.path))
        if steps > MAX_STEPS_IN_STEPPERS and len(steppers) >= at_least:
            break
        steppers.append(ShownOutcome(outcome).replay()._live()[0] | {"title": title})
    return steppers


@filter_traceback
def explore(
    session: Session | Callable[[], Any],
    fetches: Any = None,
    feed_dict: Any = None,
    *,
    max_seconds: float = MAX_SECONDS,
    max_states: int = MAX_STATES,
    optimize: bool | None = None,
) -> Any:
    """Find every result that `session.run(fetches, feed_dict)`, or a function, could give.

    The session is left as it was. A shuffle queue is tried with every pick. Random ops keep the
    numbers that the session would draw next. A py_func is called once for each different input.
    At either limit the search gives what it has, with `complete=False`. With `optimize`, it
    searches the graph that a default TensorFlow Session would run. Its default follows `mg.watch`.

    `mg.explore(function)` tries every order of a program's threads. It calls the function many
    times, each on a new default graph, so whatever the function does happens each time.
    """
    if not all(isinstance(x, Real) and x >= 0 for x in (max_seconds, max_states)):
        raise ValueError("max_seconds and max_states are numbers, from 0 up to math.inf.")
    if callable(session) and fetches is None and feed_dict is None:
        from minigraph.tools import program_exploration  # most programs have no threads

        program = program_exploration.as_program(session)
        found_in_program = program_exploration.explore_with_progress(
            program, max_seconds, max_states, bool(optimize)
        )
        if found_in_program.was_interrupted:
            raise KeyboardInterrupt
        return found_in_program
    limits, bar = Limits(max_seconds, max_states), ProgressBar("Trying every schedule.")
    try:
        report = partial(_show_progress, bar, limits)
        found = analysis.explore(
            cast(Session, session),
            fetches,
            feed_dict,
            max_seconds=max_seconds,
            max_states=max_states,
            optimize=optimize,
            report=report,
        )
    finally:
        bar.close()
    return ShownExploration(found)


def _show_progress(bar: ProgressBar, limits: Limits, progress: Progress) -> None:
    if progress.steps >= _STEPS_BEFORE_A_BAR and not progress.steps % _STEPS_BETWEEN_BARS:
        used = max(progress.seconds / limits.seconds, progress.states / limits.states)
        words = f"{progress.outcomes:,} results so far, and {used:.0%} of the limit used."
        bar.show(min(used, 1), f"{words} Interrupt to stop.")
