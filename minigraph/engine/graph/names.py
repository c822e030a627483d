"""Giving each op a name of its own, inside nested name scopes."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from minigraph.engine.values.errors import teaching

_UNFIT = re.compile(r"[\s:]")


class _Scope(threading.local):
    prefix = ""  # empty, or ends in a slash


class Names:
    """A name that ends in a slash is a scope's full name, and is taken as it stands."""

    def __init__(self) -> None:
        self._scope = _Scope()
        self._uses: dict[str, int] = {}

    def get_name_scope(self) -> str:
        return self._scope.prefix[:-1]

    def unique_name(self, name: str, mark_as_used: bool = True) -> str:
        """The name within the current scope, with a number if it is taken. Case does not count."""
        if not isinstance(name, str):
            what = f"expected string or bytes-like object as a name, got {name!r}"
            raise TypeError(
                teaching(what, "An extra argument has landed in `name`. Is a list missing?")
            )
        if name.endswith("/"):
            return name[:-1]
        if _UNFIT.search(name) or (name.startswith(("_", "-", "/")) and not self._scope.prefix):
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
        """Ops built in the block are named `name/...`. None leads back to the top."""
        outer = self._scope.prefix
        self._scope.prefix = f"{self.unique_name(name)}/" if name else ""
        try:
            yield self._scope.prefix
        finally:
            self._scope.prefix = outer
