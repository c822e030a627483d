"""Giving each op a unique name, inside nested name scopes."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from minigraph.engine.values.errors import teaching

_INVALID_CHARACTER = re.compile(r"[\s:]")


class _Scope(threading.local):
    prefix = ""  # empty, or ends in a slash


class Names:
    """The part of `Graph` that keeps name scopes and makes names unique.

    A name that ends in a slash is the full name of a scope, and gets no prefix or number.
    """

    def __init__(self) -> None:
        self._scope = _Scope()
        self._uses: dict[str, int] = {}

    def get_name_scope(self) -> str:
        return self._scope.prefix[:-1]

    def unique_name(self, name: str, mark_as_used: bool = True) -> str:
        """Return the name in the current scope, with a number added if it is taken.

        Names that differ only in case count as the same name.
        """
        if not isinstance(name, str):
            what = f"expected string or bytes-like object as a name, got {name!r}"
            raise TypeError(
                teaching(what, "An extra argument has landed in `name`. Is a list missing?")
            )
        if name.endswith("/"):
            return name[:-1]
        if _INVALID_CHARACTER.search(name) or (
            name.startswith(("_", "-", "/")) and not self._scope.prefix
        ):
            advice = "A name has no spaces or colons, and starts with a letter or a digit."
            raise ValueError(teaching(f"{name!r} is not a valid scope name", advice))
        wanted = unique = self._scope.prefix + name
        suffix = self._uses.get(wanted.lower(), 0)
        while unique.lower() in self._uses:
            unique, suffix = f"{wanted}_{suffix}", suffix + 1
        if mark_as_used:
            self._uses[wanted.lower()] = suffix
            self._uses[unique.lower()] = 1
        return unique

    @contextmanager
    def name_scope(self, name: str | None) -> Iterator[str]:
        """Name the ops built in the `with` block `name/...`. None returns to the top level."""
        outer = self._scope.prefix
        self._scope.prefix = f"{self.unique_name(name)}/" if name else ""
        try:
            yield self._scope.prefix
        finally:
            self._scope.prefix = outer
