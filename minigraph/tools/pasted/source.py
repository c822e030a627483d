"""Compiling text as people paste it. Every line keeps its number."""

import ast
import linecache
import marshal
import re
import sys
from collections.abc import Iterator
from itertools import groupby, pairwise
from types import CodeType
from typing import NamedTuple

import numpy as np

import minigraph
from minigraph import tf
from minigraph.engine.graph.defaults import fresh_defaults
from minigraph.tools.pasted import prompts
from minigraph.tools.pasted.division import with_old_division
from minigraph.tools.pasted.notebooks import MINIGRAPH_CELL, NEW_CELL
from minigraph.tools.pasted.python2 import translated

# Web pages indent with spaces that Python does not know, and contain invisible characters.
WEB_SPACES = str.maketrans("\u00a0\u2002\u2003\u2009\u202f\u3000", " " * 6, "\u200b\u200e\ufeff")
FENCE = re.compile(r"\s*```\w*\s*")
OLD_DIVISION = "# minigraph: divide as Python 2 does"
_PYTHON_2_FEATURES = {
    "absolute_import",
    "division",
    "print_function",
    "unicode_literals",
    "with_statement",
}
_TRANSLATED = (
    "This is Python 2, and was translated to Python 3. Its lines keep their numbers, "
    "and / divides as it did in Python 2."
)


class _Section(NamedTuple):
    """A whole script, or a part of a notebook: one `%%minigraph` cell, or the cells between two."""

    pasted: list[str]
    lines: list[str]  # as Python 3, with no prompts
    has_prompts: bool
    is_translated: bool


def compile_pasted(text: str, filename: str, echo_last: bool = False) -> list[CodeType]:
    """Return the program in pieces, to be executed in order.

    A piece typed at a prompt prints its values. With `echo_last`, so does each cell's last line.
    """
    try:
        return _compile(text, filename, echo_last)
    except SyntaxError:
        if text.translate(WEB_SPACES) == text:
            raise
    # This comes second, so that a valid program keeps such characters in its strings.
    return _compile(text.translate(WEB_SPACES), filename, echo_last)


def with_same_division(edited: str, original: str) -> str:
    """Return an edited program with a comment added wherever it has to divide as Python 2 did.

    `edited` comes from the Python 3 text in linecache, which no longer shows that `original`, the
    text as it was pasted, was Python 2. The comment goes last, so a script keeps its line numbers.
    """
    originals = _sections(original.translate(WEB_SPACES), "")
    result: list[str] = []
    for old, (_, lines) in zip(originals, _split(edited.rstrip("\n")), strict=True):
        result += lines
        is_unmarked = old.is_translated and OLD_DIVISION not in lines
        if is_unmarked and any("/" in line or "divide" in line for line in lines):
            result.append(OLD_DIVISION)
    return "\n".join(result) + edited.removeprefix(edited.rstrip("\n"))


def _compile(text: str, filename: str, echo_last: bool) -> list[CodeType]:
    sections = list(_sections(text, filename))
    if any(section.is_translated for section in sections):
        print(_TRANSLATED, file=sys.stderr)
    _remember([line for section in sections for line in section.lines], filename)
    pieces: list[CodeType] = []
    above: list[str] = []  # blank lines in place of the earlier sections
    for section in sections:
        placed = section._replace(pasted=above + section.pasted, lines=above + section.lines)
        own = _compile_section(placed, filename, echo_last)
        pieces += [_as_own_program(own)] if section.lines[:1] == [MINIGRAPH_CELL] else own
        above = [""] * len(placed.lines)
    return pieces


def _split(text: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the lines of each section, after the number of lines above it."""
    lines = re.split(r"\r\n?|\n", text)
    cells = [index for index, line in enumerate(lines) if line == NEW_CELL]
    cuts = {0, len(lines)}
    for start, end in pairwise([*cells, len(lines)]):
        if lines[start + 1 : start + 2] == [MINIGRAPH_CELL]:
            cuts |= {start + 1, end}
    for start, end in pairwise(sorted(cuts)):
        yield start, lines[start:end]


def _sections(text: str, filename: str) -> Iterator[_Section]:
    for above, raw in _split(text):
        pasted = _without_margin(_without_fences(raw))
        lines = pasted
        if (start := prompts.first_prompt(pasted)) is not None:
            lines = prompts.typed_lines([""] * above + pasted, above + start, filename)[above:]
        translation = translated("\n".join(lines))
        lines = translation.split("\n") if translation else lines
        yield _Section(pasted, lines, start is not None, bool(translation))


def _compile_section(section: _Section, filename: str, echo_last: bool) -> list[CodeType]:
    lines = section.lines
    module = _parse(lines, filename)
    if section.is_translated or OLD_DIVISION in lines:
        module = with_old_division(module)
    # A notebook may import from __future__ in any cell. Python 3 has all of Python 2's features.
    module.body = [x for x in module.body if not _imports_an_old_feature(x)]
    ends = {statement.end_lineno: statement for statement in module.body}

    def echoes(statement: ast.stmt) -> bool:
        if section.has_prompts:
            return prompts.echoes(statement, section.pasted)
        after = (x for x in lines[statement.end_lineno :] if _holds_code(x) or x == NEW_CELL)
        is_last = next(after, NEW_CELL) == NEW_CELL and ends[statement.end_lineno] is statement
        return echo_last and is_last and isinstance(statement, ast.Expr)

    return [
        compile(ast.Interactive(list(piece)), filename, "single")
        if echoed
        else compile(ast.Module(list(piece), []), filename, "exec")
        for echoed, piece in groupby(module.body, echoes)
    ]


def _imports_an_old_feature(statement: ast.stmt) -> bool:
    if not isinstance(statement, ast.ImportFrom) or statement.module != "__future__":
        return False
    return all(alias.name in _PYTHON_2_FEATURES for alias in statement.names)


def _as_own_program(pieces: list[CodeType]) -> CodeType:
    """Return one piece that runs these as `%%minigraph` would. Code can only be passed as bytes."""
    call = f"__import__({__name__!r}, fromlist=[''])._run_alone({marshal.dumps(pieces)!r})"
    return compile(call, __file__, "exec")


def _run_alone(pieces: bytes) -> None:
    namespace = {"__name__": "__main__", "tf": tf, "np": np, "mg": minigraph}
    with fresh_defaults():
        for piece in marshal.loads(pieces):
            exec(piece, namespace)


def _parse(lines: list[str], filename: str) -> ast.Module:
    try:
        return ast.parse("\n".join(lines), filename)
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
    """Let tracebacks and ops quote these lines. The `linecache` entry never expires."""
    linecache.cache[filename] = (0, None, [line + "\n" for line in lines], filename)
