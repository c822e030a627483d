"""A base class for objects that `copy.deepcopy` shares instead of copying."""

from typing import Self


class Permanent:
    """An object, such as an op, that every copy of a run or a session shares."""

    __slots__ = ()

    def __deepcopy__(self, memo: object) -> Self:
        return self
