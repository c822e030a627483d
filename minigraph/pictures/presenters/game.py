"""A game's current position: its choices, and a trace whose last step shows the latest move."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from minigraph.analysis.exact_text import told_apart
from minigraph.analysis.game import Game, Option
from minigraph.analysis.search.fingerprints import of_result
from minigraph.engine.runtime.recorder import Run
from minigraph.pictures.presenters.graph.labels import Labels
from minigraph.pictures.presenters.run.sentences import ending_of, result_in_brief
from minigraph.pictures.presenters.run.trace import outliner_for, trace_of
from minigraph.pictures.view_models.trace import Choice, Step, Trace

MAX_OPS_NAMED = 3


def choices_of(game: Game) -> list[Choice]:
    labels = outliner_for(game.recording, game.recording.graphs[0]).labels
    texts = [_option_text(option, labels) for option in game.options]
    counts, choices = Counter(texts), []
    for text, (task, picks, _) in zip(texts, game.options, strict=True):
        op = task.node.op
        if counts[text] > 1:
            text += (
                f" ({task.node.name}, item {picks[-1] + 1})" if picks else f" ({task.node.name})"
            )
        # A click on the op's node would not say which item to pick.
        choices.append(
            Choice(text, () if picks else (op.name, labels.folding.host.get(op, op).name))
        )
    return choices


def _option_text(option: Option, labels: Labels) -> str:
    text = labels.subject(option.task.node.op)
    if tag := option.task.iteration.tag:
        text += f" in iteration {tag[-1][1]}"
    if option.items:
        items = (result_in_brief(item[0] if len(item) == 1 else item) for item in option.items)
        text += f", picking {' then '.join(items)}"
    return text


def exact_ending(game: Game, run: Run) -> str:
    """Say how the run ended, in enough detail to tell its value from every other possible one."""
    if run.error:
        return ending_of(run)
    return f"returns {value_text(run.value, game.possible_values)}"


def value_text(value: object, others: Sequence[object] = ()) -> str:
    """Return a value as short text, or in more detail if it is rounded or ambiguous.

    It is ambiguous if a different value in `others` has the same short text.
    """
    brief = result_in_brief(value)
    alike = [x for x in others if result_in_brief(x) == brief and of_result(x) != of_result(value)]
    return told_apart([value, *alike])[0] if alike or "≈" in brief else brief


def position_of(game: Game) -> Trace:
    """Return the run so far. Its last step describes the player's move and what followed it."""
    trace, move = trace_of(game.recording), game.chosen_step
    *earlier, last = trace.steps
    if move == len(earlier):
        return trace
    chosen = trace.steps[move] if move else Step(0, "You have fired nothing yet.", last.memory)
    states = dict(last.states)
    if last.op and states.get(last.op, "firing") == "firing":
        is_ready = any(option.task.node.op.name == last.op for option in game.options)
        states[last.op] = "ready" if is_ready else "done"
    sentence = chosen.sentence + _fired_automatically(trace.steps[(move or 0) + 1 :])
    last = replace(last, subject=chosen.subject, line_number=chosen.line_number, line=chosen.line)
    return replace(trace, steps=(*earlier, replace(last, sentence=sentence, states=states)))


def _fired_automatically(steps: Sequence[Step]) -> str:
    ops = list(dict.fromkeys(step.subject for step in steps if not step.plumbing))
    if not ops:
        return ""
    listed = ", ".join(ops[:MAX_OPS_NAMED]) + (" and more" if len(ops) > MAX_OPS_NAMED else "")
    return f" These fired by themselves, because their order cannot matter: {listed}."
