"""A session's shortcut through the first steps of a plan that it has run before.

By the default schedule, a run begins with its feeds, constants and variables. In a training step
they are a third of the ops. They compute nothing, and but for the fed values they leave the same
tokens at the same places every time. So the executor takes these steps once, and later runs begin
with a copy of what they left.
"""

from minigraph.graph.nodes import Tensor
from minigraph.ops.op_def import Role
from minigraph.ops.sources import FEED
from minigraph.runtime.executor import Execution, Feeds
from minigraph.runtime.frames import Step, Task
from minigraph.runtime.plan import Node
from minigraph.values.resources import Token


class HeadStart:
    def __init__(self) -> None:
        self._steps: list[Step] = []
        self._tasks: list[tuple[Node, list[Token], int]] = []  # as Task takes them
        self._gaps: list[tuple[int, int, Tensor]] = []  # the task and input for each feed

    def begin(self, execution: Execution, feeds: Feeds) -> None:
        (self._repeat if self._steps else self._learn)(execution, feeds)

    def _learn(self, execution: Execution, feeds: Feeds) -> None:
        execution.begin(feeds)
        while execution.ready and _is_a_source(node := execution.ready[0].node):
            execution.step()
            execution.steps.append((node, execution.root.tag))
        tasks = [*execution.ready, *execution.root.waiting.values()]
        fed = {id(value): tensor for tensor, value in feeds.items()}
        self._tasks, self._gaps = [], []
        for number, task in enumerate(tasks):
            inputs = task.inputs.copy()
            for place, token in enumerate(inputs):
                if id(token) in fed:
                    self._gaps.append((number, place, fed[id(token)]))
                    inputs[place] = None
            self._tasks.append((task.node, inputs, task.missing))
        self._steps = execution.steps.copy()  # last, in case of an interrupt

    def _repeat(self, execution: Execution, feeds: Feeds) -> None:
        root = execution.root
        tasks = [Task(node, root, inputs.copy(), missing) for node, inputs, missing in self._tasks]
        for number, place, tensor in self._gaps:
            tasks[number].inputs[place] = feeds[tensor]
        for task in tasks:
            if task.missing:
                root.waiting[task.node] = task
            else:
                execution.ready.append(task)
        root.busy += len(execution.ready)
        execution.steps += self._steps


def _is_a_source(node: Node) -> bool:
    return node.kind is FEED or node.kind.role in (Role.CONSTANT, Role.VARIABLE)
