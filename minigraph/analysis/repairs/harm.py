"""Checks that an edit has not broken something else while it fixed its finding.

Each check compares the recording before the edit with the recording after it. The two may come from
different texts, so an op is recognized by its source code, and a variable by its name.
"""

import ast
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from functools import cache
from itertools import pairwise, repeat

from minigraph.analysis.causes.finding import Finding
from minigraph.analysis.recording import Recording
from minigraph.analysis.repairs.draft import Draft
from minigraph.analysis.repairs.effects import guarded_by, has_effect, stores_used, written_by
from minigraph.analysis.repairs.repair import results_used
from minigraph.analysis.resources import target_of
from minigraph.analysis.search.fingerprints import of_result
from minigraph.analysis.source_map import call_stack
from minigraph.engine.graph.nodes import Operation, Tensor, op_of
from minigraph.engine.graph.origin import Origin
from minigraph.engine.graph.structure import Part
from minigraph.engine.graph.traversal import ancestors
from minigraph.engine.ops.op_def import Role
from minigraph.engine.runtime.recorder import Run
from minigraph.engine.values import nest
from minigraph.engine.values.errors import OutOfRangeError

# With these findings, the fault itself may be that a value changes.
_ABOUT_UNWANTED_CHANGE = ("built-outside", "both-sides", "race", "shared-buffer", "optimizer")


def does_harm(found: Finding, draft: Draft, after: Recording) -> bool:
    """Whether the draft's edit changes something that the finding does not concern."""
    before = draft.recording
    if found.kind == "graph-grows":  # it makes a program slow, and never wrong
        return _results(before) != _results(after)
    if found.kind == "not-a-variable":  # the program stopped before its graph was complete
        return _a_run_is_lost(before, after) or (draft.adds_scratch_space and _reuses_a_part(after))
    return (
        # A line that was built too early is meant to cover more than it did.
        (found.kind != "built-too-early" and _a_run_gains_an_effect(found, before, after))
        or _a_run_is_lost(before, after)
        or _setup_is_repeated(draft.setup_lines, after)
        or (
            found.kind not in _ABOUT_UNWANTED_CHANGE
            and _a_value_stops_varying(before.runs, after.runs)
        )
        or (found.kind == "never-runs" and _keeps_the_bug(found, draft, after))
    )


def is_failed_check(error: BaseException | None) -> bool:
    op = getattr(error, "op", None)
    return isinstance(op, Operation) and op.kind.role is Role.CHECK


def _a_run_gains_an_effect(found: Finding, before: Recording, after: Recording) -> bool:
    """Whether some run now has a side effect that the same fetches did not have before."""
    spellings, old_ops = cache(_spellings), defaultdict[Hashable, list[Operation]](list)
    built = [op for graph in before.graphs for op in graph.get_operations()]
    for op in built:
        for spelling in spellings(op.origin):
            old_ops[spelling].append(op)
    # To make an op run is the whole point of a repair for `never-runs`.
    meant = set(built) - before.needed if found.kind == "never-runs" else set()
    for run in _distinct(after.runs):
        request = run.request.as_written
        fetched = [
            next((old_ops[x] for x in spellings(op_of(element).origin) if x in old_ops), None)
            for element in request.elements
        ]
        if all(fetched):  # otherwise there is nothing to compare it with
            needed = ancestors(op for ops in fetched for op in ops or ())
            if _effects(request.plan.ops) - _effects(needed | meant):
                return True
    return False


def _a_run_is_lost(before: Recording, after: Recording) -> bool:
    """Whether a run now fails or is skipped, which an `except` in the program could hide."""
    old_errors = {type(run.error) for run in before.runs} | {type(None), OutOfRangeError}
    own_runs = (run for run in after.runs if not run.in_a_thread)  # runners end with an error
    new_errors = [run.error for run in own_runs if type(run.error) not in old_errors]
    if after.error or new_errors:  # the search decides about the error that ends the program
        return any(x is not after.error and not is_failed_check(x) for x in new_errors)

    def lines_fetched(recording: Recording) -> set[Hashable]:
        elements = (x for run in _distinct(recording.runs) for x in run.request.as_written.elements)
        return {op_of(element).origin for element in elements}

    return len(lines_fetched(after)) < len(lines_fetched(before)) or (
        _reads_past_the_end(after) and not _reads_past_the_end(before)
    )


def _reads_past_the_end(recording: Recording) -> bool:
    """Whether data that has run out is asked for again, as in an epoch that gets no elements."""
    ends: dict[Operation, list[bool]] = defaultdict(list)
    for run in recording.runs:
        for store in written_by(run):
            ends[store].append(isinstance(run.error, OutOfRangeError))
    return any(a and b for history in ends.values() for a, b in pairwise(history))


def _reuses_a_part(after: Recording) -> bool:
    """Whether a write such as `v[i].assign(x)` runs twice, so that old values may remain in v."""
    plans = (run.request.as_written.plan for run in after.runs)
    writes = Counter(op for plan in plans for op in plan.ops if has_effect(op) and op.kind.cells)
    return max(writes.values(), default=0) > 1


def _setup_is_repeated(setup_lines: set[str], after: Recording) -> bool:
    """Whether a new line that should run once, such as an initializer, undoes any work."""
    if not setup_lines:
        return False
    set_up: dict[tuple[int, Operation], bool] = {}  # (session, store): did a new line set it up?
    changed: dict[Operation, int] = {}  # the variables that the program changed, with the session
    for run in after.runs:
        plan, is_new = run.request.as_written.plan, run.origin.text in setup_lines
        if is_new and any(op.part is Part.INITIALIZER for op in plan.ops):
            starts = written_by(run)
        else:
            starts = {target_of(op) for op in plan.ops if op.part is Part.INITIALIZER}
        if is_new and not starts:  # a write, which comes after the variable's initializer
            starts = {op_of(element) for element in run.request.as_written.elements}
        for store in starts:
            was_new = set_up.get((run.session, store))
            if was_new is not None and (is_new or was_new):
                return True
            set_up[run.session, store] = is_new
        for store in stores_used(run) - starts:
            if set_up.get((run.session, store)) and changed.get(store, run.session) != run.session:
                return True  # it has started again, and what another session learned is lost
        for store in written_by(run) - starts:
            if store.kind.role is Role.VARIABLE:
                changed[store] = run.session
            elif isinstance(run.error, OutOfRangeError):  # an iterator may restart at its end
                set_up.pop((run.session, store), None)
    return False


def _a_value_stops_varying(before: list[Run], after: list[Run]) -> bool:
    """Whether a tensor that gave different values now gives the same value every time."""
    old, new = _values_fetched(before), _values_fetched(after)
    return any(
        len(set(old.get(spelling, ()))) > 1 and len(values) > 1 and len(set(values)) == 1
        for spelling, values in new.items()
    )


def _keeps_the_bug(found: Finding, draft: Draft, after: Recording) -> bool:
    """Whether the op that never ran now runs, but the bug remains.

    An assertion may still miss a use of its value, or an added run may change no result.
    """
    if found.culprits[0].kind.role is not Role.CHECK:
        return draft.adds_a_run and _results(draft.recording) == _results(after)
    spellings, runs = set(_spellings(found.culprits[0].origin)), _distinct(after.runs)
    checks = [x for x in after.needed if x.kind.role is Role.CHECK]
    for check in (x for x in checks if spellings & set(_spellings(x.origin))):
        uses, plans = guarded_by(check, runs), (run.request.as_written.plan.ops for run in runs)
        if any(check not in plan and not uses.isdisjoint(plan) for plan in plans):
            return True
    return False


def _spellings(origin: Origin) -> list[Hashable]:
    """Return keys that identify an op by its source code, the most exact first.

    There are several because an edit may change the op's expression or its name.
    """
    stack = call_stack(origin)
    texts = tuple(ast.unparse(site.expression) for site in stack)
    names = tuple(site.name or text for site, text in zip(stack, texts, strict=True))
    return [(texts, names), texts, names] if stack else []


def _effects(ops: Iterable[Operation]) -> Counter[str]:
    """Count the ops that have an effect, by the store that they change or else by their type."""
    acting = [op for op in ops if has_effect(op) and op.part is not Part.INITIALIZER]
    return Counter(target_of(op).name if op.kind.effect.writes else op.type for op in acting)


def _distinct(runs: list[Run]) -> list[Run]:
    """Return one run for each different set of fetches and fed tensors."""
    return list({run.request.as_written.plan: run for run in runs}.values())


def _results(recording: Recording) -> list[object]:
    results = results_used(recording.runs)
    return [type(x) if isinstance(x, BaseException) else of_result(x) for x in results]


def _values_fetched(runs: list[Run]) -> dict[Hashable, list[Hashable]]:
    spellings, values = cache(_spellings), defaultdict[Hashable, list[Hashable]](list)
    for run in runs:
        given = repeat(type(run.error)) if run.error else map(of_result, nest.flatten(run.value))
        for element, value in zip(run.request.as_written.elements, given, strict=False):
            if isinstance(element, Tensor) and (keys := spellings(element.op.origin)):
                values[keys[-1], element.op.type, element.value_index].append(value)
    return values
