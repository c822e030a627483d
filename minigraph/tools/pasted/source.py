"""From text as people paste it to code objects. Every line keeps its number."""

import ast
import linecache
import re
import sys
from itertools import groupby
from pathlib import Path
from types import CodeType

from minigraph.tools.pasted import prompts
from minigraph.tools.pasted.python2 import translated

# Web pages indent with spaces that Python does not know, and hide marks of no width.
WEB_SPACES = str.maketrans("\u00a0\u2002\u2003\u2009\u202f\u3000", " " * 6, "\u200b\u200e\ufeff")
FENCE = re.compile(r"\s*```\w*\s*")
NEW_CELL = "# In[ ]:"
IPYTHON_COMMAND = re.compile(r"^([ \t]*)(?=%%?[a-z]|!\w)", re.MULTILINE)


def notebook_as_script(path: Path) -> str:
    """Its code cells in order, with IPython's own commands turned into comments."""
    import nbformat  # slow to load

    try:
        cells = nbformat.reads(path.read_text("utf-8-sig"), as_version=4).cells
    except (AttributeError, nbformat.ValidationError) as error:
        raise ValueError(error) from None
    code = (IPYTHON_COMMAND.sub(r"\1pass  # ", x.source) for x in cells if x.cell_type == "code")
    return "".join(f"{NEW_CELL}\n{cell}\n" for cell in code)


def compile_pasted(text: str, filename: str, echo_last: bool = False) -> list[CodeType]:
    """The program in pieces, to be executed in turn.

    A piece typed at a prompt prints its values. With `echo_last`, so does each cell's end.
    """
    try:
        return _compile(text, filename, echo_last)
    except SyntaxError:
        if text.translate(WEB_SPACES) == text:
            raise
    # Only now, so that a valid program keeps such characters in its strings.
    return _compile(text.translate(WEB_SPACES), filename, echo_last)


def _compile(text: str, filename: str, echo_last: bool) -> list[CodeType]:
    pasted = _without_margin(_without_fences(re.split(r"\r\n?|\n", text)))
    start = prompts.first_prompt(pasted)
    lines = pasted if start is None else prompts.typed_lines(pasted, start, filename)
    if translation := translated("\n".join(lines)):
        print(translation.notice, file=sys.stderr)
        lines = translation.text.split("\n")
    _remember(lines, filename)
    statements = _parse(lines, filename)

    ends = {statement.end_lineno: statement for statement in statements}

    def echoes(statement: ast.stmt) -> bool:
        if start is not None:
            return prompts.echoes(statement, pasted)
        after = (
            line for line in lines[statement.end_lineno :] if _holds_code(line) or line == NEW_CELL
        )
        is_last = next(after, NEW_CELL) == NEW_CELL and ends[statement.end_lineno] is statement
        return echo_last and is_last and isinstance(statement, ast.Expr)

    return [
        compile(ast.Interactive(list(piece)), filename, "single")
        if echoed
        else compile(ast.Module(list(piece), []), filename, "exec")
        for echoed, piece in groupby(statements, echoes)
    ]


def _parse(lines: list[str], filename: str) -> list[ast.stmt]:
    try:
        return ast.parse("\n".join(lines), filename).body
    except SyntaxError as error:
        # Python quotes the file on disk, where the line still has its margin or its prompt.
        error.text = linecache.getline(filename, error.lineno or 0) or None
        raise error.with_traceback(None) from None


def _without_fences(lines: list[str]) -> list[str]:
    """Blank the Markdown fences around the code, if it came with them."""
    code = [index for index, line in enumerate(lines) if _holds_code(line)]
    fences = {index for index in code[:1] + code[-1:] if FENCE.fullmatch(lines[index])}
    return ["" if index in fences else line for index, line in enumerate(lines)]


def _without_margin(lines: list[str]) -> list[str]:
    """Take the first statement's indentation off every line."""
    first = next(filter(_holds_code, lines), "")
    margin = first.removesuffix(first.lstrip(" \t"))
    return [line.removeprefix(margin) for line in lines]


def _holds_code(line: str) -> bool:
    return line.strip()[:1] not in ("", "#")


def _remember(lines: list[str], filename: str) -> None:
    """Let tracebacks and ops quote these lines. With no time stamp, the entry never expires."""
    linecache.cache[filename] = (0, None, [line + "\n" for line in lines], filename)
