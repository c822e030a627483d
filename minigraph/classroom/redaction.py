"""Removing the solutions and wrong answers from an instructor's source files.

They are the arguments `solution` and `wrong` of `lesson.exercise(...)`. A constant, a function or
an import that only those arguments used is removed with them. Nothing here proves that the result
is free of answers, so checkers.py searches it before students get it.
"""

import ast
from collections import Counter
from collections.abc import Collection, Iterator

from minigraph.classroom.sources import Import, Trees, files_imported, with_imports


def for_grading(trees: Trees, roots: Collection[str]) -> dict[str, str]:
    """Return the source, without answers, of the files in `roots` and those they still import."""
    return _without_answers(trees, roots, keep=_unused(trees))


def for_students(trees: Trees, roots: Collection[str]) -> dict[str, str]:
    """Like `for_grading`, but also remove predictions, docstrings and all unused definitions."""
    top_level = {statement for tree in trees.values() for statement in tree.body}
    keep = {node for node in _unused(trees) - top_level if isinstance(node, ast.stmt)}
    for tree in trees.values():
        _remove(tree, {node for node in ast.walk(tree) if _is_only_for_the_instructor(node)})
    return _without_answers(trees, roots, keep)


def calls_to(function: str, node: ast.AST) -> list[ast.Call]:
    """Return the calls, within the node, of a function or a method with this name."""
    calls = (call for call in ast.walk(node) if isinstance(call, ast.Call))
    return [call for call in calls if ast.unparse(call.func).rpartition(".")[2] == function]


def _without_answers(
    trees: Trees, roots: Collection[str], keep: Collection[ast.AST]
) -> dict[str, str]:
    for tree in trees.values():
        _remove(tree, {x for x in tree.body if _is_main_block(x)})
        for call in calls_to("exercise", tree):
            others = [x for x in call.keywords if x.arg not in ("solution", "wrong")]
            has_solution = any(x.arg == "solution" for x in call.keywords)
            blank = [ast.keyword("solution", ast.Constant(""))] if has_solution else []
            call.keywords = others + blank
    while True:
        trees = with_imports(roots, trees.get)
        if not (unused := _unused(trees).difference(keep)):
            return {file: f"{ast.unparse(tree)}\n" for file, tree in trees.items()}
        for tree in trees.values():
            _remove(tree, unused)


def _is_main_block(statement: ast.stmt) -> bool:
    match statement:
        case ast.If(test=test, orelse=[]):
            return ast.unparse(test) in ("__name__ == '__main__'", "'__main__' == __name__")
    return False


def _is_only_for_the_instructor(node: ast.AST) -> bool:
    match node:
        case ast.Expr(value=ast.Constant(value=str())):  # a docstring
            return True
        case ast.If(test=ast.Compare(left=ast.Name(id="__name__"))):
            return True
        case ast.FunctionDef():
            return any(calls_to("prediction", decorator) for decorator in node.decorator_list)
    return False


def _unused(trees: Trees) -> set[ast.AST]:
    """Return the definitions and imported names that no other code mentions."""
    unused = set()
    for file, tree in trees.items():
        mentions = Counter(_names_read(tree))
        for other in trees.values():
            if other is not tree:
                mentions.update(_names_taken_from_modules(other))
        for node, names in _definitions(file, trees):
            own = Counter(_names_read(node))  # a recursive function mentions itself
            if names and all(mentions[name] == own[name] for name in names):
                unused.add(node)
    return unused


def _definitions(file: str, trees: Trees) -> Iterator[tuple[ast.AST, set[str]]]:
    """Yield each node that only defines names, at the top level or in a function there."""
    body = trees[file].body
    inner = [x for function in body if isinstance(function, ast.FunctionDef) for x in function.body]
    for node in body + inner:
        match node:
            case ast.FunctionDef(decorator_list=[]) | ast.ClassDef(decorator_list=[]):
                yield node, {node.name}
            case ast.Assign() | ast.AnnAssign() if not calls_to("exercise", node):
                variables = (x for x in ast.walk(node) if isinstance(x, ast.Name))
                yield node, {x.id for x in variables if isinstance(x.ctx, ast.Store)}
            case ast.Import() | ast.ImportFrom():
                local = [trees[x] for x in files_imported(node, file) if x in trees]
                if local and not any(calls_to("exercise", tree) for tree in local):
                    for alias in node.names:
                        yield alias, {alias.asname or alias.name.partition(".")[0]} - {"*"}


def _names_read(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.Name(id=name, ctx=ast.Load() | ast.Del()):
                yield name
            case ast.AugAssign(target=ast.Name(id=name)):
                yield name


def _names_taken_from_modules(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.alias(name="*"):
                yield from _names_read(tree)
            case ast.alias(name=name) | ast.Attribute(attr=name):
                yield name


def _remove(tree: ast.Module, nodes: Collection[ast.AST]) -> None:
    def stays(statement: ast.stmt) -> bool:
        if isinstance(statement, Import):
            statement.names = [alias for alias in statement.names if alias not in nodes]
            return bool(statement.names)
        return statement not in nodes

    for node in ast.walk(tree):
        for field in "body", "orelse", "finalbody":
            if isinstance(block := getattr(node, field, None), list) and block:
                block[:] = list(filter(stays, block)) or [ast.Pass()]
