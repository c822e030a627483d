"""Replacing parts of Python's standard library for the length of a `with` block."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


class Patches:
    """A set of replacements. They apply only in threads where `find_context` gives a context."""

    def __init__(self, find_context: Callable[[], Any]) -> None:
        self._find_context = find_context
        self._replacements: list[tuple[Any, str, Callable[..., Any]]] = []

    def replaces(self, owner: Any, *names: str) -> Callable[[Function], Function]:
        """Register a replacement. It gets the context and the original before its own arguments."""

        def register(function: Function) -> Function:
            self._replacements += [(owner, name, function) for name in names]
            return function

        return register

    @contextmanager
    def applied(self) -> Iterator[dict[int, Any]]:
        """Apply the replacements, and yield each one under the `id` of its original."""
        originals = [getattr(owner, name) for owner, name, _ in self._replacements]
        applied = {}
        try:
            for (owner, name, function), original in zip(
                self._replacements, originals, strict=True
            ):
                applied[id(original)] = self._wrapper(function, original)
                setattr(owner, name, applied[id(original)])
            yield applied
        finally:
            for (owner, name, _), original in zip(self._replacements, originals, strict=True):
                setattr(owner, name, original)

    def _wrapper(self, function: Callable[..., Any], original: Any) -> Any:
        find_context = self._find_context

        @wraps(original, updated=())
        def wrapper(*arguments: Any, **options: Any) -> Any:
            if context := find_context():
                return function(context, original, *arguments, **options)
            return original(*arguments, **options)

        is_method = hasattr(original, "__get__")
        return wrapper if is_method else _StandIn(wrapper, original)


class _StandIn:
    """A replacement for a class or a built-in function. Unlike a method, it binds no `self`."""

    def __init__(self, call: Callable[..., Any], original: Any) -> None:
        self._call, self._original = call, original

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self._call(*arguments, **options)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._original, name)

    # These keep `isinstance`, subclasses and annotations such as `Lock | None` working.

    def __instancecheck__(self, thing: object) -> bool:
        return isinstance(thing, self._original)

    def __mro_entries__(self, bases: object) -> tuple[Any, ...]:
        return (self._original,)

    def __getitem__(self, parameters: Any) -> Any:
        return self._original[parameters]

    def __or__(self, other: Any) -> Any:
        return self._original | other
