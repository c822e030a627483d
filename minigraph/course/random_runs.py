"""Compares an answer with a reference solution, over seeded random sequences of runs.

A trial that is written by hand has one sequence, so it passes an answer that is right only for that
sequence: for example, a `reset` that subtracts 2, if the trial always adds 2. Here both graphs go
through the same random runs, and their variables are set to other values in between. A sequence
on which they differ is shortened before the student sees it.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from random import Random
from typing import Any, NamedTuple

import numpy as np

from minigraph import tf
from minigraph.analysis.explore import explore
from minigraph.course.cells import namespace_after
from minigraph.course.expectations import Failure, shown
from minigraph.course.inputs import like
from minigraph.course.lesson import Exercise
from minigraph.course.trial import ANYTHING, Trial
from minigraph.engine.graph.defaults import fresh_defaults
from minigraph.engine.graph.origin import Origin
from minigraph.engine.graph.traversal import ancestors
from minigraph.engine.values import nest
from minigraph.tools.time_limit import seconds_left

SEQUENCES = 3
CHOICES = 8  # in a sequence; each choice is run from one to three times
STATES_FOLLOWED = 3  # the most states to continue from, when schedules end in different states
LARGEST = 1e5  # beyond this, right answers could differ by rounding or overflow
SPARE_SECONDS = 2.0  # shortening stops when only this much of the check's time is left


class InTurn(tuple[Any, ...]):
    """Several fetches that belong together, and that are run one after another."""


@dataclass(frozen=True)
class Scenario:
    """A graph that was built with the answer or the reference, and what may be run in it.

    `results` and `effects` map the words for a run, such as "`tick`", to its fetches. The value
    of a result is compared, and that of an effect is not. `vary` maps each placeholder and variable
    to an example of its values, or to a function that draws one from a `Random`. Those variables
    are set between runs, and compared after each run.
    """

    given: str  # finishes the sentence "Tried with ..."
    results: Mapping[str, Any] = field(default_factory=dict)
    effects: Mapping[str, Any] = field(default_factory=dict)
    vary: Mapping[Any, Any] = field(default_factory=dict)
    first: str = ""  # the result or effect that every sequence starts with
    setup: Any = None  # fetches that are run once, before `first`


class _Step(NamedTuple):
    """One step of a sequence. It holds no tensors, so it can be run in both graphs."""

    kind: str  # "setup", "run", "set" or "read"
    name: str  # of a result or an effect, or of the variables
    values: Mapping[int, Any]  # to feed or to set, by position in `vary`
    words: str


_Build = Callable[[], Scenario]


def compare_runs(answer: Any, reference: Any, scenario: Callable[[Any, Random], Scenario]) -> None:
    """Fail the answer if any schedule of it differs from the reference on a sequence of runs.

    `scenario` is called in a fresh graph, with the answer or the reference, and a seeded `Random`.
    A run that would block, fail or give NaN in the reference is left out.
    """
    for seed in range(SEQUENCES):
        _compare(answer, reference, scenario, seed)


@cache
def solution_of(exercise: Exercise) -> Any:
    """Return the function that the exercise's solution defines."""
    return namespace_after(exercise.solution)[exercise.name]


def _compare(
    answer: Any, reference: Any, scenario: Callable[[Any, Random], Scenario], seed: int
) -> None:
    def first_failure(steps: Sequence[_Step]) -> tuple[list[_Step], Failure] | None:
        expected = _expected(lambda: scenario(reference, Random(seed)), steps)
        return _first_failure(lambda: scenario(answer, Random(seed)), expected)

    with fresh_defaults():
        example = scenario(reference, Random(seed))
        steps = list(_random_steps(example, Random(f"{seed} {example.given}")))
    if (found := first_failure(steps)) is None:
        return
    start = (example.setup is not None) + bool(example.first)  # these steps must stay
    for size in 8, 4, 2, 1, 1:  # try to remove each block of this many steps
        position = start
        while position + size < len(steps := found[0]) and seconds_left() > SPARE_SECONDS:
            shorter = first_failure(steps[:position] + steps[position + size :])
            if shorter and seconds_left() > SPARE_SECONDS / 2:  # else it may be a timeout
                found = shorter
            else:
                position += size
    _, failure = found
    failure.add_note(f"Tried with {example.given}.")
    raise failure


def _random_steps(scenario: Scenario, random: Random) -> Iterator[_Step]:
    inputs, runs = list(scenario.vary), {**scenario.results, **scenario.effects}
    variables = [x for x in inputs if isinstance(x, tf.Variable)]
    read = ", ".join(x.op.name for x in variables)
    read = f"`[{read}]`" if len(variables) > 1 else f"`{read}`"

    def drawn(tensor: Any) -> Any:
        source = scenario.vary[tensor]
        return source(random) if callable(source) else like(source, random)

    def setting(variable: Any) -> _Step:
        value, name = drawn(variable), variable.op.name
        return _Step("set", name, {inputs.index(variable): value}, f"`{name}.assign({value})`")

    def running(name: str) -> _Step:
        needed = set(ancestors(_ops_of(runs[name])))
        fed = {x: drawn(x) for x in inputs if x not in variables and x.op in needed}
        feeds = " and ".join(f"{x.op.name} = {shown(value)}" for x, value in fed.items())
        values = {inputs.index(x): value for x, value in fed.items()}
        return _Step("run", name, values, f"{name} with {feeds}" if feeds else name)

    if scenario.setup is not None:
        yield _Step("setup", "", {}, "the setup")
    if scenario.first:
        yield running(scenario.first)
    for _ in range(CHOICES):
        yield from (setting(x) for x in variables if random.random() < 0.5)
        name = random.choice(list(runs))
        for _ in range(random.choice([1, 1, 2, 3])):
            yield running(name)
        if variables:
            yield _Step("read", read, {}, read)


def _runs_of(step: _Step, scenario: Scenario) -> tuple[Sequence[Any], dict[Any, Any]]:
    """Return the fetches of each run that makes up the step in this graph, and their feeds."""
    inputs = list(scenario.vary)
    values = {inputs[position]: value for position, value in step.values.items()}
    if step.kind == "setup":
        return [scenario.setup], {}
    if step.kind == "read":
        variables = [x for x in inputs if isinstance(x, tf.Variable)]
        return [variables if len(variables) > 1 else variables[0]], {}
    if step.kind == "set":
        ((variable, value),) = values.items()
        write = variable.assign(value, name=f"set_{step.name}")
        for op in write.op, *(x.op for x in write.op.inputs if x.op.type == "Const"):
            op.origin = Origin()  # a line of this file would mean nothing to the student
        return [write], {}
    fetches = {**scenario.results, **scenario.effects}[step.name]
    return fetches if isinstance(fetches, InTurn) else [fetches], values


def _expected(build: _Build, steps: Sequence[_Step]) -> list[tuple[_Step, Any]]:
    """Return the steps that the reference can take, each with the value that it must give."""
    expected = []
    with fresh_defaults():
        scenario, session = build(), tf.Session()
        for variable in tf.global_variables() + tf.local_variables():
            session.run(variable.initializer)
        for step in steps:
            runs, feeds = _runs_of(step, scenario)
            after, value = session, None
            for fetches in runs:
                outcome = explore(after, fetches, feeds, optimize=False).outcomes[0]
                if outcome.error or not _is_moderate(outcome.value):
                    break
                after, value = outcome.session(), outcome.value
            else:
                is_compared = step.kind == "read" or step.name in scenario.results
                expected.append((step, value if is_compared else ANYTHING))
                session = after
    return expected


def _first_failure(
    build: _Build, expected: Sequence[tuple[_Step, Any]]
) -> tuple[list[_Step], Failure] | None:
    """Run the answer. Return the steps up to its first failure and that Failure, or None."""
    taken: list[_Step] = []
    words: list[str] = []
    with Trial() as trial:
        scenario = build()
        for step, value in expected:
            taken.append(step)
            runs, feeds = _runs_of(step, scenario)
            for number, fetches in enumerate(runs, 1):
                words.append(step.words if len(runs) == 1 else f"{step.words} (part {number})")
                what = f"in run {len(words)}, {step.name}"
                advice = f"The runs were: {'; '.join(words)}."
                try:
                    trial.run(fetches, feeds, gives=value, what=what, advice=advice)
                except Failure as failure:
                    return taken, failure
                trial.follow_at_most(STATES_FOLLOWED)
    return None


def _ops_of(fetches: Any) -> list[Any]:
    leaves = nest.flatten(list(fetches) if isinstance(fetches, InTurn) else fetches)
    return [getattr(leaf, "op", leaf) for leaf in leaves]


def _is_moderate(value: Any) -> bool:
    arrays = [np.asarray(leaf) for leaf in nest.flatten(value)]
    return all(np.all(abs(x) < LARGEST) for x in arrays if x.dtype.kind in "if")
