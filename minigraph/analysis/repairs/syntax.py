"""Questions about a syntax tree: where a node stands, and which names a statement depends on."""

import ast
import builtins
import symtable
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from minigraph.engine.graph.traversal import reachable

FUNCTIONS = (ast.FunctionDef, ast.Lambda)
LOOPS = (ast.For, ast.While)
# The parts of these expressions may be evaluated later, many times, or not at all.
_CONDITIONAL = (
    ast.Lambda, ast.ListComp, ast.DictComp, ast.SetComp, ast.GeneratorExp, ast.IfExp, ast.BoolOp,
)  # fmt: skip
_CONTAINER_METHODS = {*dir(list), *dir(dict), *dir(set)}
_TF_MODULES = ("tensorflow", "tensorflow.compat.v1", "minigraph.tf")


class NameUse(NamedTuple):
    """The names that some code uses, and those that it binds or changes in place."""

    used: set[str]
    changed: set[str]

    def conflict_with(self, other: "NameUse") -> bool:
        """Whether the order of the two pieces of code matters."""
        return bool(self.changed & (other.used | other.changed) or self.used & other.changed)


class Syntax:
    """The syntax tree of one script or cell."""

    def __init__(self, module: ast.Module) -> None:
        self.module = module
        self.parent = {
            child: node for node in ast.walk(module) for child in ast.iter_child_nodes(node)
        }

    def outward(self, node: ast.AST) -> Iterator[ast.AST]:
        """Yield the node, its parent, and so on. The module itself is left out."""
        while node is not self.module:
            yield node
            node = self.parent[node]

    def function_of(self, node: ast.AST) -> ast.AST:
        """Return the innermost function around the node, or the module if there is none."""
        around = self.outward(self.parent[node])
        return next((x for x in around if isinstance(x, FUNCTIONS)), self.module)

    def statements_around(self, node: ast.AST) -> list[ast.stmt]:
        """Return the statements that hold the node within its function, innermost first."""
        function = self.function_of(node)
        statements = [x for x in self.outward(node) if isinstance(x, ast.stmt)]
        return [x for x in statements if self.function_of(x) is function]

    def block_of(self, statement: ast.stmt) -> list[ast.stmt]:
        return next(block for block in blocks_of(self.parent[statement]) if statement in block)

    def is_evaluated_once(self, expression: ast.AST) -> bool:
        """Whether the expression is evaluated exactly once each time that its statement runs."""
        for node in self.outward(self.parent[expression]):
            if isinstance(node, (*_CONDITIONAL, ast.While)):
                return False
            if isinstance(node, ast.stmt):
                break
        return True

    def bindings_of(self, name: str, function: ast.AST) -> list[ast.Name | ast.Attribute]:
        """Return the assignment targets in this function, or module, that bind the name."""
        return [
            node
            for node in ast.walk(function)
            if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Store)
            if ast.unparse(node) == name and self.function_of(node) is function
        ]

    @cached_property
    def tf_name(self) -> str | None:
        """The name under which this code has the `tf` module, or None if it has none."""
        imported: dict[str, str] = {}
        for node in ast.walk(self.module):
            if isinstance(node, ast.Import):
                for alias in node.names:
                    module = alias.name if alias.asname else alias.name.partition(".")[0]
                    imported[alias.asname or module] = module
            elif isinstance(node, ast.ImportFrom):
                imported |= {x.asname or x.name: f"{node.module}.{x.name}" for x in node.names}
        names = [name for name, module in imported.items() if module in _TF_MODULES]
        owners = {ast.unparse(x.value) for x in self.parent if isinstance(x, ast.Attribute)}
        if "tf" in owners - imported.keys():  # it comes from another cell, or from `%%minigraph`
            names.append("tf")
        return min(names, key=lambda name: name not in owners, default=None)

    def names_in(self, code: ast.AST) -> NameUse:
        """Return the names that the code uses and changes, also through functions that it calls."""
        own = _own_names(code)
        definitions = [x for x in self.parent if isinstance(x, ast.FunctionDef | ast.ClassDef)]

        def named_by(node: ast.AST) -> list[ast.AST]:
            last_parts = {name.rpartition(".")[2] for name in _own_names(node).used}
            return [x for x in definitions if x.name in last_parts]

        for definition in reachable(named_by(code), named_by):
            inner = _own_names(definition)
            own.used.update(inner.used)
            own.changed.update(inner.changed - {getattr(definition, "name", "")})
        return own


def _own_names(code: ast.AST) -> NameUse:
    """Return the names that the code itself mentions, without the local names of its functions."""
    names = NameUse(set(), set())
    for child in ast.iter_child_nodes(code):
        inner = _own_names(child)
        names.used.update(inner.used)
        names.changed.update(inner.changed)
    match code:
        case ast.Name(ctx=ast.Load()) | ast.Attribute(ctx=ast.Load()):
            names.used.add(ast.unparse(code))
        case ast.Name() | ast.Attribute():
            names.changed.add(ast.unparse(code))
        case ast.Subscript(value=container, ctx=ast.Store() | ast.Del()):
            names.changed.add(ast.unparse(container))
        case ast.Call(func=ast.Attribute(value=container, attr=method)) if (
            method in _CONTAINER_METHODS and isinstance(container, ast.Name | ast.Attribute)
        ):
            names.changed.add(ast.unparse(container))
        case ast.FunctionDef() | ast.Lambda():
            local = local_names(code)
            names = NameUse(names.used - local, names.changed - local)
    if isinstance(code, ast.FunctionDef | ast.ClassDef):
        names.changed.add(code.name)
    return names


def local_names(function: ast.AST) -> set[str]:
    """Return the function's parameters, and the names that it binds for itself."""
    nodes = list(ast.walk(function))
    parameters = {x.arg for x in nodes if isinstance(x, ast.arg)}
    bound = {x.id for x in nodes if isinstance(x, ast.Name) and isinstance(x.ctx, ast.Store)}
    outer = {name for x in nodes if isinstance(x, ast.Global | ast.Nonlocal) for name in x.names}
    return (parameters | bound) - outer


def undefined_names(text: str) -> set[str]:
    """Return the global names that the code uses and never binds. It may raise SyntaxError."""
    top = symtable.symtable(text, "<edit>", "exec")
    bound = {x.get_name() for x in top.get_symbols() if x.is_local()}
    tables = reachable([top], lambda table: table.get_children())
    used = {x.get_name() for table in tables for x in table.get_symbols() if x.is_global()}
    return used - bound - set(dir(builtins))


def blocks_of(node: ast.AST) -> list[list[ast.stmt]]:
    """Return the node's lists of statements, such as its body and its `else` block."""
    fields = (value for _, value in ast.iter_fields(node) if isinstance(value, list))
    return [field for field in fields if field and isinstance(field[0], ast.stmt)]


def called_name(node: Any) -> str:
    """Return "f" for a call `f(...)` or `a.b.f(...)`, and "" for any other node."""
    function = node.func if isinstance(node, ast.Call) else None
    return str(getattr(function, "attr", getattr(function, "id", "")))


def unpacked_targets(statement: ast.AST) -> list[ast.expr]:
    """Return the `a` and `b` of a statement `a, b = ...`, and nothing for any other statement."""
    match statement:
        case ast.Assign(targets=[ast.Tuple(elts=targets) | ast.List(elts=targets)]):
            return targets
    return []


def start_of(statement: ast.stmt) -> tuple[int, int]:
    """Return the line and the column at which the statement begins."""
    return statement.lineno, statement.col_offset
