"""Printing a command so that it works as printed."""

import os
import re
import shlex
import sys


def python_command(*arguments: object, is_windows: bool = os.name == "nt") -> str:
    """It names this Python, since neither it nor its programs need be on the path."""
    words = [sys.executable, *map(str, arguments)]
    if not is_windows:
        return f"  {shlex.join(words)}"
    is_bare = re.compile(r"[\w.:\\/-]+").fullmatch
    if all(map(is_bare, words)):
        return f"  {' '.join(words)}"
    for_cmd = (word if is_bare(word) else f'"{word}"' for word in words)
    quoted = (
        x if is_bare(x) else "'" + re.sub("(['\u2018\u2019])", r"\1\1", x) + "'" for x in words
    )
    return f"in PowerShell:\n  & {' '.join(quoted)}\nin cmd.exe:\n  {' '.join(for_cmd)}"
