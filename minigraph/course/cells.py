"""The source of an answer cell: what it defines, and running it outside a notebook."""

import __future__

import ast
import inspect
import linecache
import re
import textwrap
import zlib
from types import FrameType
from typing import Any

import numpy as np

from minigraph import tf
from minigraph.engine.graph.defaults import fresh_defaults


def defines(source: str, name: str) -> bool:
    return times_defined(source, name) > 0


def times_defined(source: str, name: str) -> int:
    """By pattern, not by parsing, so that a cell with a syntax error still counts."""
    pattern = rf"^(?:(?:def|class) +{name}\b|{name} *(?::[^=\n]+)?=(?!=))"
    return len(re.findall(pattern, source, re.MULTILINE))


def names_given_to(function: str, source: str) -> list[str]:
    """The names in calls such as `mg.check("name")`."""
    return re.findall(rf"""\b{function}\(\s*["']([^"']*)["']""", source)


def namespace_after(source: str) -> dict[str, Any]:
    """The names that a notebook would hold after its imports and this one cell."""
    file = f"<cell {zlib.crc32(source.encode()):08x}>"
    linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
    namespace = {"__name__": "__main__", "np": np, "tf": tf}
    with fresh_defaults():
        exec(compile(source, file, "exec", __future__.annotations.compiler_flag), namespace)
    return namespace


def is_in_a_cell(frame: FrameType) -> bool:
    """Is it running the learner's code, and not a library's?"""
    return frame.f_globals.get("__name__") == "__main__"


def definition(source: str, name: str) -> ast.FunctionDef | ast.expr | None:
    """The function, or the expression, that a cell gives this name to."""
    for statement in reversed(ast.parse(source).body):
        match statement:
            case ast.FunctionDef() if statement.name == name:
                return statement
            case ast.Assign(targets=[ast.Name() as target]) if target.id == name:
                return statement.value
    return None


def is_as_written(answer: object, written: ast.FunctionDef | ast.expr | None) -> bool:
    """Is the answer just what this definition makes? Comments and layout do not count."""
    try:
        if isinstance(written, ast.expr):
            return repr(answer) == repr(ast.literal_eval(written))
        if written is None or not inspect.isfunction(answer):
            return False
        (actual,) = ast.parse(textwrap.dedent(inspect.getsource(answer))).body
    except (OSError, SyntaxError, ValueError):  # there is no source, or no literal, to compare
        return False
    return ast.dump(actual) == ast.dump(written)


def has_blank(written: ast.AST) -> bool:
    """Is there a `...` to fill in? If not, it is a whole program with a fault to repair."""
    return any(isinstance(node, ast.Constant) and node.value is ... for node in ast.walk(written))
