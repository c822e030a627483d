"""The statements of the user's source, and what each one reads, binds, writes and calls."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from types import CodeType
from typing import Any

from minigraph.analysis.repairs.syntax import Syntax, called_name, start_of
from minigraph.analysis.source_map import clip

PATHS = (ast.Name, ast.Attribute, ast.Subscript)
APPENDS = ("append", "appendleft")
_COMPARING_CALLS = re.compile(r"(assert_)?(allclose|isclose|close|array_equal|equal|dist)")
_WRITING_METHODS = ("fill", "sort", "put", "partition")
_NOT_CONTENTS = ("shape", "dtype", "ndim", "size", "base", "data_ptr", "clear", *APPENDS)


class Source(Syntax):
    """One script, module or cell."""

    def __init__(self, number: int, file: str, text: str) -> None:
        super().__init__(ast.parse(text))
        self.number = number  # among the sources of one program
        self.file, self.text, self.lines = file, text, text.split("\n")
        nodes = sorted((x for x in self.parent if isinstance(x, ast.stmt)), key=start_of)
        self.statements = {node: Statement(node, self) for node in nodes}
        self._on_line: dict[int, list[Statement]] = {}
        for statement in self.statements.values():
            for line in range(statement.line, statement.last_line + 1):
                self._on_line.setdefault(line, []).append(statement)
        for together in self._on_line.values():
            for statement in together:
                statement.shares_a_line |= len(together) > 1

    def statements_of(self, code: CodeType) -> "list[Statement | None]":
        """Return the statement that each instruction of the code belongs to."""
        table: list[Statement | None] = []
        for line, _, column, _ in code.co_positions():
            candidates = self._on_line.get(line or 0, [])
            started = [x for x in candidates if start_of(x.node) <= (line or 0, column or 0)]
            table.append(started[-1] if started else None)
        return table


class Statement:
    """A simple statement, or the header of a compound one such as `for` or `if`."""

    def __init__(self, node: ast.stmt, source: Source) -> None:
        self.node, self.source, self.line = node, source, node.lineno
        self.text = source.lines[self.line - 1].strip()
        self.count = 0  # how often it has begun
        self.shares_a_line = False
        self._parts: list[Any] = [
            part.context_expr if isinstance(part, ast.withitem) else part
            for part in ast.iter_child_nodes(node)
            if isinstance(part, ast.expr | ast.withitem)
        ]
        self.last_line: int = max([self.line, *(part.end_lineno for part in self._parts)])

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return [node for part in self._parts for node in ast.walk(part)]

    @cached_property
    def calls(self) -> list[ast.Call]:
        return [node for node in self.nodes if isinstance(node, ast.Call)]

    @cached_property
    def called(self) -> set[str]:
        return set(map(called_name, self.calls))

    @cached_property
    def paths(self) -> list[ast.expr]:
        """Every name, attribute and item that the statement mentions, outermost first."""
        return [node for node in self.nodes if isinstance(node, PATHS)]

    @cached_property
    def uses(self) -> dict[str, list[ast.expr]]:
        """The names and attributes whose contents the statement uses, by their last name."""
        uses: dict[str, list[ast.expr]] = {}
        for node in self.paths:
            if not isinstance(node, ast.Subscript) and self._uses_contents(node):
                uses.setdefault(last_name(node), []).append(node)
        return uses

    def _uses_contents(self, node: Any) -> bool:
        match self.source.parent[node]:
            case ast.Attribute(attr=name) if name in _NOT_CONTENTS:
                return False
            case ast.Compare(ops=[ast.Is() | ast.IsNot()]) | ast.Subscript(ctx=ast.Store()):
                return False
            case ast.Call() as call if called_name(call) in ("len", "id", "shares_memory"):
                return False
        return isinstance(node.ctx, ast.Load) or isinstance(self.node, ast.AugAssign)

    @cached_property
    def bindings(self) -> list[tuple[ast.expr, ast.expr | None]]:
        """Each target that is bound, with its own expression if it has one."""
        match self.node:
            case ast.Assign(targets=targets, value=value):
                return [pair for target in targets for pair in _paired(target, value)]
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                return [(target, value)]
            case ast.For(target=target):
                return list(_paired(target, None))
        return []

    @cached_property
    def written(self) -> list[ast.expr]:
        """The expressions whose values the statement visibly writes into, if they are arrays."""
        written = [x.value for x, _ in self.bindings if isinstance(x, ast.Subscript)]
        if isinstance(self.node, ast.AugAssign):
            target = self.node.target
            written += [target, target.value] if isinstance(target, ast.Subscript) else [target]
        for call in self.calls:
            written += [word.value for word in call.keywords if word.arg == "out"]
            name = called_name(call)
            is_in_place = re.fullmatch(r"[a-z]\w*[a-z]_", name) or name in _WRITING_METHODS
            if is_in_place and isinstance(call.func, ast.Attribute):
                written.append(call.func.value)
        return written

    @cached_property
    def comparisons(self) -> list[tuple[ast.expr, ast.expr, bool]]:
        """Each pair of compared expressions, and whether the test asks how much they differ."""
        pairs = []
        is_test = isinstance(self.node, ast.If | ast.While)
        for node in self.nodes:
            match node:
                case ast.BinOp(left=left, op=ast.Sub(), right=right):
                    pairs.append((left, right, True))
                case ast.Compare(left=left, ops=[op], comparators=[right]):
                    pairs.append((left, right, is_test or not isinstance(op, ast.Eq)))
                case ast.Call(args=[left, right, *_]):
                    if _COMPARING_CALLS.fullmatch(called_name(node)):
                        pairs.append((left, right, is_test))
        return pairs

    @cached_property
    def loops(self) -> list[ast.For | ast.While]:
        """The loops around the statement in its own function, innermost first."""
        around = self.source.statements_around(self.node)[1:]
        return [node for node in around if isinstance(node, ast.For | ast.While)]


_parsed = lru_cache(maxsize=16)(Source)  # to parse a file takes longer than a small program runs


def fresh_source(number: int, file: str, text: str) -> Source:
    """Return the source for a new recording, in which no statement has run yet."""
    source = _parsed(number, file, text)
    for statement in source.statements.values():
        statement.count = 0
    return source


@lru_cache(maxsize=4096)
def last_name(node: ast.AST) -> str:
    """Return "best" for `best`, `self.best` and `self.best[0]`."""
    while isinstance(node, ast.Subscript):
        node = node.value
    return str(getattr(node, "attr", getattr(node, "id", "")))


def prefixes(node: ast.expr) -> Iterator[ast.expr]:
    """For `a.b[0]`, yield `a.b[0]`, `a.b` and `a`. For a method call, go on with its object."""
    yield node
    if isinstance(node, ast.Attribute | ast.Subscript):
        yield from prefixes(node.value)
    elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        yield from prefixes(node.func.value)


def root_name(node: ast.expr) -> str:
    *_, root = prefixes(node)
    return root.id if isinstance(root, ast.Name) else ""


def names_in(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def words_of(name: str) -> set[str]:
    """Split a name such as `best_w` or `bestW` into its words."""
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}


def quoted(node: ast.AST) -> str:
    return f"`{clip(ast.unparse(node), 60)}`"


def _paired(target: ast.expr, value: ast.expr | None) -> Iterator[tuple[ast.expr, ast.expr | None]]:
    if not isinstance(target, ast.Tuple | ast.List):
        yield target, value
        return
    values = getattr(value, "elts", [])
    for number, part in enumerate(target.elts):
        yield from _paired(part, values[number] if len(values) == len(target.elts) else None)
