"""race: a recorded run has several possible results, because two accesses are in no order."""

from collections import Counter

from minigraph.analysis.causes.culprits import Race, culprits, describe
from minigraph.analysis.causes.finding import Finding
from minigraph.analysis.causes.liveness import seen_after
from minigraph.analysis.recording import Recording
from minigraph.analysis.replay import Fired, Moment, Opening
from minigraph.analysis.rerun import RecordedAnswers
from minigraph.analysis.search.outcomes import Setting
from minigraph.analysis.search.search import Limits, Search, resource_names
from minigraph.engine.runtime.forking import fork
from minigraph.engine.runtime.frames import Instance
from minigraph.engine.runtime.kernel_context import Ticket
from minigraph.engine.runtime.plan import Plan
from minigraph.engine.runtime.recorder import Run
from minigraph.engine.values.errors import DeadlockError
from minigraph.engine.values.resources import State

# Of the runs with the same fetches and feed keys, so many of the first are searched, and the last.
RUNS_SEARCHED = 10
RUNS_SEARCHED_WITHOUT_CONFLICTS = 2
LIMITS = Limits(seconds=5, states=5_000, outcomes=2)
LISTING = Limits(seconds=5, states=300)  # for the other results of a race that has been found


class _HeldStill(RecordedAnswers):
    """Calls nothing and draws nothing, so that only the schedule varies."""

    def pick(self, ticket: Ticket, options: int, drawn: int) -> int:
        return options - 1  # a shuffle queue's newest item shows best what has arrived


class Races:
    def __init__(self, recording: Recording, lists_results: bool = True) -> None:
        self.unsettled: list[str] = []  # why some search ended with no answer
        self.searched = 0
        self._lists_results = lists_results
        self._met: Counter[Plan] = Counter()
        self._last = {run.request.plan: run for run in recording.runs if not run.is_skipped}
        self._found: dict[Plan, Race] = {}
        self._steps: dict[tuple[Run, Instance], int] = {}
        self._has_threads = recording.has_threads
        # A race may show only later, in what a run leaves behind for another that looks.
        self._seen_after = seen_after(recording.runs)
        self._near_misses: set[Plan] = set()  # with conflicts whose order has not mattered so far
        self._given_up: set[Plan] = set()

    def see(self, moment: Moment) -> None:
        plan = moment.run.request.plan
        if isinstance(moment, Opening) and not moment.midway:
            if plan not in self._found and plan not in self._given_up and self._is_due(moment.run):
                self._search(moment)
        elif isinstance(moment, Fired) and plan in self._found:
            race, instance = self._found[plan], (moment.task.node, moment.task.iteration.tag)
            if race.run is moment.run and instance in (race.first, race.second):
                self._steps.setdefault((race.run, instance), moment.step)

    def _is_due(self, run: Run) -> bool:
        plan = run.request.plan
        self._met[plan] += 1
        # Without a branch or a loop, the same ops touch the same variables every time.
        may_vary = plan in self._near_misses or any(
            op.context or op.kind.cells for op in plan.ops if not op.forward
        )
        return run is self._last.get(plan) or self._met[plan] <= (
            RUNS_SEARCHED if may_vary else RUNS_SEARCHED_WITHOUT_CONFLICTS
        )

    def _search(self, moment: Opening) -> None:
        run, plan = moment.run, moment.run.request.plan
        seen_later = [name for name in resource_names(plan) if name in self._seen_after[run]]

        def searched(start: State, limits: Limits, also_compare: list[str]) -> Search:
            setting = Setting(run.request, start, _HeldStill(run.request, run), run.origin)
            search = Search(setting, limits, every_pick=False, also_compare=also_compare)
            search.run()
            return search

        search = searched(moment.execution.state, LIMITS, seen_later)
        outcomes = list(search.outcomes.values())
        self.searched += 1
        # Searched alone, a run may seem to wait for ever where another thread would serve it.
        if self._has_threads and any(isinstance(o.error, DeadlockError) for o in outcomes):
            return
        if len(outcomes) > 1:
            start = fork(moment.execution.state)[0]  # the replay's own goes on changing
            start.runs_begun -= 1
            listing = searched(start, LISTING if self._lists_results else LIMITS, seen_later)
            self._found[plan] = Race(run, search, listing, *culprits(search, outcomes[1]))
        elif search.why_incomplete:
            self._given_up.add(plan)
            self._leave_open(run, search.why_incomplete)
        elif any(search.dependence.conflicts):
            self._near_misses.add(plan)
            if run is self._last[plan] and self._met[plan] > RUNS_SEARCHED + 1:
                self._leave_open(
                    run, f"only its first {RUNS_SEARCHED} times were searched, and its last"
                )

    def _leave_open(self, run: Run, why: str) -> None:
        self.unsettled.append(f"The run at {run.origin}: {why}.")

    def findings(self) -> list[Finding]:
        by_ops: dict[tuple[str, ...], Finding] = {}
        for race in self._found.values():
            steps = [self._steps.get((race.run, x)) for x in (race.first, race.second)]
            found = describe(race, min(filter(None, steps), default=None))
            by_ops.setdefault(found.ops, found)
        return list(by_ops.values())
