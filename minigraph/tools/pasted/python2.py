"""Translating Python 2, line for line."""

import ast
import warnings
from functools import lru_cache

# None of these adds or removes a line.
FIXERS = (
    "basestring dict except exec filter has_key long map ne numliterals raise raw_input repr "
    "unicode xrange zip"
)
OLD_NAMES = {"basestring", "long", "raw_input", "unicode", "xrange"}
OLD_METHODS = {"has_key", "iteritems", "iterkeys", "itervalues"}


@lru_cache(maxsize=16)
def translated(text: str) -> str | None:
    """Return the text as Python 3, or None if it already is, or is not Python at all.

    The text keeps its `/`. See division.py.
    """
    module = _parsed(text)
    has_print_statement = module is None or _prints_the_old_way(module)
    if module and not has_print_statement and not _uses_old_names(module):
        return None

    from fissix.refactor import RefactoringTool  # slow to load

    names = [*FIXERS.split(), "print"] if has_print_statement else FIXERS.split()
    fixers = [f"fissix.fixes.fix_{name}" for name in names]
    try:
        tool = RefactoringTool(fixers, {"print_function": not has_print_statement})
        new = str(tool.refactor_string(text + "\n", "the program"))[:-1]
    except Exception:  # its tokenizer and its parser share no class of error
        return None
    return new if _parsed(new) and new != text else None


def _parsed(text: str) -> ast.Module | None:
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(text)
        except SyntaxError:
            return None


def _prints_the_old_way(module: ast.Module) -> bool:
    """Return whether there is a print statement that is valid Python 3, such as `print -x`."""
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
