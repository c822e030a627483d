"""A session's shortcut through the first steps of a plan that it has run before.

By the default schedule, a run begins with its feeds, constants, variables and queues. In a training
step they are a third of the ops. They compute nothing. Apart from the fed values, they leave the
same tokens at the same places every time. So the executor's steps are recorded once, and later runs
begin with a copy of the result.
"""

from minigraph.engine.graph.nodes import Tensor
from minigraph.engine.ops.op_def import Role
from minigraph.engine.ops.sources import FEED
from minigraph.engine.runtime import events
from minigraph.engine.runtime.executor import Execution, Feeds
from minigraph.engine.runtime.frames import Task
from minigraph.engine.runtime.plan import Plan, PlanNode
from minigraph.engine.runtime.schedules import oldest_first

_SOURCES = (Role.CONSTANT, Role.VARIABLE, Role.QUEUE)


class HeadStart:
    """The tasks that exist after a plan's feeds, constants, variables and queues have fired."""

    def __init__(self, execution: Execution, feeds: Feeds) -> None:
        """Take the first steps of a new execution, and remember where they lead."""
        while execution.ready and _is_a_source(node := execution.ready[0].node):
            execution.step()
            execution.steps.append((node, execution.root.tag))
        self._steps = execution.steps.copy()
        tasks = [*execution.ready, *execution.root.waiting.values()]
        self._tasks = [(task.node, task.inputs.copy(), task.missing) for task in tasks]
        self._feed_places: list[tuple[int, int, Tensor]] = []  # task, input and feed
        fed = {id(value): tensor for tensor, value in feeds.items()}
        for number, (_, inputs, _) in enumerate(self._tasks):
            for place, token in enumerate(inputs):
                if id(token) in fed:
                    self._feed_places.append((number, place, fed[id(token)]))
                    inputs[place] = None

    def begin(self, execution: Execution, feeds: Feeds) -> None:
        """Put a later execution in the state that those steps lead to."""
        root = execution.root
        tasks = [Task(node, root, inputs.copy(), missing) for node, inputs, missing in self._tasks]
        for number, place, tensor in self._feed_places:
            tasks[number].inputs[place] = feeds[tensor]
        for task in tasks:
            if task.missing:
                root.waiting[task.node] = task
            else:
                execution.ready.append(task)
        root.busy += len(execution.ready)
        execution.steps += self._steps


class HeadStarts:
    """The head start of each plan that a session has run twice. Most plans run only once."""

    def __init__(self) -> None:
        self._known: dict[Plan, HeadStart] = {}
        self._seen: set[Plan] = set()

    def begin(self, execution: Execution, feeds: Feeds) -> None:
        if execution.plan in self._known and events.schedules[-1] is oldest_first:
            self._known[execution.plan].begin(execution, feeds)
        else:
            execution.begin(feeds)

    def learn(self, execution: Execution, feeds: Feeds) -> None:
        """Make a head start if this is the plan's second run. Call it before the first step."""
        if execution.plan not in self._seen:
            self._seen.add(execution.plan)
        elif execution.plan not in self._known and events.schedules[-1] is oldest_first:
            head_start = HeadStart(execution, feeds)
            if not execution.error:
                self._known[execution.plan] = head_start


def _is_a_source(node: PlanNode) -> bool:
    return node.kind is FEED or node.kind.role in _SOURCES
