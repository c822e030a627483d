"""`shared-buffer`: a value is put away, changes through a write in place, and is then used.

Sharing is often intended, so those three events are not enough. There must also be evidence that
the author wanted a snapshot: `_evidence_at_birth`, `_store` and `_evidence_at_use` list the kinds.
A value that is written through its own name is a handle, and is forgotten.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from minigraph.analysis.live.arrays import is_instance
from minigraph.analysis.live.walk import walk
from minigraph.analysis.repairs.syntax import called_name
from minigraph.watching import peeking
from minigraph.watching.peeking import SEQUENCES, arrays_in, fingerprint, is_writable, same_region
from minigraph.watching.rule import FIRST_TIMES, Call, Edit, Mistake, Rule
from minigraph.watching.rules import intent
from minigraph.watching.rules.copies import copying, making_each
from minigraph.watching.statements import APPENDS, Statement, last_name, quoted

ADVICE = (
    "Copy the value when you put it away: `.copy()` for a NumPy array, `.detach().clone()` for a "
    "tensor, and `copy.deepcopy` for a container or a model."
)
KEPT_FOR_A_STATEMENT = 4  # the latest ones
ALERT_STATEMENTS = 100  # after a statement first keeps a value, every statement is a suspect
MAX_OBJECTS = 1000  # that are searched for the other holder of a buffer


@dataclass(eq=False)
class Kept:
    """A value that a statement has put away, under a name or in a container."""

    statement: Statement
    holder: ast.expr  # the name, the attribute or the container
    held: Any  # the value of `holder`
    value: Any  # the same as `held`, or else the item that was put in the container
    expression: ast.expr | None
    call: Call | None = None  # whose local variable the holder is
    evidence: str = ""
    other: str = ""  # how the program reached the buffer when it was kept
    writer: Statement | None = None
    edit: Edit | None = None
    owner: Any = None  # the object whose attribute the holder is, if that is known
    is_argument: bool = False  # it was passed to a function, which wrote into it
    arrays: list[tuple[str, Any]] = field(init=False)

    def __post_init__(self) -> None:
        self.name, self.arrays = last_name(self.holder), arrays_in(self.value)
        self.contents = [fingerprint(array) for _, array in self.arrays]

    def changed(self) -> list[tuple[str, Any]]:
        pairs = zip(self.arrays, self.contents, strict=True)
        return [(path, array) for (path, array), old in pairs if fingerprint(array) != old]

    def is_named_by(self, node: ast.expr, call: Call) -> bool:
        is_in_scope = self.call in (None, call) or self.name in call.frame.f_code.co_freevars
        if last_name(node) != self.name or not is_in_scope or call.peek(node) is not self.held:
            return False
        return self.owner is None or _owner_of(node, call) is self.owner


class SharedBuffers(Rule):
    def __init__(self) -> None:
        super().__init__()
        self._by_name: dict[str, list[Kept]] = {}
        self._by_statement: dict[Statement, list[Kept]] = defaultdict(list)
        self._sharing: dict[tuple[Statement, ast.expr], str] = {}  # with the other holder's path
        self._writes: dict[Statement, set[Statement]] = defaultdict(set)  # whose values it changed
        self._storing: set[Statement] = set()  # those that have put an array in a container
        self._returned: dict[Statement, tuple[ast.expr, Any]] = {}  # what each returned last
        self._alert = 0
        self._has_skipped = False

    def always_watches(self, statement: Statement) -> bool:
        return True

    def keep(self, kept: Kept) -> None:
        if kept.statement.count <= 2:
            self._alert = ALERT_STATEMENTS
        self._by_name.setdefault(kept.name, []).append(kept)
        (siblings := self._by_statement[kept.statement]).append(kept)
        if len(siblings) > KEPT_FOR_A_STATEMENT:
            harmless = (x for x in siblings[:-1] if not (x.writer and x.evidence))
            self._forget(next(harmless, siblings[1]))

    def _forget(self, kept: Kept) -> None:
        self._by_statement[kept.statement].remove(kept)
        self._by_name[kept.name].remove(kept)
        if not self._by_name[kept.name]:
            del self._by_name[kept.name]

    def before(self, call: Call) -> None:
        if not self._by_name:
            return
        statement = call.statement
        if self._has_skipped or call.caller:
            for kept in self._newly_changed(statement):
                if self._has_skipped or not call.caller or not call.caller.is_running:
                    self._forget(kept)  # the write was not seen, so it may have been intended
                else:
                    self._blame(kept, call.caller)
        self.in_expression(call)

    def in_expression(self, call: Call) -> None:
        uses = call.statement.uses
        for name in uses.keys() & self._by_name.keys():
            for kept in list(self._by_name[name]):
                is_of_interest = kept.writer or call.statement.count <= 1
                if is_of_interest and any(kept.is_named_by(x, call) for x in uses[name]):
                    self._use(kept, call)

    def after(self, call: Call) -> None:
        statement = call.statement
        is_new = statement.count <= FIRST_TIMES
        if self._by_name and (statement.calls or statement.written):
            for kept in self._newly_changed(statement):
                self._blame(kept, call)
            self._has_skipped = not (is_new or self._alert)
            self._alert = max(0, self._alert - 1)
        for target, expression in statement.bindings:
            if not isinstance(target, ast.Subscript):
                self._bind(call, target, expression)
            elif is_new or statement in self._storing:
                self._store(call, target.value, call.peek(target), expression)
        if is_new or statement in self._storing:
            match statement.node:
                case ast.Expr(ast.Call(ast.Attribute(owner, method), [item])) if method in APPENDS:
                    if type(items := call.peek(owner)) in SEQUENCES and items:
                        self._store(call, owner, items[-1 if method == "append" else 0], item)
                case ast.AugAssign(target=owner, op=ast.Add(), value=ast.List([item])):
                    if type(items := call.peek(owner)) is list:
                        self._store(call, owner, items[-1], item)

    def returned(self, call: Call, value: Any) -> None:
        if call.is_running and call.statement.count <= FIRST_TIMES:
            match call.statement.node:
                case ast.Return(value=ast.expr() as expression) if not call.is_expression:
                    if any(isinstance(x, ast.Attribute) for x in _elements(expression)):
                        self._returned[call.statement] = expression, value
        for name in self._by_name.keys() & call.frame.f_code.co_varnames:
            for kept in [x for x in self._by_name[name] if x.call is call]:
                self._forget(kept)

    # Putting a value away

    def _bind(self, call: Call, target: ast.expr, expression: ast.expr | None) -> None:
        statement, name = call.statement, last_name(target)
        for kept in list(self._by_name.get(name, ())):
            if kept.is_named_by(target, call) or (kept.call is call and kept.value is kept.held):
                self._forget(kept)
        if statement.count > FIRST_TIMES and (statement, target) not in self._sharing:
            return
        if isinstance(statement.node, ast.For) or name in ("data", "grad"):
            return
        if isinstance(expression, ast.BinOp) and not intent.repeated_by(expression):
            return
        if not (arrays := arrays_in(value := call.peek(target))):
            return
        evidence = _evidence_at_birth(statement, target, expression, value)
        if isinstance(target, ast.Attribute) and _is_a_default(value, expression, call):
            evidence = "A default argument is made only once, so every object gets the same array."
            self._sharing[statement, target] = ast.unparse(expression or target)
        if not evidence and statement.count > FIRST_TIMES:
            del self._sharing[statement, target]
            return
        if intent.repeated_by(expression) and len(arrays) > 1 and arrays[0][1] is arrays[1][1]:
            self.keep(Kept(statement, target, value, value, expression, local_to(call, target)))
            return
        if (statement, target) not in self._sharing:
            is_worth_a_search = evidence or statement.count <= 2
            if not is_worth_a_search or not (other := _other_holder(call, target, arrays)):
                return
            self._sharing[statement, target] = other
        scope, other = local_to(call, target), self._sharing[statement, target]
        kept = Kept(statement, target, value, value, expression, scope, evidence, other)
        kept.owner = _owner_of(target, call)
        self.keep(kept)
        # A write through the new holder changes the original, too.
        original = intent.copied_by(expression)
        if is_writable(value):
            original, evidence = intent.renamed_by(expression), ""
        if original and arrays_in(held := call.peek(original)):
            scope, other = local_to(call, original), ast.unparse(target) + arrays[0][0]
            self.keep(Kept(statement, original, held, held, expression, scope, evidence, other))

    def _store(self, call: Call, holder: ast.expr, item: Any, expression: ast.expr | None) -> None:
        is_new = isinstance(expression, ast.BinOp) or called_name(expression) in ("copy", "clone")
        if is_new and is_writable(item):
            return
        statement, container = call.statement, call.peek(holder)
        if not issubclass(type(container), (*SEQUENCES, dict)) or not arrays_in(item):
            return
        self._storing.add(statement)
        new = Kept(statement, holder, container, item, expression)
        if _is_a_hook(call):
            new.evidence = "A hook stored it, to look at later."
        for old in list(self._by_statement[statement]):
            if old.held is not container or not old.writer or old.evidence:
                continue
            again = [a for _, a in old.changed() if any(same_region(a, b) for _, b in new.arrays)]
            if again and _times_in(container, old.value) > (old.value is item):
                old.evidence = "The same buffer was stored again, so the items are all the same."
                old.edit = self._copying_at_return(old, again[0])
            elif again:
                self._forget(old)  # the new item has replaced it
        self.keep(new)

    def _copying_at_return(self, kept: Kept, array: Any) -> Edit | None:
        """Copy where an object hands out its state, since `(state, next_state)` is too late."""
        if is_writable(kept.value):
            return None
        copies = [
            (node, item)
            for statement, (expression, value) in self._returned.items()
            if statement.source is kept.statement.source
            for node, item in zip(
                _elements(expression), value if type(value) is tuple else [value], strict=False
            )
            if item is array
        ]
        return copying(kept.statement.source, *copies)

    # Seeing it change

    def _newly_changed(self, statement: Statement) -> list[Kept]:
        is_suspect = statement.count <= FIRST_TIMES or self._alert
        keepers = self._by_statement if is_suspect else self._writes.get(statement, ())
        unchanged = (x for keeper in keepers for x in self._by_statement[keeper] if not x.writer)
        return [kept for kept in unchanged if kept.changed()]

    def _blame(self, kept: Kept, call: Call) -> None:
        is_repeated = bool(intent.repeated_by(kept.expression)) and kept.value is kept.held
        if _is_written_through(kept, call) != is_repeated:
            self._forget(kept)
            return
        kept.writer = call.statement
        self._writes[call.statement].add(kept.statement)
        if is_repeated and kept.expression:
            kept.evidence = "Its items are all one array, so a write to one item changes them all."
            kept.edit = making_each(kept.statement.source, kept.expression, kept.arrays[0][1])

    # Using it

    def _use(self, kept: Kept, call: Call) -> None:
        if not kept.writer:
            if any(is_instance(x, "torch.nn", "Parameter") for _, x in kept.arrays):
                self._forget(kept)  # it may be on its way to an optimizer
            return
        is_of_interest = kept.evidence or call.statement.count <= FIRST_TIMES
        is_passed_again = kept.is_argument and call.statement is kept.statement
        if kept.statement in self.mistakes or is_passed_again or not is_of_interest:
            return
        is_there = kept.value is kept.held or _times_in(kept.held, kept.value)
        if not is_there or not (changed := kept.changed()):
            return
        if not (evidence := _evidence_at_use(kept, changed, call) or kept.evidence):
            return
        holder = ast.unparse(kept.holder)
        shared = f"shares a buffer with `{kept.other}`" if kept.other else "is not a copy"
        keeps = f"puts a value in `{holder}` that {shared}"
        if kept.expression and kept.holder in ast.walk(kept.expression):
            keeps = f"makes `{kept.other}` share a buffer with `{holder}`"
        if kept.is_argument:
            keeps = f"passes `{holder}` as `{kept.other}`, which is not a copy"
        what = (
            f"Line {kept.statement.line} {keeps}. Line {kept.writer.line} writes into that buffer, "
            f"so `{holder}` has changed when line {call.statement.line} uses it. {evidence}"
        )
        statements = [kept.writer, kept.statement, call.statement]
        edit = kept.edit or _copying(kept)
        self.mistakes[kept.statement] = Mistake("shared-buffer", what, ADVICE, statements, edit)


def local_to(call: Call, holder: ast.expr) -> Call | None:
    """Return the call if the holder is one of its local variables."""
    code = call.frame.f_code
    is_local = isinstance(holder, ast.Name) and holder.id in code.co_varnames + code.co_cellvars
    return call if is_local else None


def _owner_of(holder: ast.expr, call: Call) -> Any:
    owner = call.peek(holder.value) if isinstance(holder, ast.Attribute) else None
    return None if owner is peeking.UNKNOWN else owner


def _is_a_default(value: Any, expression: ast.expr | None, call: Call) -> bool:
    """Whether the value is an array that a constructor's signature has made."""
    constructor = peeking.stored_in(type(call.scope.get("self"))).get("__init__")
    defaults = getattr(constructor, "__defaults__", None) or ()
    if not isinstance(expression, ast.Name) or not any(x is value for x in defaults):
        return False
    signature = getattr(call.statement.source.function_of(expression), "args", None)
    return any(isinstance(x, ast.Call) for x in getattr(signature, "defaults", ()))


def _evidence_at_birth(
    statement: Statement, target: ast.expr, expression: ast.expr | None, value: Any
) -> str:
    if intent.copied_by(expression) and not is_writable(value):
        return "A shallow copy makes a new container, but holds the same arrays."
    if intent.starts_a_history(statement, target, expression):
        return "It was meant to stay as the first item of the list."
    if intent.keeps_a_record(statement):
        return "It was meant to stay as it was when the record was set."
    name = last_name(target)
    is_detached = not statement.called.isdisjoint(("detach", "numpy", "state_dict"))
    is_named = intent.names_a_snapshot(name) or (is_detached and intent.names_a_start(name))
    if is_named and not intent.is_partial_view(expression):
        return "Its name says that it was meant to stay as it was."
    return ""


def _evidence_at_use(kept: Kept, changed: list[tuple[str, Any]], call: Call) -> str:
    statement = call.statement

    def is_kept(node: ast.expr) -> bool:
        return any(x in statement.uses[kept.name] for x in ast.walk(node))

    def is_its_source(node: ast.expr) -> bool:
        arrays = [] if is_kept(node) else _arrays_behind(call.peek(node))
        return any(same_region(a, b) for _, a in changed for _, b in arrays)

    is_tied = is_instance(kept.value, "torch.nn", "Parameter") and not kept.call
    is_tied &= isinstance(kept.holder, ast.Attribute)
    for left, right, asks_how_much in statement.comparisons:
        if (asks_how_much or kept.evidence) and not is_tied:
            for one, other in (left, right), (right, left):
                is_itself = is_kept(one) and same_region(call.peek(one), call.peek(other))
                if is_itself and is_its_source(other):
                    return f"So {quoted(one)} is compared with itself."
    for pairs in (x.args for x in statement.calls if called_name(x) == "zip"):
        is_paired = any(map(is_kept, pairs)) and any(is_its_source(_receiver(x)) for x in pairs)
        body = [statement.source.statements[x] for x in getattr(statement.node, "body", ())]
        if is_paired and any(x.comparisons for x in [statement, *body]):
            return "So each of its items is compared with itself."
    for destination, value in _loads(statement):
        if is_kept(value) and is_its_source(destination):
            return "So loading it back restores nothing."
    match statement.node, kept.writer and kept.writer.node, kept.statement.node:
        case ast.Assign([last], ast.Name()), ast.Assign([first], second), ast.Assign(value=saved):
            if ast.unparse(first) == ast.unparse(saved) and ast.unparse(last) == ast.unparse(
                second
            ):
                return "So the swap loses one of its two values."
        case _, _, ast.Assign(targets=[_, _, *_]) if _is_written_through(kept, call):
            if statement.written:
                return "Both names are written as if each had an array of its own."
    return ""


def _receiver(node: ast.expr) -> ast.expr:
    """Return `model` for `model.parameters()`, and any other expression as it is."""
    match node:
        case ast.Call(func=ast.Attribute(value=receiver), args=[]):
            return _receiver(receiver)
    return node


def _loads(statement: Statement) -> Iterator[tuple[ast.expr, ast.expr]]:
    """Yield each destination that the statement overwrites, and the value that it loads."""
    for call in statement.calls:
        match call:
            case ast.Call(ast.Attribute(destination, "load_state_dict" | "copy_"), [value, *_]):
                yield destination, value
            case ast.Call(args=[destination, value]) if called_name(call) == "copyto":
                yield destination, value
    for target, expression in statement.bindings:
        is_load = isinstance(target, ast.Subscript) or last_name(target) == "data"
        if is_load and isinstance(expression, ast.Name | ast.Attribute):
            yield target, expression


def _is_written_through(kept: Kept, call: Call) -> bool:
    """Whether the running statement reaches the buffer by way of the holder itself."""
    for each in call.outward():
        for path in intent.written_through(each.statement, each is not call):
            is_the_container = not is_writable(kept.held) and not peeking.is_module(kept.held)
            if kept.is_named_by(path, each) or (is_the_container and each.peek(path) is kept.held):
                return True
    return False


def _other_holder(call: Call, target: ast.expr, arrays: list[tuple[str, Any]]) -> str:
    """Return the path of another holder of one of the arrays, or "" if they are all new."""
    statement, own = call.statement, ast.unparse(target)
    if any(getattr(array, "grad_fn", None) for _, array in arrays):
        paths = [x for x in statement.paths if is_writable(call.peek(x))]  # it is no parameter
    else:
        paths = statement.paths
    values = {ast.unparse(x): call.peek(x) for x in paths}
    if any(type(x) is type(_other_holder) for x in values.values()):  # it may return a global
        values |= {name: x for name, x in call.frame.f_globals.items() if not name.startswith("_")}
    for name, value in values.items():
        if name == "self" or not (name == own or own.startswith((f"{name}.", f"{name}["))):
            for path, other in _arrays_behind(value, name):
                is_own = path == own or path.startswith((f"{own}.", f"{own}["))
                if not is_own and any(peeking.overlap(array, other) for _, array in arrays):
                    return path
    return ""


def _arrays_behind(value: Any, name: str = "") -> list[tuple[str, Any]]:
    """Return the arrays of any object, such as an optimizer or one of the user's own."""
    if (arrays := arrays_in(value, name)) or callable(value) or not peeking.stored_in(value):
        return arrays
    return list(walk(name, value, MAX_OBJECTS).arrays)


def _copying(kept: Kept) -> Edit | None:
    regions = [peeking.region_of(array) for _, array in kept.arrays]
    is_too_late = kept.value is not kept.held and len(set(regions)) < len(regions)
    if not kept.expression or is_too_late or len(getattr(kept.statement.node, "targets", ())) > 1:
        return None
    return copying(kept.statement.source, (kept.expression, kept.value))


def _is_a_hook(call: Call) -> bool:
    caller, code = call.frame.f_back, call.frame.f_code
    module = caller.f_globals.get("__name__") if caller else ""
    return (
        module == "torch.nn.modules.module" and code.co_name != "forward" and code.co_argcount > 2
    )


def _times_in(container: Any, item: Any) -> int:
    items = dict.values(container) if issubclass(type(container), dict) else container
    return sum(x is item for x in items)


def _elements(expression: ast.expr) -> list[ast.expr]:
    return expression.elts if isinstance(expression, ast.Tuple) else [expression]
