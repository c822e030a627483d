"""What the optimizer did, in words and as one pair of pictures for each rewrite."""

from collections.abc import Iterable, Sequence

from minigraph.analysis.source_map import python_name
from minigraph.engine.graph.nodes import Operation
from minigraph.engine.graph.rewriting import Change, RewrittenGraph
from minigraph.engine.graph.structure import Part
from minigraph.engine.ops.op_def import Role
from minigraph.engine.optimizer.rewriter import Rewriter
from minigraph.pictures.presenters.outline import Outliner
from minigraph.pictures.view_models.outline import Diagram
from minigraph.pictures.view_models.rewrites import Rewrite, Rewrites

MAX_DRAWN = 20
MAX_TOLD = 3


def rewrites_of(graph: Rewriter, changes: Iterable[Change]) -> Rewrites:
    """It draws the graph whenever the changes pause."""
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
    still = RewrittenGraph(graph)
    keep = [still._ops[op.name] for op in graph.preserved]
    return Outliner(still.get_operations(), keep).diagram()


def sentence(change: Change) -> str:
    own = python_name(change.op)
    gone = dict.fromkeys(python_name(op) for op in change.removed if _is_worth_naming(op))
    fate = "is gone" if change.op in change.removed else f"is now {_with_article(change.became)}"
    others = ", ".join(f"`{name}`" for name in gone if name != own)
    return f"`{own}` {fate}. {change.why}".strip() + f" Nothing needs {others} any more." * bool(
        others
    )


def what_became_of(changes: Sequence[Change]) -> str:
    """For the note under a picture of the graph that really ran."""
    if not changes:
        return ""
    telling = sorted(changes, key=lambda change: change.rule == "constant_folding")
    more = f" It made {len(changes) - MAX_TOLD} more rewrites, which mg.optimize shows."
    told = " ".join(map(sentence, telling[:MAX_TOLD])).replace("`", "'")
    return f"As the optimizer left it: {told}" + more * (len(changes) > MAX_TOLD)


def since_rewritten(op: Operation, changes: Sequence[Change]) -> str:
    was_changed = any(change.op is op for change in changes)
    return f" The optimizer made it {_with_article(op.type)}." if was_changed else ""


def _is_worth_naming(op: Operation) -> bool:
    return op.kind.role not in (Role.CONSTANT, Role.PLUMBING) and op.part is not Part.STEERING


def _with_article(op_type: str) -> str:
    return f"an {op_type}" if op_type[0] in "AEIOU" else f"a {op_type}"
