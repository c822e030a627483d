"""Finds what the source of an answer cell defines, and runs that source outside a notebook."""

import __future__

import ast
import copy
import inspect
import linecache
import re
import textwrap
import zlib
from typing import Any

import numpy as np

from minigraph import tf
from minigraph.engine.graph.defaults import fresh_defaults


def defines(source: str, name: str) -> bool:
    return times_defined(source, name) > 0


def times_defined(source: str, name: str) -> int:
    """Count the definitions of `name`. A regex is used, because the syntax may be wrong."""
    pattern = rf"^(?:(?:def|class) +{name}\b|{name} *(?::[^=\n]+)?=(?!=))"
    return len(re.findall(pattern, source, re.MULTILINE))


def names_given_to(function: str, source: str) -> list[str]:
    """Return the string given to each call of `function`: "a" for `mg.check("a")`."""
    return re.findall(rf"""\b{function}\(\s*["']([^"']*)["']""", source)


def namespace_after(source: str) -> dict[str, Any]:
    """Return the names that a notebook would have after its imports and this one cell."""
    file = f"<cell {zlib.crc32(source.encode()):08x}>"
    linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
    namespace = {"__name__": "__main__", "np": np, "tf": tf}
    with fresh_defaults():
        exec(compile(source, file, "exec", __future__.annotations.compiler_flag), namespace)
    return namespace


def definition(source: str, name: str) -> ast.FunctionDef | ast.expr | None:
    """Return the `def` of `name` in a cell, or the expression that is assigned to `name`."""
    for statement in reversed(ast.parse(source).body):
        match statement:
            case ast.FunctionDef() if statement.name == name:
                return statement
            case ast.Assign(targets=[ast.Name() as target]) if target.id == name:
                return statement.value
    return None


def is_as_written(answer: object, written: ast.FunctionDef | ast.expr | None) -> bool:
    """Return whether `answer` has the code `written`, ignoring layout, comments and docstring."""
    try:
        if isinstance(written, ast.expr):
            return repr(answer) == repr(ast.literal_eval(written))
        if written is None or not inspect.isfunction(answer):
            return False
        (actual,) = ast.parse(textwrap.dedent(inspect.getsource(answer))).body
    except (OSError, SyntaxError, ValueError):  # there is no source, or no literal, to compare
        return False
    return isinstance(actual, ast.FunctionDef) and code_of(actual) == code_of(written)


def code_of(function: ast.FunctionDef) -> str:
    """Return the function's source in a standard layout, with no comments or docstring."""
    bare = copy.copy(function)
    if ast.get_docstring(function) is not None:
        bare.body = function.body[1:]
    return ast.unparse(bare)


def has_blank(written: ast.AST) -> bool:
    """Return whether a starter has a `...` to fill in. Other starters are programs to fix."""
    return any(isinstance(node, ast.Constant) and node.value is ... for node in ast.walk(written))
