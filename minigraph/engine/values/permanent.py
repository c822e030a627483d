"""A base for things that a copy of a run or a session refers to, and does not duplicate."""

from typing import Self


class Permanent:
    __slots__ = ()

    def __deepcopy__(self, memo: object) -> Self:
        return self
