"""optimizer: the program is right as written, but a default Session gives another result.

To find the rewrite that causes this, allow only the first k rewrites, and use binary search for the
smallest k that changes the result. Compilers call k the optimization fuel.
"""

import re
from bisect import bisect_left
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from minigraph.analysis.causes.culprits import endings_of
from minigraph.analysis.causes.finding import Finding, finding, named
from minigraph.analysis.causes.races import Races
from minigraph.analysis.exact_text import exact_text, told_apart
from minigraph.analysis.recording import Recording
from minigraph.analysis.replay import replay
from minigraph.analysis.rerun import OtherArguments, rerun
from minigraph.analysis.search.rehearsal import printed_text
from minigraph.engine.graph.rewriting import Change
from minigraph.engine.ops.messages import PRINTS
from minigraph.engine.optimizer.grappler import could_matter
from minigraph.engine.runtime.recorder import Run
from minigraph.engine.runtime.request import Request
from minigraph.engine.values import nest

RELATIVE, ABSOLUTE = 1e-3, 1e-5  # a smaller difference counts as a rounding error
_NUMBER = re.compile(r"-?\d+\.?\d*(?:e[-+]?\d+)?")


class _Difference(NamedTuple):
    run: Run
    as_written: str
    optimized: str
    is_certain: bool = True


def optimizer_changes(recording: Recording) -> list[Finding]:
    requests = {run.request.plan: run.request for run in recording.runs}
    changes = [(x, change) for x in requests.values() for change in x.optimized().rewrites]
    if not any(could_matter(change) for _, change in changes):
        return []

    def with_fuel(fuel: int) -> _Difference | None:
        spent = [request.plan for request, _ in changes[:fuel]]
        return _compare(recording, lambda x: x.optimized(spent.count(x.plan)))

    difference = _compare(recording, Request.optimized)
    if not difference:
        return []
    fuel = bisect_left(range(len(changes)), True, key=lambda fuel: bool(with_fuel(fuel)))
    return [_describe(changes[fuel - 1][1], difference)]


def _compare(recording: Recording, rewritten: Callable[[Request], Request]) -> _Difference | None:
    again, made = rerun(recording, lambda run: rewritten(run.request))
    for old, new in made.items():
        if isinstance(new.error, OtherArguments):
            return None  # what Python would have answered is unknown
        if old.error or new.error:
            if not (old.error and isinstance(new.error, type(old.error))):
                endings = (
                    type(x.error).__name__ if x.error else exact_text(x.value) for x in (old, new)
                )
                return _Difference(old, next(endings), next(endings))
        elif not is_close(old.value, new.value):
            as_written, optimized = told_apart([old.value, new.value])
            return _Difference(old, as_written, optimized)
        elif difference := _printed_difference(old, new):
            return difference
    # A rewrite that makes a read later can also make a race.
    races = Races(again, lists_results=False)
    for moment in replay(again.tape):
        races.see(moment)
    for found in races.findings():
        (run,) = (old for old, new in made.items() if found.evidence.run is new)
        others = [x for x in found.evidence.outcomes if not is_close(x.value, run.value)]
        if others and not any(x.error for x in others):
            return _Difference(run, exact_text(run.value), endings_of(others)[0], False)
    return None


def _printed_difference(old: Run, new: Run) -> _Difference | None:
    """Return the first printed line whose numbers differ between the two runs."""
    prints = {op.name for op in old.request.plan.ops if op.kind in PRINTS}
    for task, call in old.calls.items():
        if task[0] in prints and task in new.calls and call.result is not False:
            lines = printed_text(call), printed_text(new.calls[task])
            if not is_close(*(np.array(_NUMBER.findall(line), float) for line in lines)):
                as_written, optimized = (f"the printed line {line!r}" for line in lines)
                return _Difference(old, as_written, optimized)
    return None


def is_close(one: Any, other: Any) -> bool:
    for a, b in zip(nest.flatten(one), nest.flatten(other), strict=True):
        if np.shape(a) != np.shape(b):
            return False
        is_inexact = np.asarray(a).dtype.kind in "fc"
        if not (
            np.allclose(a, b, RELATIVE, ABSOLUTE, True) if is_inexact else np.array_equal(a, b)
        ):
            return False
    return True


def _describe(change: Change, difference: _Difference) -> Finding:
    what = (
        f"As written, the run at line {difference.run.origin.line} gives {difference.as_written}. "
        f"A default TensorFlow Session {'gives' if difference.is_certain else 'can give'} "
        f"{difference.optimized}, since it rewrites {named(change.op)} "
        f"({change.rule.replace('_', ' ')}). {change.why}"
    )
    advice = (
        "Turn the optimizer off: pass tf.Session a tf.ConfigProto whose "
        "`graph_options.rewrite_options.disable_meta_optimizer` is True."
    )
    return finding(
        "optimizer", what, advice, [change.op], None, difference.run.origin, evidence=change
    )
