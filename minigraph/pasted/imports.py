"""Making `import tensorflow` give minigraph's `tf`, for the length of one program."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

from minigraph import tf


class StandIn(ModuleType):
    """A module named `tensorflow...` that hands out the names of a part of `minigraph.tf`."""

    def __getattr__(self, name: str) -> object:
        return dir(self) if name == "__all__" else getattr(_part_of_tf(self.__name__), name)

    def __dir__(self) -> list[str]:
        return dir(_part_of_tf(self.__name__))


class StandInImporter(MetaPathFinder, Loader):
    """Answers for `tensorflow` and everything under it, so the real one is never reached."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not _is_within(name, "tensorflow"):
            return None
        try:
            _part_of_tf(name)
        except AttributeError as missing:
            raise ImportError(f"cannot import {name}: {missing}", name=name) from None
        return ModuleSpec(name, self, is_package=True)

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return StandIn(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        """A stand-in has no code to run."""


@contextmanager
def minigraph_as_tensorflow() -> Iterator[None]:
    """Inside, `tensorflow` is minigraph. Afterwards it is whatever it was before."""
    real = {name: sys.modules.pop(name) for name in _loaded() if _is_within(name, "tensorflow")}
    earlier = _loaded()
    importer = StandInImporter()
    sys.meta_path.insert(0, importer)
    try:
        yield
    finally:
        sys.meta_path.remove(importer)
        for name in _loaded() - earlier:
            if _is_within(name, "tensorflow") or _took_from_tf(name):
                del sys.modules[name]
        sys.modules.update(real)


def _part_of_tf(module_name: str) -> object:
    return reduce(getattr, module_name.split(".")[1:], tf)


def _took_from_tf(module_name: str) -> bool:
    """Whether this is a module of the program's, which would hold on to the stand-in."""
    if _is_within(module_name, "minigraph"):
        return False
    values = getattr(sys.modules[module_name], "__dict__", {}).values()
    public = {id(value) for value in vars(tf).values() if callable(value)}
    return any(type(value) is StandIn or id(value) in public for value in list(values))


def _loaded() -> set[str]:
    return set(sys.modules)


def _is_within(module_name: str, package: str) -> bool:
    return module_name.partition(".")[0] == package
