"""Repairs for a race: put the ops in an order, with control edges or with separate runs.

An order is a list of phases. A phase is a group of ops that waits for the phase before it.
"""

import ast
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations, groupby, pairwise
from typing import Any

from minigraph.analysis.causes.culprits import Race, in_two_iterations
from minigraph.analysis.causes.finding import Finding, named
from minigraph.analysis.recording import Recording
from minigraph.analysis.repairs.copying import BY_NAME, PLUS_ZERO, Copy, add_keyword, copied_input
from minigraph.analysis.repairs.draft import Draft, Proposal
from minigraph.analysis.repairs.editor import CannotEdit, Editor
from minigraph.analysis.repairs.effects import has_effect, is_assignment, stores_a_constant
from minigraph.analysis.repairs.placing import make_results_wait
from minigraph.analysis.repairs.run_call import RunCall
from minigraph.analysis.repairs.syntax import unpacked_targets
from minigraph.analysis.resources import target_of
from minigraph.analysis.search.dependence import members
from minigraph.analysis.source_map import Source, python_name
from minigraph.engine.graph.nodes import Operation
from minigraph.engine.graph.structure import Loop, Part, outward
from minigraph.engine.graph.traversal import ancestors, producers_first, reachable
from minigraph.engine.ops.op_def import Effect, Role
from minigraph.engine.values import nest

Phases = list[list[Operation]]  # each waits for the one before


def for_race(found: Finding, recording: Recording) -> Iterator[Proposal]:
    if not isinstance(race := found.evidence, Race):  # between threads, which no edge can order
        return
    ops = _contestants(race)
    writes = [op for op in ops if op.kind.effect.writes]
    if in_two_iterations(race.first, race.second):
        purpose = "let one iteration finish before the next"
        loop = next(x for x in outward(race.first[0].op.context) if isinstance(x, Loop))
        for write in writes[-1:]:
            yield Proposal(purpose, partial(make_results_wait, write))
        yield Proposal("run the iterations one by one", partial(one_iteration_at_a_time, loop))
        return
    # A read that a write is computed from goes along with that write.
    feeding = {op for write in writes for op in producers_first([write])}
    reads = [op for op in ops if op not in feeding]
    each_write = [[write] for write in writes]
    as_written = [
        list(x) for _, x in groupby(sorted(writes + reads, key=lambda op: op.number), _phase_key)
    ]
    orders = {
        "read before the write": [reads, *each_write],
        "read after the write": [*each_write, reads],
    }
    if not reads:
        first, last = named(writes[0]), named(writes[-1])
        orders = {f"run {first} first": each_write, f"run {last} first": each_write[::-1]}
    elif _is_meant_to_follow(reads, writes, race):
        orders = {
            "read after the write": [*each_write, reads],
            "read before the write": [reads, *each_write],
        }
    if reads and len(writes) > 1:
        orders = {"keep the order of the lines": as_written} | orders
    if _read_what_another_writes(writes):
        for copy in PLUS_ZERO, BY_NAME:
            edit = partial(read_all_first, reads, writes, copy)
            yield Proposal("read every old value before any write", edit)
    for purpose, phases in orders.items():
        reads_last = bool(reads) and phases[-1] == reads
        if _loses_a_value(phases) or (
            reads_last and any(_is_a_reset(x, recording) for x in writes[-1:])
        ):
            continue
        edits = [partial(add_control_edges, phases, ops), partial(split_run, race, phases)]
        # With an edge from the write to the read, any later run of the read would write too.
        for edit in reversed(edits) if reads_last else edits:
            yield Proposal(purpose, edit)


def _is_a_reset(write: Operation, recording: Recording) -> bool:
    """Whether the write clears, again and again, what another write has added up.

    A read that follows such a write would give the same value in every run.
    """
    plans = [run.request.as_written.plan for run in recording.runs]
    is_repeated = sum(write in plan.ops for plan in plans) > 1
    others = {op for plan in set(plans) for op in plan.ops if op.kind.role is Role.WRITE}
    adds_up = any(target_of(op) is target_of(write) and not _discards(op) for op in others)
    return stores_a_constant(write) and is_repeated and adds_up


def _loses_a_value(phases: Phases) -> bool:
    """Whether this order overwrites a value that is still needed, as `a = b; b = a` does."""
    ops = [op for phase in phases for op in phase]
    used = {op: ancestors(op.inputs[1:]) for op in ops if op.kind.effect.writes}
    for earlier, later in combinations(used, 2):
        first, second = target_of(earlier), target_of(later)
        if first is second:  # a reset after an update, against the order of the lines
            is_read_between = any(x not in used for x in ops[ops.index(earlier) : ops.index(later)])
            if _discards(later) and later.number < earlier.number and not is_read_between:
                return True
        elif _discards(earlier) and first in used[later]:
            on_a_cycle = reachable(
                [earlier], lambda op: [x for x in used if x is not op and target_of(x) in used[op]]
            )
            if later in on_a_cycle:
                return True
        elif _discards(later) and first in used[later] and second in used[earlier]:
            return True
    return False


def _discards(write: Operation) -> bool:
    """Whether the write's new value does not depend on the old value of its variable."""
    return is_assignment(write) and target_of(write) not in ancestors(write.inputs[1:])


def _contestants(race: Race) -> list[Operation]:
    """Return the two racing ops, and the other conflicting ops that are linked to them.

    Two ops are linked if they conflict, or if one depends on the other.
    """
    instances, conflicts = list(race.listing.dependence.number), race.listing.dependence.conflicts
    opponents: dict[Operation, set[Operation]] = {}
    for (node, _), others in zip(instances, conflicts, strict=True):
        if others:
            opponents.setdefault(node.op, set()).update(instances[x][0].op for x in members(others))
    before = {op: set(producers_first([op])) for op in opponents}
    linked = {op: [x for x in opponents if x in before[op] or op in before[x]] for op in opponents}
    pair = [race.first[0].op, race.second[0].op]
    return sorted(
        reachable(pair, lambda op: [*opponents.get(op, ()), *linked.get(op, ())]),
        key=lambda op: op.number,
    )


def _phase_key(op: Operation) -> object:
    return op.origin if op.kind.effect.writes else None


def _is_meant_to_follow(reads: list[Operation], writes: list[Operation], race: Race) -> bool:
    """Whether the program seems to want the reads after the writes.

    It does if the read was built later, is a variable's own read, or is used by an op that waits
    for a write.
    """
    waiters = [op for op in race.run.request.plan.ops if set(writes) & set(op.control_inputs)]
    is_used_in_a_block = any(set(reads) & ancestors(op.inputs) for op in waiters)
    is_fetched_variable = any(op.part is Part.READ for op in reads)
    return is_used_in_a_block or is_fetched_variable or reads[0].number > writes[0].number


def _read_what_another_writes(writes: list[Operation]) -> bool:
    targets = {target_of(op) for op in writes}
    return any((targets - {target_of(op)}) & ancestors(op.inputs[1:]) for op in writes)


def add_control_edges(phases: Phases, contestants: list[Operation], draft: Draft) -> str:
    """Put the lines of each phase in a block that waits for the phase before."""
    if any(op.part is not None for op in contestants):
        raise CannotEdit  # a variable's own read has no line to put in a block
    sites = draft.side_by_side(map(draft.op, contestants))
    ends = [list(dict.fromkeys(sites[draft.op(op)] for op in phase)) for phase in phases]
    ends = [phase for phase, _ in groupby(ends)]  # one call may make several writes
    for earlier, later in pairwise(ends):
        led_up_to = {x for op in sites if sites[op] in later for x in producers_first([op])}
        done = {x for op in sites if sites[op] in earlier for x in producers_first([op])}
        waiting = [site for op, site in sites.items() if op in led_up_to - done]
        _wait_for(earlier, waiting + later, later is ends[-1], draft)
    if len(ends) < 2:
        raise CannotEdit
    names = [" and ".join(dict.fromkeys(map(named, phase))) for phase in phases]
    names = [name for name, _ in groupby(names)]
    if len(phases) == 2:  # it is the first access that has to wait, which may be a read
        awaited, needed = (set(producers_first(phase)) for phase in phases)
        names[-1] = named(next(op for op in contestants if op in needed - awaited))
    edges = [f"from {a} to {b}" for a, b in pairwise(names)]
    return f"add {'a control edge' if len(edges) == 1 else 'control edges'} {', and '.join(edges)}"


def _wait_for(earlier: list[Source], later: list[Source], is_last: bool, draft: Draft) -> None:
    wishes = [_wish(site, draft) for site in earlier]
    editor = draft.editor(earlier[0])
    for site, wish in zip(earlier, wishes, strict=True):
        draft.name(site, wish)
    nodes = [site.expression for site in later]
    for site in dict.fromkeys(later):
        if site.module is not editor.module:
            raise CannotEdit
        if any(outer in nodes for outer in list(editor.outward(site.expression))[1:]):
            continue  # it is part of another, as the read is in `v.assign(v + 1)`
        if not is_last or hasattr(editor.holder(site.expression), "body"):
            editor.name(site.expression, _wish(site, draft))
        draft.wait(site, site.expression, earlier, wishes)


def _wish(site: Source, draft: Draft) -> str:
    if isinstance(site.expression, ast.Name | ast.Attribute):
        return f"old_{ast.unparse(site.expression).rpartition('.')[2]}"
    op = draft.results_of(site)[-1]
    write = next((x for x in [op, *op.control_inputs] if x.kind.effect.writes), None)
    variable = python_name(target_of(write)).rpartition(".")[2] if write else ""
    return site.name or (f"update_{variable}" if write else "value")


def read_all_first(
    reads: list[Operation], writes: list[Operation], copy: Copy, draft: Draft
) -> str:
    """Copy the values that the writes will store, and make every write wait for all of them."""
    values = [draft.site(draft.op(op)) for op in reads]
    for write in map(draft.op, writes):
        value = write.inputs[-1].op
        if value.kind.effect is Effect.ALLOCATES:
            values.append(draft.site(value))
        elif value.kind.role is not Role.CONSTANT:
            values.append(copied_input(write, len(write.inputs) - 1, copy, draft))
    _wait_for(list(dict.fromkeys(values)), [draft.site(draft.op(op)) for op in writes], True, draft)
    return "take the values first, and make the writes wait for them all"


def split_run(race: Race, phases: Phases, draft: Draft) -> str:
    """Turn `run([a, b])` into `run(a)` and then `run(b)`."""
    call, fetches = RunCall.of(race.run), race.run.request.as_written.fetches
    editor, written = draft.editor(call.site), call.fetches
    listed = written.values if isinstance(written, ast.Dict) else getattr(written, "elts", [])
    fetches = list(fetches.values()) if isinstance(fetches, dict) else fetches
    if not isinstance(fetches, list | tuple) or len(listed) != len(fetches):
        raise CannotEdit
    needs = [ancestors(nest.flatten(fetch)) for fetch in fetches]
    turns = [
        max((n for n, phase in enumerate(phases) if need & set(phase)), default=0) for need in needs
    ]
    parts = [[at for at, turn in enumerate(turns) if turn == n] for n in sorted(set(turns))]
    acting = [{op for at in part for op in needs[at] if _acts(op)} for part in parts]
    if len(parts) < 2 or sum(map(len, acting)) > len(set().union(*acting)):
        raise CannotEdit  # something would happen twice
    draft.can_replay = False
    node, feeds = call.site.expression, call.feeds
    if feeds and not draft.is_pure(call.site, feeds):
        editor.name(feeds, "feeds")  # so that it is still evaluated only once
    is_by_keyword = isinstance(editor.parent.get(feeds or node), ast.keyword)

    def run_of(part: list[int]) -> str:
        arguments = [_listed([editor.text(listed[at]) for at in part])]
        if feeds:
            arguments.append(("feed_dict=" if is_by_keyword else "") + editor.spelling(feeds))
        return f"{call.session}.run({', '.join(arguments)})"

    steps = [" and ".join(f"'{editor.text(listed[at])}'" for at in part) for part in parts]
    statement = editor.parent[node]
    targets = [] if isinstance(written, ast.Dict) else unpacked_targets(statement)
    if len(targets) == len(listed) or isinstance(statement, ast.Expr):
        assigned = editor.names_in(statement).changed
        if not assigned.isdisjoint(editor.names_in(node).used):
            raise CannotEdit  # the second run would see what the first one assigned
        for part in parts:
            names = [editor.text(targets[at]) for at in part if targets]
            assignment = f"{', '.join(names)} = " if set(names) - {"_"} else ""
            editor.insert(statement, assignment + run_of(part))
        editor.remove(statement)
    else:
        results = _results_in_order(node, parts, run_of, listed, editor)
        for fetch, result in zip(listed, results, strict=True):
            editor.replace(fetch, result)
        editor.replace(node, editor.text(written))  # the same list or dict, now of results
    return f"run {', then '.join(steps)}, in runs of their own"


def _results_in_order(
    call: ast.AST,
    parts: list[list[int]],
    run_of: Callable[[list[int]], str],
    listed: list[Any],
    editor: Editor,
) -> list[str]:
    """Return an expression for each fetch's result, once the call is split into several runs.

    Each of `parts` has the indices in `listed` of one run's fetches. If the runs cannot be written
    in the order of the fetches, insert them as lines above the call.
    """
    order = [at for part in parts for at in part]
    if order == sorted(order) and len(order) == len(parts):
        return [run_of([at]) for at in order]
    if not editor.is_evaluated_once(call):
        raise CannotEdit
    results = [editor.new_name(f"{editor.text(x)}_value") for x in listed]
    for part in parts:
        editor.insert(call, f"{', '.join(results[at] for at in part)} = {run_of(part)}")
    return results


def _listed(texts: list[str]) -> str:
    return texts[0] if len(texts) == 1 else f"[{', '.join(texts)}]"


def _acts(op: Operation) -> bool:
    return has_effect(op) or op.kind.role is Role.RANDOM


def one_iteration_at_a_time(old: Loop, draft: Draft) -> str:
    site = draft.site(draft.op(old.pivot))
    if len(getattr(site.expression, "args", ())) > 3:
        raise CannotEdit  # it may already be given by position
    add_keyword(site, "parallel_iterations", "1", draft)
    for op in draft.built_by(lambda other: other == site):
        if op.part is Part.LOOP_VARIABLE and isinstance(op.context, Loop):
            op.context.parallel_iterations = 1
    return "pass parallel_iterations=1"
