"""Records which cells this kernel has run, to detect an old version of an answer.

If an edited cell fails to run, the kernel keeps the earlier definition. A check must not pass that
definition, because a grader will not find it in the notebook.
"""

import ast
import difflib
import re
import traceback
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from IPython.core.getipython import get_ipython

SAME_CELL_RATIO = 0.9  # without cell ids, two sources that are this similar count as one cell

_SCOPES = ast.Lambda | ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_DEFINES_INDIRECTLY = re.compile(r"^\s*%|import \*|\b(exec|globals)\(", re.MULTILINE)
_STARTS_A_CALL = r"(?:and|assert|await|elif|if|in|not|or|print|return|while|with|yield)\b"


@dataclass(frozen=True)
class _CellRun:
    """One run of a cell. It keeps no exception, which would keep its frames' variables alive."""

    source: str
    cell_id: str | None
    error: str  # the name of the exception's type, or empty
    error_line: int  # 0 if it is not known

    @cached_property
    def last_lines(self) -> dict[str, int] | None:
        """The line where each name's last definition ends, or None if the cell has bad syntax."""
        try:
            statements = parsed(self.source).body
        except SyntaxError:
            return None
        return {name: x.end_lineno or 0 for x in statements for name in names_bound_in(x)}

    def defined(self, name: str) -> bool:
        if self.last_lines is None or name not in self.last_lines:
            return False
        return not self.error or self.last_lines[name] < self.error_line

    def was_meant_to_define(self, name: str) -> bool:
        if self.last_lines is None:
            return _has_line_like_a_definition(self.source, name)
        return name in self.last_lines

    def is_same_cell(self, other: "_CellRun") -> bool:
        if self.cell_id and other.cell_id:
            return self.cell_id == other.cell_id
        if not self.error:
            return False  # it may be a copy that the student made, under another name
        return difflib.SequenceMatcher(None, self.source, other.source).ratio() > SAME_CELL_RATIO


_runs: list[_CellRun] = []  # oldest first


def record(source: str, cell_id: str | None, error: BaseException | None) -> None:
    kind = "" if error is None else type(error).__name__
    _runs.append(_CellRun(source, cell_id, kind, _line_of(error)))


def why_outdated(name: str) -> str | None:
    """Return a message if the cell that should define `name` failed to do so in its last run."""
    defining, failed = None, None
    for run in _runs:
        is_its_cell = defining is not None and run.is_same_cell(defining)
        is_unclear = not run.error and _DEFINES_INDIRECTLY.search(run.source)
        if run.defined(name) or (is_unclear and (is_its_cell or name in run.source)):
            defining, failed = run, None
        elif is_its_cell or run.was_meant_to_define(name):
            failed = run
    if failed is None:
        return None
    if failed.error:
        return (
            f"The cell that defines `{name}` stopped with {failed.error} when you last ran it, "
            "so there is nothing new to check. Fix that cell, and run it again."
        )
    return (
        f"The cell that defined `{name}` no longer does, so the kernel has only an old version. "
        "Check the name's spelling and indentation, and run the cell that defines it."
    )


def parsed(source: str) -> ast.Module:
    """Parse a cell, after IPython has rewritten its magics as Python."""
    shell = get_ipython()
    return ast.parse(shell.transform_cell(source) if shell else source)


def names_bound_in(node: ast.AST) -> Iterator[str]:
    """Yield the global names that this code gives a value to."""
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            yield node.name
        case ast.alias():
            yield node.asname or node.name.partition(".")[0]
        case ast.Name(ctx=ast.Store()):
            yield node.id
        case _ if not isinstance(node, _SCOPES):
            for child in ast.iter_child_nodes(node):
                yield from names_bound_in(child)


def _has_line_like_a_definition(source: str, name: str) -> bool:
    forms = [
        rf"(?!{_STARTS_A_CALL})\w+[ \t]+{name}\b",  # `def`, or a misspelling of it
        rf"def_?{name}\b",
        rf"{name} *\(.*:\s*$",  # `def` is missing
        rf"{name} *(?::[^=\n]+)?=(?!=)",
    ]
    return bool(re.search(rf"^[^\w#\n]*(?:{'|'.join(forms)})", source, re.MULTILINE))


def _line_of(error: BaseException | None) -> int:
    if error is None:
        return 0
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_name == "<module>"]
    if not lines and isinstance(error, SyntaxError):  # IPython compiles one statement at a time
        return error.lineno or 0
    return lines[0] if lines else 0
