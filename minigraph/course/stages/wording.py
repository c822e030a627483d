"""Formats tasks and tokens for the labs' messages."""

from typing import Any

import numpy as np

from minigraph.course.expectations import shown
from minigraph.small_engine import DEAD, NOTHING, Task


def task_text(task: Task) -> str:
    name, tag = task
    return f"`{name}` at the tag `{tag}`" if tag else f"`{name}`"


def tokens_text(tokens: Any) -> str:
    """Write a list of tokens, with `DEAD` and `NOTHING` under the names that the student uses."""
    if not isinstance(tokens, list | tuple):
        return f"{_token_text(tokens)} (with no list around it)"
    return f"[{', '.join(map(_token_text, tokens))}]"


def _token_text(token: Any) -> str:
    if token is DEAD:
        return "DEAD"
    if isinstance(token, np.ndarray) and token.shape == NOTHING.shape:
        return "NOTHING"
    return shown(token)
