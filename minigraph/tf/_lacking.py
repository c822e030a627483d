"""What a `tf` namespace says about a name that it does not have."""

import sys
from collections.abc import Callable, Collection
from importlib import import_module
from types import FunctionType
from typing import Any

from minigraph.values.errors import teaching


def public_names(module: str, later: Collection[str] = ()) -> Callable[[], list[str]]:
    """The namespace's `__dir__`. The inner namespaces `later` may not have been loaded yet."""
    return lambda: sorted(name for name in {*vars(sys.modules[module]), *later} if name[0] != "_")


def lacking(module: str, later: Collection[str] = ()) -> Callable[[str], Any]:
    """The namespace's `__getattr__`."""
    namespace = module.removeprefix("minigraph.")

    def load_or_complain(name: str) -> Any:
        if name in later:
            return import_module(f"{module}.{name}")
        what = f"module 'tensorflow{namespace.removeprefix('tf')}' has no attribute '{name}'"
        if name.startswith("_"):
            raise AttributeError(what)
        import difflib  # slow to load

        near = difflib.get_close_matches(name, public_names(module, later)(), n=1, cutoff=0.8)
        advice = (
            f"minigraph does not have {namespace}.{name}. It covers a part of TensorFlow 1.15: "
            f"dir({namespace}) lists the names, and so does docs/names.md."
        )
        advice += "".join(f" Is it {namespace}.{other}?" for other in near)
        raise AttributeError(teaching(what, advice), name="")  # or Python adds a second guess

    return load_or_complain


def name_functions(module: str) -> None:
    """Give each function that a factory made its public name, which Python's own errors quote."""
    for name, member in vars(sys.modules[module]).items():
        if isinstance(member, FunctionType) and "<locals>" in member.__qualname__:
            member.__name__ = member.__qualname__ = name
