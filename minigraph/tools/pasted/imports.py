"""Making `import tensorflow` give minigraph's `tf`, for the length of one program."""

import ast
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import reduce
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

from minigraph import tf

_INNER = "client data data.ops framework layers ops ops.losses platform summary training util"
INNER_PACKAGES = ["python", *(f"python.{name}" for name in _INNER.split())]
PUBLIC_HOMES = (
    "train", "nn", "errors", "math", "random", "linalg", "data", "layers", "losses", "metrics",
    "nn.rnn_cell", "logging", "raw_ops", "contrib.lookup",
)  # fmt: skip


class TensorFlowModule(ModuleType):
    """A module named `tensorflow...` that provides the names of a part of `minigraph.tf`."""

    def __getattr__(self, name: str) -> object:
        return dir(self) if name == "__all__" else getattr(_part_of_tf(self.__name__), name)

    def __dir__(self) -> list[str]:
        return dir(_part_of_tf(self.__name__))


class _Importer(MetaPathFinder, Loader):
    """Imports `tensorflow` and everything under it, so that the real one is never loaded."""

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
        return TensorFlowModule(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        """Do nothing, because these modules have no code of their own."""


@contextmanager
def minigraph_as_tensorflow() -> Iterator[None]:
    """Make `import tensorflow` give minigraph inside the block, and undo that afterwards."""
    real = {name: sys.modules.pop(name) for name in _loaded() if _is_within(name, "tensorflow")}
    earlier = _loaded()
    importer = _Importer()
    sys.meta_path.insert(0, importer)
    try:
        yield
    finally:
        sys.meta_path.remove(importer)
        for name in _loaded() - earlier:
            if _is_within(name, "tensorflow") or _imported_from_tf(name):
                del sys.modules[name]
        sys.modules.update(real)


class _InnerModule:
    """One of TensorFlow's private modules. It has whichever public name it is asked for."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        if self._name in INNER_PACKAGES:
            return import_module(f"tensorflow.{self._name}.{name}")
        stem = re.sub(r"_(impl|ops|lib)$", "", self._name.rpartition(".")[2])
        for home in (stem, "", *PUBLIC_HOMES):
            with suppress(AttributeError):
                return reduce(getattr, f"{home}.{name}".strip(".").split("."), tf)
        return getattr(tf, name)  # raises an error that names what is missing


def _part_of_tf(module_name: str) -> object:
    path = module_name.partition(".")[2]
    if path in INNER_PACKAGES or path.rpartition(".")[0] in INNER_PACKAGES[1:]:
        return _InnerModule(path)
    return reduce(getattr, module_name.split(".")[1:], tf)


def missing_names(text: str) -> list[str]:
    """Return each TensorFlow name in the program's text that minigraph lacks."""
    aliases = "|".join(["tensorflow", "tf", *re.findall(r"import tensorflow as (\w+)", text)])
    nodes = (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Attribute))
    missing: dict[str, None] = {}
    for node in sorted(nodes, key=lambda node: (node.lineno, node.col_offset)):
        if re.fullmatch(rf"({aliases})(\.\w+)+", spelled := ast.unparse(node)):
            owner: object = tf
            for depth, name in enumerate(parts := spelled.split(".")[1:], 1):
                if not isinstance(owner, ModuleType):
                    break
                if (owner := getattr(owner, name, ...)) is ...:
                    missing[".".join(["tf", *parts[:depth]])] = None
    return list(missing)


def _imported_from_tf(module_name: str) -> bool:
    """Return whether this module imported from `tensorflow`, and so would keep minigraph's."""
    if _is_within(module_name, "minigraph"):
        return False
    values = getattr(sys.modules[module_name], "__dict__", {}).values()
    public = {id(value) for value in vars(tf).values() if callable(value)}
    return any(type(value) is TensorFlowModule or id(value) in public for value in list(values))


def _loaded() -> set[str]:
    return set(sys.modules)


def _is_within(module_name: str, package: str) -> bool:
    return module_name.partition(".")[0] == package
