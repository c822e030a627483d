"""Mistakes around an update of parameters, whether an optimizer makes it or the user's own line.

`gradients-pile-up`: a gradient is applied, a backward pass adds to it, and it is applied again.
`lost-write`: an optimizer still holds parameters that the program has replaced.
"""

import ast
import sys
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from minigraph.analysis.repairs.syntax import called_name
from minigraph.watching.peeking import MAX_ARRAYS, arrays_in, fingerprint, is_module, is_tensor
from minigraph.watching.rule import FIRST_TIMES, Call, Edit, Mistake, Rule
from minigraph.watching.rules.backward import WritesBeforeBackward
from minigraph.watching.statements import Statement, last_name, prefixes, quoted, root_name

_PILE_UP_ADVICE = (
    "Clear the gradients after each update, with `optimizer.zero_grad()` or `w.grad = None`."
)
_REPLACED_ADVICE = "Create the optimizer after the last change to the model's layers."


@dataclass
class _Applied:
    parameter: Any
    gradient: "weakref.ref[Any]"
    contents: int | None
    added_by: Statement | None = None

    def is_still_there(self) -> bool:
        gradient = self.parameter.grad
        return gradient is not None and gradient is self.gradient() and bool(fingerprint(gradient))


@dataclass
class _Replacement:
    statement: Statement
    target: ast.expr
    old: "list[weakref.ref[Any]]"
    new: list[tuple[Any, int | None]]  # each parameter, and its first contents
    step: Statement | None = None  # one that updated the old parameters instead


class Optimizers(Rule):
    def __init__(self, running: Callable[[], Call | None], writes: WritesBeforeBackward) -> None:
        super().__init__()
        self._running, self._writes = running, writes
        self._hooks: list[Any] = []
        self._applied: dict[int, _Applied] = {}
        self._versions: list[int] = []
        self._replacements: dict[Statement, _Replacement] = {}

    def always_watches(self, statement: Statement) -> bool:
        return "backward" in statement.called

    def before(self, call: Call) -> None:
        statement = call.statement
        if not self._hooks and (module := sys.modules.get("torch.optim.optimizer")):
            self._hooks.append(module.register_optimizer_step_pre_hook(self._before_step))
            self._hooks.append(module.register_optimizer_step_post_hook(self._after_step))
        if not self._hooks:
            return
        if "backward" in statement.called:
            self._before_backward(statement)
        if statement.count <= FIRST_TIMES:
            self._apply(statement, _updated_by_hand(call))
        for target, _ in statement.bindings if isinstance(statement.node, ast.Assign) else ():
            if statement.count <= 2 and (old := _parameters_in(call.peek(target))):
                references = list(map(weakref.ref, old))
                self._replacements[statement] = _Replacement(statement, target, references, [])

    def after(self, call: Call) -> None:
        if self._hooks and call.statement.count <= FIRST_TIMES:
            self._remember(_updated_by_hand(call))
            if (replacement := self._replacements.get(call.statement)) and not replacement.step:
                new = _parameters_in(call.peek(replacement.target))
                old = {id(reference()) for reference in replacement.old}
                replacement.new = [(x, fingerprint(x)) for x in new if id(x) not in old]

    def _stepping(self) -> Statement | None:
        call = self._running()
        is_watched = call and call.is_running and call.statement.count <= FIRST_TIMES
        return call.statement if call and is_watched else None

    def _before_step(self, optimizer: Any, *_: object) -> None:
        if not (statement := self._stepping()):
            self._applied.clear()
            return
        parameters = _parameters_of(optimizer)
        self._versions = [x._version for x in parameters]
        self._apply(statement, parameters)
        idle = {id(x) for x in parameters if x.grad is None}
        for replacement in self._replacements.values():
            has_gradient = any(x.grad is not None for x, _ in replacement.new)
            if has_gradient and any(id(old()) in idle for old in replacement.old):
                replacement.step = statement

    def _after_step(self, optimizer: Any, *_: object) -> None:
        if statement := self._stepping():
            parameters = _parameters_of(optimizer)
            for parameter, version in zip(parameters, self._versions, strict=False):
                self._writes.log(statement, "a parameter", parameter, version)
            self._remember(parameters[: MAX_ARRAYS // 2] + parameters[-MAX_ARRAYS // 2 :])

    def _remember(self, parameters: list[Any]) -> None:
        for x in parameters:
            if x.grad is not None and (contents := fingerprint(x.grad)):
                self._applied[id(x)] = _Applied(x, weakref.ref(x.grad), contents)

    def _before_backward(self, statement: Statement) -> None:
        for key, applied in list(self._applied.items()):
            if applied.is_still_there() and (
                applied.added_by or fingerprint(applied.parameter.grad) == applied.contents
            ):
                applied.added_by = statement
            else:
                del self._applied[key]  # the program has cleared it, or scaled it on purpose

    def _apply(self, step: Statement, parameters: list[Any]) -> None:
        for parameter in parameters:
            applied = self._applied.pop(id(parameter), None)
            if not applied or not applied.added_by or not applied.is_still_there():
                continue
            if fingerprint(parameter.grad) != applied.contents:
                what = (
                    f"Line {step.line} applies a gradient, and nothing clears it. The backward "
                    f"pass on line {applied.added_by.line} adds the next gradient to it, so line "
                    f"{step.line} applies the old one again."
                )
                statements, edit = [applied.added_by, step], _clearing(step)
                mistake = Mistake("gradients-pile-up", what, _PILE_UP_ADVICE, statements, edit)
                self.mistakes.setdefault(step, mistake)

    def finish(self, error: BaseException | None) -> None:
        for hook in self._hooks:
            hook.remove()
        for statement, replaced in self._replacements.items():
            if replaced.step and all(fingerprint(x) == first for x, first in replaced.new):
                what = (
                    f"Line {statement.line} replaces {quoted(replaced.target)} after the optimizer "
                    f"was given its parameters. The step on line {replaced.step.line} still holds "
                    "the old ones, so the new ones get gradients but never change."
                )
                statements = [statement, replaced.step]
                self.mistakes[statement] = Mistake("lost-write", what, _REPLACED_ADVICE, statements)


def _parameters_of(optimizer: Any) -> list[Any]:
    return [x for group in optimizer.param_groups for x in group["params"] if x.is_leaf]


def _parameters_in(value: Any) -> list[Any]:
    arrays = arrays_in(value) if is_module(value) or is_tensor(value) else []
    return [x for _, x in arrays if is_tensor(x) and x.requires_grad and x.is_leaf]


def _owners_updated(statement: Statement) -> list[ast.expr]:
    """Return `w` for a statement such as `w -= rate * w.grad`."""
    replaced = [target for target, _ in statement.bindings if last_name(target) == "data"]
    written = [x for x in statement.written + replaced if "grad" not in map(last_name, prefixes(x))]
    paths = {ast.unparse(path) for node in written for path in prefixes(node)}
    gradients = [x for x in statement.uses.get("grad", ()) if isinstance(x, ast.Attribute)]
    return [x.value for x in gradients if ast.unparse(x.value) in paths]


def _updated_by_hand(call: Call) -> list[Any]:
    values = (
        map(call.peek, _owners_updated(call.statement)) if "grad" in call.statement.uses else ()
    )
    return [x for x in values if is_tensor(x) and x.is_leaf]


def _clearing(step: Statement) -> Edit | None:
    """Return an edit that clears the gradients once for each update."""
    anchor = step.node
    match step.node, _owners_updated(step):
        case _, [owner, *_]:
            line = f"{ast.unparse(owner)}.grad = None"
        case ast.Expr(ast.Call(ast.Attribute(optimizer, "step"), [])), _ if root_name(optimizer):
            line = f"{ast.unparse(optimizer)}.zero_grad()"
            # Before the backward pass is safer: another loss may add to the gradients in between.
            anchor = _first_backward_for(step) or anchor
        case _:
            return None
    is_after = anchor is step.node
    change = f"add `{line}` {'after' if is_after else 'before'} line {anchor.lineno}"
    purpose = "apply each gradient once"
    return Edit(purpose, change, step.source, lambda x: x.insert(anchor, line, after=is_after))


def _first_backward_for(step: Statement) -> ast.stmt | None:
    """Return the first of the statements in the step's block that compute its gradients."""
    block, first = step.source.block_of(step.node), None
    for node in reversed(block[: block.index(step.node)]):
        called = set(map(called_name, ast.walk(node)))
        if first and "step" in called:
            break
        if "backward" in called:
            first = node
    return first
