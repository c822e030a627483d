"""The executor: a tagged-token dataflow machine. It fires the ready op that it is told to.

A token travels along an edge, tagged with the iteration that it belongs to. When all of a node's
tokens for one iteration have arrived, they make a ready task. Nothing else orders anything, so
whoever calls `step` may take the ready tasks in any order, and each order is a legal run.

For `c = a + b`, the tasks `a` and `b` are ready at the start. Firing `b` leaves a token waiting at
`c`; firing `a` brings the other, and `c` is ready. In a loop, `c` may at one moment hold a token
tagged (while, 0) and another tagged (while, 1). They never meet: each waits for its own partner.
"""

from collections import deque
from collections.abc import Callable, Sequence
from typing import Self

from minigraph.engine.graph.nodes import Tensor
from minigraph.engine.ops.evaluation import diagnose
from minigraph.engine.ops.op_def import Flow, MustWait
from minigraph.engine.runtime.frames import Frame, Instance, Iteration, Task
from minigraph.engine.runtime.kernel_context import Environment, KernelContext, Ticket
from minigraph.engine.runtime.plan import CONTROL, Plan, PlanNode
from minigraph.engine.values.buffers import Value
from minigraph.engine.values.errors import CancelledError, OpError
from minigraph.engine.values.queues import Queue
from minigraph.engine.values.resources import Resource, State, Token
from minigraph.engine.values.slots import RefSlot

MERGE, ENTER, NEXT, EXIT = Flow.MERGE, Flow.ENTER, Flow.NEXT, Flow.EXIT
Feeds = dict[Tensor, Value]


class Execution:
    """One run of a plan, on a session's state."""

    def __init__(
        self,
        plan: Plan,
        feeds: Feeds,
        state: State,
        environment: Environment,
        begin: Callable[[Self, Feeds], None] | None = None,
    ) -> None:
        self.plan = plan
        self.state = state
        self.environment = environment
        self.number = state.runs_begun = state.runs_begun + 1
        self.root = Iteration(None, tag=(), busy=1)  # the extra 1 means it never retires
        self.ready: deque[Task] = deque()
        self.blocked: dict[Task, Queue] = {}
        self.fetched: dict[PlanNode, Token] = {}
        self.scratch: dict[str, Resource] = {}  # resources that end with the run
        self.error: OpError | None = None  # the first error of the run
        self.times_dead: dict[PlanNode, int] = {}  # tells a recording which branches were not taken
        self.steps: list[Instance] = []  # what the session has fired in this turn
        (begin or Execution.begin)(self, feeds)

    def begin(self, feeds: Feeds) -> None:
        """Make ready the feeds, and the ops that wait for nothing."""
        self.ready += [Task(node, self.root, [feeds[x]]) for x, node in self.plan.feeds.items()]
        self.ready += [Task(node, self.root, []) for node in self.plan.roots]
        self.root.busy += len(self.ready)

    @property
    def finished(self) -> bool:
        return not self.ready and not self.blocked

    def step(self, choice: int = 0) -> Sequence[Token] | OpError | None:
        """Fire `ready[choice]`, and return its outputs, its error, or None if it has to wait."""
        task = self.ready[choice]
        node, iteration = task.node, task.iteration
        try:
            if task.dead:
                self.times_dead[node] = self.times_dead.get(node, 0) + 1
                outputs: Sequence[Token] = node.dead_outputs
            elif node.is_plain:  # without this shortcut, a loop takes 6% more instructions
                outputs = node.compute(task.inputs)
            else:
                outputs = self._compute(task)
        except MustWait as wait:
            del self.ready[choice]
            self.blocked[task] = wait.queue
            self.wake()
            return None
        except Exception as fault:
            del self.ready[choice]
            return self._fail(task, fault)
        del self.ready[choice]

        if node.flow is None or node.flow is MERGE:
            self._send(node, outputs, iteration, task.dead)
        else:
            self._route(node, outputs, iteration)
        iteration.busy -= 1  # only now, so that the tasks it made ready were counted first
        if not iteration.busy:
            self._retire(iteration)
        if self.blocked:
            self.wake()
        return outputs

    def _compute(self, task: Task) -> Sequence[Token]:
        """Run an op that reads a ref, needs a context, or may have waited or been cancelled."""
        node, kind = task.node, task.node.kind
        if task.answer is not None:
            if isinstance(task.answer, OpError):
                raise task.answer
            return task.answer
        if self.error and kind.cancellable:
            raise CancelledError.saying("The op was cancelled.", "Its run had already failed.")
        inputs = dereferenced(task) if node.derefs else task.inputs
        if kind.needs_context:
            context = KernelContext(*self.ticket(task), self.state, self.scratch, self.environment)
            return node.compute([context, *inputs])
        return node.compute(inputs)

    def _send(
        self, node: PlanNode, outputs: Sequence[Token], iteration: Iteration, dead: bool
    ) -> None:
        """Put a token on each of the node's edges. One dead token makes its consumer dead."""
        waiting = iteration.waiting
        for edge in node.edges:
            consumer = edge.consumer
            # A live Switch has one dead output. A control edge is dead if its node is dead.
            if edge.output == CONTROL:
                token, is_dead = None, dead
            else:
                token = outputs[edge.output]
                is_dead = token is None
            if consumer.needs_only_one and not is_dead:
                # It is ready at once. A Merge's dead token stays in `waiting`, and is never used.
                task = Task(consumer, iteration, [] if token is None else [token])
            elif is_dead and consumer.flow in (NEXT, EXIT):
                continue  # a dead value starts no iteration, and leaves only when the frame ends
            else:
                if consumer in waiting:
                    task = waiting[consumer]  # with its partners of the same iteration
                else:
                    inputs: list[Token] = [None] * consumer.arity
                    task = waiting[consumer] = Task(consumer, iteration, inputs, consumer.expects)
                if is_dead:
                    task.dead = True
                elif token is not None:
                    task.inputs[edge.input] = token
                task.missing -= 1
                if task.missing:
                    continue
                del waiting[consumer]
            iteration.busy += 1  # for the task, until it has fired
            self.ready.append(task)

    # Loops

    def _route(self, node: PlanNode, outputs: Sequence[Token], iteration: Iteration) -> None:
        """Send outputs whose consumers are in another iteration, or outside the run."""
        frame = iteration.frame
        if node.flow is ENTER:
            self._enter(node, outputs, iteration)
        elif frame is None:
            self.fetched[node] = outputs[0]
        elif node.flow is EXIT:
            frame.unused_exits = tuple(other for other in frame.unused_exits if other is not node)
            self._send(node, outputs, frame.parent, dead=False)
        elif iteration is not frame.open[-1]:
            self._send(node, outputs, frame.open[frame.open.index(iteration) + 1], dead=False)
        elif len(frame.open) < frame.loop.parallel_iterations:
            self._send(node, outputs, self._begin_iteration(frame), dead=False)
        else:
            frame.deferred += ((node, outputs),)

    def _enter(self, node: PlanNode, outputs: Sequence[Token], parent: Iteration) -> None:
        """Send an Enter's token into its loop. The first Enter to fire creates the loop's frame."""
        assert node.loop
        if node.loop not in parent.frames:
            parent.frames[node.loop] = Frame(node.loop, parent)
            parent.busy += 1  # for the frame, until its last iteration retires
        frame = parent.frames[node.loop]
        first, is_invariant = frame.open[0], node.op.attrs["is_constant"]
        if is_invariant:
            frame.invariants += ((node, outputs),)
        for iteration in frame.open if is_invariant else [first]:
            self._send(node, outputs, iteration, dead=outputs[0] is None)
        first.busy -= 1  # one Enter fewer to wait for
        self._retire(first)

    def _begin_iteration(self, frame: Frame) -> Iteration:
        """Open the next iteration, and send it the loop's invariants and the deferred tokens."""
        iteration = frame.begin_iteration(busy=1)  # for the iteration before, until that retires
        for node, outputs in frame.invariants + frame.deferred:
            self._send(node, outputs, iteration, dead=outputs[0] is None)
        frame.deferred = ()
        return iteration

    def _retire(self, iteration: Iteration) -> None:
        """Close an iteration that has no work left, and then any that waited only for it."""
        while not iteration.busy and (frame := iteration.frame):
            frame.open.popleft()
            if frame.deferred:
                self._begin_iteration(frame)
            if frame.open:
                iteration = frame.open[0]
            else:
                iteration = frame.parent
                del iteration.frames[frame.loop]
                for node in frame.unused_exits:
                    self._send(node, node.dead_outputs, iteration, dead=True)
            iteration.busy -= 1  # it no longer waits for the iteration before, or for the frame

    # Waiting and failing

    def ticket(self, task: Task) -> Ticket:
        """The key that identifies this firing in the session: its run, op and iteration."""
        return self.number, task.node.name, task.iteration.tag

    def wake(self) -> None:
        """Make ready again each blocked task that its queue has answered."""
        for task, queue in list(self.blocked.items()):
            if self.ticket(task) in queue.answers:
                resumed = task.copy()
                resumed.answer = queue.answers.pop(self.ticket(task))
                self.ready.append(resumed)
                del self.blocked[task]

    def _fail(self, task: Task, fault: Exception) -> OpError:
        """Record an op's error. Ops that do not need it go on, but none waits at a queue."""
        node = task.node
        if not isinstance(fault, OpError):
            fault = diagnose(node.kind, dereferenced(task), node.op.attrs, fault)
        fault.op = fault.op or node.op
        self.cancel(fault)
        return fault

    def cancel(self, error: OpError) -> None:
        """Record the run's first error, and withdraw its requests from the queues."""
        self.error = self.error or error
        self.wake()
        for task, queue in reversed(self.blocked.items()):
            queue.withdraw(self.ticket(task))
        self.blocked = {}

    def abort(self, error: OpError) -> None:
        """End the run at once. What it has written stays written."""
        self.cancel(error)
        self.ready.clear()


def dereferenced(task: Task) -> list[Token]:
    """The task's inputs, with each ref replaced by its current value where the op needs one."""
    inputs = task.inputs.copy()
    for place in task.node.derefs:
        if isinstance(slot := inputs[place], RefSlot):
            inputs[place] = slot.read()
    return inputs
