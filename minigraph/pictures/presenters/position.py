"""A game as it stands, as a trace whose last step tells of the learner's latest move."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from minigraph.analysis.game import Game
from minigraph.pictures.presenters.trace import outliner_for, trace_of
from minigraph.pictures.view_models.trace import Choice, Step, Trace


def choices_of(game: Game) -> list[Choice]:
    outliner = outliner_for(game.recording, game.recording.graphs[0])
    labels = [
        outliner.labels.subject(task.node.op)
        + "".join(f" in iteration {number}" for _, number in task.iteration.tag[-1:])
        for task in game.choices
    ]
    counts = Counter(labels)
    return [
        Choice(
            label if counts[label] == 1 else f"{label} ({task.node.name})",
            (task.node.op.name, outliner.folding.host.get(task.node.op, task.node.op).name),
        )
        for label, task in zip(labels, game.choices, strict=True)
    ]


def position_of(game: Game, move: int | None) -> Trace:
    """`move` is the step that the learner last chose. Those after it fired by themselves."""
    trace = trace_of(game.recording)
    *earlier, last = trace.steps
    if move == len(earlier):
        return trace
    told = trace.steps[move] if move else Step(0, "You have fired nothing yet.", last.memory)
    states = dict(last.states)
    if last.op and states.get(last.op, "firing") == "firing":
        is_ready = any(task.node.op.name == last.op for task in game.choices)
        states[last.op] = "ready" if is_ready else "done"
    sentence = told.sentence + _by_themselves(trace.steps[(move or 0) + 1 :])
    last = replace(last, subject=told.subject, line_number=told.line_number, line=told.line)
    return replace(trace, steps=(*earlier, replace(last, sentence=sentence, states=states)))


def _by_themselves(steps: Sequence[Step]) -> str:
    ops = list(dict.fromkeys(step.subject for step in steps if not step.plumbing))
    if not ops:
        return ""
    listed = ", ".join(ops[:3]) + (" and more" if len(ops) > 3 else "")
    return f" These had no rival, so they fired by themselves: {listed}."
