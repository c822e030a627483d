"""Copying ops into a graph, together with their loops, branches and variables."""

from collections.abc import Collection
from typing import Any

from minigraph.engine.graph.graph import Graph
from minigraph.engine.graph.nodes import Operation
from minigraph.engine.graph.operators import Operand
from minigraph.engine.graph.structure import Context, FunctionalOp, LoopVariable

_PARTS_OF_A_GRAPH = (Operation, Operand, Context, LoopVariable, FunctionalOp)


class Copier:
    """A function that copies parts of one graph for use in another graph.

    `copies` maps each original to its copy. To substitute something for an original, put it in
    `copies` before copying.
    """

    def __init__(self, source: Graph, target: Graph) -> None:
        self._source = source
        self.copies: dict[Any, Any] = {source: target}

    def __call__(self, things: Any) -> Any:
        unfilled: list[Any] = []

        def copied(thing: Any) -> Any:
            if isinstance(thing, _PARTS_OF_A_GRAPH):
                is_ours = getattr(thing, "graph", self._source) is self._source
                if is_ours and thing not in self.copies:
                    self.copies[thing] = object.__new__(type(thing))
                    unfilled.append(thing)  # fill it later: the structure is deep and has cycles
                return self.copies.get(thing, thing)
            if isinstance(thing, dict):
                return {copied(key): copied(value) for key, value in thing.items()}
            if isinstance(thing, list):
                return list(map(copied, thing))
            return self.copies[thing] if thing is self._source else thing

        result = copied(things)
        while unfilled:
            thing = unfilled.pop()
            vars(self.copies[thing]).update(copied(vars(thing).copy()))  # threads may add to it
            vars(self.copies[thing]).pop("compute", None)
        return result


def paste(
    ops: Collection[Operation],
    target: Graph,
    scope: str,
    instead: dict[Any, Any],
    old_scope: str = "",
) -> Copier:
    """Add copies of the ops to `target`, under a name scope.

    `instead` maps each input that is not copied to its replacement.
    """
    copier = Copier(next(iter(ops)).graph, target)
    copier.copies |= instead
    target._check_not_finalized()
    added: list[Operation] = copier(list(ops))
    for context in {op.context for op in added if op.context}:
        context.name = scope + context.name.removeprefix(old_scope)
    for op in added:
        with target.name_scope(None):
            op.name = target.unique_name(scope + op.name.removeprefix(old_scope))
        op.number = target.version
        target._ops[op.name] = op
    return copier
