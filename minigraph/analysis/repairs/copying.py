"""Repairs for a shared buffer: copy the value, or use a resource variable.

A write to a resource variable does not change the values that were read from it earlier.
"""

import ast
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from minigraph.analysis.causes.finding import Finding, named
from minigraph.analysis.recording import Recording
from minigraph.analysis.repairs.draft import Draft, Proposal
from minigraph.analysis.repairs.editor import CannotEdit
from minigraph.analysis.repairs.syntax import called_name
from minigraph.analysis.source_map import Source
from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.graph.structure import Part
from minigraph.engine.graph.traversal import ancestors, producers_first
from minigraph.engine.ops import variables
from minigraph.engine.ops.op_def import Role
from minigraph.engine.ops.passing import DEEP_COPY
from minigraph.engine.ops.sources import IDENTITY
from minigraph.engine.optimizer.constant_folding import is_uniformly, keeps_shape
from minigraph.engine.values import dtypes
from minigraph.engine.values.resources import State
from minigraph.engine.values.slots import RefSlot, ResourceSlot

_AS_RESOURCE = {
    variables.ASSIGN: variables.ASSIGN_VARIABLE,
    **{kind: variables.RESOURCE_WRITES[name] for name, kind in variables.REF_WRITES.items()},
}


class Copy(NamedTuple):
    template: str
    build: Callable[[Tensor], Tensor]


def _plus_zero(tensor: Tensor) -> Tensor:
    if tensor.dtype.base_dtype not in dtypes.NUMBERS:
        raise CannotEdit
    return tensor + 0


PLUS_ZERO = Copy("{x} + 0", _plus_zero)
BY_NAME = Copy("{tf}.raw_ops.DeepCopy(x={x})", lambda x: x.graph.apply(DEEP_COPY, x).outputs[0])


def for_shared_buffer(found: Finding, _: Recording) -> Iterator[Proposal]:
    op, place, variable = found.evidence
    stores_it = place is not None and (op.kind.effect.writes or len(op.outputs) != 1)
    for copy in PLUS_ZERO, BY_NAME:
        edit = partial(copy_input, op, place, copy) if stores_it else partial(copy_result, op, copy)
        yield Proposal("keep the value of that moment", edit)
    yield Proposal(
        "keep writes away from kept values", partial(use_resource, op.graph._ops[variable])
    )


def for_optimizer(found: Finding, _: Recording) -> Iterator[Proposal]:
    """Propose a DeepCopy near the rewritten op, since the optimizer cannot rewrite across one."""
    rewritten = found.evidence.op
    op = rewritten.graph.source._ops.get(rewritten.name)
    for blamed in [op, *(x.op for x in op.inputs)] if op else ():
        if blamed.kind.role is Role.COMPUTE and blamed.part is None:
            yield Proposal("keep the result as written", partial(copy_result, blamed, BY_NAME))
            for place, tensor in enumerate(blamed.inputs):
                if tensor.op.kind.role is Role.CONSTANT:
                    yield Proposal(
                        "keep the result as written", partial(copy_input, blamed, place, BY_NAME)
                    )
    for storage in sorted(ancestors([op] if op else []), key=lambda op: op.number):
        if storage.kind is variables.VARIABLE:
            yield Proposal("keep writes away from kept values", partial(use_resource, storage))


def copy_result(old: Operation, copy: Copy, draft: Draft) -> str:
    """Give everything that uses the op's value a copy of it."""
    site, graph = draft.site(draft.op(old)), draft.graph
    if old.kind.flow or not isinstance(site.expression, ast.expr):
        raise CannotEdit  # a loop gives a list of results, and `x += y` gives none
    # In `tf.identity(x)` and `x + 0`, the copy can take the op's own place.
    is_needless = old.kind is IDENTITY or _is_neutral(old)
    kept = (
        draft.operand(draft.op(old), 0).expression
        if is_needless and _has_one_operand(site)
        else None
    )
    for op in draft.results_of(site):
        with graph.beside(op):
            copied = copy.build(op.inputs[0] if kept else op.outputs[0])
        graph.rewire(
            copied.op,
            copied.op.inputs,
            copied.op.control_inputs + (op.control_inputs if kept else []),
        )
        writers = [x for x in graph.users[op] if x.kind.takes_ref and x.inputs[0].op is op]
        graph.replace(op.outputs[0], copied, but=[copied.op, *writers])
        draft.fetch_instead(op.outputs[0], copied)
    if kept:
        draft.editor(site).replace(site.expression, draft.editor(site).text(kept))
    _write_copy(site, copy, draft)
    return f"make {named(old)} a copy"


def copy_input(old: Operation, place: int, copy: Copy, draft: Draft) -> str:
    operand = copied_input(draft.op(old), place, copy, draft)
    return f"give {named(old)} a copy of '{ast.unparse(operand.expression)}'"


def copied_input(example: Operation, place: int, copy: Copy, draft: Draft) -> Source:
    operand, graph = draft.operand(example, place), draft.graph
    for op in draft.built_by(lambda site: site == draft.site(example)):
        if op.kind is example.kind:
            with graph.beside(op) as built:
                copied = copy.build(op.inputs[place])
            graph.rewire(copied.op, copied.op.inputs, copied.op.control_inputs + op.control_inputs)
            read = [
                x
                for x in [op.inputs[place].op]
                if x.origin == op.origin and x.kind.role is not Role.PLUMBING
            ]
            draft.placed |= {x.name: operand for x in read + built}
            graph.rewire(
                op, [*op.inputs[:place], copied, *op.inputs[place + 1 :]], op.control_inputs
            )
    _write_copy(operand, copy, draft)
    return operand


def _write_copy(site: Source, copy: Copy, draft: Draft) -> None:
    editor = draft.editor(site)
    parent = editor.parent[site.expression]
    binds_tighter = isinstance(parent, ast.BinOp | ast.UnaryOp | ast.Attribute | ast.Subscript)
    template = f"({copy.template})" if binds_tighter and copy is PLUS_ZERO else copy.template
    if copy is PLUS_ZERO and isinstance(site.expression, ast.IfExp | ast.Compare | ast.BoolOp):
        raise CannotEdit
    tf = editor.tf if copy is BY_NAME else ""
    editor.wrap(site.expression, lambda x: template.format(tf=tf, x=x))


def _is_neutral(op: Operation) -> bool:
    neutral = {"AddV2": 0, "Add": 0, "Sub": 0, "Mul": 1, "RealDiv": 1, "Pow": 1}.get(op.type)
    return neutral is not None and is_uniformly(neutral, op.inputs[1]) and keeps_shape(*op.inputs)


def _has_one_operand(site: Source) -> bool:
    """Whether the operand alone can replace the expression. A `name=` must be kept."""
    node = site.expression
    return isinstance(node, ast.BinOp) or (
        isinstance(node, ast.Call) and bool(node.args) and not node.keywords
    )


def use_resource(old: Operation, draft: Draft) -> str:
    """Pass `use_resource=True` to the variable, and change the draft's graph to match.

    Each use of the variable gets its own read op, and so does the result of each write.
    """
    graph, storage = draft.graph, draft.op(old)
    site = draft.site(storage)
    if (
        called_name(site.expression) not in ("Variable", "get_variable")
        or len(draft.results_of(site)) > 1
    ):
        raise CannotEdit
    add_keyword(site, "use_resource", "True", draft)
    attrs = storage.attrs
    with graph.beside(storage):
        model = graph.apply(variables.VAR_HANDLE, **attrs)
    graph.overwrite(storage, model)
    handle = storage.outputs[0]
    refs = {handle}  # the tensors that referred to the old variable

    def read(beside: Operation, after: list[Operation]) -> Tensor:
        with graph.beside(beside):
            return graph.apply(variables.READ_VARIABLE, handle, after=after, **attrs).outputs[0]

    for op in producers_first(graph.get_operations()):
        used = [x for x in op.inputs if x in refs]
        is_captured = op.context and not set(op.outputs).isdisjoint(op.context.captured.values())
        if used and (op.part is Part.READ or is_captured):
            refs.update(op.outputs)
        elif used:
            if op.kind.role is Role.PLUMBING or (op.kind.takes_ref and op.kind not in _AS_RESOURCE):
                raise CannotEdit
            after = op.control_inputs
            inputs = [read(op, after) if x in refs else x for x in op.inputs[op.kind.takes_ref :]]
            if not op.kind.takes_ref:
                graph.rewire(op, inputs, op.control_inputs)
                continue
            own = {name: value for name, value in op.attrs.items() if name != "validate_shape"}
            with graph.beside(op):
                write = graph.apply(_AS_RESOURCE[op.kind], handle, *inputs, after=after, **own)
            write.part = op.part
            graph.replace(op.outputs[0], read(op, [write]))
            graph.remove(op)
    for tensor in refs:
        if tensor.op.context is None:
            draft.fetch_instead(tensor, read(storage, []))
    draft.adapt_state = partial(_as_resource, storage.name)
    return f"make {named(old)} a resource variable"


def _as_resource(name: str, state: State) -> None:
    if isinstance(slot := state.resources.get(name), RefSlot):
        state.resources[name] = replacement = ResourceSlot(name)
        replacement.value = None if slot.value is None else slot.value.copy()


def add_keyword(site: Source, name: str, value: str, draft: Draft) -> None:
    """Give a call this keyword argument, or change the one that it has."""
    call, editor = site.expression, draft.editor(site)
    if not isinstance(call, ast.Call):
        raise CannotEdit
    given = {word.arg: word.value for word in call.keywords}
    arguments = [*call.args, *given.values()]
    if name in given:
        editor.replace(given[name], value)
    elif None in given or not arguments:  # a `**options` may hold the same keyword
        raise CannotEdit
    else:
        editor.wrap(arguments[-1], lambda text: f"{text}, {name}={value}")
