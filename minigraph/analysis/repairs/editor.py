"""Editing Python source as a person would: a few lines change, and comments and layout stay.

An edit either wraps the text of an expression, or changes a block's list of lines. Nothing is
written out until the end, so every edit can refer to the nodes of the original syntax tree.

To hoist an expression is to move it out of its statement, to a line of its own.
"""

import ast
import copy
import io
import keyword
import re
import sys
import textwrap
import tokenize
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, count, groupby, pairwise
from typing import Any, NamedTuple

from minigraph.analysis.repairs.syntax import Syntax, blocks_of, undefined_names
from minigraph.engine.graph.traversal import reachable

_END_OF_LINE = re.compile(r"[ \t;]*(#.*)?$", re.MULTILINE)


class CannotEdit(Exception):
    """Raised when a repair does not fit the program."""


class Line(NamedTuple):
    """One statement of an edited block."""

    node: Any  # a statement, an expression that was taken out of one, or None for new text
    prefix: str = ""  # the new text, or what goes before the node's text
    waits_for: str = ""  # the argument of a control_dependencies block around it
    lead: tuple[str, ...] = ()  # the blank lines and comments above it


class Editor(Syntax):
    """The edits that have been made to one script or cell."""

    def __init__(self, text: str, module: ast.Module) -> None:
        super().__init__(module)
        self.original = text
        short_indent = re.search(r"(?m)^\S.*:\n+(\t|  (?=\S))", text)
        self.indent = short_indent[1] if short_indent else "    "  # one level, as the user types it
        self._rows = text.split("\n")
        self._row_starts = [0, *accumulate(len(row) + 1 for row in self._rows)]
        self._wrappers: dict[ast.AST, tuple[Callable[[str], str], ...]] = {}
        self._names: dict[ast.AST, str] = {}  # the names that edits gave to expressions
        self._new_names: set[str] = set()
        self._hoisted: set[ast.AST] = set()  # the expressions that got a line of their own
        self._blocks: dict[ast.stmt, list[Line]] = {}  # each under its first statement

    def fork(self) -> "Editor":
        """Return a copy, so that more edits can be tried without changing this editor."""
        other = copy.copy(self)
        other._wrappers, other._names = self._wrappers.copy(), self._names.copy()
        other._new_names, other._hoisted = self._new_names.copy(), self._hoisted.copy()
        other._blocks = {first: lines.copy() for first, lines in self._blocks.items()}
        return other

    def holder(self, node: ast.AST) -> Any:
        """Return the statement, or the hoisted expression, on whose line the node now is."""
        return next(x for x in self.outward(node) if x in self._hoisted or isinstance(x, ast.stmt))

    # Editing

    @cached_property
    def tf(self) -> str:
        """The name to write for the `tf` module. An import is added if the code has no name."""
        if self.tf_name:
            return self.tf_name
        name = self.new_name("tf")
        if name in _known_elsewhere() and "tensorflow" not in self.original:
            return name
        first = next(x for x in self.module.body if not _must_come_first(x))
        if "tensorflow" in self.original:
            self.insert(first, f"import tensorflow as {name}")
        else:
            self.insert(first, f"from minigraph import tf as {name}".removesuffix(" as tf"))
        return name

    def imported(self, module: str) -> str:
        """Add an import of the module, unless an earlier edit has, and return its name."""
        if module not in self._new_names:
            if self.new_name(module) != module:
                raise CannotEdit
            first = next(x for x in self.module.body if not _must_come_first(x))
            self.insert(first, f"import {module}")
        return module

    def new_name(self, wish: str) -> str:
        """Return a name like `wish` that neither the code nor an earlier edit uses."""
        wish = re.sub(r"\W+", "_", wish.rpartition(".")[2]).strip("_")
        wish = wish if wish.isidentifier() else "value"
        fields = ("id", "arg", "name", "asname")
        used = {getattr(node, field, "") for node in self.parent for field in fields}
        taken = {*used, *self._new_names, *keyword.kwlist}
        name = next(x for n in count(1) if (x := f"{wish}_{n}" if n > 1 else wish) not in taken)
        self._new_names.add(name)
        return name

    def wrap(self, node: ast.AST, wrapper: Callable[[str], str]) -> None:
        """Register `wrapper`, which turns the node's text into its new text."""
        self._wrappers[node] = (*self._wrappers.get(node, ()), wrapper)

    def replace(self, node: ast.AST, text: str) -> None:
        self.wrap(node, lambda _: text)

    def name(self, expression: ast.AST, wish: str) -> str:
        """Return a name that keeps the expression's value. A new one gets a line of its own."""
        statement = self.parent[expression]
        if expression in self._names:
            return self._names[expression]
        if isinstance(statement, ast.Assign) and self._keeps_its_value(statement):
            return ast.unparse(statement.targets[0])
        name = self._names[expression] = self.new_name(wish)
        if isinstance(statement, ast.Expr):
            self.change(statement, prefix=f"{name} = ")
            return name
        if not self.is_evaluated_once(expression):
            raise CannotEdit
        lines, at = self.place(expression)
        self._insert(lines, at, Line(expression, f"{name} = ", lines[at].waits_for))
        self._hoisted.add(expression)
        return name

    def _keeps_its_value(self, assignment: ast.Assign) -> bool:
        """Whether the assignment binds one name, which no later line binds again."""
        target = assignment.targets[0]
        bindings = self.bindings_of(ast.unparse(target), self.function_of(assignment))
        return [x for x in bindings if x.lineno >= target.lineno] == [target]

    def change(self, node: ast.AST, **changes: Any) -> None:
        """Set fields of the `Line` that the node is on."""
        lines, at = self.place(node)
        lines[at] = lines[at]._replace(**changes)

    def insert(self, anchor: ast.AST, text: str, after: bool = False) -> None:
        """Add a line before the anchor's line, or after it."""
        lines, at = self.place(anchor)
        if after:
            lines.insert(at + 1, Line(None, text))
        else:
            self._insert(lines, at, Line(None, text))

    def remove(self, node: ast.AST) -> Line:
        """Take out the node's line, and return it with its comments."""
        lines, at = self.place(node)
        line = lines.pop(at)
        blanks = tuple(row for row in line.lead if not row.strip())
        if at < len(lines) and not lines[at].lead:
            lines[at] = lines[at]._replace(lead=blanks)
        return line._replace(lead=tuple(row for row in line.lead if row.strip()))

    def move_into(self, node: ast.AST, function: ast.FunctionDef) -> None:
        """Make the node's line the first line of the function."""
        lines = self._lines(function.body)
        lines.insert(1 if ast.get_docstring(function) else 0, self.remove(node))

    def move_before(self, node: ast.AST, anchor: ast.AST) -> None:
        line = self.remove(node)
        lines, at = self.place(anchor)
        lines.insert(at, line)

    def put_in_order(self, first: ast.AST, then: ast.AST) -> list[ast.AST]:
        """Move `then` below `first` with the lines that depend on it, and return what moved."""
        above = {id(lines): at for lines, at in self._places_outward(first)}
        shared = [(lines, at) for lines, at in self._places_outward(then) if id(lines) in above]
        if not shared:
            raise CannotEdit
        lines, start = shared[0]
        end = above[id(lines)]
        if end <= start:
            return []
        names = {
            at: self.names_in(ast.parse(self._written(lines[at], "")))
            for at in range(start, end + 1)
        }
        moved = reachable(
            [start], lambda at: [x for x in names if x > at and names[x].conflict_with(names[at])]
        )
        nodes, anchor = [lines[at].node for at in sorted(moved)], lines[end].node
        if end in moved or None in [*nodes, anchor]:
            raise CannotEdit
        for line in [self.remove(node) for node in reversed(nodes)]:
            lines.insert(self.place(anchor)[1] + 1, line)
        return nodes

    def place(self, node: ast.AST) -> tuple[list[Line], int]:
        """Return the block that the node's line is now in, and the line's index there."""
        holder = self.holder(node)
        self._lines(self.block_of(next(x for x in self.outward(node) if isinstance(x, ast.stmt))))
        for lines in self._blocks.values():
            for at, line in enumerate(lines):
                if line.node is holder:
                    return lines, at
        raise CannotEdit

    def _places_outward(self, node: ast.AST) -> list[tuple[list[Line], int]]:
        return [self.place(x) for x in [node, *self.statements_around(node)[1:]]]

    def _insert(self, lines: list[Line], at: int, line: Line) -> None:
        lines[at : at + 1] = line._replace(lead=lines[at].lead), lines[at]._replace(lead=())

    def _lines(self, block: list[ast.stmt]) -> list[Line]:
        """Return the list of lines that edits of this block work on."""
        if block[0] not in self._blocks:
            lines, free = [], _first_row(block[0])
            if len(self._margin(block[0])) != block[0].col_offset:
                raise CannotEdit  # the block shares its line with an `if` or a `def`
            for statement in block:
                lines.append(Line(statement, lead=tuple(self._rows[free : _first_row(statement)])))
                free = statement.end_lineno or 0
            self._blocks[block[0]] = lines
        return self._blocks[block[0]]

    # Writing out

    def result(self) -> str:
        """Return the edited text. It must parse, and use no name outside that name's scope."""
        if any(line.waits_for for lines in self._blocks.values() for line in lines):
            _ = self.tf  # an import has to be added before any block is written
        text = self.text(self.module)
        try:
            undefined = undefined_names(text)
        except SyntaxError:
            raise CannotEdit from None
        if undefined - undefined_names(self.original) - _known_elsewhere():
            raise CannotEdit
        return text

    def text(self, node: Any) -> str:
        """Return the node's text with the edits made so far."""
        start, end = self._span(node)
        pieces: list[str] = []
        for (left, right), new in sorted(self._changes_in(node)):
            pieces += self.original[start:left], new
            start = right
        text = "".join(pieces) + self.original[start:end]
        for wrapper in self._wrappers.get(node, ()):
            text = wrapper(text)
        return text

    def spelling(self, expression: ast.AST) -> str:
        """Return the text that now stands in the expression's place: its own, or its new name."""
        return self._names[expression] if expression in self._hoisted else self.text(expression)

    def _changes_in(self, node: ast.AST) -> Iterator[tuple[tuple[int, int], str]]:
        parts = (*self._wrappers, *self._hoisted, *self._blocks)
        edited = {x for part in parts for x in self.outward(part)}
        blocks = [block for block in blocks_of(node) if block[0] in self._blocks]
        for block in blocks:
            span = self._row_starts[_first_row(block[0])], self._span(block[-1])[1]
            yield span, self._block(self._blocks[block[0]], self._margin(block[0]))
        for child in ast.iter_child_nodes(node):
            if child not in edited or any(child in block for block in blocks):
                continue
            if isinstance(child, ast.expr | ast.stmt | ast.arg):
                yield self._span(child), self.spelling(child)
            else:
                yield from self._changes_in(child)

    def _block(self, lines: Sequence[Line], margin: str) -> str:
        rows: list[str] = []
        inner = margin + self.indent
        for waits_for, group in groupby(lines, lambda line: line.waits_for):
            for number, (above, line) in enumerate(pairwise([Line(None), *group])):
                if _share_a_row(above.node, line.node):
                    rows[-1] += f"; {self._written(line, inner if waits_for else margin).lstrip()}"
                    continue
                lead_margin = inner if waits_for and number else margin
                rows += [row.strip() and lead_margin + row.strip() for row in line.lead]
                if waits_for and not number:
                    rows.append(f"{margin}with {self.tf}.control_dependencies({waits_for}):")
                rows.append(self._written(line, inner if waits_for else margin))
        return "\n".join(rows) or f"{margin}pass"

    def _written(self, line: Line, margin: str) -> str:
        if line.node is None:
            return _with_margin(line.prefix, "", margin)
        text = self.text(line.node)
        if line.node in self._hoisted and "\n" in text and not isinstance(line.node, ast.Call):
            text = f"({text})"  # it may have relied on the brackets that it stood in
        return _with_margin(line.prefix + text, self._margin(line.node), margin)

    def _margin(self, node: ast.AST) -> str:
        row = self._rows[_first_row(node)]
        return row.removesuffix(row.lstrip())

    def _span(self, node: Any) -> tuple[int, int]:
        """Return where the node's text starts and ends. A statement includes its last comment."""
        if node is self.module:
            return 0, len(self.original)
        start = self._offset(node.lineno, node.col_offset)
        end = self._offset(node.end_lineno, node.end_col_offset)
        if getattr(node, "decorator_list", None):
            start = self._row_starts[_first_row(node)] + node.col_offset
        if isinstance(node, ast.stmt) and (rest := _END_OF_LINE.match(self.original, end)):
            end = rest.end()
        return start, end

    def _offset(self, row: int, utf8_column: int) -> int:
        return self._row_starts[row - 1] + len(self._rows[row - 1].encode()[:utf8_column].decode())


def _known_elsewhere() -> set[str]:
    """Return {"tf"} if another cell of the notebook has imported it, and else an empty set."""
    module = getattr(sys.modules["__main__"], "tf", None)
    return {"tf"} if getattr(module, "__name__", "") == "minigraph.tf" else set()


def _with_margin(code: str, old: str, new: str) -> str:
    """Indent code whose first row has no margin. The rows inside a string stay as they are."""
    first, *rest = code.split("\n")
    tokens = tokenize.generate_tokens(io.StringIO(old + code).readline) if rest else ()
    in_string = {row for token in tokens for row in range(token.start[0], token.end[0])}
    rest = [
        row if number in in_string or old == new else textwrap.indent(row.removeprefix(old), new)
        for number, row in enumerate(rest, 1)
    ]
    return "\n".join([new + first, *rest])


def _share_a_row(first: Any, second: Any) -> bool:
    """Whether the user wrote these two statements on one line, in this order."""
    are_statements = isinstance(first, ast.stmt) and isinstance(second, ast.stmt)
    is_one_row = are_statements and first.end_lineno == second.lineno
    return is_one_row and bool(first.col_offset < second.col_offset)


def _first_row(node: Any) -> int:
    return int(min(x.lineno for x in [node, *getattr(node, "decorator_list", [])]) - 1)


def _must_come_first(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(value=ast.Constant()) | ast.ImportFrom(module="__future__"):
            return True
    return False
