"""Turns a recording into a trace: each step's sentence, op states, values and memory."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from minigraph.analysis.recording import Recording
from minigraph.analysis.replay import Aborting, Ending, Fired, Opening, Upcoming, replay
from minigraph.analysis.resources import target_of
from minigraph.analysis.source_map import clip, source_of
from minigraph.engine.graph.graph import Graph
from minigraph.engine.graph.nodes import Tensor, op_of
from minigraph.engine.graph.structure import Branch, Part
from minigraph.engine.ops.op_def import STORES, Role
from minigraph.engine.ops.sources import FETCH
from minigraph.engine.runtime.recorder import Run
from minigraph.engine.values.errors import OpError
from minigraph.engine.values.resources import Token
from minigraph.pictures.presenters.abbreviation import LONGEST_ON_EDGE, abbreviate
from minigraph.pictures.presenters.graph.outline import Outliner
from minigraph.pictures.presenters.memory.holders import fetch_label, groups_of, input_tensors
from minigraph.pictures.presenters.memory.panel import MemoryPanel
from minigraph.pictures.presenters.memory.run_memory import memory_of
from minigraph.pictures.presenters.rewrites import since_rewritten, what_became_of
from minigraph.pictures.presenters.run.access import access_of, value_of
from minigraph.pictures.presenters.run.lanes import EarlyReads, ThreadLanes, lane_mark
from minigraph.pictures.presenters.run.opening import opening_step
from minigraph.pictures.presenters.run.sentences import Narrator, ending_of, error_in_brief
from minigraph.pictures.presenters.run.states import RunStates, tag_of
from minigraph.pictures.view_models import trace as view_model
from minigraph.pictures.view_models.trace import OpState, Step, Trace

MAX_STEPS_SHOWN = 20_000
MAX_GRAPHS_SHOWN = 12


def trace_of(recording: Recording) -> Trace:
    """Build the trace. Step 0 is before anything fires, and the rest are numbered by `replay`."""
    return _Tracer(recording).trace()


def call_of(run: Run, outliner: Outliner | None) -> str:
    """Return the user's call of `run`, or an equivalent if a check or a queue runner made it."""
    if source := source_of(run.origin):
        return source.within(60)
    ops = dict.fromkeys(map(run.request.graph.op_behind, run.request.elements))
    names = (fetch_label(op, outliner.labels) if outliner else op.name for op in ops)
    return f"run({clip(', '.join(names), 55)})"


def outliner_for(recording: Recording, graph: Graph) -> Outliner:
    """Return an outliner for the graph as it was when the recording ended."""
    requests = [run.request for run in recording.runs if run.request.graph is graph]
    ends = [x for request in requests for x in (*request.elements, *request.feeds)]
    keep = set(map(op_of, ends))
    ops = graph.get_operations()[: recording.ops_after.get(graph)]
    built_meanwhile = ops[recording.ops_before.get(graph, len(ops)) :]
    return Outliner(ops, keep, used=[*keep, *built_meanwhile])


class _Tracer:
    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self.places = {run: place for place, run in enumerate(recording.runs)}
        self.outliners: dict[Graph, Outliner] = {}
        self.several_sessions = any(run.session for run in recording.runs)
        self.steps: list[Step] = []
        self.panel = MemoryPanel(expects_long_floats=any(map(_trains, recording.graphs)))
        self.states: dict[Run, RunStates] = {}
        self.shown_states: dict[Graph, dict[str, OpState]] = defaultdict(dict)
        self.latest: dict[Run, int] = {}
        self.reads: dict[Run, EarlyReads] = {}
        has_threads = len({run.thread for run in recording.runs}) > 1
        self.threads = ThreadLanes(recording) if has_threads else None
        self.failure: int | None = None
        self.routine: set[int] = set()

    def trace(self) -> Trace:
        note, error = self._follow_replay(), self.recording.error
        if self.threads:
            self.threads.mark_stale_reads(self.steps)
        if error and not any(run.error is error for run in self.recording.runs):
            note = f"{note} The program ended with {error_in_brief(error)}".strip()
        graphs = {graph: place for place, graph in enumerate(self.outliners)}
        runs = tuple(
            view_model.Run(self._heading(run), self._ending(run), graphs.get(run.request.graph, 0))
            for run in self.recording.runs
        )
        rewrites = {run.request.graph: run.request.rewrites for run in self.recording.runs}
        diagrams = tuple(
            outliner.diagram().noting(what_became_of(rewrites[graph]))
            for graph, outliner in self.outliners.items()
        )
        notes = dict.fromkeys(outliner.note_on_memory() for outliner in self.outliners.values())
        note = " ".join(filter(None, [note, *notes]))
        opening = opening_step(self.steps, self.failure, self.routine)
        return Trace(diagrams, runs, tuple(self.steps), opening, note)

    def _follow_replay(self) -> str:
        """Add the steps, and return a note on any that are left out."""
        for moment in replay(self.recording.tape):
            if self.threads:
                self.threads.updates.see(moment)
            match moment:
                case Opening(run=run):
                    graph = run.request.graph
                    if graph not in self.outliners:
                        if len(self.outliners) == MAX_GRAPHS_SHOWN:
                            return f"Showing the runs on the first {MAX_GRAPHS_SHOWN} graphs."
                        self.outliners[graph] = outliner_for(self.recording, graph)
                    self._open(moment)
                case Upcoming(step=step, run=run):
                    if step > MAX_STEPS_SHOWN:
                        shown = f"Showing the first {MAX_STEPS_SHOWN:,} steps."
                        return f"{shown} {self.recording.tape.stopped or ''}".strip()
                    access = access_of(moment.task, moment.execution.state)
                    narrator = Narrator(moment, access, self.outliners[run.request.graph].labels)
                    inputs = _values(input_tensors(moment.task), moment.task.inputs)
                case Fired():
                    self._add_step(moment, narrator, inputs)
                case Aborting(run=run, error=error):
                    self._append(run, f"The run is cut short by {type(error).__name__}.")
                    self.failure = self.latest.get(run)
                case Ending(run=run):
                    self._end(run)
        tape = self.recording.tape
        if not tape.skipped:
            return tape.stopped or ""
        skipped = f"Left out: the steps of {tape.skipped:,} runs that repeat earlier ones."
        return f"{skipped} {tape.stopped or ''}".strip()

    def _open(self, opening: Opening) -> None:
        run, execution = opening.run, opening.execution
        outliner = self.outliners[run.request.graph]
        states = self.states[run] = RunStates(execution, list(outliner.folding.named))
        states.update(execution)
        self.reads[run] = EarlyReads()
        if not self.steps:
            memory = memory_of(self.panel, groups_of(execution, outliner.labels))
            sentence = "Nothing has fired yet. The run needs only the ops that are not pruned."
            changes = self._changed_states(run, states.everything())
            self.steps.append(Step(self.places[run], sentence, memory, states=changes))

    def _add_step(self, fired: Fired, narrator: Narrator, inputs: dict[str, str]) -> None:
        run, task, labels = fired.run, fired.task, narrator.labels
        op, kind = task.node.op, task.node.kind
        states = self.states[run].update(fired.execution, fired)
        if self.steps[-1].run != self.places[run]:
            states = self.states[run].everything()
        succeeded = not task.dead and isinstance(fired.result, Sequence)
        results = fired.result if isinstance(fired.result, Sequence) and kind is not FETCH else ()
        produced = [task.node.tensor] if task.node.tensor is not None else op.outputs
        is_detail = self._is_detail(fired, narrator)
        in_closed_scope = not is_detail and self._is_in_closed_scope(fired)
        plumbing = is_detail or in_closed_scope
        origin = run.origin if kind is FETCH else op.origin
        subject = fetch_label(op, labels) if kind is FETCH else labels.subject(op)
        aside = "" if kind is FETCH else since_rewritten(op, run.request.rewrites)
        lane = lane_mark(task.iteration.tag, narrator.access, labels)
        if self.threads:
            lane = self.threads.mark(fired, narrator.access)
        self.latest[run] = fired.step
        self.steps.append(
            Step(
                run=self.places[run],
                subject=subject,
                sentence=f"{subject} {narrator.tell(fired)}{aside}",
                memory=memory_of(self.panel, groups_of(fired.execution, labels), narrator.access),
                op=op.name,
                line_number=origin.line or None,
                line=origin.text,
                states=self._changed_states(run, states),
                inputs=inputs,
                outputs=_values(produced, results),
                tag=tag_of(task),
                in_view=self.states[run].in_view,
                lane=None if plumbing else lane,
                plumbing=plumbing,
                in_closed_scope=in_closed_scope,
                changes_state=succeeded and kind.effect.writes,
            )
        )
        if op.part is Part.INITIALIZER or plumbing:
            self.routine.add(fired.step)
        if isinstance(fired.result, OpError) and fired.result is fired.execution.error:
            self.failure = fired.step
        if succeeded and narrator.access and task.iteration.tag and not self.threads:
            self.reads[run].note(self.steps, task.iteration.tag, narrator.access)

    def _is_detail(self, fired: Fired, narrator: Narrator) -> bool:
        """Whether the step is of interest only in the view of every node."""
        task, op = fired.task, fired.task.node.op
        if _is_always_shown(fired):
            return False
        if op in narrator.labels.left_out or (task.dead and not isinstance(op.context, Branch)):
            return True
        if op.kind.role in (*STORES, Role.CONSTANT) or op.part is Part.LOOP_VARIABLE:
            return True
        if op.kind.effect.writes and target_of(op) in narrator.labels.slots:
            return True
        folding = narrator.labels.folding
        return op in folding.hidden or not (folding.is_shown(op) or op.kind.effect.writes)

    def _is_in_closed_scope(self, fired: Fired) -> bool:
        op = fired.task.node.op
        if _is_always_shown(fired) or op.kind.effect.writes:
            return False
        return not self.outliners[fired.run.request.graph].has_own_node(op)

    def _end(self, run: Run) -> None:
        if not run.error:
            has_value = any(isinstance(element, Tensor) for element in run.request.elements)
            self._append(run, f"The run {ending_of(run)}." if has_value else "")
        del self.states[run], self.reads[run]

    def _append(self, run: Run, words: str) -> None:
        """Add words about the whole run to its latest step, which is then never skipped."""
        if (number := self.latest.get(run)) is not None:
            step = self.steps[number]
            sentence = f"{step.sentence} {words}".strip()
            self.steps[number] = replace(step, sentence=sentence, plumbing=False)

    def _changed_states(self, run: Run, states: dict[str, OpState]) -> dict[str, OpState]:
        shown_states = self.shown_states[run.request.graph]
        changes = {op: state for op, state in states.items() if shown_states.get(op) != state}
        shown_states.update(changes)
        return changes

    def _heading(self, run: Run) -> str:
        call = call_of(run, self.outliners.get(run.request.graph))
        if self.threads:
            call += f" in {self.threads.name_of(run)}"
        return call + (f" in session {run.session + 1}" if self.several_sessions else "")

    def _ending(self, run: Run) -> str:
        was_cut_off = self.recording.tape.stopped or self.recording.tape.steps > MAX_STEPS_SHOWN
        return "is under way" if run in self.states and not was_cut_off else ending_of(run)


def _is_always_shown(fired: Fired) -> bool:
    """Whether the op failed or is blocked, or the step is a feed or a fetch."""
    return not isinstance(fired.result, Sequence) or fired.task.node.tensor is not None


def _trains(graph: Graph) -> bool:
    return any(op.is_training for op in graph.get_operations())


def _values(tensors: list[Tensor], tokens: Sequence[Token]) -> dict[str, str]:
    values = {}
    for tensor, token in zip(tensors, tokens, strict=False):
        if (value := value_of(token)) is not None:
            values[tensor.name] = clip(abbreviate(value, LONGEST_ON_EDGE), LONGEST_ON_EDGE + 2)
    return values
