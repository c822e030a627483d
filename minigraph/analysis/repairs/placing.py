"""Repairs that put an op where it belongs: inside a branch or a body, or before a result."""

import ast
from collections.abc import Iterator
from functools import partial

from minigraph.analysis.causes.finding import Finding, named
from minigraph.analysis.causes.too_early import Reading
from minigraph.analysis.repairs.draft import Draft, Proposal
from minigraph.analysis.repairs.editor import FUNCTIONS, CannotEdit, Editor
from minigraph.analysis.source_map import Source
from minigraph.engine.graph.nodes import Operation
from minigraph.engine.graph.structure import Context, Loop
from minigraph.engine.graph.traversal import producers_first, reachable
from minigraph.engine.ops.op_def import STORES, Role
from minigraph.engine.ops.sources import IDENTITY


def for_built_outside(found: Finding) -> Iterator[Proposal]:
    is_loop = isinstance(found.evidence, Loop)
    purpose = "to run it in each iteration" if is_loop else "to run it only if its branch is taken"
    yield Proposal(purpose, partial(move_inside, found.culprits[0], found.evidence.pivot))


def move_inside(old: Operation, pivot: Operation, draft: Draft) -> str:
    """It takes along what is computed from it on the way in."""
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
    _move_statements(list(statements), editor)
    _rebuild_inside(context, [x for x in producers_first(moved) if x in moved], draft)
    return f"build {named(old)} inside the {'body' if isinstance(context, Loop) else 'branch'}"


def _move_statements(last_first: list[ast.AST], editor: Editor) -> None:
    """Into the one function that uses them. A lambda has room only for their values."""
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
    """What the op's function returns is built inside a block that waits for the op."""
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
    """The expression that the name was last given, above its use."""
    editor = draft.editor(near)
    statements = [
        x
        for x in ast.walk(editor.module)
        if isinstance(x, ast.Assign) and ast.unparse(x.targets[0]) == ast.unparse(name)
        if x.lineno < getattr(name, "lineno", 0)
    ]
    latest = max(statements, key=lambda statement: statement.lineno, default=None)
    return near._replace(expression=latest.value, name=ast.unparse(name)) if latest else None


def _comes_after(site: Source, other: Source) -> bool:
    return getattr(site.expression, "lineno", 0) > getattr(other.expression, "lineno", 0)


def fill_the_block(old: Operation, draft: Draft) -> str:
    """A block that waits for the op only names an old tensor. Have it build an identity of that."""
    site, graph = draft.site(draft.op(old)), draft.graph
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
    definition = _definition(last.value, site, draft)
    draft.can_replay = definition is not None and old.context is None
    if definition and draft.can_replay:
        source = draft.built_by(lambda x: x.expression is definition.expression)[-1]
        with graph.beside(source):
            new = graph.apply(IDENTITY, source.outputs[0], after=[draft.op(old)]).outputs[0]
        above = [x for x in graph.users[source] if x.origin.line < last.lineno]
        graph.replace(source.outputs[0], new, but=above)
        for fetched in [
            source,
            *(x.op for x in source.inputs if x.op.kind.role is Role.VARIABLE and source.part),
        ]:
            draft.fetch_instead(fetched.outputs[0], new)
    return f"build a tf.identity in the block that waits for {named(old)}"


def keep_the_array(old: Operation, draft: Draft) -> str:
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
    """Move a line that takes a collection below the last line that adds to it."""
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
    editor.put_in_order(beside[-1].expression, site.expression)
    variables = [draft.graph.variables.get(draft.op(op)) for op in reading.missed]
    draft.can_replay = [op.type for op in reading.built] == ["NoOp"] and all(variables)
    if draft.can_replay:
        group = draft.op(reading.built[0])
        graph = draft.graph
        graph.rewire(group, [], group.control_inputs + [x.initializer for x in variables if x])
        graph.readings = {key: at for key, at in graph.readings.items() if key[1] != reading.origin}
    return f"move line {reading.origin.line} below {named(reading.missed[-1])}"
