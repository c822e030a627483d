"""`traced-once`: Python under `jax.jit` runs only while the function is traced, and that shows.

While a function is traced, this rule notes its side effects, its random numbers from outside JAX,
and the outer values that it reads. Each is a mistake only when a later call reuses the trace.
"""

import ast
import random
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from types import CodeType, FrameType, FunctionType
from typing import Any

import numpy as np

from minigraph.analysis.live.arrays import is_instance, is_jax_array
from minigraph.analysis.repairs.editor import Editor
from minigraph.analysis.repairs.syntax import called_name
from minigraph.watching.peeking import MAX_ELEMENTS, UNKNOWN, fingerprint, peek, stored_in
from minigraph.watching.rule import Call, Edit, Mistake, Rule
from minigraph.watching.rules.keys import NOT_DRAWS, ReusedKeys, is_key
from minigraph.watching.statements import APPENDS, Statement, quoted, root_name

_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
_EFFECT = "Return the value from the function, and keep or count it outside."
_RANDOM = "Pass in a key, and draw with `jax.random`."
_STALE = "Pass the value to the function as an argument."


@dataclass
class _Trace:
    """What the Python of one jitted function did while it was traced."""

    function: FunctionType
    receiver: Any  # the object, if it is a method
    times_traced: int = 0  # by the statement that is running
    once: dict[Statement, tuple[str, str]] = field(default_factory=dict)  # an action, and advice
    captured: dict[ast.expr, tuple[Statement, list[Any]]] = field(default_factory=dict)
    draws: bool = False
    folds_in: bool = False

    def outer_scope(self) -> Mapping[str, Any]:
        """Return the names that outlive a call: globals, closure variables and `self`."""
        code, scope = self.function.__code__, dict(self.function.__globals__)
        for name, cell in zip(code.co_freevars, self.function.__closure__ or (), strict=True):
            with suppress(ValueError):  # the variable has no value yet
                scope[name] = cell.cell_contents
        if self.receiver is not None and code.co_argcount:
            scope[code.co_varnames[0]] = self.receiver
        return scope


class TracedOnce(Rule):
    def __init__(self, keys: ReusedKeys) -> None:
        super().__init__()
        self._keys = keys
        self._traces: dict[tuple[FunctionType, int], _Trace] = {}
        self._calling: dict[Call, list[tuple[_Trace, ast.Call, list[Any], list[ast.expr]]]] = {}
        self._tracing: dict[Call, _Trace] = {}
        self._callers: set[Statement] = set()
        self._loop_bodies: set[Call] = set()

    def always_watches(self, statement: Statement) -> bool:
        return statement in self._callers

    def before(self, call: Call) -> None:
        if trace := self._tracing.get(call):
            self._note(trace, call)
        elif call in self._loop_bodies:
            for action, advice in _actions(call, call.frame.f_globals):
                self._report(call.statement, action, "the body of a JAX loop", advice)
        else:
            self._begin_calls(call)

    def in_expression(self, call: Call) -> None:
        if call.is_expression:
            self.after(call)
            self.before(call)

    def _begin_calls(self, call: Call) -> None:
        """Note the jitted functions that the statement calls, and which outer values are stale."""
        begun = []
        for node in call.statement.calls:
            jitted = call.peek(node.func)
            if type(jitted).__name__ != "PjitFunction" or not _is_certain(node, call):
                continue
            function, receiver = stored_in(jitted).get("__wrapped__"), None
            if isinstance(node.func, ast.Attribute):
                owner = call.peek(node.func.value)
                receiver = None if node.func.attr in stored_in(owner) else owner
            if hasattr(function, "__func__"):
                function, receiver = function.__func__, function.__self__  # type: ignore[union-attr]
            while isinstance(function, FunctionType) and hasattr(function, "__wrapped__"):
                function = function.__wrapped__  # `jax.grad` and `jax.vmap` wrap it
            if isinstance(function, FunctionType):
                new = _Trace(function, receiver)
                trace = self._traces.setdefault((function, id(receiver)), new)
                trace.times_traced = 0
                scope = trace.outer_scope()
                stale = [
                    path
                    for path, (_, values) in trace.captured.items()
                    if (now := _constant(peek(path, scope))) is not UNKNOWN and now not in values
                ]
                keys = [x for x in map(call.peek, node.args) if is_key(x)]
                begun.append((trace, node, keys, stale))
                self._callers.add(call.statement)
        if begun:
            self._calling[call] = begun

    def entered(self, call: Call) -> None:
        if not call.caller or "jax" not in sys.modules:
            return
        if trace := self._tracing.get(call.caller):
            self._tracing[call] = trace
        for trace, *_ in self._calling.get(call.caller, ()):
            if trace.function.__code__ is call.frame.f_code:
                trace.times_traced += 1
                self._tracing[call] = trace
                break
        if _is_loop_body(call):
            self._loop_bodies.add(call)

    def _note(self, trace: _Trace, call: Call) -> None:
        statement, outer = call.statement, trace.outer_scope()
        for action, advice in _actions(call, outer):
            trace.once[statement] = action, advice
        if "print" in statement.called and not self.notes:
            self.notes[statement] = (
                f"The `print` on line {statement.line} runs only while JAX traces the function. "
                "`jax.debug.print` prints at every call."
            )
        changed = {ast.unparse(x) for x in statement.written}
        for path in statement.paths:
            value = call.peek(path)
            is_outer = _is_outer(root_name(path), call, outer) and peek(path, outer) is value
            is_only_read = ast.unparse(path) not in changed and not _counts_traces(statement)
            if is_outer and is_only_read and (constant := _constant(value)) is not UNKNOWN:
                trace.captured.setdefault(path, (statement, []))[1].append(constant)

    def drew(self, call: Call, sampler: FrameType) -> None:
        name, key = sampler.f_code.co_name, sampler.f_locals.get("key")
        is_a_draw = name not in NOT_DRAWS and is_key(key)
        if trace := self._tracing.get(call):
            trace.folds_in |= name == "fold_in"
            trace.draws |= is_a_draw
        if is_a_draw and call in self._loop_bodies and not is_instance(key, "jax.core", "Tracer"):
            self._keys.report_fixed_key(call.statement)

    def after(self, call: Call) -> None:
        for trace, node, keys, stale in self._calling.pop(call, ()):
            if trace.draws and not trace.folds_in and len(keys) == 1:
                self._keys.draw(call, keys[0], (ast.unparse(node.func), ""))
            if trace.times_traced:
                trace.times_traced -= 1
                continue
            name, caller = quoted(node.func), call.statement
            for statement, (action, advice) in trace.once.items():
                self._report(statement, action, name, advice, caller)
            for path in stale:
                action = f"reads {quoted(path)}, which has changed since"
                reader = trace.captured[path][0]
                self._report(reader, action, name, _STALE, caller)
                self.mistakes[reader].edit = _passing(path, reader) if len(stale) == 1 else None

    def raised(self, call: Call, error: BaseException) -> None:
        self._calling.pop(call, None)

    def returned(self, call: Call, value: Any) -> None:
        if call.frame.f_code.co_name == "<genexpr>" and value is not None:
            self.after(call)
        self._calling.pop(call, None)
        self._tracing.pop(call, None)
        self._loop_bodies.discard(call)

    def _report(
        self, statement: Statement, action: str, name: str, advice: str, *callers: Statement
    ) -> None:
        what = f"Line {statement.line} {action}. That Python ran only while JAX traced {name}. "
        if callers:
            what += (
                f"The call on line {callers[0].line} reuses the trace, and does not run it again."
            )
        else:
            what += "Every iteration reuses the trace, and does not run it again."
        mistake = Mistake("traced-once", what, advice, [*callers, statement])
        self.mistakes.setdefault(statement, mistake)


def _passing(path: ast.expr, reader: Statement) -> Edit | None:
    """Return an edit that makes a global an argument, if the top level makes every call."""
    source, name = reader.source, ast.unparse(path)
    function = source.function_of(path)
    if not isinstance(function, ast.FunctionDef) or not name.isidentifier():
        return None
    parameters = function.args
    is_plain = parameters.args and not (parameters.defaults or parameters.vararg)
    mentions = [x for x in source.parent if isinstance(x, ast.Name) and x.id == function.name]
    calls = [x for x in map(source.parent.get, mentions) if isinstance(x, ast.Call)]
    calls = [x for x in calls if x.func in mentions and len(x.args) == len(parameters.args)]
    if not is_plain or len(calls) < len(mentions) or not function.decorator_list:
        return None
    if any(source.function_of(x) is not source.module for x in [function, *calls]):
        return None

    def make(editor: Editor) -> None:
        for last in parameters.args[-1], *(x.args[-1] for x in calls):
            editor.wrap(last, lambda text: f"{text}, {name}")

    change = f"pass `{name}` to `{function.name}` as an argument"
    return Edit("use the current value at every call", change, source, make)


def _is_certain(node: ast.Call, call: Call) -> bool:
    """Whether the call is sure to be made, once, before the watcher next hears of this frame."""
    for outer in call.statement.source.outward(node):
        if isinstance(outer, ast.IfExp | ast.BoolOp | ast.For):
            return False
        if isinstance(outer, ast.Lambda):
            return False
        if isinstance(outer, ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp):
            first, *others = outer.generators
            is_simple = not others and not first.ifs and outer.lineno == outer.end_lineno
            return call.is_expression and is_simple and node not in ast.walk(first)
        if outer is call.statement.node:
            break
    return not call.is_expression


def _is_loop_body(call: Call) -> bool:
    frame = call.frame.f_back
    while frame and call.caller and frame is not call.caller.frame:
        if frame.f_globals.get("__name__") == "jax._src.lax.control_flow.loops":
            return True
        frame = frame.f_back
    return False


def _is_outer(name: str, call: Call, outer: Mapping[str, Any]) -> bool:
    if name == "self":  # the method's object may be outer under another name
        return any(value is call.scope.get(name) for value in outer.values() if value is not None)
    code: CodeType = call.frame.f_code
    is_local = name in code.co_varnames + code.co_cellvars
    is_mentioned = name in code.co_names + code.co_freevars and not is_local
    return is_mentioned and name in outer and call.scope.get(name) is outer[name]


def _actions(call: Call, outer: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield each thing that the statement does outside JAX, with advice."""
    statement = call.statement
    if _counts_traces(statement):
        return
    changed: list[ast.expr] = []
    if isinstance(statement.node, ast.AugAssign):
        changed.append(statement.node.target)
    for node in statement.calls:
        if isinstance(node.func, ast.Attribute) and _is_outer(root_name(node.func), call, outer):
            owner = getattr(call.peek(node.func), "__self__", call.peek(node.func.value))
            if isinstance(owner, _GENERATORS) and called_name(node) != "seed":
                yield f"draws random numbers with {quoted(node.func)}", _RANDOM
            elif called_name(node) in APPENDS:
                changed.append(node.func.value)
    if not isinstance(statement.source.parent[statement.node], ast.If):  # that may fill a cache
        changed += [target for target, _ in statement.bindings]
    for target in changed:
        if _is_outer(root_name(target), call, outer):
            yield f"changes {quoted(target)}", _EFFECT


def _counts_traces(statement: Statement) -> bool:
    return any(word in statement.text.lower() for word in ("trac", "compil"))


def _constant(value: Any) -> Any:
    """Return something to compare a captured number or array by, or else UNKNOWN."""
    if isinstance(value, int | float | str | np.number):
        return repr(value)
    if isinstance(value, np.ndarray):
        return fingerprint(value)
    is_concrete = is_jax_array(value) and not is_instance(value, "jax.core", "Tracer")
    if is_concrete and not (is_key(value) or value.is_deleted() or value.size > 100 * MAX_ELEMENTS):
        return fingerprint(np.asarray(value))
    return UNKNOWN
