"""Summarizes an exploration: a heading, some of its results, and a plot of all of them."""

from collections.abc import Collection
from typing import Any

import numpy as np

from minigraph.analysis.explore import Exploration
from minigraph.analysis.search.outcomes import Outcome, results_apart, states_apart
from minigraph.analysis.source_map import clip, python_name
from minigraph.engine.graph.rewriting import Change
from minigraph.engine.optimizer.grappler import could_matter
from minigraph.engine.values import nest
from minigraph.pictures.presenters.run.sentences import error_in_brief
from minigraph.pictures.view_models.results import ResultRow, Results, Spread

MAX_ROWS = 8
MAX_FOLDED_ROWS = 200
MAX_ELEMENTS_PLOTTED = 40


def results_of(found: Exploration) -> Results:
    outcomes = found.outcomes
    listed = {number: outcomes[number] for number in _sample(found)}
    rows = [
        ResultRow(number, ending, outcome is found.default)
        for (number, outcome), ending in zip(listed.items(), _endings(listed.values()), strict=True)
    ]
    rest = [number for number in range(len(outcomes)) if number not in listed][:MAX_FOLDED_ROWS]
    endings = _endings([outcomes[number] for number in rest])
    folded = [
        ResultRow(number, ending, False) for number, ending in zip(rest, endings, strict=True)
    ]
    notes = list(found.assumptions)
    if len(outcomes) > len(rows):
        notes.insert(0, f"{len(rows)} are listed, and .outcomes[number].replay() opens any.")
    if len(found.left_behind) > 1:
        advice = "To step through each, fetch a read after the writes."
        notes.insert(0, f"{states_apart(found.left_behind)} {advice}")
    if risky := _risky_rewrites(found):
        notes.append(
            f"A default TensorFlow Session would rewrite '{python_name(risky[0].op)}' "
            f"({risky[0].rule.replace('_', ' ')}). To search that graph, pass optimize=True."
        )
    if len(outcomes) > 1:
        notes.append("This says what can happen, and nothing about how often.")
    return Results(_heading(found), len(outcomes), rows, folded, _spread(found), notes)


def _heading(found: Exploration) -> str:
    count = len(found.outcomes)
    if not found.complete:
        so_far = f"{count:,} found so far" if count else "No result found"
        return f"Incomplete: {found.why_incomplete}. {so_far}; there may be others."
    if len(found.left_behind) > 1:
        return (
            "Every schedule returns the same, but they leave the session in "
            f"{len(found.left_behind):,} different states."
        )
    if count == 1:
        return f"Just one result is possible{_which_graph(found)}: every schedule gives the same."
    return f"{count:,} different results are possible{_which_graph(found)}."


def _which_graph(found: Exploration) -> str:
    if found.request.rewrites:
        return " once the optimizer has rewritten the graph"
    return " in the graph as written" if _risky_rewrites(found) else ""


def _risky_rewrites(found: Exploration) -> list[Change]:
    is_as_written = found.request is found.request.as_written
    changes = found.request.optimized().rewrites if is_as_written else []
    return [change for change in changes if could_matter(change)]


def _sample(found: Exploration) -> list[int]:
    """Choose the results to list: the default schedule's, the errors, and others evenly spaced."""
    outcomes = found.outcomes
    special = [n for n, outcome in enumerate(outcomes) if outcome.error or outcome is found.default]
    if len(outcomes) <= MAX_ROWS:
        return list(range(len(outcomes)))
    spaced = np.linspace(0, len(outcomes) - 1, max(MAX_ROWS - len(special), 2)).astype(int)
    return sorted({*special, *spaced.tolist()})


def _endings(outcomes: Collection[Outcome]) -> list[str]:
    """Describe each outcome. The values must come before the errors."""
    values = results_apart(list(outcomes))
    errors = [f"raises {error_in_brief(outcome.error)}" for outcome in outcomes if outcome.error]
    return [clip(value, 160) for value in values] + errors


def _spread(found: Exploration) -> Spread | None:
    """Collect the numeric fetches that differ between results, for the plot."""
    given = [outcome for outcome in found.outcomes if not outcome.error]
    fetches = list(zip(*(nest.flatten(outcome.value) for outcome in given), strict=True))
    varying = [values for values in map(_numbers, fetches) if len(set(values)) > 1]
    if not varying:
        return None
    lines = [sum(parts, ())[:MAX_ELEMENTS_PLOTTED] for parts in zip(*varying, strict=True)]
    default = lines[given.index(found.default)] if found.default in given else None
    subject = "the fetch that varies" if len(varying) == 1 else "the fetches that vary"
    return Spread(lines, default, "the result" if len(varying) == len(fetches) else subject)


def _numbers(values: tuple[Any, ...]) -> list[tuple[float, ...]]:
    if np.asarray(values[0]).dtype.kind not in "biuf":
        return []
    return [tuple(np.ravel(x)[:MAX_ELEMENTS_PLOTTED].astype(float).tolist()) for x in values]
