"""Deciding whether a program may be run again without asking: only if it has no outside effects.

There are two defences. The text must use only modules whose effects Python reports to audit hooks,
since native code such as `torch.save` reports nothing. And while the program runs, a hook stops it
just before its first effect outside the process. This prevents accidents, and is no sandbox.
"""

import ast
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from minigraph.engine.graph.defaults import pushed

_KNOWN_MODULES = """
    __future__ abc argparse collections contextlib copy dataclasses enum functools itertools json
    math numpy operator os pathlib pickle pprint random re statistics string sys tensorflow
    textwrap time typing warnings
"""
# Other names of these modules can read the keyboard, or write without the hook seeing it.
_KNOWN_NAMES = {
    "os": "environ getcwd makedirs mkdir path sep",
    "sys": "argv exit maxsize stderr stdout version version_info",
    "minigraph": "tf",
}
_UNKNOWN_BUILTINS = "__import__ breakpoint display eval exec get_ipython input mg"

_OUTSIDE_EVENTS = ("builtins.input", "os.", "shutil.", "socket.", "subprocess.", "tempfile.")
_INSIDE_EVENTS = ("os.chdir", "os.listdir", "os.putenv", "os.scandir", "os.unsetenv", "os.walk")
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC

_guards: list[Callable[[str, tuple[Any, ...]], None]] = []


class OutsideEffect(BaseException):
    """Stops a program that is about to reach outside the process. Not an `Exception`."""


def unknown_name_in(text: str) -> str | None:
    """Return a module or a name of the program's whose effects the hook might not see."""
    used: list[str] = []
    nodes = list(ast.walk(ast.parse(text)))
    modules = {x.asname or x.name: x.name for x in nodes if isinstance(x, ast.alias)}
    for node in nodes:
        match node:
            case ast.Import(names=aliases):
                used += [alias.name for alias in aliases]
            case ast.ImportFrom(module=module, names=aliases):
                used += [f"{module}.{alias.name}" for alias in aliases]
            case ast.Attribute(value=ast.Name(id=name)) if modules.get(name) in _KNOWN_NAMES:
                used.append(f"{modules[name]}.{node.attr}")
            case ast.Name(id=name, ctx=ast.Load()) if name in _UNKNOWN_BUILTINS.split():
                used.append(name)
    return next((name for name in used if not _is_known(name)), None)


def _is_known(dotted_name: str) -> bool:
    module, *inner = dotted_name.split(".")
    if inner and module in _KNOWN_NAMES:
        return inner[0] in _KNOWN_NAMES[module].split()
    return module in _KNOWN_MODULES.split()


@contextmanager
def no_outside_effects() -> Iterator[None]:
    """Stop the block before any effect outside the process, and raise OutsideEffect at its end."""
    others = {thread.ident for thread in threading.enumerate()} - {threading.get_ident()}
    stopped: list[OutsideEffect] = []

    def guard(event: str, arguments: tuple[Any, ...]) -> None:
        if threading.get_ident() not in others and (effect := _effect_of(event, arguments)):
            stopped.append(OutsideEffect(effect))
            raise stopped[-1]

    _install_hook()
    writes_no_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        with pushed(_guards, guard):
            yield
    finally:
        sys.dont_write_bytecode = writes_no_bytecode
    if stopped:  # the program may have caught it
        raise stopped[0]


def _effect_of(event: str, arguments: tuple[Any, ...]) -> str | None:
    if event == "open":
        path, _, flags = arguments
        is_device = isinstance(path, int) or (os.path.exists(path) and not os.path.isfile(path))
        return "writes a file" if flags & _WRITING else "reads input" if is_device else None
    if event.startswith(_OUTSIDE_EVENTS) and event not in _INSIDE_EVENTS:
        return f"calls {event}"
    return None


@cache  # Python cannot remove a hook, so there is only ever one
def _install_hook() -> None:
    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        for guard in _guards:
            guard(event, arguments)

    sys.addaudithook(hook)
