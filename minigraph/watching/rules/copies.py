"""Edits that copy a value, each in its own library's idiom."""

import ast
from collections.abc import Callable
from typing import Any

from minigraph.analysis.repairs.editor import CannotEdit, Editor
from minigraph.analysis.repairs.syntax import called_name
from minigraph.watching.peeking import is_tensor, is_writable
from minigraph.watching.rule import Edit, wrapping
from minigraph.watching.rules.intent import copied_by, repeated_by
from minigraph.watching.statements import Source, last_name, quoted

_PURPOSE = "give the value a buffer of its own"


def copying(source: Source, *copies: tuple[ast.expr, Any]) -> Edit | None:
    """Return an edit that copies each expression, given with the value that it had."""
    parts = [part for node, value in copies for part in _parts(node, value)]
    makers = [_maker(node, value) for node, value in parts]

    def make(editor: Editor) -> None:
        for maker in makers:
            maker(editor)

    lines: dict[str, None] = {f"{quoted(x)} on line {x.lineno}": None for x, _ in parts}
    return Edit(_PURPOSE, f"copy {' and '.join(lines)}", source, make) if parts else None


def making_each(source: Source, node: ast.expr, array: Any) -> Edit | None:
    """Return an edit that turns `[x] * n` or `dict.fromkeys(keys, x)` into a comprehension."""
    if (item := repeated_by(node)) is None:
        return None

    def make(editor: Editor) -> None:
        each = editor.text(item)
        if not isinstance(item, ast.Call):
            each = f"({each})" if isinstance(item, ast.BinOp) else each
            each += ".clone()" if is_tensor(array) else ".copy()"
        if isinstance(node, ast.BinOp):
            editor.replace(node, f"[{each} for _ in range({editor.text(node.right)})]")
        elif isinstance(node, ast.Call):
            key = editor.new_name("key")
            editor.replace(node, f"{{{key}: {each} for {key} in {editor.text(node.args[0])}}}")

    return Edit("give each item a buffer of its own", "make each one separately", source, make)


def _parts(node: ast.expr, value: Any) -> list[tuple[ast.expr, Any]]:
    """Return the parts to copy. In a literal such as `(state, reward)`, those are its arrays."""
    if isinstance(node, ast.Tuple | ast.List) and len(node.elts) == len(value):
        pairs = list(zip(node.elts, value, strict=True))
    elif isinstance(node, ast.Dict) and all(node.keys) and len(node.keys) == len(value):
        pairs = list(zip(node.values, value.values(), strict=True))
    else:
        return [(node, value)]
    is_plain = int | float | str | None
    return [
        part
        for child, item in pairs
        if not isinstance(item, is_plain) and not isinstance(child, ast.BinOp)
        if is_writable(item) or not hasattr(item, "dtype")
        if called_name(child) != "clone" and not (is_writable(item) and copied_by(child))
        for part in _parts(child, item)
    ]


def _maker(node: ast.expr, value: Any) -> Callable[[Editor], None]:
    if is_tensor(value):
        is_detached = called_name(node) == "detach" or last_name(node) == "data"
        # A value that is still being differentiated must keep its gradient.
        is_enough = is_detached or not value.requires_grad or not value.is_leaf
        return wrapping(node, "{}.clone()" if is_enough else "{}.detach().clone()")
    if is_writable(value):
        return wrapping(node, "{}.copy()")

    def deep_copy(editor: Editor) -> None:
        original = copied_by(node)
        is_plain_copy = called_name(node) == "copy" and original
        inner = editor.text(original if is_plain_copy else node)
        if called_name(node) in ("parameters", "named_parameters"):
            raise CannotEdit  # a generator cannot be copied
        editor.replace(node, f"{_deepcopy_in(editor)}({inner})")

    return deep_copy


def _deepcopy_in(editor: Editor) -> str:
    """Return how to spell `copy.deepcopy`, and import it if the program has not."""
    imports = [x for x in editor.module.body if isinstance(x, ast.Import | ast.ImportFrom)]
    for statement in imports:
        for alias in statement.names:
            if isinstance(statement, ast.Import) and alias.name == "copy":
                return f"{alias.asname or 'copy'}.deepcopy"
            if alias.name == "deepcopy":
                return alias.asname or "deepcopy"
    return f"{editor.imported('copy')}.deepcopy"
