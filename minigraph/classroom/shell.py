"""Printing a command so that it works as printed."""

import os
import re
import shlex
import sys


def python_command(*arguments: object, is_windows: bool = os.name == "nt") -> str:
    """Return a command line that runs this Python. Its full path works without a PATH."""
    words = [sys.executable, *map(str, arguments)]
    if not is_windows:
        return f"  {shlex.join(words)}"
    is_bare = re.compile(r"[\w.:\\/-]+").fullmatch
    if all(map(is_bare, words)):
        return f"  {' '.join(words)}"
    for_cmd = (word if is_bare(word) else f'"{word}"' for word in words)
    for_powershell = (word if is_bare(word) else _in_single_quotes(word) for word in words)
    return f"in PowerShell:\n  & {' '.join(for_powershell)}\nin cmd.exe:\n  {' '.join(for_cmd)}"


def _in_single_quotes(word: str) -> str:
    """Quote a word for PowerShell, which also reads curly quotes as quotes."""
    return "'" + re.sub("(['\u2018\u2019])", r"\1\1", word) + "'"
