"""The open problem of lab 17: larger races, their exact results, and the cost of a search."""

from collections.abc import Callable
from functools import partial
from random import Random
from typing import Any, NamedTuple

import numpy as np

from minigraph import small_engine
from minigraph.course.expectations import Failure
from minigraph.course.stages.patches import Patches
from minigraph.small_engine import Execution, Graph, Node, State, Task, Token

PRIME = 1_000_003

# Each string is one worker. Its statement `a=b` reads b, computes a number, and writes it to a.
WORKERS = {
    "accounts": ["a=a", "a=a", "b=b", "b=b", "c=c", "c=c"],
    "private work": ["p=p p=p t=t", "q=q q=q t=t", "r=r r=r t=t"],
    "shared input": ["a=x b=x", "c=x d=x", "e=x f=x", "g=x x=g"],
    "pipeline": ["b=a", "c=b", "d=c", "e=d", "f=e"],
}


class Statement(NamedTuple):
    target: str
    source: str
    factor: int
    offset: int

    def compute(self, value: int) -> int:
        return (value * self.factor + self.offset) % PRIME


class RacingWorkers:
    """Workers that read and write shared variables. A seed decides their arithmetic."""

    def __init__(self, workers: list[str], seed: int | None) -> None:
        random = Random(seed)
        self.workers = [
            [
                Statement(text[0], text[-1], random.randrange(2, PRIME), random.randrange(PRIME))
                for text in worker.split()
            ]
            for worker in workers
        ]
        self.variables = sorted(set("".join(workers)) - set("= "))
        self.start = tuple(random.randrange(PRIME) for _ in self.variables)

    def begin(self) -> Execution:
        """Return a run that has not started. It fetches each worker's last write."""
        graph: Graph = {x: Node(x, "Variable", (), (), _no_kernel) for x in self.variables}
        fetches = []
        for number, worker in enumerate(self.workers):
            after: tuple[str, ...] = ()
            for line, statement in enumerate(worker):
                read, write = f"worker{number}/read{line}", f"worker{number}/write{line}"
                kernel = partial(_compute, statement)
                graph[read] = Node(read, "Compute", ((statement.source, 0),), after, kernel)
                inputs = (statement.target, 0), (read, 0)
                graph[write] = Node(write, "Assign", inputs, (), _no_kernel)
                after = (write,)
            fetches.append((write, 0))
        state: State = {x: np.array(v) for x, v in zip(self.variables, self.start, strict=True)}
        return small_engine.begin(graph, fetches, state)

    def results(self) -> set[str]:
        """Return every possible result, by trying all orders of the reads and writes."""
        place = {name: number for number, name in enumerate(self.variables)}
        fetched = [place[worker[-1].target] for worker in self.workers]
        # A state holds the variables' values, and each worker's line and the number that it will
        # write (-1 before its read). States are tuples, which are quick to copy.
        states = {(self.start, ((0, -1),) * len(self.workers))}
        for _ in range(2 * sum(map(len, self.workers))):
            earlier, states = states, set()
            for values, workers in earlier:
                for number, (line, read) in enumerate(workers):
                    for statement in self.workers[number][line : line + 1]:
                        if read < 0:
                            moved = line, statement.compute(values[place[statement.source]])
                            states.add((values, _replaced(workers, number, moved)))
                        else:
                            written = _replaced(values, place[statement.target], read)
                            states.add((written, _replaced(workers, number, (line + 1, -1))))
        return {str([values[number] for number in fetched]) for values, _ in states}


def larger_races() -> dict[str, Execution]:
    """Return the problem's races by name, each as a run that has not started."""
    return {name: RacingWorkers(workers, seed=0).begin() for name, workers in WORKERS.items()}


class TooManyVisits(BaseException):
    """A search called `fire_task` too often. `except Exception` in the search cannot catch this."""


def count_visits(
    search: Callable[[Execution], Any], execution: Execution, limit: float = float("inf")
) -> tuple[Any, int]:
    """Return what `search(execution)` returns, and how many times it called `fire_task`."""
    visits = 0

    def counting(execution: Execution, task: Task) -> None:
        nonlocal visits
        visits += 1
        if visits > limit:
            raise TooManyVisits
        with Patches() as patches:
            patches.redirect(_compute, compute)
            fire_task(execution, task)

    def refuse(*_: Any) -> None:
        raise Failure(
            "Your search computes a node's value outside our `fire_task`, so its visits cannot be "
            "counted. Move from state to state with `after`, or with `small_engine.fire_task`."
        )

    with Patches() as patches:
        fire_task = patches.redirect(small_engine.fire_task, counting)
        compute = patches.redirect(_compute, refuse)
        return search(execution), visits


def _compute(statement: Statement, value: Token) -> Token:
    return np.array(statement.compute(int(value)))


def _no_kernel(*_: Token) -> Token:
    raise NotImplementedError("This node has no kernel: the executor does its work.")


def _replaced(items: tuple[Any, ...], place: int, item: Any) -> tuple[Any, ...]:
    return (*items[:place], item, *items[place + 1 :])
