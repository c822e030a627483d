"""Repairs that build another graph: a real variable, a real branch, or an op outside its loop."""

import ast
from collections.abc import Iterator
from functools import partial

from minigraph.analysis.causes.finding import Finding, named
from minigraph.analysis.recording import Recording
from minigraph.analysis.repairs.draft import Draft, Proposal
from minigraph.analysis.repairs.editor import CannotEdit
from minigraph.analysis.repairs.run_call import RunCall
from minigraph.analysis.repairs.syntax import LOOPS, called_name, local_names
from minigraph.analysis.resources import target_of
from minigraph.analysis.source_map import line_of, python_name
from minigraph.engine.graph.mistakes import RefusedWrite
from minigraph.engine.graph.nodes import Operation
from minigraph.engine.graph.traversal import ancestors
from minigraph.engine.ops.op_def import Effect, Role


def for_not_a_variable(found: Finding, _: Recording) -> Iterator[Proposal]:
    yield Proposal("write to the variable itself", partial(name_the_variable, found.evidence))
    yield Proposal("give it storage to write to", partial(make_a_variable, found.evidence))


def for_both_sides(found: Finding, _: Recording) -> Iterator[Proposal]:
    yield Proposal("compute only the side that is picked", partial(use_cond, found.culprits[0]))


def for_graph_grows(found: Finding, _: Recording) -> Iterator[Proposal]:
    yield Proposal("build it only once", partial(build_before_the_loop, found.culprits))
    yield Proposal("build it only once", partial(build_in_the_constructor, found.culprits))
    yield Proposal("set the variable without a new op", partial(use_load, found.culprits[-1]))


def name_the_variable(write: RefusedWrite, draft: Draft) -> str:
    """Make the write go to the variable itself, where it went to a read of the variable."""
    draft.can_replay = False
    site, tensor = line_of(write.origin), write.tensor
    while tensor.op.kind.cells and tensor.op.origin.line == write.origin.line:  # as in `x[i]`
        tensor = tensor.op.inputs[0]
    variable = tensor.op
    while variable.inputs and variable.kind.effect in (Effect.SHARES, Effect.OVERWRITES):
        variable = variable.inputs[0].op
    is_whole = variable.outputs[0].spec.shape == tensor.spec.shape
    if site is None or variable.kind.role is not Role.VARIABLE or not is_whole:
        raise CannotEdit
    editor, name = draft.editor(site), python_name(variable)
    target = _target(site.expression, editor.tf)
    if name == ast.unparse(target) or not draft.site(draft.op(variable)).name:
        raise CannotEdit
    for node in ast.walk(editor.holder(target)):  # also where the line reads from the target
        if ast.dump(node) == ast.dump(target):
            editor.replace(node, name)
    return f"write to '{name}' in place of '{ast.unparse(target)}'"


def make_a_variable(write: RefusedWrite, draft: Draft) -> str:
    """Wrap the target of the write in `tf.Variable`, if it starts as a fixed value."""
    draft.can_replay = False
    op = write.loop_variable.inputs[0].op.inputs[0].op if write.loop_variable else write.tensor.op
    if any(x.kind.role in (Role.VARIABLE, Role.PLACEHOLDER) for x in ancestors([op])):
        raise CannotEdit
    site = draft.site(draft.op(op))
    editor = draft.editor(site)
    is_local = editor.function_of(site.expression) is not site.module and "." not in site.name
    draft.adds_scratch_space = is_local
    editor.name(site.expression, "storage")
    editor.wrap(site.expression, lambda text: f"{editor.tf}.Variable({text})")
    return f"make {named(op)} a tf.Variable"


def _target(line: ast.AST, tf: str) -> ast.AST:
    """Return the `x` in `tf.assign(x, ...)`, `x.assign(...)` or `x[i].assign(...)`."""
    for node in ast.walk(line):
        if isinstance(node, ast.Call) and called_name(node).startswith(("assign", "scatter_")):
            owner = getattr(node.func, "value", None)
            is_function = owner is None or ast.unparse(owner).partition(".")[0] == tf
            target = next(iter(node.args), None) if is_function else owner
            while isinstance(target, ast.Subscript):
                target = target.value
            if target:
                return target
    raise CannotEdit


def use_cond(where: Operation, draft: Draft) -> str:
    """Turn `tf.where` into `tf.cond`. A later edit moves ops built earlier into the branches."""
    draft.can_replay = False
    site = draft.site(draft.op(where))
    call, editor = site.expression, draft.editor(site)
    if not isinstance(call, ast.Call) or len(call.args) != 3 or where.inputs[0].spec.shape != ():
        raise CannotEdit
    editor.replace(call.func, f"{editor.tf}.cond")
    for side in call.args[1:]:
        editor.wrap(side, lambda text: f"lambda: {text}")
    return "use tf.cond"


def build_before_the_loop(examples: tuple[Operation, ...], draft: Draft) -> str:
    """Move expressions out of their Python loop, if they are the same in every iteration."""
    draft.can_replay = False
    ops = sorted(map(draft.op, examples), key=lambda op: op.number)
    sites = list(dict.fromkeys(map(draft.site, ops)))
    editor = draft.editor(sites[0])
    loops = [x for x in editor.statements_around(sites[0].expression) if isinstance(x, LOOPS)]
    if not loops:
        raise CannotEdit
    varying = editor.names_in(loops[-1]).changed
    for site in sites:
        is_same_loop = site.module is editor.module and loops[-1] in editor.outward(site.expression)
        if not is_same_loop or not editor.names_in(site.expression).used.isdisjoint(varying):
            raise CannotEdit
        if not draft.is_pure(site, site.expression):
            raise CannotEdit
        name = editor.name(site.expression, draft.results_of(site)[-1].type.lower())
        editor.move_before(site.expression, loops[-1])
        varying.discard(name)
    return f"build {named(examples[-1])} before the loop"


def build_in_the_constructor(examples: tuple[Operation, ...], draft: Draft) -> str:
    """Move an expression out of a method, if it uses none of the method's arguments."""
    draft.can_replay = False
    site = draft.site(draft.op(examples[-1]))
    editor = draft.editor(site)
    method = editor.function_of(site.expression)
    siblings = getattr(editor.parent.get(method), "body", [])
    constructor = next((x for x in siblings if getattr(x, "name", "") == "__init__"), None)
    if not constructor or constructor is method or not draft.is_pure(site, site.expression):
        raise CannotEdit
    methods = (x for x in siblings if x is not constructor and isinstance(x, ast.FunctionDef))
    varying = local_names(method).union(*(editor.names_in(x).changed for x in methods)) - {"self"}
    if not editor.names_in(site.expression).used.isdisjoint(varying):
        raise CannotEdit
    name = f"self.{editor.new_name(examples[-1].type.lower())}"
    editor.insert(constructor.body[-1], f"{name} = {editor.text(site.expression)}", after=True)
    editor.replace(site.expression, name)
    return f"build {named(examples[-1])} in the constructor"


def use_load(assign: Operation, draft: Draft) -> str:
    """Turn `session.run(v.assign(value))` into `v.load(value, session)`."""
    is_python_value = assign.inputs[1:] and assign.inputs[1].op.kind.role is Role.CONSTANT
    runs = [run for run in draft.runs if assign in run.request.as_written.plan.ops]
    if not runs or not is_python_value or target_of(assign).kind.role is not Role.VARIABLE:
        raise CannotEdit
    call, site = RunCall.of(runs[0]), draft.site(draft.op(assign))
    editor = draft.editor(site)
    is_dropped = call.fetches is site.expression and not call.feeds
    is_dropped = is_dropped and isinstance(editor.parent[call.site.expression], ast.Expr)
    if not is_dropped or called_name(site.expression) != "assign":
        raise CannotEdit
    variable, value = (editor.text(draft.operand(draft.op(assign), x).expression) for x in (0, 1))
    arguments = f"{value}, {call.session}" if call.session else value
    editor.replace(call.site.expression, f"{variable}.load({arguments})")
    draft.can_replay = False
    return f"call {variable}.load"
