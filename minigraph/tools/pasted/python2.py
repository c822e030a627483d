"""Translating Python 2, line for line."""

import ast
import warnings
from typing import NamedTuple

# None of these adds or removes a line.
FIXERS = (
    "basestring dict except exec filter has_key long map ne numliterals raise raw_input repr "
    "unicode xrange zip"
)
OLD_NAMES = {"basestring", "long", "raw_input", "unicode", "xrange"}
OLD_METHODS = {"has_key", "iteritems", "iterkeys", "itervalues"}


class Translation(NamedTuple):
    text: str
    notice: str


def translated(text: str) -> Translation | None:
    """None if it is Python 3, or is not Python at all."""
    module = _parsed(text)
    has_print_statement = module is None or _prints_the_old_way(module)
    if module and not has_print_statement and not _uses_old_names(module):
        return None

    from fissix.refactor import RefactoringTool  # slow to load

    fixers = [
        f"fissix.fixes.fix_{name}" for name in FIXERS.split() + ["print"] * has_print_statement
    ]
    try:
        tool = RefactoringTool(fixers, {"print_function": not has_print_statement})
        new = str(tool.refactor_string(text + "\n", "the program"))[:-1]
    except Exception:  # its tokenizer and its parser share no class of error
        return None
    result = _parsed(new)
    return Translation(new, _notice(result)) if result and new != text else None


def _parsed(text: str) -> ast.Module | None:
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(text)
        except SyntaxError:
            return None


def _prints_the_old_way(module: ast.Module) -> bool:
    """`print [1, 2]`, `print -x` and a bare `print` all parse, as something else."""
    for statement in ast.walk(module):
        if isinstance(statement, ast.Expr) and not isinstance(statement.value, ast.Call):
            first = [x for x in ast.walk(statement) if isinstance(x, ast.Name) and x.id == "print"]
            if any(
                (x.lineno, x.col_offset) == (statement.lineno, statement.col_offset) for x in first
            ):
                return True
    return False


def _uses_old_names(module: ast.Module) -> bool:
    nodes = list(ast.walk(module))
    names = [x for x in nodes if isinstance(x, ast.Name)]
    bound = {x.id for x in names if isinstance(x.ctx, ast.Store)}
    bound |= {getattr(x, field, None) or "" for x in nodes for field in ("name", "asname", "arg")}
    methods = {getattr(x.func, "attr", "") for x in nodes if isinstance(x, ast.Call) and not x.args}
    return bool(({x.id for x in names} & OLD_NAMES | methods & OLD_METHODS) - bound)


def _notice(module: ast.Module) -> str:
    notice = "This is Python 2, and was translated to Python 3. Its lines keep their numbers."
    nodes = list(ast.walk(module))
    divisions = {
        x.lineno for x in nodes if isinstance(x, ast.BinOp | ast.AugAssign) and _may_round(x)
    }
    if divisions and not any(isinstance(x, ast.alias) and x.name == "division" for x in nodes):
        notice += (
            f" Check the / on line {', '.join(map(str, sorted(divisions)))}: between integers, "
            "Python 2 rounded down, and Python 3 does not. If that was meant, write //."
        )
    return notice


def _may_round(node: ast.BinOp | ast.AugAssign) -> bool:
    sides = ast.iter_child_nodes(node)
    has_a_float = any(isinstance(x, ast.Constant) and isinstance(x.value, float) for x in sides)
    return isinstance(node.op, ast.Div) and not has_a_float
