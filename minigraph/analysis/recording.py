"""Recording every run of every session during a `with` block. The tape holds those runs."""

from contextlib import ExitStack
from types import TracebackType
from typing import Self

from minigraph.analysis.resources import target_of
from minigraph.analysis.threads.happens_before import HappensBefore
from minigraph.analysis.threads.seeded import threads_at_random
from minigraph.engine.graph.defaults import pushed
from minigraph.engine.graph.graph import Graph, get_default_graph
from minigraph.engine.graph.mistakes import MissingGradient, RefusedWrite, mistake_made
from minigraph.engine.graph.nodes import Operation
from minigraph.engine.graph.structure import Part
from minigraph.engine.graph.traversal import ancestors
from minigraph.engine.ops.op_def import Role
from minigraph.engine.runtime import events
from minigraph.engine.runtime.plan import Plan
from minigraph.engine.runtime.recorder import Run, Tape
from minigraph.engine.runtime.schedules import at_random


class Recording:
    """A tape, and what else happened in the `with` block. `replay` turns it back into steps."""

    def __init__(
        self,
        seed: int | None = None,
        tape: Tape | None = None,
        optimize: bool = False,
        follows_threads: bool = True,
    ) -> None:
        self.tape = tape or Tape()
        self.order = HappensBefore(self.tape)
        self._seed, self._follows_threads = seed, follows_threads
        self._schedule = None if seed is None else at_random(seed)
        self.is_optimized = optimize
        self.error: BaseException | None = None  # the error that ended the block
        self.mistakes: list[RefusedWrite | MissingGradient] = []
        self.ops_before: dict[Graph, int] = {}  # the default graph's number of ops at the start
        self.ops_after: dict[Graph, int] = {}  # each graph's number of ops at the end
        self.needed: set[Operation] = set()  # the ops that any run needed, recorded or not

    @property
    def runs(self) -> list[Run]:
        return self.tape.runs

    @property
    def has_threads(self) -> bool:
        return any(run.in_a_thread for run in self.runs)

    @property
    def graphs(self) -> list[Graph]:
        """The graphs that were run. If none was run, the graph that was being built."""
        run = [run.request.as_written.graph for run in self.runs]
        refused = [x.tensor.graph for x in self.mistakes if isinstance(x, RefusedWrite)]
        return list(dict.fromkeys(run + refused or self.ops_after))

    @property
    def plans(self) -> set[Plan]:
        """The plans of the runs, before any optimizer."""
        return {run.request.as_written.plan for run in self.runs}

    def ops_behind_results(self) -> set[Operation]:
        """Return the ops on which some fetched tensor depends."""
        return {op for x in self.plans for op in ancestors(x.fetches, but_not=x.feeds)}

    def updates(self) -> list[Operation]:
        """Return the writes that some run needed, other than initializers and restores."""
        return [op for op in self.needed if op.kind.role is Role.WRITE and op.part is None]

    def restored(self, after: int = 0) -> set[Operation]:
        """Return the variables that a Saver restored once the graph had `after` ops."""
        plans = {run.request.as_written.plan for run in self.runs if run.graph_size >= after}
        writes = (op for plan in plans for op in plan.ops if op.kind.role is Role.WRITE)
        return {target_of(op) for op in writes if op.part is Part.ON_DEMAND}

    def __enter__(self) -> Self:
        self.ops_before = {get_default_graph(): get_default_graph().version}
        self._observing = ExitStack()
        self.tape.observe(until=self._observing)
        self._observing.enter_context(mistake_made.observed_by(self.mistakes.append))
        if self._schedule and self._seed is not None:
            self._observing.enter_context(pushed(events.schedules, self._schedule))
            self._observing.enter_context(threads_at_random(self._seed))
        if self._follows_threads:
            self.order.observe(until=self._observing)
        if self.is_optimized:
            self._observing.enter_context(pushed(events.optimizing, True))
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        self._observing.close()
        self.error = None if isinstance(error, SystemExit) and not error.code else error
        self.ops_after = {graph: graph.version for graph in [*self.graphs, get_default_graph()]}
        ran = ((graph, events.ever_run(graph)) for graph in self.graphs)
        self.needed = {op for g, names in ran for op in g.get_operations() if op.name in names}
