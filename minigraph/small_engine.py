"""The whole idea in one file: an executor, reverse-mode gradients, and a model checker.

It works on a graph as plain data, which `minigraph.course.labs.plain` makes from `tf` calls. It has
variables, queues, branches and loops, and leaves out errors, feeds, threads and speed. You write
these functions in labs 15 to 17, so stop reading here if you plan to do the labs.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

Edge = tuple[str, int]  # a node's name, and which of its outputs
Tag = tuple[tuple[str, int], ...]  # each loop around a task, and its iteration there
Task = tuple[str, Tag]  # one node in one iteration
Token = Any  # what travels on an edge: an array, a queue's list, or DEAD
State = dict[str, Token]  # by name, each variable's array and each queue's list

DEAD = "dead"
NOTHING = np.empty(0)  # the token of an op that has no value, and only says that it is done
WRITES = {"Assign", "AssignAdd", "ScatterUpdate"}
# These ops never look at the numbers in a variable that they are given.
BLIND = {"Identity", "Enter", "Exit", "Merge", "NextIteration", "OnesLike", "Unbroadcast"}


class Node(NamedTuple):
    """One op of a graph."""

    name: str
    type: str
    inputs: tuple[Edge, ...]
    control_inputs: tuple[str, ...]
    kernel: Callable[..., Token]  # from its inputs' arrays to its output, if it is arithmetic
    loop: str = ""  # the name of the loop, if the node is an Enter
    is_constant: bool = False  # true for an Enter whose token is used in every iteration

    @property
    def sources(self) -> list[Edge]:
        """The edges that the node waits for: its inputs, and then its control inputs."""
        return [*self.inputs, *((name, 0) for name in self.control_inputs)]


Graph = dict[str, Node]
Choose = Callable[[list[Task]], Task]


@dataclass
class Execution:
    """One run that is in progress."""

    graph: Graph
    fetches: list[Edge]
    order: list[str]  # the names of the nodes that the run needs
    state: State
    fired: list[Task] = field(default_factory=list)
    sent: dict[Task, list[Token]] = field(default_factory=dict)  # by node and destination


# The executor


def topological_order(graph: Graph, fetches: list[Edge]) -> list[str]:
    """Return the names of the nodes that the fetches need, once each, each after its sources."""
    order: list[str] = []
    seen: set[str] = set()

    def visit(name: str) -> None:
        if name not in seen:
            seen.add(name)  # before its sources, since a loop's edges lead back here
            for source, _ in graph[name].sources:
                visit(source)
            order.append(name)

    for name, _ in fetches:
        visit(name)
    return order


def begin(graph: Graph, fetches: list[Edge], state: State) -> Execution:
    """Return a run in which nothing has fired yet."""
    return Execution(graph, fetches, topological_order(graph, fetches), state)


def all_tasks(execution: Execution) -> list[Task]:
    """Return a task for each needed node, in each iteration that a token has reached."""
    graph, tags = execution.graph, dict.fromkeys([(), *(tag for _, tag in execution.sent)])
    return [(x, tag) for tag in tags for x in execution.order if graph[x].sources or not tag]


def arrived(execution: Execution, task: Task) -> list[Token | None]:
    """Return the token on each of the task's sources, or None where none has arrived yet."""
    name, tag = task
    tokens = []
    for source, output in execution.graph[name].sources:
        is_shared = tag and execution.graph[source].is_constant
        sent = execution.sent.get((source, (*tag[:-1], (tag[-1][0], 0)) if is_shared else tag))
        tokens.append(sent[output] if sent else None)
    return tokens


def ready_tasks(execution: Execution) -> list[Task]:
    """Return the tasks that have not fired, and could fire now."""
    fired = set(execution.fired)
    return [
        task
        for task in all_tasks(execution)
        if task not in fired and can_fire(execution.graph[task[0]], arrived(execution, task))
    ]


def can_fire(node: Node, tokens: list[Token | None]) -> bool:
    """Return whether the node can fire. A Merge needs one live token, and a Dequeue an item."""
    if node.type == "Merge" and any(token is not None and token is not DEAD for token in tokens):
        return True
    if any(token is None for token in tokens):
        return False
    return node.type != "Dequeue" or any(token is DEAD for token in tokens) or tokens[0] != []


def apply_op(node: Node, inputs: list[Token], state: State) -> Token:
    """Do the op's work, and return its output. No buffer is copied."""
    match node.type, inputs:
        case "Variable" | "FIFOQueue", []:
            return state[node.name]
        case "Assign", [buffer, value]:
            buffer[...] = value
            return buffer
        case "AssignAdd", [buffer, value]:
            buffer += value
            return buffer
        case "ScatterUpdate", [buffer, index, value]:
            buffer[index] = value
            return buffer
        case "Enqueue", [queue, item]:
            queue.append(item)
            return NOTHING
        case "Dequeue", [queue]:
            return queue.pop(0)
    return node.kernel(*inputs)


def route_tokens(node: Node, tokens: list[Token | None], state: State) -> list[Token]:
    """Return the node's outputs: two for a Switch, otherwise one. Dead inputs make them dead."""
    if node.type == "Merge":
        return [next((token for token in tokens if token is not None and token is not DEAD), DEAD)]
    if any(token is DEAD for token in tokens):
        return [DEAD, DEAD] if node.type == "Switch" else [DEAD]
    if node.type == "Switch":
        value, predicate = tokens[:2]
        return [DEAD, value] if predicate else [value, DEAD]
    return [apply_op(node, tokens[: len(node.inputs)], state)]


def next_tag(node: Node, tag: Tag) -> Tag:
    """Return the tag to which the node sends its outputs, when it fires under `tag`."""
    match node.type:
        case "Enter":
            return (*tag, (node.loop, 0))
        case "NextIteration":
            loop, iteration = tag[-1]
            return (*tag[:-1], (loop, iteration + 1))
        case "Exit":
            return tag[:-1]
    return tag


def fire_task(execution: Execution, task: Task) -> None:
    """Fire one ready task, and send its outputs. A dead token starts no iteration and ends none."""
    name, tag = task
    node = execution.graph[name]
    outputs = route_tokens(node, arrived(execution, task), execution.state)
    execution.fired.append(task)
    if outputs[0] is not DEAD or node.type not in ("NextIteration", "Exit"):
        execution.sent[name, next_tag(node, tag)] = outputs


def results(execution: Execution) -> list[Any]:
    """Return what the fetches' buffers hold now, as Python numbers and lists."""
    return [execution.sent[name, ()][output].tolist() for name, output in execution.fetches]


def run_graph(graph: Graph, fetches: list[Edge], state: State, choose: Choose) -> list[Any]:
    """Do one `session.run`: fire the task that `choose` picks, until none is ready."""
    execution = begin(graph, fetches, state)
    while tasks := ready_tasks(execution):
        fire_task(execution, choose(tasks))
    return results(execution)


def touched(execution: Execution, task: Task) -> set[str]:
    """Return the variables and queues whose contents a ready task reads or changes."""
    node = execution.graph[task[0]]
    tokens = [] if node.type in BLIND else arrived(execution, task)[: len(node.inputs)]
    return {name for name, held in execution.state.items() if any(x is held for x in tokens)}


# Gradients


def add_node(graph: Graph, type: str, *inputs: Edge) -> Edge:
    """Add a node to the graph, and return the edge of its output."""
    kernels: dict[str, Callable[..., Token]] = {
        "Add": np.add,
        "Mul": np.multiply,
        "Neg": np.negative,
        "Exp": np.exp,
        "MatMul": np.matmul,
        "Transpose": lambda matrix: matrix.T.copy(),
        "OnesLike": np.ones_like,
        "Unbroadcast": lambda gradient, like: unbroadcast(gradient, like.shape),
    }
    if type not in kernels:
        raise ValueError(f"add_node cannot add {type!r}. It can add {', '.join(kernels)}.")
    if len(inputs) != (arity := 2 if type in ("Add", "Mul", "MatMul", "Unbroadcast") else 1):
        raise TypeError(f"The number of edges for {type} is {arity}, and you gave {len(inputs)}.")
    name = f"gradients/{type}_{len(graph)}"
    graph[name] = Node(name, type, inputs, (), kernels[type])
    return name, 0


def elementwise_rule(graph: Graph, node: Node, gradient: Edge) -> list[Edge]:
    """Build the gradient of each of the node's inputs, from the gradient of its output."""
    match node.type, node.inputs:
        case "Identity", _:
            return [gradient]
        case "Neg", _:
            return [add_node(graph, "Neg", gradient)]
        case "Add", _:
            return [gradient, gradient]
        case "Sub", _:
            return [gradient, add_node(graph, "Neg", gradient)]
        case "Mul", (x, y):
            return [add_node(graph, "Mul", gradient, y), add_node(graph, "Mul", gradient, x)]
        case "Exp", _:
            return [add_node(graph, "Mul", gradient, (node.name, 0))]
    return []


def matmul_rule(graph: Graph, node: Node, gradient: Edge) -> list[Edge]:
    """Build the gradients of `a` and `b`, from the gradient of `a @ b`."""
    a, b = (add_node(graph, "Transpose", edge) for edge in node.inputs)
    return [add_node(graph, "MatMul", gradient, b), add_node(graph, "MatMul", a, gradient)]


def sum_of_parts(graph: Graph, parts: list[Edge]) -> Edge:
    """Build a tensor's gradient, by adding the parts that come from its consumers."""
    return reduce(lambda total, part: add_node(graph, "Add", total, part), parts)


def unbroadcast(gradient: Token, shape: tuple[int, ...]) -> Token:
    """Sum an array down to the shape from which it was broadcast."""
    gradient = gradient.sum(axis=tuple(range(gradient.ndim - len(shape))))
    stretched = tuple(axis for axis, size in enumerate(shape) if size == 1)
    return gradient.sum(axis=stretched, keepdims=True)


def reverse_mode(graph: Graph, y: Edge) -> dict[str, Edge]:
    """Build the gradient of the sum of y's elements, for each node that y needs, by its name."""
    parts: dict[str, list[Edge]] = defaultdict(list)
    parts[y[0]].append(add_node(graph, "OnesLike", y))
    gradients = {}
    for name in reversed(topological_order(graph, [y])):
        node = graph[name]
        gradients[name] = sum_of_parts(graph, parts[name])
        rule = matmul_rule if node.type == "MatMul" else elementwise_rule
        for edge, part in zip(node.inputs, rule(graph, node, gradients[name]), strict=True):
            parts[edge[0]].append(add_node(graph, "Unbroadcast", part, edge))
    return gradients


def stale_variables(execution: Execution) -> set[str]:
    """Return the variables that were written after a forward read and before a backward read."""
    version: Counter[str] = Counter()
    saved: dict[str, int] = {}
    stale = set()
    for task in execution.fired:
        node = execution.graph[task[0]]
        for variable in touched(execution, task):
            if node.type in WRITES:
                version[variable] += 1
            elif not node.name.startswith("gradients/"):
                saved.setdefault(variable, version[variable])
            elif saved.get(variable, version[variable]) != version[variable]:
                stale.add(variable)
    return stale


# The explorer

Narrow = Callable[[Execution, list[Task]], list[Task]]


def fork_execution(execution: Execution) -> Execution:
    """Return an independent copy. Tokens that shared a buffer also share one in the copy."""
    state, sent = deepcopy((execution.state, execution.sent))
    return replace(execution, state=state, sent=sent, fired=list(execution.fired))


def after(execution: Execution, task: Task) -> Execution:
    """Return a copy of the execution in which this task has fired."""
    execution = fork_execution(execution)
    fire_task(execution, task)
    return execution


def every_schedule(execution: Execution) -> Counter[str]:
    """Count the schedules that end in each result. A result is `str(results(execution))`."""
    tasks = ready_tasks(execution)
    if not tasks:
        return Counter([str(results(execution))])
    return sum((every_schedule(after(execution, task)) for task in tasks), Counter())


def state_fingerprint(execution: Execution) -> Hashable:
    """Return a hashable summary of which tasks have fired, what is held, and what is shared."""
    owners = {id(held): name for name, held in execution.state.items()}

    def contents(token: Token) -> Hashable:
        return tuple(map(owner_or_contents, token)) if isinstance(token, list) else str(token)

    def owner_or_contents(token: Token) -> Hashable:
        return ("in", owners[id(token)]) if id(token) in owners else contents(token)

    state = tuple(map(contents, execution.state.values()))
    sent = frozenset((task, contents(tokens)) for task, tokens in execution.sent.items())
    return frozenset(execution.fired), state, sent


def visit_states(execution: Execution, narrow: Narrow) -> tuple[set[str], int]:
    """Return every result, and the number of states seen. Try only the tasks `narrow` keeps."""
    found, seen, stack = set(), set(), [execution]
    while stack:
        execution = stack.pop()
        if (fingerprint := state_fingerprint(execution)) not in seen:
            seen.add(fingerprint)
            if tasks := ready_tasks(execution):
                stack += [after(execution, task) for task in narrow(execution, tasks)]
            else:
                found.add(str(results(execution)))
    return found, len(seen)


def persistent_set(execution: Execution, tasks: list[Task]) -> list[Task]:
    """Return some of the ready tasks, such that trying only those first loses no result."""
    for task in tasks:
        if not touched(execution, task):
            return [task]
    return tasks
