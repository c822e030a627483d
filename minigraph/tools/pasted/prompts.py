"""Finding the code in a session copied from Python's or IPython's prompt."""

import ast
import re

PROMPT = re.compile(r"(>>>|In ?\[[\d *]*\]:)( |$)")
CONTINUATION = re.compile(r"(\.\.\.| +\.{3,}:)( |$)")
BANNER = re.compile(r"\s*(Python \d|.*[$>] ?i?python[\d.]*\s*$)", re.MULTILINE)
SURELY_CODE = re.compile(r"import \w|(def|for|with) .*:$|print\(|[\w, ]+= *tf\.|sess\w*\.run\(")


def first_prompt(lines: list[str]) -> int | None:
    """Return the index of the first prompt, unless it is only an example in a docstring."""
    for index, line in enumerate(lines):
        if PROMPT.match(line):
            before = "\n".join(lines[:index])
            return index if BANNER.match(before) or _is_python(before) else None
    return None


def typed_lines(lines: list[str], start: int, filename: str) -> list[str]:
    """Return what was typed at the prompts. Output lines become blank, so line numbers stay."""
    typed = [""] * start if BANNER.match("\n".join(lines[:start])) else lines[:start]
    typing = False
    for number, line in enumerate(lines[start:], start + 1):
        prompt = PROMPT.match(line) or (CONTINUATION.match(line) if typing else None)
        if not prompt and SURELY_CODE.match(line):
            raise SyntaxError(
                "this line has no prompt, so it would count as output, yet it looks like code. "
                "Give every line of code its prompt, or remove all prompts and output.",
                (filename, number, 1, line),
            )
        typed.append(line[prompt.end() :] if prompt else "")
        typing = prompt is not None
    return typed


def echoes(statement: ast.stmt, lines: list[str]) -> bool:
    """Return whether the prompt at which this statement was typed would print its values."""
    line = lines[statement.lineno - 1]
    if line.startswith(">>>"):
        return True
    if not isinstance(statement, ast.Expr) or not (PROMPT.match(line) or CONTINUATION.match(line)):
        return False
    # IPython prints only the last expression of an input.
    last = statement.end_lineno or statement.lineno
    following = CONTINUATION.match(lines[last]) if last < len(lines) else None
    return not (following and lines[last][following.end() :].strip())


def _is_python(text: str) -> bool:
    try:
        ast.parse(text)
    except SyntaxError:
        return False
    return True
