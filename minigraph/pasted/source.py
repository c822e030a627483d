"""From text as people paste it to code objects. Every line keeps its number."""

import ast
import linecache
import re
from itertools import groupby
from types import CodeType

from minigraph.pasted import prompts

# Web pages indent with spaces that Python does not know, and hide marks of no width.
WEB_SPACES = str.maketrans("\u00a0\u2002\u2003\u2009\u202f\u3000", " " * 6, "\u200b\u200e\ufeff")
FENCE = re.compile(r"\s*```\w*\s*")


def compile_pasted(text: str, filename: str, echo_last: bool = False) -> list[CodeType]:
    """The program in pieces, to be executed in turn.

    A piece typed at a prompt prints its values. So does a final expression, given `echo_last`.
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
    _remember(lines, filename)
    statements = _parse(lines, filename)

    def echoes(statement: ast.stmt) -> bool:
        if start is not None:
            return prompts.echoes(statement, pasted)
        return echo_last and statement is statements[-1] and isinstance(statement, ast.Expr)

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
