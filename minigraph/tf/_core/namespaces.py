"""How a `tf` namespace lists its names, loads inner namespaces, and reports a missing name."""

import sys
from collections.abc import Callable
from importlib import import_module
from pkgutil import iter_modules
from types import FunctionType
from typing import Any

from minigraph.engine.values.errors import teaching


def public_names(module: str) -> Callable[[], list[str]]:
    """Make a namespace's `__dir__`, which also lists inner namespaces that are not loaded yet."""
    names = vars(sys.modules[module])
    return lambda: sorted(name for name in {*names, *_inner(module)} if name[0] != "_")


def _inner(module: str) -> list[str]:
    return [inner.name for inner in iter_modules(vars(sys.modules[module]).get("__path__", []))]


def lacking(module: str) -> Callable[[str], Any]:
    """Make a namespace's `__getattr__`, which loads an inner namespace or raises with advice."""
    namespace = module.removeprefix("minigraph.")

    def load_or_raise(name: str) -> Any:
        if name in _inner(module):
            return import_module(f"{module}.{name}")
        what = f"module 'tensorflow{namespace.removeprefix('tf')}' has no attribute '{name}'"
        if name.startswith("_"):
            raise AttributeError(what)
        import difflib  # slow to load

        near = difflib.get_close_matches(name, public_names(module)(), n=1, cutoff=0.8)
        advice = (
            f"minigraph does not have {namespace}.{name}. It covers a part of TensorFlow 1.15: "
            f"dir({namespace}) lists the names, and so does docs/names.md."
        )
        advice += "".join(f" Is it {namespace}.{other}?" for other in near)
        raise AttributeError(teaching(what, advice), name="")  # or Python adds a second guess

    return load_or_raise


def name_functions(module: str) -> None:
    """Give each function that a factory made its public name, for Python's error messages."""
    for name, member in vars(sys.modules[module]).items():
        if isinstance(member, FunctionType) and "<locals>" in member.__qualname__:
            member.__name__ = member.__qualname__ = name
