"""race: a recorded run has several possible results, because two accesses are in no order.

Runs are chosen for the search by their route: the fetches, and the branches that they took. If no
two accesses on a route are unordered, then no feed or value can make a race there, and searching a
few of its runs covers the rest. On any other route, every run is searched, up to a limit.
"""

from collections import Counter

from minigraph.analysis.causes.culprits import Race, culprits, describe
from minigraph.analysis.causes.finding import Finding, Note, named
from minigraph.analysis.causes.liveness import seen_after
from minigraph.analysis.recording import Recording
from minigraph.analysis.replay import Fired, Moment, Opening
from minigraph.analysis.rerun import RecordedAnswers
from minigraph.analysis.resources import target_of
from minigraph.analysis.search.dependence import has_conflicts_for_other_values
from minigraph.analysis.search.outcomes import Setting, moves_of
from minigraph.analysis.search.search import Limits, Search, resource_names
from minigraph.engine.graph.nodes import Element, Operation, op_of
from minigraph.engine.ops.op_def import Role
from minigraph.engine.ops.summaries import HISTOGRAM_SUMMARY, MERGE_SUMMARY, SCALAR_SUMMARY
from minigraph.engine.runtime.forking import fork
from minigraph.engine.runtime.frames import Instance
from minigraph.engine.runtime.kernel_context import Ticket
from minigraph.engine.runtime.plan import Plan
from minigraph.engine.runtime.recorder import Route, Run
from minigraph.engine.runtime.request import Request
from minigraph.engine.values.errors import DeadlockError
from minigraph.engine.values.resources import State

FIRST_SEARCHED = 2  # runs of each route; the last run of each plan is searched too
STEPS_PER_PLAN = 15_000  # for searching more runs of routes that have unordered accesses
STEPS_FOR_NEW_ROUTES = 100_000  # for each plan
_STEPS_TO_SET_UP = 50  # starting a search costs about as much as this many steps
LIMITS = Limits(seconds=5, states=5_000, outcomes=2)
LISTING = Limits(seconds=5, states=300)  # for the other results of a race that has been found


class _FixedAnswers(RecordedAnswers):
    """An environment with no Python calls or random picks, so that only the schedule varies."""

    def pick(self, ticket: Ticket, options: int, drawn: int) -> int:
        return options - 1  # a shuffle queue's newest item shows best what has arrived


class Races:
    """Watches a replay, and searches the schedules of its runs as they begin."""

    def __init__(self, recording: Recording, lists_results: bool = True) -> None:
        self._recording, self._lists_results = recording, lists_results
        self._has_threads = recording.has_threads
        self._last = {run.request.plan: run for run in recording.runs if not run.is_skipped}
        # A race may show only later, in what a run leaves behind for another run to read.
        self._seen_after = seen_after(recording.runs)
        self._found: dict[Plan, Race] = {}
        self._given_up: dict[Plan, str] = {}  # the limit that stopped each plan's search
        self._searched: Counter[Route | None] = Counter()
        self._unordered: set[Route | None] = set()  # routes on which other values could race
        self._steps_spent: Counter[Plan] = Counter()
        self._culprit_steps: dict[tuple[Run, Instance], int] = {}
        self._notes: dict[frozenset[Operation], Note] = {}
        self._summary_notes: dict[Plan, Note] = {}  # these plans are searched without summaries

    @property
    def searched(self) -> int:
        """How many runs were tried on every schedule."""
        return self._searched.total()

    def see(self, moment: Moment) -> None:
        plan = moment.run.request.plan
        if isinstance(moment, Opening) and not moment.midway:
            if plan not in self._found and plan not in self._given_up and self._is_due(moment.run):
                self._search(moment)
        elif isinstance(moment, Fired) and plan in self._found:
            race, instance = self._found[plan], (moment.task.node, moment.task.iteration.tag)
            if race.run is moment.run and instance in (race.first, race.second):
                self._culprit_steps.setdefault((race.run, instance), moment.step)

    def _is_due(self, run: Run) -> bool:
        spent, searched = self._steps_spent[run.request.plan], self._searched[run.route]
        if run.was_interrupted:
            return False
        if run is self._last.get(run.request.plan):
            return True
        if not searched:
            return spent < STEPS_FOR_NEW_ROUTES
        return spent < STEPS_PER_PLAN and (
            searched < FIRST_SEARCHED or run.route in self._unordered
        )

    def _search(self, moment: Opening) -> None:
        run, plan = moment.run, moment.run.request.plan
        seen_later = [name for name in resource_names(plan) if name in self._seen_after[run]]
        request = _without_summaries(run.request) if plan in self._summary_notes else run.request

        def search_from(start: State, limits: Limits) -> Search:
            setting = Setting(request, start, _FixedAnswers(request, run), run.origin)
            search = Search(setting, limits, every_pick=False, also_compare=seen_later)
            search.run()
            return search

        search = search_from(moment.execution.state, LIMITS)
        outcomes = list(search.outcomes.values())
        self._steps_spent[plan] += search.steps + _STEPS_TO_SET_UP
        # Searched alone, a run may seem to wait for ever where another thread would serve it.
        if self._has_threads and any(isinstance(x.error, DeadlockError) for x in outcomes):
            return
        if len(outcomes) > 1:
            pair = culprits(search, outcomes[1])
            if any(map(_is_a_summary, request.elements)) and any(x.op.is_training for x, _ in pair):
                self._summary_notes[plan] = (
                    f"The run at line {run.origin.line} fetches summaries together with a training "
                    "step, so they may show values from before or after that step."
                )
                self._search(moment)
                return
            start = fork(moment.execution.state)[0]  # the replay's own state goes on changing
            start.runs_begun -= 1
            listing = search_from(start, LISTING if self._lists_results else LIMITS)
            self._found[plan] = Race(run, search, listing, *pair)
        elif search.why_incomplete:
            self._given_up[plan] = search.why_incomplete
        else:
            self._searched[run.route] += 1
            self._note_unordered_prints(search)
            if any(search.dependence.conflicts) or has_conflicts_for_other_values(search.facts):
                self._unordered.add(run.route)

    def _note_unordered_prints(self, search: Search) -> None:
        if not search.dependence.unordered_prints:
            return
        (outcome,) = search.outcomes.values()
        texts = {(move.node, move.tag): move.printed for move in moves_of(outcome.path)}
        instances = list(search.dependence.number)
        for later, earlier in search.dependence.unordered_prints.items():
            pair = instances[earlier], instances[later]
            one, other = (texts.get(instance) for instance in pair)
            if one and other and one != other:
                ops = [node.op for node, _ in pair]
                which = " and ".join(dict.fromkeys(map(named, ops)))
                self._notes.setdefault(
                    frozenset(ops),
                    f"No edge orders the lines {one!r} and {other!r}, from {which}. "
                    "They can be printed in either order.",
                )
                return

    def findings(self) -> list[Finding]:
        by_ops: dict[tuple[str, ...], Finding] = {}
        for race in self._found.values():
            steps = [self._culprit_steps.get((race.run, x)) for x in (race.first, race.second)]
            found = describe(race, min(filter(None, steps), default=None))
            by_ops.setdefault(found.ops, found)
        return list(by_ops.values())

    def notes(self) -> list[Note]:
        harmless = [note for plan, note in self._summary_notes.items() if plan not in self._found]
        return [*self._notes.values(), *harmless]

    def unchecked(self) -> list[str]:
        """Return a sentence for each run, or repeated run, in which a race was not ruled out."""
        missed: Counter[Plan] = Counter()
        total: Counter[Plan] = Counter()
        for route, times in self._recording.tape.routes.items():
            total[route.plan] += times
            is_covered = self._searched[route] and route not in self._unordered
            if not is_covered and _could_race(route.plan):
                missed[route.plan] += times - self._searched[route]
        reasons = {
            plan: f"it was not searched on {count:,} of the {total[plan]:,} times that it ran"
            for plan, count in missed.items()
            if count > 0 and plan not in self._found
        }
        # A queue runner's runs have no line, and are part of the order of threads.
        origins = {run.request.plan: run.origin for run in self._recording.runs if run.origin.line}
        return [
            f"Races were not ruled out. The run at {origins[plan]}: {why}."
            for plan, why in (reasons | self._given_up).items()
            if plan in origins
        ]


def _is_a_summary(element: Element) -> bool:
    return op_of(element).kind in (SCALAR_SUMMARY, HISTOGRAM_SUMMARY, MERGE_SUMMARY)


def _without_summaries(request: Request) -> Request:
    """Return the request without its summaries, since a summary that is one step late is fine."""
    fetches = [x for x in request.elements if not _is_a_summary(x)]
    return Request(request.graph, fetches, request.feeds, {}, request.turned_off)


def _could_race(plan: Plan) -> bool:
    """Return False if the plan writes nothing, or its one access is a single op on a queue."""
    accesses = [op for op in plan.ops if op.kind.effect.on_resource]
    writes = [op for op in accesses if op.kind.effect.writes]
    if len(accesses) == 1 and not accesses[0].context:
        return bool(writes) and target_of(writes[0]).kind.role is Role.VARIABLE
    return bool(writes)
