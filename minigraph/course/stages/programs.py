"""Small programs, made at random from a seed, on which a student's engine is tried."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache
from math import prod
from random import Random
from typing import Any

import numpy as np

from minigraph.course.cells import namespace_after

ALL_FEATURES = ("variables", "queues", "branches", "loops")
MAX_OPS = 60
_LOOP_OF_A_VECTOR = """\
row = tf.constant([1, 2], name='row')
t0 = tf.while_loop(lambda i, _: i < 2, lambda i, s: (i + 1, s * row), [0, row])[1]
runs = [[t0]]  # each run's fetches"""


@dataclass(frozen=True, eq=False)
class SampleProgram:
    """A generated program: its source, and the fetches in the graph that the source builds."""

    source: str
    runs: list[list[Any]]  # the fetches of each run
    size: int  # in ops


@cache
def stateful_programs(
    features: tuple[str, ...], count: int, longest: int = 4
) -> list[SampleProgram]:
    """Return programs with up to `longest` statements and two runs each, the smallest first."""
    writers = (_ProgramWriter(Random(seed), features) for seed in range(count))
    sources = [x.program(1 + n * longest // count) for n, x in enumerate(writers)]
    if "loops" in features:
        sources.append(_LOOP_OF_A_VECTOR)
    return [program for program in _built(sources) if program.size <= MAX_OPS]


@cache
def differentiable_programs(count: int) -> list[SampleProgram]:
    """Return programs that compute `y`, smallest first. Each fetches `y` and its variables."""
    return _built(_formula(Random(seed), 1 + 5 * seed // count) for seed in range(count))


def _built(sources: Iterable[str]) -> list[SampleProgram]:
    runs = {source: namespace_after(source)["runs"] for source in sources}
    programs = (SampleProgram(source, x, x[0][0].graph.version) for source, x in runs.items())
    return sorted(programs, key=lambda program: program.size)


class _ProgramWriter:
    def __init__(self, random: Random, features: Collection[str]) -> None:
        self.random, self.features = random, features
        self.made: dict[str, str] = {}  # the lines for the constants, variables and queue in use

    def program(self, statements: int) -> str:
        lines, tensors, pushes = list[str](), list[str](), list[str]()
        for number in range(statements):
            line = f"t{number} = {self.expression(tensors, 1)}"
            if tensors and self.random.random() < 0.3:
                line = f"with tf.control_dependencies([{self.random.choice(tensors)}]):\n    {line}"
            lines.append(line)
            tensors.append(f"t{number}")
            if "queues" in self.features and self.random.random() < 0.4:
                self.made["queue"] = "tf.FIFOQueue(99, tf.int32, name='queue')"
                lines.append(f"push{number} = queue.enqueue({self.operand(tensors)})")
                pushes.append(f"push{number}")
        pops = ["queue.dequeue()"] if pushes else []
        first = [*self.random.sample(tensors, min(2, len(tensors))), *pushes, *pops]
        second = [tensors[-1], *pushes[:1], *pops]
        runs = f"runs = [[{', '.join(first)}], [{', '.join(second)}]]  # each run's fetches"
        return "\n".join([*(f"{name} = {x}" for name, x in self.made.items()), *lines, runs])

    def operand(self, tensors: list[str]) -> str:
        sources = ["v", "v", "w"] if "variables" in self.features else ["a", "b"]
        name = self.random.choice(sources + tensors)
        if name in sources:
            maker = "Variable" if name in "vw" else "constant"
            self.made.setdefault(name, f"tf.{maker}({self.random.randint(2, 9)}, name={name!r})")
        return name

    def expression(self, tensors: list[str], depth: int) -> str:
        """Return a random expression, in which branches and loops nest at most `depth` deep."""
        random, x = self.random, self.operand(tensors)
        number = random.randint(1, 9)
        nesting = [kind for kind in ("branches", "loops") if kind in self.features and depth >= 0]
        writing = ["write"] * 3 + ["scatter"] * 2 if "variables" in self.features else []
        match random.choice(["arithmetic", "arithmetic", "identity", *writing, *nesting * 2]):
            case "arithmetic":
                y = self.operand(tensors) if random.random() < 0.6 else number
                return f"{x} {random.choice('+-*')} {y}"
            case "identity":
                return f"tf.identity({x})"
            case "write":
                method = random.choice(["assign", "assign_add"])
                return f"{self.operand([])}.{method}({random.choice([x, number, f'{x} + 1'])})"
            case "scatter":
                self.made["row"] = "tf.Variable([10, 20, 30], name='row')"
                written = f"tf.scatter_update(row, {number // 8}, {x} + {number})"
                again = f"tf.scatter_update({written}, 0, {number})"
                return f"tf.gather({random.choice([written, again])}, 0)"
            case "branches":
                yes, no = (self.expression(tensors, depth - 1) for _ in "yn")
                return f"tf.cond({x} < {number}, lambda: {yes}, lambda: {no})"
        i, s = f"i{depth}", f"s{depth}"
        body = f"lambda {i}, {s}: ({i} + 1, {s} + ({self.expression([*tensors, i], depth - 1)}))"
        return f"tf.while_loop(lambda {i}, _: {i} < {number % 3}, {body}, [0, {x} + 0])[1]"


def _formula(random: Random, statements: int) -> str:
    """Return the source of a random formula, in which every shape broadcasts to (2, 3)."""
    shapes: dict[str, tuple[int, ...]] = {}
    variables, lines = list[str](), list[str]()

    def variable(shape: tuple[int, ...]) -> str:
        variables.append(name := f"x{len(variables)}")
        numbers = np.reshape([random.randint(-9, 9) / 10 for _ in range(prod(shape))], shape)
        lines.append(f"{name} = tf.Variable({numbers.tolist()}, dtype=tf.float64, name={name!r})")
        return name

    def operand() -> str:
        if shapes and random.random() < 0.6:
            return random.choice(list(shapes))
        shape = random.choice([(), (3,), (1, 3), (2, 1), (2, 3), (2, 3)])
        shapes[name := variable(shape)] = shape
        return name

    x = operand()
    for name in [*(f"t{number}" for number in range(statements - 1)), "y"]:
        shape, form = shapes[x], random.choice(["+", "-", "*", "*", "-x", "exp", "@", "@"])
        if form == "@" and len(shape) == 2:
            on_the_left = random.random() < 0.5
            matrix = variable((2, shape[0]) if on_the_left else (shape[1], 3))
            value = f"{matrix} @ {x}" if on_the_left else f"{x} @ {matrix}"
            shape = (2, shape[1]) if on_the_left else (shape[0], 3)
        elif form in "+-*":
            pair = random.sample([x, operand()], 2)
            value, shape = (
                f" {form} ".join(pair),
                np.broadcast_shapes(*map(shapes.__getitem__, pair)),
            )
        else:
            value = f"tf.exp({x})" if form == "exp" else f"-{x}"
        lines.append(f"{name} = {value}")
        shapes[x := name] = shape
    return "\n".join([*lines, f"runs = [[y, {', '.join(variables)}]]  # y, and its variables"])
