"""From an instructor's file of exercises, the source of a checker that students may read."""

import ast
from collections.abc import Iterator

from minigraph.classroom.refusal import Refusal

_BLOCKS = (ast.For, ast.While, ast.If, ast.With, ast.Try)


def redacted(source: bytes) -> str:
    """Without solutions, wrong answers, predictions, hidden trials, comments and docstrings, and
    without whatever only those needed."""
    tree = ast.parse(source)
    for call in _calls(tree, "exercise"):
        call.keywords = [x for x in call.keywords if x.arg not in ("solution", "wrong")]
        call.keywords.append(ast.keyword("solution", ast.Constant("")))
    was_needed = {statement for statement in _locals(tree) if _is_needed(*statement)}
    redactor = _Redactor(tree)
    while doomed := redactor.doomed(tree) | _unneeded(tree, was_needed):
        _remove(tree, doomed)
    keywords = [node for node in ast.walk(tree) if isinstance(node, ast.keyword)]
    if any(ast.unparse(keyword) == "hidden=True" for keyword in keywords):
        raise Refusal("a hidden trial must start with `with Trial(..., hidden=True)`")
    return ast.unparse(ast.fix_missing_locations(tree))


class _Redactor:
    def __init__(self, tree: ast.Module) -> None:
        self._helpers: set[str] = set()  # those that had only hidden trials
        self._open = {"Trial", "run", "expect", "expect_equal"}  # and the helpers that call these
        functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
        while more := {x.name for x in functions if "open" in self._judges(x)} - self._open:
            self._open |= more

    def doomed(self, tree: ast.Module) -> set[ast.AST]:
        return {node for node in ast.walk(tree) if self._is_secret(node)}

    def _is_secret(self, node: ast.AST) -> bool:
        match node:
            case ast.Expr(value=ast.Constant(value=str())):
                return True
            case ast.If(test=ast.Compare(left=ast.Name(id="__name__"))):
                return True
            case ast.FunctionDef(decorator_list=[decorator, *_]):
                return any(_calls(decorator, "prediction"))
            case ast.FunctionDef() if self._judges(node) == {"hidden"}:
                self._helpers.add(node.name)
                return True
        return isinstance(node, (*_BLOCKS, ast.Expr)) and self._judges(node) == {"hidden"}

    def _judges(self, node: ast.AST) -> set[str]:
        """Does it judge in hidden trials, in the open, in both ways or in neither?"""
        match node:
            case ast.With() if any(_is_hidden(item.context_expr) for item in node.items):
                return {"hidden"}
            case ast.Call() if _name_of(node) in self._helpers:
                return {"hidden"}
            case ast.Assert() | ast.Raise():
                return {"open"}
            case ast.Call() if _name_of(node) in self._open:
                return {"open"}
        return {way for child in ast.iter_child_nodes(node) for way in self._judges(child)}


def _is_hidden(call: ast.expr) -> bool:
    if not isinstance(call, ast.Call) or _name_of(call) != "Trial":
        return False
    values = [keyword.value for keyword in call.keywords if keyword.arg == "hidden"]
    if not all(isinstance(value, ast.Constant) for value in values):
        raise Refusal(
            f"line {call.lineno}: write hidden=True, and give hidden inputs their own loop"
        )
    return any(map(ast.literal_eval, values))


def _unneeded(tree: ast.Module, was_needed: set[tuple[ast.stmt, ast.FunctionDef]]) -> set[ast.AST]:
    read = _names(tree, ast.Load)
    unread = {x for x in tree.body if (given := _given_by(x)) and not given & read}
    return {*unread, *(x[0] for x in _locals(tree) if x in was_needed and not _is_needed(*x))}


def _locals(tree: ast.Module) -> Iterator[tuple[ast.stmt, ast.FunctionDef]]:
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    return ((x, function) for function in functions for x in function.body if _given_by(x))


def _is_needed(statement: ast.stmt, function: ast.FunctionDef) -> bool:
    later = function.body[function.body.index(statement) + 1 :]
    return any(_given_by(statement) & _names(other, ast.Load) for other in later)


def _given_by(statement: ast.stmt) -> set[str]:
    """The names that it defines, if it does nothing else."""
    match statement:
        case ast.FunctionDef(decorator_list=[]) | ast.ClassDef(decorator_list=[]):
            return {statement.name}
        case ast.Assign() | ast.AnnAssign() if not any(_calls(statement, "exercise")):
            return _names(statement, ast.Store)
    return set()


def _remove(tree: ast.Module, doomed: set[ast.AST]) -> None:
    for node in ast.walk(tree):
        for field in "body", "orelse", "finalbody":
            if isinstance(block := getattr(node, field, None), list) and block:
                block[:] = [x for x in block if x not in doomed] or [ast.Pass()]


def _names(node: ast.AST, use: type) -> set[str]:
    return {x.id for x in ast.walk(node) if isinstance(x, ast.Name) and isinstance(x.ctx, use)}


def _calls(node: ast.AST, name: str) -> list[ast.Call]:
    return [x for x in ast.walk(node) if isinstance(x, ast.Call) and _name_of(x) == name]


def _name_of(call: ast.Call) -> str:
    return ast.unparse(call.func).rpartition(".")[2]
