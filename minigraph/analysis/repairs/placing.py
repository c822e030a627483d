"""Repairs that put an op where it belongs: inside a branch or a body, or before a result."""

import ast
from collections.abc import Iterator
from functools import partial

from minigraph.analysis.causes.finding import Finding, named
from minigraph.analysis.causes.too_early import Reading
from minigraph.analysis.recording import Recording
from minigraph.analysis.repairs.draft import Draft, Proposal
from minigraph.analysis.repairs.editor import CannotEdit, Editor
from minigraph.analysis.repairs.effects import guarded_by
from minigraph.analysis.repairs.syntax import FUNCTIONS, local_names
from minigraph.analysis.source_map import Source
from minigraph.engine.graph.nodes import Operation
from minigraph.engine.graph.structure import Context, Loop
from minigraph.engine.graph.traversal import producers_first, reachable
from minigraph.engine.ops.op_def import STORES, Role


def for_built_outside(found: Finding, _: Recording) -> Iterator[Proposal]:
    is_loop = isinstance(found.evidence, Loop)
    purpose = "run it in each iteration" if is_loop else "run it only if its branch is taken"
    yield Proposal(purpose, partial(move_inside, found.culprits[0], found.evidence.pivot))


def for_built_too_early(found: Finding, _: Recording) -> Iterator[Proposal]:
    yield Proposal("cover what came later", partial(move_below, found.evidence))


def move_inside(old: Operation, pivot: Operation, draft: Draft) -> str:
    """Move an op into a branch or a loop body, with the ops between it and its use there."""
    graph, op, context = draft.graph, draft.op(old), draft.op(pivot).context
    assert context
    inside = [x for x in graph.get_operations() if context.contains(x.context)]
    after = reachable([op], lambda x: [] if x in inside else graph.users[x])
    on_the_way = [x for x in after & set(producers_first(inside)) if x.context is op.context]
    sites = draft.side_by_side([*on_the_way, draft.op(pivot)])
    site, editor = sites[op], draft.editor(sites[op])
    statements = dict.fromkeys(
        editor.holder(sites[x].expression) for x in sorted(on_the_way, key=lambda x: -x.number)
    )
    moved = {x for statement in statements for x in draft.on_line(site, statement)}
    if any(
        x.kind.role in (*STORES, Role.PLACEHOLDER) or x.context is not op.context for x in moved
    ):
        raise CannotEdit
    if not all(draft.is_pure(site, statement) for statement in statements):
        raise CannotEdit  # its Python would run at another time
    _move_statements(list(statements), editor)
    _rebuild_inside(context, [x for x in producers_first(moved) if x in moved], draft)
    return f"build {named(old)} inside the {'body' if isinstance(context, Loop) else 'branch'}"


def _move_statements(last_first: list[ast.AST], editor: Editor) -> None:
    """Move assignments into the one function that uses them. For a lambda, inline their values."""
    definitions = {_name_defined(statement): statement for statement in last_first}
    uses = [
        node
        for node in ast.walk(editor.module)
        if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load)
        if ast.unparse(node) in definitions
    ]
    functions = {
        editor.function_of(x) for x in uses if not set(last_first) & set(editor.outward(x))
    }
    if len(functions) != 1 or not isinstance(function := functions.pop(), FUNCTIONS):
        raise CannotEdit
    needed = {name for x in last_first for name in editor.names_in(x).used} - definitions.keys()
    first_line = min(getattr(statement, "lineno", 0) for statement in last_first)
    scope = editor.function_of(last_first[0])
    is_rebound = any(
        x.lineno > first_line for name in needed for x in editor.bindings_of(name, scope)
    )
    if is_rebound or not needed.isdisjoint(local_names(function)):
        raise CannotEdit  # a name would mean something else there
    for statement in last_first:
        if isinstance(function, ast.FunctionDef):
            editor.move_into(statement, function)
        else:
            editor.remove(statement)
    if isinstance(function, ast.Lambda):
        if len(uses) > len(definitions):
            raise CannotEdit
        for use in uses:
            editor.wrap(use, partial(_inlined, definitions[ast.unparse(use)], use, editor))


def _name_defined(statement: ast.AST) -> str:
    if not isinstance(statement, ast.Assign):
        raise CannotEdit
    return ast.unparse(statement.targets[0])


def _inlined(statement: ast.AST, use: ast.AST, editor: Editor, _: str) -> str:
    assert isinstance(statement, ast.Assign)
    is_operand = isinstance(
        editor.parent[use], ast.BinOp | ast.UnaryOp | ast.Attribute | ast.Subscript
    )
    text = editor.text(statement.value)
    return f"({text})" if is_operand and not isinstance(statement.value, ast.Call) else text


def _rebuild_inside(context: Context, moved: list[Operation], draft: Draft) -> None:
    graph, clones = draft.graph, dict[Operation, Operation]()
    for op in moved:
        inputs = [clones[x.op].outputs[x.value_index] if x.op in clones else x for x in op.inputs]
        after = [clones.get(x, x) for x in op.control_inputs]
        with graph.beside(op), graph.inside(context, ()):
            clones[op] = graph.add_op(op.kind, inputs, op.type, op.attrs, after)
    for op, clone in clones.items():
        for user in [
            x for x in graph.users[op] if op in x.control_inputs and context.contains(x.context)
        ]:
            graph.rewire(user, user.inputs, [clone if x is op else x for x in user.control_inputs])
        for old, new in zip(op.outputs, clone.outputs, strict=True):
            if (captured := context.captured.pop(old, None)) is not None:
                graph.replace(captured, new)
                graph.remove(captured.op)
    for op in reversed(moved):
        if graph.users[op]:
            raise CannotEdit
        graph.remove(op)


def make_results_wait(old: Operation, draft: Draft) -> str:
    """Make the return value of the function that builds `old` wait for `old`."""
    site = draft.site(draft.op(old))
    editor = draft.editor(site)
    function = editor.function_of(site.expression)
    returns = [
        x
        for x in ast.walk(function)
        if isinstance(x, ast.Return) and editor.function_of(x) is function
    ]
    if len(returns) != 1 or (returned := returns[0].value) is None:
        raise CannotEdit
    beside = draft.built_by(
        lambda x: x.module is site.module and function in editor.outward(x.expression)
    )
    if old.kind.role is Role.WRITE and any(op.kind.role is Role.CHECK for op in beside):
        raise CannotEdit  # we cannot tell whether the write is wanted when the assertion fails
    results = getattr(returned, "elts", [returned])
    wish = "check" if old.kind.role is Role.CHECK else "write"
    editor.name(site.expression, wish)
    if draft.on_line(site, returned):
        draft.wait(site, returned, [site], [wish])
    elif (first := _definition(results[0], site, draft)) and _comes_after(first, site):
        draft.wait(site, first.expression, [site], [wish])
    else:
        draft.can_replay = False  # it returns an old tensor, and the graph does not say which
        editor.wrap(results[0], lambda x: f"{editor.tf}.identity({x})")
        editor.change(returned, waits_for=f"[{editor.name(site.expression, wish)}]")
    return f"make what the function returns wait for {named(old)}"


def _definition(name: ast.AST, near: Source, draft: Draft) -> Source | None:
    """Return the expression that was last assigned to the name, above this use of it."""
    editor = draft.editor(near)
    statements = [
        x
        for x in ast.walk(editor.module)
        if isinstance(x, ast.Assign) and ast.unparse(x.targets[0]) == ast.unparse(name)
        if x.lineno < getattr(name, "lineno", 0)
        if editor.function_of(x) is editor.function_of(name)
    ]
    latest = max(statements, key=lambda statement: statement.lineno, default=None)
    return near._replace(expression=latest.value, name=ast.unparse(name)) if latest else None


def _comes_after(site: Source, other: Source) -> bool:
    return getattr(site.expression, "lineno", 0) > getattr(other.expression, "lineno", 0)


def fill_the_block(old: Operation, draft: Draft) -> str:
    """Fix a control_dependencies block that builds no op: turn `y = x` into `tf.identity(x)`."""
    site = draft.site(draft.op(old))
    editor = draft.editor(site)
    blocks = [
        x
        for x in ast.walk(site.module)
        if isinstance(x, ast.With) and "control_dependencies" in ast.unparse(x.items[0])
        if any(
            part is site.expression or ast.unparse(part) == site.name
            for part in ast.walk(x.items[0])
        )
    ]
    last = blocks[-1].body[-1] if blocks else None
    if not isinstance(last, ast.Assign | ast.Return) or not isinstance(
        last.value, ast.Name | ast.Attribute
    ):
        raise CannotEdit
    editor.wrap(last.value, lambda x: f"{editor.tf}.identity({x})")
    draft.can_replay = False  # the graph does not say which fetches go through the new name
    return f"build a tf.identity in the block that waits for {named(old)}"


def guard_the_uses(old: Operation, draft: Draft) -> str:
    """Make every line that uses the checked value wait for the assertion."""
    check, uses = draft.op(old), list(map(draft.op, guarded_by(old, draft.runs)))
    if not uses:
        raise CannotEdit
    sites = draft.side_by_side([check, *sorted(uses, key=lambda op: -op.number)])
    awaited = sites.pop(check)
    editor = draft.editor(awaited)
    for site in {editor.holder(x.expression): x for x in sites.values()}.values():
        draft.wait(site, site.expression, [awaited], ["check"])
    return f"make what uses the value wait for {named(old)}"


def guard_the_value(old: Operation, draft: Draft) -> str:
    """Add `x = tf.identity(x)`, in a block that waits for the assertion that checks `x`."""
    site = draft.site(draft.op(old))
    editor = draft.editor(site)
    value = next(
        (op for op in reversed(producers_first([old])) if op in draft.recording.needed), None
    )
    name = draft.site(draft.op(value)).name if value and value.kind.role is Role.COMPUTE else ""
    if name not in editor.names_in(site.expression).used:
        raise CannotEdit
    check = editor.name(site.expression, "check")
    block = f"with {editor.tf}.control_dependencies([{check}]):\n"
    editor.insert(
        site.expression, f"{block}{editor.indent}{name} = {editor.tf}.identity({name})", True
    )
    draft.can_replay = False
    return f"make '{name}' wait for {named(old)}"


def wait_for_update_ops(draft: Draft) -> str:
    """Make the program's one training op wait for the ops in UPDATE_OPS."""
    graph = draft.graph
    steps = [graph.op_behind(x) for x in graph._collections.get("train_op", ())]
    updates = [graph.op_behind(x) for x in graph._collections["update_ops"]]
    if len(steps) != 1 or any(op.number > steps[0].number for op in updates):
        raise CannotEdit
    site = draft.site(steps[0])
    editor = draft.editor(site)
    collection = f"{editor.tf}.get_collection({editor.tf}.GraphKeys.UPDATE_OPS)"
    editor.change(site.expression, waits_for=collection)
    draft.add_edges([[op] for op in updates], draft.on_line(site, site.expression))
    return f"make {named(steps[0])} wait for UPDATE_OPS"


def keep_the_array(old: Operation, draft: Draft) -> str:
    """Turn `array.write(...)` into `array = array.write(...)`."""
    site, graph = draft.site(draft.op(old)), draft.graph
    call, editor = site.expression, draft.editor(site)
    if not isinstance(editor.parent[call], ast.Expr):
        raise CannotEdit
    array = editor.text(draft.operand(draft.op(old), 0).expression)
    editor.change(call, prefix=f"{array} = ")
    for write in draft.results_of(site):
        flow = write.inputs[-1]
        earlier = [x for x in graph.users[flow.op] if x.number <= write.number]
        graph.replace(flow, write.outputs[0], but=earlier)
    return f"keep the array that {named(old)} gives back"


def move_below(reading: Reading, draft: Draft) -> str:
    """Move a line that reads a graph collection below the last line that adds to the collection."""
    site, latest = draft.stack(reading.origin)[-1], draft.sites(draft.op(reading.missed[-1]))
    editor = draft.editor(site)
    function = editor.function_of(site.expression)
    beside = [
        x
        for x in latest
        if x.module is site.module and editor.function_of(x.expression) is function
    ]
    if not beside:
        raise CannotEdit
    draft.put_in_order(beside[-1], site.expression)
    variables = [draft.graph.variables.get(draft.op(op)) for op in reading.missed]
    draft.can_replay = [op.type for op in reading.built] == ["NoOp"] and all(variables)
    if draft.can_replay:
        group = draft.op(reading.built[0])
        graph = draft.graph
        graph.rewire(group, [], group.control_inputs + [x.initializer for x in variables if x])
        graph.readings = {key: at for key, at in graph.readings.items() if key[1] != reading.origin}
    return f"move line {reading.origin.line} below {named(reading.missed[-1])}"
