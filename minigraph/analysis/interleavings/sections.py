"""Recognizing a critical section that only runs the graph.

A lock may hand Python data from one thread to the next, and then each order in which threads took
it is a different state. Two threads that take it ten times each have 184,756 such orders. But a
section such as `with lock: session.run(step)` stores no Python data, so those orders need not be
told apart.
"""

import ast
import linecache
from collections.abc import Collection
from functools import lru_cache
from types import FrameType

_METHODS = {"run", "eval", "load", "assign", "assign_add", "sleep", "acquire", "release"}
_FUNCTIONS = {"int", "float", "bool", "len", "range", "print"}


def only_runs_the_graph(frame: FrameType, first_line: int) -> bool:
    """Return whether the code from that line to the frame's own can change only its locals."""
    code = frame.f_code
    source = "".join(linecache.getlines(code.co_filename))
    own_names = frozenset(code.co_varnames) - frozenset(code.co_cellvars)
    return _is_harmless(source, first_line, frame.f_lineno, own_names)


@lru_cache(maxsize=256)
def _is_harmless(source: str, first: int, last: int, own_names: Collection[str]) -> bool:
    try:
        nodes = [x for x in ast.walk(ast.parse(source)) if isinstance(x, ast.stmt | ast.expr)]
    except SyntaxError:
        return False
    # At the end of a `with` block, Python is back on its first line.
    blocks = [x for x in nodes if isinstance(x, ast.With) and x.lineno == first]
    last = max([last, *(block.end_lineno or 0 for block in blocks)])
    section = [node for node in nodes if first <= node.lineno <= last]
    return bool(section) and not any(_may_store(node, own_names) for node in section)


def _may_store(node: ast.AST, own_names: Collection[str]) -> bool:
    match node:
        case ast.Call(func=ast.Attribute(attr=name)):
            return name not in _METHODS
        case ast.Call(func=ast.Name(id=name)):
            return name not in _FUNCTIONS
        case ast.Name(id=name, ctx=ast.Store() | ast.Del()):
            return name not in own_names
        case ast.Attribute(ctx=context) | ast.Subscript(ctx=context):
            return not isinstance(context, ast.Load)
    return isinstance(node, ast.Call | ast.AugAssign | ast.Yield | ast.YieldFrom)
