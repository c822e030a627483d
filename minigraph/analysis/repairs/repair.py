"""A repair as the user gets it: the edited text, and what that text gave when it was tried."""

import difflib
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from minigraph.analysis.source_map import is_discarded
from minigraph.engine.runtime.recorder import Run
from minigraph.engine.values import nest


@dataclass(frozen=True, repr=False)
class Repair:
    """An edit of the user's source. `str` gives it in one or two sentences."""

    purpose: str
    change: str
    files: tuple[str, ...]  # the scripts or cells that it edits
    texts: tuple[tuple[str, str], ...]  # the text of each, before and after
    runs: list[Run] | None = field(default=None, compare=False)  # None if it was not tried
    printed: str | None = None  # None unless the edited text itself was run
    gives: str = ""
    caveat: str = ""

    @property
    def values(self) -> list[Any] | None:
        """What each run of the repaired program gives or raises, or None if it was not tried."""
        return None if self.runs is None else results_of(self.runs)

    @property
    def source(self) -> str:
        """The whole edited script or cell. Several edited cells come one after another."""
        return "\n".join(after for _, after in self.texts)

    @property
    def diff(self) -> str:
        rows = []
        for before, after in self.texts:
            lines = difflib.unified_diff(before.splitlines(), after.splitlines(), n=1, lineterm="")
            rows += ["..." if line.startswith("@@") else line for line in list(lines)[3:]]
        return "\n".join(rows)

    def __str__(self) -> str:
        sentences = [f"To {self.purpose}, {self.change}."]
        if self.gives and not self.printed:
            has_feeds = self.printed is None and any(run.request.feeds for run in self.runs or ())
            subject = "With the recorded feeds, that" if has_feeds else "That"
            sentences.append(f"{subject} gives {self.gives}.")
        return " ".join([*sentences, self.caveat]).strip()

    __repr__ = __str__


def results_of(runs: list[Run]) -> list[Any]:
    """Return what the runs gave or raised. A run that fetched only ops has no entry."""
    results = []
    for run in runs:
        values = [x for x in nest.flatten(run.value) if x is not None]
        if run.error or values:
            results.append(run.error or (values[0] if len(values) == 1 else values))
    return results


def results_used(runs: list[Run]) -> list[Any]:
    """Return the results of the runs, without those that the program throws away."""
    is_dropped = cache(is_discarded)
    return results_of([run for run in runs if run.error or not is_dropped(run.origin)])
