"""A small dataflow engine, and tools for seeing what state does to a graph.

from minigraph import tf    # TensorFlow 1's names
import minigraph as mg      # the tools, each loaded when it is first used
"""

import sys
from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_TOOLS = {
    "check": "minigraph.course.checking",
    "compare": "minigraph.tools.comparison",
    "cost": "minigraph.tools.cost",
    "draw": "minigraph.tools.drawing",
    "explain": "minigraph.tools.explanation",
    "explore": "minigraph.tools.exploration",
    "hint": "minigraph.course.checking",
    "memory": "minigraph.tools.memory",
    "optimize": "minigraph.tools.optimization",
    "play": "minigraph.tools.play",
    "predict": "minigraph.course.predicting",
    "progress": "minigraph.course.checking",
    "watch": "minigraph.tools.recording",
}

__all__ = sorted(_TOOLS)


def __getattr__(name: str) -> Any:
    if name not in _TOOLS:
        raise AttributeError(f"module 'minigraph' has no attribute {name!r}")
    return getattr(import_module(_TOOLS[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "tf"]


def load_ipython_extension(shell: Any) -> None:
    """`%load_ext minigraph` adds the `%%minigraph` magic."""
    import_module("minigraph.tools.pasted.magic").register(shell)


# In a notebook, a lesson can then say which cell was skipped.
if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    import_module("minigraph.course.reminders").load_ipython_extension(_shell)
