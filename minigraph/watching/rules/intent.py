"""What a program's text says about its author's intent: is a value a snapshot or a handle?"""

import ast
import re
from functools import lru_cache

from minigraph.analysis.repairs.syntax import called_name
from minigraph.watching.statements import Statement, last_name, names_in, prefixes, words_of

_SNAPSHOT_WORDS = """
    backup baseline before best checkpoint ckpt copy earlier init initial kept old orig original
    prev previous pristine saved snap snapshot stash
"""
_START_WORDS = "clean default guess origin raw start template"
_IN_PLACE = re.compile(r"in[-_ ]?place|mutat|overwrit|_into\b|def \w+_\(", re.IGNORECASE)
_OUTPUT_WORDS = {"out", "output", "buf", "buffer", "dst", "dest", "scratch", "work", "acc", "into"}


def names_a_snapshot(name: str) -> bool:
    return not words_of(name).isdisjoint(_SNAPSHOT_WORDS.split())


def names_a_start(name: str) -> bool:
    """Whether the name is like `x0` or `initial_state`."""
    is_start = not words_of(name).isdisjoint(_START_WORDS.split())
    return is_start or names_a_snapshot(name) or bool(re.fullmatch(r"[A-Za-z]+_?0", name))


def writes_on_purpose(function: ast.AST, lines: list[str], *names: str) -> bool:
    """Whether the function says that it works in place, or a name says that it is an output."""
    text = "\n".join(lines[getattr(function, "lineno", 1) - 1 : getattr(function, "end_lineno", 0)])
    return bool(_IN_PLACE.search(text)) or any(words_of(x) & _OUTPUT_WORDS for x in names)


def is_partial_view(value: ast.expr | None) -> bool:
    """Whether the expression is like `u[:-1]`, which is a usual way to name a neighbour."""
    slices = [x for x in ast.walk(value) if isinstance(x, ast.Slice)] if value else []
    return any(x.lower or x.upper or x.step for x in slices)


def copied_by(value: ast.expr | None) -> ast.expr | None:
    """Return `x` if the expression is a shallow copy such as `x.copy()` or `dict(x)`."""
    match value:
        case ast.Call(func=ast.Attribute(value=original, attr="copy"), args=[]):
            return original
        case ast.Call(args=[original]) if called_name(value) in ("copy", "dict", "replace"):
            return original
        case ast.Dict(keys=[None, *_], values=[original, *_]):
            return original
    return None


def renamed_by(value: ast.expr | None) -> ast.expr | None:
    """Return `x` if the expression is `x` or `x[:]`, which cover all of the same buffer."""
    match value:
        case ast.Subscript(value=whole, slice=ast.Slice(lower=None, upper=None, step=None)):
            return renamed_by(whole)
    return value if isinstance(value, ast.Name | ast.Attribute) else None


def starts_a_history(statement: Statement, target: ast.expr, value: ast.expr | None) -> bool:
    """Whether the statement is `path = [x]`, and the program appends later values of `x`."""
    if not isinstance(value, ast.List) or len(value.elts) != 1:
        return False
    append, first = f"{ast.unparse(target)}.append", ast.unparse(value.elts[0])
    calls = (call for other in statement.source.statements.values() for call in other.calls)
    items = [
        x.args[0] for x in calls if called_name(x) == "append" and ast.unparse(x.func) == append
    ]
    return any(ast.unparse(path) == first for item in items for path in prefixes(item))


def repeated_by(value: ast.expr | None) -> ast.expr | None:
    """Return `x` if the expression is `[x] * n` or `dict.fromkeys(keys, x)`."""
    match value:
        case ast.BinOp(left=ast.List(elts=[item]), op=ast.Mult()):
            return item
        case ast.Call(func=ast.Attribute(attr="fromkeys"), args=[_, item]):
            return item
    return None


@lru_cache(maxsize=1024)
def keeps_a_record(statement: Statement) -> bool:
    """Whether the statement is in a block like `if loss < lowest: lowest = loss`."""
    match statement.source.parent[statement.node]:
        case ast.If(test=ast.Compare(ops=[ast.Lt() | ast.Gt() | ast.LtE() | ast.GtE()])) as block:
            compared = {ast.unparse(x) for x in ast.walk(block.test) if isinstance(x, ast.expr)}
            bindings = (
                x for node in block.body for x in statement.source.statements[node].bindings
            )
            return any(v and {ast.unparse(t), ast.unparse(v)} <= compared for t, v in bindings)
    return False


@lru_cache(maxsize=1024)
def written_through(statement: Statement, with_arguments: bool) -> list[ast.expr]:
    """Return the paths that the statement's writes go through.

    For `row += 1` these are `row`, and `rows` too after `for row in rows` or `row = rows[0]`.
    """
    written = list(statement.written)
    if with_arguments or not written:
        for call in statement.calls:
            written += [call.func, *call.args, *(word.value for word in call.keywords)]
    paths = [path for node in written for path in prefixes(node)]
    function = statement.source.function_of(statement.node)
    for other in reversed(statement.source.statements.values()):
        if other.line < statement.line and other.source.function_of(other.node) is function:
            paths += _origins(other, {x.id for x in paths if isinstance(x, ast.Name)})
    return [path for path in paths if last_name(path)]


def _origins(statement: Statement, names: set[str]) -> list[ast.expr]:
    """Return the paths of the containers from which the statement takes one of these names."""
    match statement.node:
        case ast.For(target=ast.Tuple(elts=targets), iter=ast.Call(args=sources) as call) if (
            called_name(call) == "zip" and len(targets) == len(sources)
        ):
            pairs = zip(targets, sources, strict=True)
            return [x for target, y in pairs if names & names_in(target) for x in prefixes(y)]
        case ast.For(target=target) if names & names_in(target):
            return statement.paths
        case ast.Assign(targets=[ast.Name(id=name)], value=ast.Subscript() as item):
            return list(prefixes(item)) if name in names else []
        case ast.Assign(targets=[ast.Tuple() as target], value=ast.Name() | ast.Attribute()):
            return statement.paths if names & names_in(target) else []
    return []
