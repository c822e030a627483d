"""Learning which ops are contested. The search switches threads only before a contested op.

An op is contested if it conflicts with something that another thread does at any time, or with an
op of its own run that no edge orders. As in the search of one run, conflicts are learned by
running, and the search starts again whenever it finds one that it did not know.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable

from minigraph.analysis.interleavings.model import Numbers
from minigraph.analysis.search.accesses import Access
from minigraph.analysis.search.dependence import Dependence, Facts, TooManyAccesses
from minigraph.engine.runtime.plan import PlanNode

Site = tuple[Hashable, ...]  # a thread's name, and then which op or operation of that thread


class Conflicts:
    def __init__(self) -> None:
        self.between_threads: set[Site] = set()
        self.within_runs: set[Site] = set()
        self.shapes = Numbers()  # of plans, which are made anew in each trial
        self._accesses: dict[Hashable, set[tuple[Site, Access]]] = defaultdict(set)  # by place
        self._runs_checked: set[Hashable] = set()
        self._pending: list[tuple[Site, Access]] = []
        self._pending_within_runs: set[Site] = set()

    def note(self, site: Site, access: Access) -> None:
        """Note an access that a thread made while other threads could be running."""
        if (site, access) not in self._accesses[access.place]:
            self._accesses[access.place].add((site, access))
            self._pending.append((site, access))

    def note_run(self, facts: Facts, sites: dict[PlanNode, Site]) -> None:
        """Note the accesses of one run, to find those of its own ops that can race."""
        key = frozenset((sites[node], tag, does) for (node, tag), does in facts.items() if does)
        if len(key) < 2 or key in self._runs_checked:
            return
        self._runs_checked.add(key)
        try:
            dependence = Dependence(facts)
            racing = [x for x, number in dependence.number.items() if dependence.conflicts[number]]
        except TooManyAccesses:
            racing = [instance for instance, accesses in facts.items() if accesses]
        self.note_racing(sites[node] for node, _ in racing)

    def note_racing(self, sites: Iterable[Site]) -> None:
        self._pending_within_runs.update(sites)

    def update(self) -> bool:
        """Process the noted accesses, and return whether anything has become contested."""
        before = len(self.between_threads) + len(self.within_runs)
        for site, access in self._pending:
            for other_site, other in self._accesses[access.place]:
                if site[0] != other_site[0] and access.conflicts_with(other):
                    self.between_threads |= {site, other_site}
        self.within_runs |= self._pending_within_runs
        self._pending, self._pending_within_runs = [], set()
        return len(self.between_threads) + len(self.within_runs) > before
