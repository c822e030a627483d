"""Repairs for what cannot be replayed, since the graph was never finished or must be built anew."""

import ast
from collections.abc import Iterator
from functools import partial

from minigraph.analysis.causes.finding import Finding, named
from minigraph.analysis.repairs.draft import Draft, Proposal
from minigraph.analysis.repairs.editor import CannotEdit
from minigraph.analysis.resources import target_of
from minigraph.analysis.source_map import line_of, python_name
from minigraph.engine.graph.mistakes import RefusedWrite
from minigraph.engine.graph.nodes import Operation
from minigraph.engine.ops.op_def import Role


def for_not_a_variable(found: Finding) -> Iterator[Proposal]:
    yield Proposal("to write to the variable itself", partial(name_the_variable, found.evidence))
    yield Proposal("to give it storage to write to", partial(make_a_variable, found.evidence))


def for_both_sides(found: Finding) -> Iterator[Proposal]:
    yield Proposal("to compute only the side that is picked", partial(use_cond, found.culprits[0]))


def for_graph_grows(found: Finding) -> Iterator[Proposal]:
    yield Proposal("to build it only once", partial(build_before_the_loop, found.culprits))


def name_the_variable(write: RefusedWrite, draft: Draft) -> str:
    draft.can_replay = False
    site = line_of(write.origin)
    if site is None:
        raise CannotEdit
    variable, target = target_of(write.tensor.op), _target(site.expression, draft.editor(site).tf)
    if variable.kind.role is not Role.VARIABLE:
        raise CannotEdit
    name = python_name(variable)
    editor = draft.editor(site)
    for node in ast.walk(editor.holder(target)):  # what the line reads from it, too
        if ast.dump(node) == ast.dump(target):
            editor.wrap(node, lambda _: name)
    return f"write to '{name}' in place of '{ast.unparse(target)}'"


def make_a_variable(write: RefusedWrite, draft: Draft) -> str:
    draft.can_replay = False
    op = write.loop_variable.inputs[0].op.inputs[0].op if write.loop_variable else write.tensor.op
    if target_of(op).kind.role in (Role.VARIABLE, Role.PLACEHOLDER):
        raise CannotEdit
    site = draft.site(draft.op(op))
    editor = draft.editor(site)
    editor.name(site.expression, "storage")
    editor.wrap(site.expression, lambda text: f"{editor.tf}.Variable({text})")
    return f"make {named(op)} a tf.Variable"


def _target(line: ast.AST, tf: str) -> ast.AST:
    """The `x` in `tf.assign(x, ...)`, `x.assign(...)` or `x[i].assign(...)`."""
    for node in ast.walk(line):
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "").startswith(
            ("assign", "scatter_")
        ):
            assert isinstance(node.func, ast.Attribute)
            is_function = ast.unparse(node.func.value) == tf and node.args
            target = node.args[0] if is_function else node.func.value
            while isinstance(target, ast.Subscript):
                target = target.value
            return target
    raise CannotEdit


def use_cond(where: Operation, draft: Draft) -> str:
    """Sides that were built on earlier lines are then built outside, which is the next repair."""
    draft.can_replay = False
    site = draft.site(draft.op(where))
    call, editor = site.expression, draft.editor(site)
    if not isinstance(call, ast.Call) or len(call.args) != 3 or where.inputs[0].spec.shape:
        raise CannotEdit
    editor.wrap(call.func, lambda _: f"{editor.tf}.cond")
    for side in call.args[1:]:
        editor.wrap(side, lambda text: f"lambda: {text}")
    return "use tf.cond"


def build_before_the_loop(examples: tuple[Operation, ...], draft: Draft) -> str:
    draft.can_replay = False
    site = draft.site(draft.op(examples[-1]))
    editor = draft.editor(site)
    loops = [x for x in editor.outward(site.expression) if isinstance(x, ast.For | ast.While)]
    if not loops:
        raise CannotEdit
    varying = {
        x.id
        for x in ast.walk(loops[-1])
        if isinstance(x, ast.Name) and isinstance(x.ctx, ast.Store)
    }
    if any(isinstance(x, ast.Name) and x.id in varying for x in ast.walk(site.expression)):
        raise CannotEdit
    name, text = editor.new_name(examples[-1].type.lower()), editor.text(site.expression)
    statement = editor.parent[site.expression]
    if isinstance(statement, ast.Assign):
        name = editor.text(statement.targets[0])
        editor.remove(statement)
    else:
        editor.wrap(site.expression, lambda _: name)
    editor.insert(loops[-1], f"{name} = {text}")
    return f"build {named(examples[-1])} before the loop"
