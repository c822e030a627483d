"""Describes what the optimizer did, in words and with a pair of pictures for each rewrite."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from minigraph.analysis.source_map import python_name
from minigraph.engine.graph.nodes import Operation
from minigraph.engine.graph.rewriting import Change, RewrittenGraph
from minigraph.engine.graph.structure import Part
from minigraph.engine.ops.op_def import Role
from minigraph.engine.optimizer.rewriter import Rewriter
from minigraph.pictures.presenters.graph.outline import Outliner
from minigraph.pictures.view_models.outline import Diagram
from minigraph.pictures.view_models.rewrites import Rewrite, Rewrites
from minigraph.pictures.view_models.words import counted

MAX_DRAWN = 20
MAX_IN_NOTE = 3


def rewrites_of(graph: Rewriter, changes: Iterable[Change]) -> Rewrites:
    """Run the changes one at a time, and draw the graph after each."""
    diagrams, rewrites = [_diagram(graph)], []
    for change in changes:
        rewrites.append(
            Rewrite(change.rule, python_name(change.op), sentence(change), change.op.name)
        )
        if len(rewrites) <= MAX_DRAWN:
            diagrams.append(_diagram(graph))
    if len(rewrites) > MAX_DRAWN:
        diagrams.append(_diagram(graph))
    graph.renumber()
    return Rewrites(tuple(rewrites), tuple(diagrams), min(len(rewrites), MAX_DRAWN))


def _diagram(graph: Rewriter) -> Diagram:
    snapshot = RewrittenGraph(graph)
    keep = [snapshot._ops[op.name] for op in graph.preserved]
    return Outliner(snapshot.get_operations(), keep).diagram()


def sentence(change: Change) -> str:
    """Describe one rewrite."""
    is_removed = change.op in change.removed
    fate = "is removed" if is_removed else f"becomes {_with_article(change.became)}"
    return " ".join(filter(None, [f"`{python_name(change.op)}` {fate}.", *_reasons(change)]))


def what_became_of(changes: Sequence[Change]) -> str:
    """Return the note under an optimized graph, which says what happened to the rewritten ops."""
    if not changes:
        return ""
    by_op = defaultdict(list)
    for change in changes:
        by_op[change.op].append(change)
    removed = {op for change in changes for op in change.removed}
    histories = sorted(by_op.values(), key=lambda history: history[0].rule == "constant_folding")
    sentences = ["This is the graph after the optimizer."]
    for history in histories[:MAX_IN_NOTE]:
        op = history[0].op
        types = dict.fromkeys(x.became for x in history if op not in x.removed)
        events = [f"became {_with_article(op_type)}" for op_type in types]
        if op in removed:
            events.append("was removed")
        sentences += [f"`{python_name(op)}` {', and then '.join(events)}.", *_reasons(history[0])]
    if len(histories) > MAX_IN_NOTE:
        more = counted(len(histories) - MAX_IN_NOTE, "more op")
        sentences.append(f"It rewrote {more}, which mg.optimize shows.")
    return " ".join(filter(None, sentences)).replace("`", "'")


def _reasons(change: Change) -> Iterator[str]:
    yield change.why
    names = dict.fromkeys(python_name(op) for op in change.removed if _is_worth_naming(op))
    if others := [f"`{name}`" for name in names if name != python_name(change.op)]:
        yield f"Nothing needs {', '.join(others)} any more."


def since_rewritten(op: Operation, changes: Sequence[Change]) -> str:
    was_changed = any(change.op is op for change in changes)
    return f" The optimizer made it {_with_article(op.type)}." if was_changed else ""


def _is_worth_naming(op: Operation) -> bool:
    return op.kind.role not in (Role.CONSTANT, Role.PLUMBING) and op.part is not Part.STEERING


def _with_article(op_type: str) -> str:
    return f"an {op_type}" if op_type[0] in "AEIOU" else f"a {op_type}"
