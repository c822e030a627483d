"""Python 2's `/`, which rounds down between integers.

The program's text keeps its `/`. Only its syntax tree changes: `a / b` becomes `divide(a, b)`, at
the same position, so that tracebacks and findings still quote the program as it was written.
"""

import ast
import copy
from typing import Any

import numpy as np

from minigraph import tf
from minigraph.engine.graph.operators import Operand


def divide(x: Any, y: Any, in_place: bool = False) -> Any:
    """Return `x / y` as Python 2 computed it. With `in_place`, it is `x /= y`."""
    if isinstance(x, Operand) or isinstance(y, Operand):
        return tf.div(x, y)
    methods = [(x, "__div__", y), (y, "__rdiv__", x)]
    for owner, name, other in [(x, "__idiv__", y), *methods] if in_place else methods:
        if hasattr(type(owner), name):
            result = getattr(owner, name)(other)
            if result is not NotImplemented:
                return result
    rounds_down = _holds_integers(x) and _holds_integers(y)
    if not in_place:
        return x // y if rounds_down else x / y
    if rounds_down:
        x //= y
    else:
        x /= y
    return x


def numpy_divide(x: Any, y: Any) -> Any:
    """Return `np.divide(x, y)` as it was under Python 2."""
    return np.floor_divide(x, y) if _holds_integers(x) and _holds_integers(y) else np.divide(x, y)


def _holds_integers(value: Any) -> bool:
    if isinstance(value, np.ndarray | np.generic | list | tuple | range):
        return np.asarray(value).dtype.kind in "biu"
    return isinstance(value, int | tf.Dimension)


def _is_numpy_divide(node: ast.AST) -> bool:
    if not isinstance(node, ast.Call) or len(node.args) != 2 or node.keywords:
        return False
    return ast.unparse(node.func) in ("np.divide", "numpy.divide")


def with_old_division(module: ast.Module) -> ast.Module:
    """Rewrite the tree so that it divides as Python 2 did."""
    futures = [x for x in module.body if isinstance(x, ast.ImportFrom) and x.module == "__future__"]
    has_new_operator = any(alias.name == "division" for x in futures for alias in x.names)
    rewritten: ast.Module = _OldDivision(has_new_operator).visit(module)
    return ast.fix_missing_locations(rewritten)


class _OldDivision(ast.NodeTransformer):
    def __init__(self, has_new_operator: bool) -> None:
        self._has_new_operator = has_new_operator

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        return _call("numpy_divide", node.args, node) if _is_numpy_divide(node) else node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if self._has_new_operator or not isinstance(node.op, ast.Div):
            return node
        return _call("divide", [node.left, node.right], node)

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST | list[ast.stmt]:
        """Rewrite `a[i] /= b` as `a[i] = divide(a[i], b)`, with `a` and `i` evaluated once."""
        self.generic_visit(node)
        if self._has_new_operator or not isinstance(node.op, ast.Div):
            return node
        target, names = node.target, []
        statements: list[ast.stmt] = []
        for field in ("value", "slice"):
            if hasattr(target, field):
                names.append(f"<{field}>")  # no program can have a variable of this name
                store = ast.Name(names[-1], ast.Store())
                statements.append(ast.Assign([store], getattr(target, field)))
                setattr(target, field, ast.Name(names[-1], ast.Load()))
        current = copy.copy(target)
        current.ctx = ast.Load()
        quotient = _call("divide", [current, node.value, ast.Constant(True)], node)
        statements.append(ast.Assign([target], quotient))
        statements += [ast.Delete([ast.Name(name, ast.Del())]) for name in names]
        return [ast.copy_location(statement, node) for statement in statements]


def _call(function: str, arguments: list[ast.expr], position: ast.AST) -> ast.Call:
    """Return a call of a function in this module, without adding a name to the user's program."""
    callee = ast.parse(f"__import__({__name__!r}, fromlist=['']).{function}", mode="eval").body
    for node in ast.walk(callee):
        ast.copy_location(node, position)
    return ast.copy_location(ast.Call(callee, arguments, []), position)
