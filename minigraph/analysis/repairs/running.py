"""Repairs that change what is run: run an op that never ran, initialize, or fetch two at once."""

import ast
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from minigraph.analysis.causes.failures import Empty, Unstarted
from minigraph.analysis.causes.finding import Finding, named
from minigraph.analysis.causes.never_runs import is_an_update_op
from minigraph.analysis.repairs.copying import add_keyword
from minigraph.analysis.repairs.draft import Call, Draft, Proposal
from minigraph.analysis.repairs.editor import CannotEdit, Editor
from minigraph.analysis.repairs.placing import (
    fill_the_block,
    keep_the_array,
    make_results_wait,
    move_below,
)
from minigraph.analysis.resources import target_of
from minigraph.analysis.source_map import Source
from minigraph.engine.graph.nodes import Operation
from minigraph.engine.graph.structure import Part
from minigraph.engine.graph.traversal import ancestors
from minigraph.engine.ops.op_def import Role
from minigraph.engine.ops.queues import ENQUEUE_MANY
from minigraph.engine.ops.sources import PLACEHOLDER
from minigraph.engine.runtime.recorder import Run

ONCE_BEFORE, EACH_TIME_BEFORE, EACH_TIME_AFTER = "just once", "before each use", "after each use"


def for_never_runs(found: Finding) -> Iterator[Proposal]:
    op = found.culprits[0]
    if target_of(op).kind.role is Role.ARRAY:
        yield Proposal("to keep what it writes", partial(keep_the_array, op))
        return
    if is_an_update_op(op):
        yield Proposal("to run the updates with each step", wait_for_update_ops)
        return
    yield Proposal("to run it whenever the result is needed", partial(fill_the_block, op))
    yield Proposal("to run it whenever the result is needed", partial(make_results_wait, op))
    if op.context is None:
        yield from _ways_to_run(op)


def _ways_to_run(op: Operation) -> Iterator[Proposal]:
    yield Proposal("to run it where it stands", partial(run_in_place, op))
    times = [EACH_TIME_BEFORE, ONCE_BEFORE]
    for when in [*(times[::-1] if op.kind is ENQUEUE_MANY else times), EACH_TIME_AFTER]:
        yield Proposal(f"to run it {when}", partial(run_beside_its_use, op, when))


def for_blocked(found: Finding) -> Iterator[Proposal]:
    waiting, queue = found.culprits[0], target_of(found.culprits[0])
    if queue.graph._collections.get("queue_runners"):
        yield Proposal("to have threads fill the queue", partial(start_runners, found.evidence))
    if waiting.kind.role is Role.WRITE:
        yield Proposal("to make room", partial(enlarge, queue))
        return
    for op in queue.graph.get_operations():
        if op.kind.role is Role.WRITE and target_of(op) is queue and op.context is None:
            yield from _ways_to_run(op)


def for_uninitialized(found: Finding) -> Iterator[Proposal]:
    if isinstance(found.evidence, Unstarted):
        for op in found.evidence.initializers:
            yield Proposal("to initialize it first", partial(start, found.evidence.run, op))
        return
    for is_all in False, True:
        purpose = "to start every variable afresh" if is_all else "to initialize only what is empty"
        yield Proposal(purpose, partial(initialize, found.evidence, is_all))


def for_built_too_early(found: Finding) -> Iterator[Proposal]:
    yield Proposal("to cover what came later", partial(move_below, found.evidence))


def for_taken_again(found: Finding) -> Iterator[Proposal]:
    yield Proposal("to get parts of the same element", partial(fetch_together, *found.evidence))


class RunCall:
    """A call of `session.run(fetches, feeds)`, `tensor.eval(feeds)` or `op.run(feeds)`."""

    def __init__(self, run: Run, draft: Draft) -> None:
        self.site = draft.stack(run.origin)[-1]
        self.editor = editor = draft.editor(self.site)
        call = self.site.expression
        if not isinstance(call, ast.Call) or getattr(call.func, "attr", "") not in ("run", "eval"):
            raise CannotEdit
        assert isinstance(call.func, ast.Attribute)
        given = {word.arg: word.value for word in call.keywords}
        is_session = (
            call.func.attr == "run" and call.args and not isinstance(call.args[0], ast.Dict)
        )
        self.fetches, *rest = call.args if is_session else [call.func.value, *call.args]
        session = call.func.value if is_session else given.get("session")
        if isinstance(session, ast.Call) and "Session" in ast.unparse(session.func):
            raise CannotEdit  # to repeat that text would open another session
        self.session = editor.text(session) if session else f"{editor.tf}.get_default_session()"
        feeds = rest[0] if rest else given.get("feed_dict")
        self.feeds = f", {editor.text(feeds)}" if feeds else ""
        self.statement = editor.holder(call)

    def outermost_loop(self) -> ast.stmt:
        """Or else its own statement. It stays inside its function and its session's block."""
        statement: ast.stmt = self.statement
        while isinstance(
            outer := self.editor.parent[statement], ast.For | ast.While | ast.If | ast.Try
        ):
            statement = outer
        return statement

    def name_for(self, op: Operation, draft: Draft) -> str:
        """What the op is called, if that name is in reach here."""
        site = draft.site(draft.op(op))
        editor = draft.editor(site)
        if draft.op(op) not in ancestors(draft.results_of(site)) and op.kind.role not in (
            Role.VARIABLE,
            Role.ITERATOR,
        ):
            raise CannotEdit  # the call that built it returns something else
        name, function = draft.name(site, "update"), editor.function_of(site.expression)
        is_beside = site.module is self.site.module and function in self.editor.outward(
            self.statement
        )
        if not (function is editor.module or is_beside or name.startswith("self.")):
            raise CannotEdit
        return name


def run_in_place(old: Operation, draft: Draft) -> str:
    """For an op that was built between two runs."""
    site = draft.site(draft.op(old))
    editor = draft.editor(site)
    for op in draft.results_of(site):
        earlier = [run for run in draft.runs if run.graph_size <= op.number]
        if not earlier:
            raise CannotEdit
        draft.calls[earlier[-1]].append(Call(op, {}))
    session = RunCall(earlier[-1], draft).session
    if isinstance(editor.parent[site.expression], ast.Expr):
        editor.wrap(site.expression, lambda text: f"{session}.run({text})")
    else:
        editor.insert(
            site.expression, f"{session}.run({editor.name(site.expression, 'update')})", True
        )
    return f"run {named(old)} at once"


def run_beside_its_use(old: Operation, when: str, draft: Draft) -> str:
    needs = {op.outputs[0] for op in ancestors([old]) if op.kind is PLACEHOLDER}
    uses = [
        run
        for run in draft.runs
        if run.graph_size > old.number and needs <= run.request.as_written.feeds.keys()
        if not any(op.part is Part.INITIALIZER for op in run.request.as_written.plan.ops)
    ]
    uses = [run for run in uses if target_of(old) in run.request.as_written.plan.ops] or uses
    if not uses or (needs and when == ONCE_BEFORE):
        raise CannotEdit
    call = RunCall(uses[0], draft)
    anchor = call.outermost_loop() if when == ONCE_BEFORE else call.statement
    text = f"{call.session}.run({call.name_for(old, draft)}{call.feeds * bool(needs)})"
    call.editor.insert(anchor, text, after=when == EACH_TIME_AFTER)
    runs = draft.runs_from(call.site, anchor)
    if when == EACH_TIME_AFTER and len(runs) == 1:
        raise CannotEdit  # nothing would be left to see it
    beside = [
        run for run in runs if run.origin == runs[-1 if when == EACH_TIME_AFTER else 0].origin
    ]
    for run in runs[:1] if when == ONCE_BEFORE else beside:
        feeds = run.request.as_written.feeds if needs else {}
        draft.calls[run].insert(len(draft.calls[run]) * (when == EACH_TIME_AFTER), Call(old, feeds))
    side = "after" if when == EACH_TIME_AFTER else "before"
    return f"run {named(old)} {side} line {anchor.lineno}"


def initialize(empty: Empty, is_all: bool, draft: Draft) -> str:
    call, graph = RunCall(empty.run, draft), empty.run.request.as_written.graph
    tf, anchor = call.editor.tf, call.outermost_loop()
    collections = {
        key: [x.op for x in graph._collections.get(key, ()) if x.op.number < empty.run.graph_size]
        for key in ("variables", "local_variables")
    }
    chosen, texts = [], []
    for key, members in collections.items():
        lacking = [op for op in members if op in empty.variables]
        if lacking and (is_all or lacking == members):
            texts.append(
                f"{tf}.{'global' if key == 'variables' else 'local'}_variables_initializer()"
            )
            chosen += members
        elif lacking:
            texts.append(f"{tf}.variables_initializer({_listing(lacking, key, call, draft)})")
            chosen += lacking
    if not texts:
        raise CannotEdit
    for text in texts:
        call.editor.insert(anchor, f"{call.session}.run({text})")
    first = draft.runs_from(call.site, anchor)[0]
    draft.calls[first].insert(0, Call([graph.variables[op].initializer for op in chosen], {}))
    return f"run an initializer before line {anchor.lineno}"


def start(run: Run, initializer: Operation, draft: Draft) -> str:
    call = RunCall(run, draft)
    anchor, name = call.outermost_loop(), f"{call.editor.tf}.tables_initializer()"
    if target_of(initializer).kind.role is Role.ITERATOR:
        iterator = target_of(initializer)
        is_own = iterator.origin == initializer.origin  # one call built both
        name = call.name_for(iterator if is_own else initializer, draft) + ".initializer" * is_own
    call.editor.insert(anchor, f"{call.session}.run({name})")
    draft.calls[draft.runs_from(call.site, anchor)[0]].insert(0, Call([initializer], {}))
    return f"run {name} before line {anchor.lineno}"


def _listing(variables: list[Operation], key: str, call: RunCall, draft: Draft) -> str:
    """By their names if they have them; an optimizer's slots have none."""
    sites = [draft.site(draft.op(op)) for op in variables]
    if len(set(sites)) == len(sites) and all(_makes_a_variable(site) for site in sites):
        return f"[{', '.join(call.name_for(op, draft) for op in variables)}]"
    function = getattr(sites[0].expression, "func", None)
    is_step = len(set(sites)) == 1 and getattr(function, "attr", "") in (
        "minimize",
        "apply_gradients",
    )
    if is_step and isinstance(
        optimizer := getattr(function, "value", None), ast.Name | ast.Attribute
    ):
        return f"{ast.unparse(optimizer)}.variables()"
    tf, every = call.editor.tf, "global_variables" if key == "variables" else key
    return f"[v for v in {tf}.{every}() if not {call.session}.run({tf}.is_variable_initialized(v))]"


def _makes_a_variable(site: Source) -> bool:
    function = getattr(site.expression, "func", None)
    return bool(site.name) and getattr(function, "attr", "") in ("Variable", "get_variable")


def fetch_together(one: Run, other: Run, draft: Draft) -> str:
    calls = RunCall(one, draft), RunCall(other, draft)
    editor = calls[0].editor
    if (
        one.origin == other.origin
        or calls[1].editor is not editor
        or (calls[0].feeds and calls[1].feeds not in ("", calls[0].feeds))
    ):
        raise CannotEdit
    names = [_result_name(call, editor) for call in calls]
    fetches = ", ".join(editor.text(call.fetches) for call in calls)
    together = f"{calls[0].session}.run([{fetches}]{calls[0].feeds or calls[1].feeds})"
    editor.insert(calls[0].statement, f"{', '.join(names)} = {together}")
    for call, name in zip(calls, names, strict=True):
        if isinstance(editor.parent[call.site.expression], ast.Assign):
            editor.remove(call.statement)
        else:
            editor.wrap(call.site.expression, partial(lambda name, _: name, name))
    for first, second in pairwise(draft.runs):
        if (first.origin, second.origin) == (one.origin, other.origin):
            (a,), (b,) = draft.calls[first], draft.calls[second]
            draft.calls[first], draft.calls[second] = (
                [Call([a.fetches, b.fetches], a.feeds | b.feeds)],
                [],
            )
    return "fetch both in one run"


def _result_name(call: RunCall, editor: Editor) -> str:
    statement = editor.parent[call.site.expression]
    if isinstance(statement, ast.Assign):
        target = editor.text(statement.targets[0])
        return f"({target})" if isinstance(statement.targets[0], ast.Tuple) else target
    return editor.new_name(f"{editor.text(call.fetches)}_value")


def wait_for_update_ops(draft: Draft) -> str:
    graph = draft.graph
    steps = [graph.op_behind(x) for x in graph._collections.get("train_op", ())]
    if len(steps) != 1:
        raise CannotEdit
    site = draft.site(steps[0])
    tf = draft.editor(site).tf
    draft.editor(site).change(
        site.expression, waits_for=f"{tf}.get_collection({tf}.GraphKeys.UPDATE_OPS)"
    )
    updates = [graph.op_behind(x) for x in graph._collections["update_ops"]]
    draft.add_edges(
        [[op] for op in updates if op.number < steps[0].number],
        draft.on_line(site, site.expression),
    )
    return f"make {named(steps[0])} wait for UPDATE_OPS"


def start_runners(run: Run, draft: Draft) -> str:
    call, draft.can_replay = RunCall(run, draft), False  # a replay starts no threads
    call.editor.insert(
        call.outermost_loop(), f"{call.editor.tf}.train.start_queue_runners({call.session})"
    )
    return "start the queue runners"


def enlarge(old: Operation, draft: Draft) -> str:
    queue = draft.op(old)
    site, capacity = draft.site(queue), 10 ** (len(str(queue.attrs["capacity"])) + 1)
    call = site.expression
    if isinstance(call, ast.Call) and call.args:
        draft.editor(site).wrap(call.args[0], lambda _: str(capacity))
    else:
        add_keyword(site, "capacity", str(capacity), draft)
    queue.attrs = queue.attrs | {"capacity": capacity}
    draft.graph.rewire(queue, [], queue.control_inputs)
    return f"give {named(old)} a capacity of {capacity}"
