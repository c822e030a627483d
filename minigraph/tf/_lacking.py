"""What a `tf` namespace says about a name that it does not have."""

import difflib
import sys
from collections.abc import Callable
from types import FunctionType
from typing import NoReturn

from minigraph.values.errors import teaching


def public_names(module: str) -> Callable[[], list[str]]:
    """The namespace's `__dir__`."""
    return lambda: sorted(name for name in vars(sys.modules[module]) if not name.startswith("_"))


def lacking(module: str) -> Callable[[str], NoReturn]:
    """The namespace's `__getattr__`."""
    namespace = module.removeprefix("minigraph.")

    def complain(name: str) -> NoReturn:
        what = f"module 'tensorflow{namespace.removeprefix('tf')}' has no attribute '{name}'"
        if name.startswith("_"):
            raise AttributeError(what)
        near = difflib.get_close_matches(name, public_names(module)(), n=1, cutoff=0.8)
        advice = (
            f"minigraph does not have {namespace}.{name}. It covers a part of TensorFlow 1.15: "
            f"dir({namespace}) lists the names, and so does docs/names.md."
        )
        raise AttributeError(
            teaching(what, advice + "".join(f" Is it {namespace}.{n}?" for n in near))
        )

    return complain


def name_functions(module: str) -> None:
    """Give each function that a factory made its public name, which Python's own errors quote."""
    for name, member in vars(sys.modules[module]).items():
        if isinstance(member, FunctionType) and "<locals>" in member.__qualname__:
            member.__name__ = member.__qualname__ = name
