"""The repair for two runs that should share one element, such as an image and its label.

It turns `run(image)` and `run(label)` into `run([image, label])`.
"""

import ast
from collections.abc import Iterator
from functools import partial

from minigraph.analysis.causes.finding import Finding
from minigraph.analysis.recording import Recording
from minigraph.analysis.repairs.draft import Draft, Proposal
from minigraph.analysis.repairs.editor import CannotEdit, Editor
from minigraph.analysis.repairs.effects import stores_used, written_by
from minigraph.analysis.repairs.run_call import RunCall
from minigraph.analysis.repairs.syntax import called_name
from minigraph.engine.ops.op_def import Role
from minigraph.engine.runtime.recorder import Run


def for_taken_again(found: Finding, _: Recording) -> Iterator[Proposal]:
    one, other = found.evidence
    for moves_up in True, False:
        edit = partial(fetch_together, one, other, moves_up)
        yield Proposal("get parts of the same element", edit)


def fetch_together(one: Run, other: Run, moves_up: bool, draft: Draft) -> str:
    """Move the second call up to the first, or the first call down to the second."""
    calls = first, second = RunCall.of(one), RunCall.of(other)
    editor = draft.editor(first.site)
    if first.site.module is not second.site.module or first.site == second.site:
        raise CannotEdit
    if not all(editor.is_evaluated_once(call.site.expression) for call in calls):
        raise CannotEdit
    _require_independent_runs(one, other, moves_up, draft)
    _require_independent_code(first, second, moves_up, draft)
    names = [_result_name(call, editor) for call in calls]
    arguments = [f"[{', '.join(editor.text(call.fetches) for call in calls)}]"]
    arguments += [editor.text(call.feeds) for call in calls if call.feeds][:1]
    place = (first if moves_up else second).place()
    together = f"{place.session_name(draft)}.run({', '.join(arguments)})"
    place.insert(f"{', '.join(names)} = {together}", draft)
    for call, name in zip(calls, names, strict=True):
        if _is_whole_statement(call, editor):
            editor.remove(call.site.expression)
        else:
            editor.replace(call.site.expression, name)
    return "fetch both in one run"


def _require_independent_runs(one: Run, other: Run, moves_up: bool, draft: Draft) -> None:
    """Raise CannotEdit if merging would move a run past a write, or change what a run is fed."""
    start, end = draft.runs.index(one), draft.runs.index(other)
    moved, kept = (other, one) if moves_up else (one, other)
    for run in [*draft.runs[start + 1 : end], kept]:
        shared = written_by(run) & stores_used(moved) | written_by(moved) & stores_used(run)
        if any(run is not kept or store.kind.role is Role.VARIABLE for store in shared):
            raise CannotEdit
    requests = one.request.as_written, other.request.as_written
    for request, partner in requests, requests[::-1]:
        if any(x not in partner.feeds and x.op in partner.plan.ops for x in request.feeds):
            raise CannotEdit


def _require_independent_code(
    first: RunCall, second: RunCall, moves_up: bool, draft: Draft
) -> None:
    """Raise CannotEdit if a call would move past Python code that it needs, or that needs it."""
    editor = draft.editor(first.site)
    top, bottom = first.place().statement, second.place().statement
    block, moved = editor.block_of(top), second if moves_up else first
    if bottom not in block or block.index(bottom) < block.index(top) or hasattr(top, "body"):
        raise CannotEdit
    between = block[block.index(top) + 1 : block.index(bottom)]
    if first.feeds and second.feeds:  # they must mean the same, since only one of them is kept
        feeds = editor.names_in(first.feeds)
        is_same = ast.dump(first.feeds) == ast.dump(second.feeds)
        if not is_same or any(feeds.conflict_with(editor.names_in(x)) for x in [top, *between]):
            raise CannotEdit
    if moved.feeds and not draft.is_pure(moved.site, moved.feeds):
        raise CannotEdit
    code = moved.site.expression
    if _is_whole_statement(moved, editor):
        code = editor.parent[code]
    elif not moves_up:
        raise CannotEdit  # its statement needs the result where it stands
    passed = [top, *between] if moves_up else [*between, second.site.expression]
    if top is bottom:
        passed = []
    for node in passed:
        if editor.names_in(code).conflict_with(editor.names_in(node)):
            raise CannotEdit
    for node in (x for statement in between for x in ast.walk(statement)):
        leaves = isinstance(node, ast.Break | ast.Continue | ast.Return | ast.Raise | ast.Yield)
        may_change_feeds = moved.feeds and called_name(node) not in ("", "print", "run", "eval")
        if leaves or (may_change_feeds and not draft.is_pure(moved.site, node)):
            raise CannotEdit


def _is_whole_statement(call: RunCall, editor: Editor) -> bool:
    match editor.parent[call.site.expression]:
        case ast.Assign(targets=[_]) | ast.Expr():
            return True
    return False


def _result_name(call: RunCall, editor: Editor) -> str:
    """Return the assignment target that is to receive the call's result."""
    match editor.parent[call.site.expression]:
        case ast.Assign(targets=[ast.Tuple() as target]):
            return ast.unparse(target)  # with its brackets
        case ast.Assign(targets=[target]):
            return editor.text(target)
        case ast.Expr():
            return "_"
    return editor.new_name(f"{editor.text(call.fetches)}_value")
