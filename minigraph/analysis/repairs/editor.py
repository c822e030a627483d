"""Editing Python source as a person would: a few lines change, and comments and layout stay.

An edit either wraps the text of an expression, or changes a block's list of lines. Nothing is
written out until the end, so every edit can speak of the nodes of the original syntax tree.
"""

import ast
import copy
import keyword
import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, count, groupby
from typing import Any, NamedTuple

from minigraph.engine.graph.traversal import reachable

FUNCTIONS = (ast.FunctionDef, ast.Lambda)
_DEFERRED = (*FUNCTIONS, ast.ListComp, ast.DictComp, ast.SetComp, ast.GeneratorExp, ast.IfExp)


class CannotEdit(Exception):
    """This repair does not fit this program."""


class Line(NamedTuple):
    """One statement of an edited block."""

    node: Any  # a statement, an expression that was taken out of one, or None for new text
    prefix: str = ""  # the new text, or what goes before the node's
    waits_for: str = ""  # the argument of a control_dependencies block around it
    lead: tuple[str, ...] = ()  # the blank lines and comments above it


class Editor:
    def __init__(self, text: str, module: ast.Module) -> None:
        self.original, self.module = text, module
        self.parent = {
            child: node for node in ast.walk(module) for child in ast.iter_child_nodes(node)
        }
        imports = re.findall(r"import tensorflow[\w.]* as (\w+)", text)
        self.tf = imports[0] if imports else "tensorflow" if "import tensorflow\n" in text else "tf"
        self._rows = text.split("\n")
        self._row_starts = [0, *accumulate(len(row) + 1 for row in self._rows)]
        self._wrappers: dict[ast.AST, tuple[Callable[[str], str], ...]] = {}
        self._names: dict[ast.AST, str] = {}  # given here, to expressions
        self._hoisted: set[ast.AST] = set()
        self._blocks: dict[ast.stmt, list[Line]] = {}  # by their first statements

    def fork(self) -> "Editor":
        other = copy.copy(self)
        other._wrappers, other._names = self._wrappers.copy(), self._names.copy()
        other._hoisted, other._blocks = (
            self._hoisted.copy(),
            {k: v.copy() for k, v in self._blocks.items()},
        )
        return other

    # Looking

    def outward(self, node: ast.AST) -> Iterator[ast.AST]:
        while node is not self.module:
            yield node
            node = self.parent[node]

    def function_of(self, node: ast.AST) -> ast.AST:
        return next(
            (x for x in self.outward(self.parent[node]) if isinstance(x, FUNCTIONS)), self.module
        )

    def holder(self, node: ast.AST) -> Any:
        """The node of the line that this one is now on."""
        return next(x for x in self.outward(node) if x in self._hoisted or isinstance(x, ast.stmt))

    def is_whole_line(self, expression: ast.AST) -> bool:
        statement = self.parent[expression]
        return expression in self._hoisted or isinstance(statement, ast.Assign | ast.Expr)

    def new_name(self, wish: str) -> str:
        wish = re.sub(r"\W+", "_", wish.rpartition(".")[2]).strip("_") or "value"
        used = (
            getattr(x, field, "") for x in self.parent for field in ("id", "arg", "name", "asname")
        )
        taken = {*used, *self._names.values(), *keyword.kwlist}
        return next(
            x for x in (f"{wish}_{n}" if n > 1 else wish for n in count(1)) if x not in taken
        )

    # Editing

    def wrap(self, node: ast.AST, wrapper: Callable[[str], str]) -> None:
        self._wrappers[node] = (*self._wrappers.get(node, ()), wrapper)

    def name(self, expression: ast.AST, wish: str) -> str:
        """What the expression is called. If it has no name, it gets one, and a line to itself."""
        statement = self.parent[expression]
        if expression in self._names:
            return self._names[expression]
        if isinstance(statement, ast.Assign) and expression is statement.value:
            return ast.unparse(statement.targets[0])
        name = self._names[expression] = self.new_name(wish)
        if isinstance(statement, ast.Expr):
            self.change(statement, prefix=f"{name} = ")
            return name
        holder = self.holder(expression)
        between = [x for x in self.outward(expression) if holder in self.outward(x)]
        if any(isinstance(x, (*_DEFERRED, ast.While)) for x in between):
            raise CannotEdit
        lines, at = self.place(holder)
        self._insert(lines, at, Line(expression, f"{name} = ", lines[at].waits_for))
        self._hoisted.add(expression)
        return name

    def change(self, node: ast.AST, **changes: Any) -> None:
        lines, at = self.place(node)
        lines[at] = lines[at]._replace(**changes)

    def insert(self, anchor: ast.AST, text: str, after: bool = False) -> None:
        lines, at = self.place(anchor)
        if after:
            lines.insert(at + 1, Line(None, text))
        else:
            self._insert(lines, at, Line(None, text))

    def remove(self, node: ast.AST) -> Line:
        lines, at = self.place(node)
        line = lines.pop(at)
        blanks = tuple(row for row in line.lead if not row.strip())
        if at < len(lines) and not lines[at].lead:
            lines[at] = lines[at]._replace(lead=blanks)
        return line._replace(lead=line.lead[len(blanks) :])

    def move_into(self, node: ast.AST, function: ast.FunctionDef) -> None:
        lines, _ = self.place(function.body[0], as_it_was=True)
        lines.insert(ast.get_docstring(function) is not None, self.remove(node))

    def put_in_order(self, first: ast.AST, then: ast.AST) -> None:
        """If `then` stands above `first`, move it down, with the lines that use what it defines."""
        above = {id(lines): at for lines, at in self._places_outward(first)}
        lines, start = next(
            ((x, at) for x, at in self._places_outward(then) if id(x) in above), ([], 0)
        )
        if not lines:
            raise CannotEdit
        end = above[id(lines)]
        if end <= start:
            return
        names = {at: _names_in(self._written(lines[at], "")) for at in range(start, end + 1)}
        moved = sorted(
            reachable(
                [start], lambda at: [x for x in names if x > at and _depends(names[x], names[at])]
            )
        )
        if end in moved or any(
            name.endswith((".run", ".eval")) for at in moved for name in names[at][0]
        ):
            raise CannotEdit
        anchor = lines[end].node
        for line in [self.remove(lines[at].node) for at in reversed(moved)]:
            lines.insert(self.place(anchor)[1] + 1, line)

    def place(self, node: ast.AST, as_it_was: bool = False) -> tuple[list[Line], int]:
        """The block that the node's line is in, and where."""
        holder = self.holder(node)
        statement = next(x for x in self.outward(node) if isinstance(x, ast.stmt))
        body = next(x for x in _bodies(self.parent[statement]) if statement in x)
        if body[0] not in self._blocks:
            self._blocks[body[0]] = self._lines_of(body)
        if as_it_was:
            return self._blocks[body[0]], 0
        for lines in self._blocks.values():
            for at, line in enumerate(lines):
                if line.node is holder:
                    return lines, at
        raise CannotEdit

    def _places_outward(self, node: ast.AST) -> Iterator[tuple[list[Line], int]]:
        yield self.place(node)
        statements = [x for x in self.outward(node) if isinstance(x, ast.stmt)]
        for statement in statements[1:]:
            if isinstance(statement, ast.FunctionDef | ast.ClassDef):
                return
            yield self.place(statement)

    def _insert(self, lines: list[Line], at: int, line: Line) -> None:
        lines[at : at + 1] = line._replace(lead=lines[at].lead), lines[at]._replace(lead=())

    def _lines_of(self, body: list[ast.stmt]) -> list[Line]:
        lines, free = [], _first_row(body[0])
        for statement in body:
            row = _first_row(statement)
            if row < free or self._rows[row][: statement.col_offset].strip():
                raise CannotEdit  # it shares its line, as after a semicolon
            lines.append(Line(statement, lead=tuple(self._rows[free:row])))
            free = statement.end_lineno or 0
        return lines

    # Writing out

    def result(self) -> str:
        text = self.text(self.module)
        try:
            ast.parse(text)
        except SyntaxError:
            raise CannotEdit from None
        return text

    def text(self, node: Any) -> str:
        start, end = self._span(node)
        pieces: list[str] = []
        for (left, right), new in sorted(self._changes_in(node)):
            pieces += self.original[start:left], new
            start = right
        text = "".join(pieces) + self.original[start:end]
        for wrapper in self._wrappers.get(node, ()):
            text = wrapper(text)
        return text

    def _changes_in(self, node: ast.AST) -> Iterator[tuple[tuple[int, int], str]]:
        edited = {
            x
            for part in (*self._wrappers, *self._hoisted, *self._blocks)
            for x in self.outward(part)
        }
        blocks = [body for body in _bodies(node) if body[0] in self._blocks]
        for body in blocks:
            span = self._row_starts[_first_row(body[0])], self._span(body[-1])[1]
            yield span, self._block(self._blocks[body[0]], self._margin(body[0]))
        for child in ast.iter_child_nodes(node):
            if child not in edited or any(child in body for body in blocks):
                continue
            if isinstance(child, ast.expr | ast.stmt):
                yield (
                    self._span(child),
                    self._names[child] if child in self._hoisted else self.text(child),
                )
            else:
                yield from self._changes_in(child)

    def _block(self, lines: Sequence[Line], margin: str) -> str:
        rows = []
        step = re.search(r":\n+([ \t]+)\S", self.original)
        inner = margin + (
            "\t" if step and "\t" in step[1] else "  " if step and step[1] == "  " else "    "
        )
        for waits_for, group in groupby(lines, lambda line: line.waits_for):
            for number, line in enumerate(group):
                is_inside = waits_for and number
                rows += [
                    row.strip() and (inner if is_inside else margin) + row.strip()
                    for row in line.lead
                ]
                if waits_for and not number:
                    rows.append(f"{margin}with {self.tf}.control_dependencies({waits_for}):")
                rows.append(self._written(line, inner if waits_for else margin))
        return "\n".join(rows) or f"{margin}pass"

    def _written(self, line: Line, margin: str) -> str:
        if line.node is None:
            return textwrap.indent(line.prefix, margin)
        text, own = self.text(line.node), self._margin(line.node)
        if isinstance(line.node, ast.BinOp | ast.Compare) and "\n" in text:
            text = f"({text})"
        first, *rest = (line.prefix + text).split("\n")
        if own != margin:
            rest = [row and margin + row.removeprefix(own) for row in rest]
        return "\n".join([margin + first, *rest])

    def _margin(self, node: ast.AST) -> str:
        row = self._rows[_first_row(node)]
        return row[: len(row) - len(row.lstrip())]

    def _span(self, node: Any) -> tuple[int, int]:
        """A statement reaches to the end of its last line, comment and all."""
        if node is self.module:
            return 0, len(self.original)
        if isinstance(node, ast.stmt) and self._rows[node.lineno - 1][
            : node.col_offset
        ].isspace() == bool(node.col_offset):
            start = self._row_starts[_first_row(node)] + node.col_offset
            return start, self._row_starts[node.end_lineno or 0] - 1
        return self._offset(node.lineno, node.col_offset), self._offset(
            node.end_lineno, node.end_col_offset
        )

    def _offset(self, row: int, utf8_column: int) -> int:
        return self._row_starts[row - 1] + len(self._rows[row - 1].encode()[:utf8_column].decode())


def _bodies(node: ast.AST) -> list[list[ast.stmt]]:
    fields = (value for _, value in ast.iter_fields(node) if isinstance(value, list))
    return [field for field in fields if field and isinstance(field[0], ast.stmt)]


def _first_row(node: Any) -> int:
    return int(min(x.lineno for x in [node, *getattr(node, "decorator_list", [])]) - 1)


def _names_in(statement: str) -> tuple[set[str], set[str]]:
    """Those that it uses, and those that it defines."""
    used: set[str] = set()
    defined: set[str] = set()
    for node in ast.walk(ast.parse(statement)):
        if isinstance(node, ast.Name | ast.Attribute):
            (defined if isinstance(node.ctx, ast.Store) else used).add(ast.unparse(node))
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            defined.add(node.name)
    return used, defined


def _depends(later: tuple[set[str], set[str]], earlier: tuple[set[str], set[str]]) -> bool:
    return bool(earlier[1] & (later[0] | later[1]) or earlier[0] & later[1])
