"""Finds the parts of a notebook's graph that earlier cells left behind."""

from collections.abc import Collection

from minigraph.engine.graph.nodes import Operation
from minigraph.engine.graph.traversal import reachable
from minigraph.engine.ops.sources import NO_OP
from minigraph.pictures.presenters.graph.folding import Folding

ROOM_FOR_LEFTOVERS = 12  # with this many shown ops or fewer, unrelated ops are drawn as pruned


def leftovers(folding: Folding, used: Collection[Operation]) -> set[Operation]:
    """Return the ops to leave out of the picture: those that are not connected to `used`.

    Return none unless the picture is crowded, or some of them come from a cell that was run again.
    """

    def neighbours(op: Operation) -> list[Operation]:
        joins_all_variables = op.kind is NO_OP and op in folding.aside
        return [] if joins_all_variables else op.sources + folding.consumers[op]

    related = reachable([op for op in used if op not in folding.aside], neighbours)
    unrelated = {op for op in folding.ops if op not in related}
    spots = {(op.origin.text, op.origin.instruction) for op in related}
    is_rerun = any((op.origin.text, op.origin.instruction) in spots for op in unrelated)
    is_crowded = sum(map(folding.is_shown, folding.ops)) > ROOM_FOR_LEFTOVERS
    return unrelated if related and (is_rerun or is_crowded) else set()
