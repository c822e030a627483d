"""A film records how a picture changes from step to step.

A picture is drawn once, with empty slots in it. Each slot has a track: the steps at which its
markup changes, and the new markup. The browser and the still picture only fill the slots. So a
film's size depends on what changed, and all drawing code is in Python.
"""

import re
from bisect import bisect_right
from collections import defaultdict

from minigraph.pictures.views.markup import tag

Track = list[tuple[int, str]]

_EMPTY_SLOT = re.compile(r'(?<= data-track=")([\w-]+)">(?=</)')


def slot(track: str, element: str = "g") -> str:
    return tag(element, data_track=track)


class Film:
    def __init__(self) -> None:
        self.tracks: dict[str, Track] = defaultdict(list)

    def show(self, track: str, step: int, markup: str) -> None:
        """Put `markup` in a slot from `step` onwards. Steps must come in order."""
        changes = self.tracks[track]
        if changes and changes[-1][0] == step:
            changes.pop()
        if markup != (changes[-1][1] if changes else ""):
            changes.append((step, markup))

    def at(self, track: str, step: int) -> str:
        changes = self.tracks.get(track, [])
        passed = bisect_right(changes, step, key=lambda change: change[0])
        return changes[passed - 1][1] if passed else ""

    def fill(self, picture: str, step: int) -> str:
        """Return the picture with every slot filled for `step`."""
        return _EMPTY_SLOT.sub(lambda empty: empty[0] + self.at(empty[1], step), picture)
