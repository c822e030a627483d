"""Temporary changes to functions and namespaces, which are undone when a `with` block ends."""

from collections.abc import Callable, Mapping
from types import FunctionType
from typing import Any, Self

Namespace = dict[str, Any]

# All blocks share one stack. If an interrupt stops a block while it undoes its changes, the block
# around it undoes the rest.
_undo_stack: list[Callable[[], None]] = []


class Patches:
    """The changes that are made during one `with` block."""

    def __enter__(self) -> Self:
        self._height = len(_undo_stack)
        return self

    def __exit__(self, *_: object) -> None:
        while len(_undo_stack) > self._height:
            _undo_stack[-1]()
            _undo_stack.pop()

    def update(self, namespace: Namespace, values: Mapping[str, Any]) -> None:
        """Set names in `namespace` to `values`, until the `with` block ends."""
        earlier = {name: namespace[name] for name in values if name in namespace}

        def undo() -> None:
            for name in values.keys() - earlier.keys():
                namespace.pop(name, None)
            namespace.update(earlier)

        _undo_stack.append(undo)
        namespace.update(values)

    def redirect(self, function: Any, replacement: Callable[..., Any]) -> Callable[..., Any]:
        """Send every call of `function` to `replacement`, and return a copy of the old function.

        The function object itself is changed. So this also reaches a caller that imported it
        under another name, or that keeps it in a closure, a class or a table.
        """
        original = FunctionType(
            function.__code__, function.__globals__, None, function.__defaults__
        )
        original.__kwdefaults__ = function.__kwdefaults__

        def undo() -> None:
            function.__code__, function.__kwdefaults__ = original.__code__, original.__kwdefaults__

        _undo_stack.append(undo)
        function.__code__, function.__kwdefaults__ = _forward.__code__, {"_to": replacement}
        return original


def _forward(*arguments: Any, _to: Callable[..., Any], **keywords: Any) -> Any:
    return _to(*arguments, **keywords)
