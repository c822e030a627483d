"""What labs 15 to 17 use: graphs as plain data, the student's engine, and the open problems."""

import inspect
from collections.abc import Mapping
from typing import Any

from minigraph.course import catalog
from minigraph.course.cell_history import why_outdated
from minigraph.course.expectations import Failure
from minigraph.course.judging import judge
from minigraph.course.lesson import Exercise
from minigraph.course.stages.deep_network import deep_network, peak_values
from minigraph.course.stages.engine import OURS, Engine, is_ours
from minigraph.course.stages.lockstep import Lockstep
from minigraph.course.stages.memory_plans import memory_graphs, peak_bytes
from minigraph.course.stages.plain_graph import plain
from minigraph.course.stages.races import count_visits, larger_races
from minigraph.course.stages.stage import STAGES, has_passed
from minigraph.tools.recording import Playback

__all__ = [
    "count_visits",
    "deep_network",
    "larger_races",
    "memory_graphs",
    "my_engine",
    "peak_bytes",
    "peak_values",
    "plain",
    "watch",
]


def my_engine(names: Mapping[str, Any]) -> Engine:
    """Return an engine that uses each of your stages that passes, and ours for the rest.

    Call it as `my_engine(globals())`.
    """
    if Engine.running:  # called from inside a stage, so return that stage's engine
        return Engine.running
    catalog.exercises()  # loads the labs
    labs = {stage.lesson for stage in STAGES if _is_the_students(names.get(stage.name))}
    stages = [stage for stage in STAGES if stage.lesson in labs]
    yours = {stage.name: names[stage.name] for stage in stages if _passes(stage, names)}
    ours = {stage.name: OURS[stage.name] for stage in stages if stage.name not in yours}
    print(f"Yours: {', '.join(yours) or 'nothing yet'}.")
    if ours:
        print(f"Ours, until yours pass: {', '.join(ours)}.")
    return Engine(yours, yours | ours)


def watch(engine: Engine, runs: list[Any], seed: int | None = None) -> Playback:
    """Show an engine's runs in the stepper. Each of `runs` is a fetch, or a list of fetches.

    The engine decides which tasks are ready, and the seed decides which of those fires. The real
    executor follows and draws the steps. If the two ever differ, the recording ends there.
    """
    lists = [run if isinstance(run, list) else [run] for run in runs]
    lockstep = Lockstep(engine, lists[0][0], seed)
    playback = Playback(tape=lockstep.recording.tape)
    try:
        for fetches in lists:
            lockstep.run(fetches)
    except Failure as difference:
        print(difference)
        return playback.at(-1 if difference.step is None else difference.step)
    return playback


def _is_the_students(value: Any) -> bool:
    return callable(value) and not is_ours(inspect.unwrap(value))


def _passes(stage: Exercise, names: Mapping[str, Any]) -> bool:
    if why_outdated(stage.name):
        return False
    return has_passed(stage.name, names) or judge(stage, names).status == "passed"
