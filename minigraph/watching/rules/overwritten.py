"""More forms of `shared-buffer`, in which no assignment of its own puts the value away.

A swap overwrites a view that it still needs. A function writes into its argument, or hands out one
buffer again and again. A computation starts again from a value that it has changed.
"""

import ast
from collections.abc import Hashable
from typing import Any

from minigraph.analysis.repairs.syntax import called_name
from minigraph.watching.peeking import (
    arrays_in,
    fingerprint,
    is_writable,
    overlap,
    region_of,
    same_region,
)
from minigraph.watching.rule import FIRST_TIMES, Call, Edit, Mistake, Rule
from minigraph.watching.rules import intent
from minigraph.watching.rules.copies import copying
from minigraph.watching.rules.shared_buffer import ADVICE, Kept, SharedBuffers, local_to
from minigraph.watching.statements import Statement, last_name, quoted, root_name, words_of


class Overwritten(Rule):
    def __init__(self, buffers: SharedBuffers) -> None:
        super().__init__()
        self._buffers = buffers
        self._arguments: dict[Call, list[tuple[str, Kept]]] = {}
        self._seen: dict[Hashable, tuple[Any, int | None]] = {}  # an array, and its fingerprint
        self._calls: dict[Statement, int] = {}  # how many functions each statement has called
        self._changed_starts: dict[Statement, Kept] = {}

    def _report(self, what: str, statements: list[Statement], edit: Edit | None) -> None:
        mistake = Mistake("shared-buffer", what, ADVICE, statements, edit)
        self._buffers.mistakes.setdefault(statements[-1], mistake)

    def _is_back_changed(self, place: Hashable, array: Any) -> bool:
        """Whether this place has seen the same buffer before, with other contents."""
        key, now = (place, region_of(array)), fingerprint(array)
        _, before = self._seen.pop(key, (array, now))
        self._seen[key] = array, now
        if len(self._seen) > 64:
            del self._seen[next(iter(self._seen))]
        return before != now

    def before(self, call: Call) -> None:
        statement = call.statement
        match statement.node:
            case ast.Assign([ast.Tuple([ast.Subscript() as a, b])], ast.Tuple([c, d])):
                first, second = call.peek(c), call.peek(d)
                is_swap = same_region(call.peek(a), second) and same_region(call.peek(b), first)
                if is_swap and fingerprint(first) != fingerprint(second):
                    what = (
                        f"{quoted(d)} is a view, not a copy. Line {statement.line} overwrites it "
                        f"before it is stored in {quoted(b)}, so the swap loses one of its values."
                    )
                    self._report(what, [statement], copying(statement.source, (d, second)))
            case ast.Assign([ast.Attribute(value=owner, attr="data")], value):
                one, other = call.peek(owner), call.peek(value)
                is_again = self._is_back_changed((statement, id(one)), other)
                if is_again and one is not other and same_region(one, other):
                    what = (
                        f"Line {statement.line} gives {quoted(owner)} the buffer of {quoted(value)}"
                        ", not a copy. Every write since has changed both, so when the line runs "
                        "again it has nothing to update."
                    )
                    self._report(what, [statement], copying(statement.source, (value, other)))

            case ast.Assign([ast.Subscript(value=ast.Name(id=name) as new)]) if (
                statement.count == 1 and words_of(name) & {"new", "next", "nxt", "updated"}
            ):
                self._check_new_array(call, new)
            case ast.Expr(
                ast.Call(
                    ast.Attribute(copy, "load_state_dict"),
                    [ast.Call(ast.Attribute(model, "state_dict"))],
                )
            ) if ast.unparse(copy) != ast.unparse(model):
                self._check_second_model(call, copy, model)

    def _check_new_array(self, call: Call, new: ast.Name) -> None:
        """Look for `new[i] = old[i - 1]` after `new = old`."""
        statement, array = call.statement, call.peek(new)
        if not (binding := _only_binding(statement, new)):
            return
        binder, old = binding
        is_read = root_name(old) in statement.uses.keys() - {new.id}
        if is_read and same_region(call.peek(old), array):
            what = (
                f"Line {binder.line} makes `{new.id}` a second name for {quoted(old)}, not a copy. "
                f"So line {statement.line} overwrites the old values that it computes from."
            )
            self._report(what, [statement, binder], copying(binder.source, (old, array)))

    def _check_second_model(self, call: Call, copy: ast.expr, model: ast.expr) -> None:
        statement, arrays = call.statement, [arrays_in(call.peek(x)) for x in (copy, model)]
        pairs = list(zip(*arrays, strict=False))
        if pairs and all(same_region(a, b) for (_, a), (_, b) in pairs):
            what = (
                f"{quoted(copy)} and {quoted(model)} share all their buffers, so every update "
                f"changes both. Line {statement.line} loads the model into itself."
            )
            binder, value = _only_binding(statement, copy) or (statement, None)
            edit = copying(binder.source, (value, call.peek(copy))) if value else None
            self._report(what, [statement, binder], edit)

    def after(self, call: Call) -> None:
        statement = call.statement
        for target, value in statement.bindings:
            if isinstance(target, ast.Name) and isinstance(value, ast.Name | ast.Attribute):
                self._start_from(call, target, value)

    def _start_from(self, call: Call, target: ast.Name, value: ast.expr) -> None:
        """Look for `x = x0`, where `x` is written in place and `x0` never is."""
        statement, start = call.statement, call.peek(value)
        if not intent.names_a_start(last_name(value)) or not is_writable(start):
            return
        others = statement.source.statements.values()
        writers = [x for x in others if x.count and target.id in map(last_name, x.written)]
        is_updated = any(
            last_name(value) in map(last_name, x.written + [t for t, _ in x.bindings])
            for x in others
            if x.written or x.count > 1
        )
        if self._is_back_changed(statement, start) and writers and not is_updated:
            what = (
                f"Line {statement.line} starts from {quoted(value)} without copying it, and line "
                f"{writers[0].line} writes into that buffer. So the next start is from a changed "
                f"{quoted(value)}."
            )
            self._report(what, [writers[0], statement], copying(statement.source, (value, start)))

    def entered(self, call: Call) -> None:
        caller = call.caller
        if call.is_expression or not caller or not caller.is_running:
            return
        statement = caller.statement
        self._calls[statement] = self._calls.get(statement, 0) + 1
        if self._calls[statement] > FIRST_TIMES or call.frame.f_back is not caller.frame:
            return
        parameters = {id(x): name for name, x in call.frame.f_locals.items() if is_writable(x)}
        self._arguments[call] = [
            (parameters[id(value)], Kept(statement, x, value, value, x, local_to(caller, x)))
            for each in statement.calls
            if called_name(each) == call.frame.f_code.co_name
            for x in [*each.args, *(word.value for word in each.keywords)]
            if isinstance(x, ast.Name | ast.Attribute) and id(value := caller.peek(x)) in parameters
        ]

    def returned(self, call: Call, value: Any) -> None:
        arguments = self._arguments.pop(call, None)
        if arguments is None or value is None or not call.caller or not call.is_running:
            return
        for parameter, kept in arguments:
            if kept.changed():
                self._argument_changed(call, parameter, kept, value)
        statement, name = call.caller.statement, call.frame.f_code.co_name
        if any(called_name(x) == name for x in _collected_by(statement)):
            place = statement, statement.count
            are_back = [self._is_back_changed(place, array) for _, array in arrays_in(value)]
            if any(are_back):
                what = (
                    f"Line {statement.line} collects the results of `{name}`. Line "
                    f"{call.statement.line} hands out the same buffer each time, with other "
                    "contents, so all the results end up equal to the last one."
                )
                handed = getattr(call.statement.node, "value", None)
                handed = handed.value if isinstance(handed, ast.Yield) else handed
                edit = copying(call.statement.source, (handed, value)) if handed else None
                self._report(what, [call.statement, statement], edit)

    def _argument_changed(self, call: Call, parameter: str, kept: Kept, result: Any) -> None:
        source, statement = call.statement.source, kept.statement
        function = source.function_of(call.statement.node)
        targets = [ast.unparse(target) for target, _ in statement.bindings]
        is_a_command = isinstance(statement.node, ast.Expr) and "print" not in statement.called
        if ast.unparse(kept.holder) in targets or is_a_command:
            return
        if intent.writes_on_purpose(function, source.lines, parameter, kept.name):
            return
        inside = [x for x in source.statements.values() if source.function_of(x.node) is function]
        writers = [
            x
            for x in inside
            if x.count and any(overlap(call.peek(path), kept.value) for path in x.written)
        ]
        is_returned = bool(targets) and is_writable(result) and overlap(result, kept.value)
        if not writers or not (is_returned or intent.names_a_start(kept.name)):
            return
        name = call.frame.f_code.co_name
        kept.writer, kept.other = writers[0], parameter
        kept.edit = copying(statement.source, (kept.holder, kept.value))
        kept.evidence = f"The call of `{name}` looks as if it left its argument alone."
        kept.is_argument = True
        earlier = self._changed_starts.get(statement)
        is_again = earlier and earlier.value is kept.value and _tries_settings(statement)
        if is_again and intent.names_a_start(kept.name):
            what = (
                f"Line {statement.line} passes {quoted(kept.holder)} to `{name}`, and line "
                f"{kept.writer.line} writes into it. So the next call starts from a changed value."
            )
            self._report(what, [kept.writer, statement], kept.edit)
        self._changed_starts[statement] = kept
        if is_writable(result):  # a function that returns a count or a flag may be a command
            self._buffers.keep(kept)


def _tries_settings(statement: Statement) -> bool:
    """Whether the statement repeats for several values, and not for the steps of one run."""
    loops = [*statement.loops, *(x for x in statement.nodes if isinstance(x, ast.comprehension))]
    return any(not isinstance(x, ast.While) and called_name(x.iter) != "range" for x in loops)


def _only_binding(statement: Statement, target: ast.expr) -> tuple[Statement, ast.expr] | None:
    """Return the statement that binds the target and its expression, if there is just one."""
    bindings = [
        (other, value)
        for other in statement.source.statements.values()
        for name, value in other.bindings
        if value and other.count and ast.unparse(name) == ast.unparse(target)
    ]
    return bindings[0] if len(bindings) == 1 else None


def _collected_by(statement: Statement) -> list[ast.expr]:
    """Return the expressions of which the statement keeps every result, as `[f() for ...]` does."""
    collected: list[ast.expr] = []
    for node in statement.nodes:
        match node:
            case ast.ListComp(elt=item) | ast.DictComp(value=item):
                collected.append(item)
            case ast.Call(func=ast.Name(id="list" | "tuple"), args=[item]):
                collected.append(item)
    is_dropped = isinstance(statement.node, ast.Expr) and "print" not in statement.called
    return [] if is_dropped else collected
