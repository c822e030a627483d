"""A note on a loop that was still going when its run was interrupted."""

from collections import defaultdict

from minigraph.analysis.causes.finding import Note, named
from minigraph.analysis.exact_text import exact_text
from minigraph.analysis.replay import Moment, Upcoming
from minigraph.engine.graph.nodes import Operation
from minigraph.engine.ops.control_flow import LOOP_COND
from minigraph.engine.runtime.executor import dereferenced

ITERATIONS_NEEDED = 10


class EndlessLoops:
    def __init__(self) -> None:
        self._tested: dict[Operation, list[str]] = defaultdict(list)  # each condition's inputs

    def see(self, moment: Moment) -> None:
        if isinstance(moment, Upcoming) and isinstance(moment.run.error, KeyboardInterrupt):
            node = moment.task.node
            if not moment.task.dead and any(edge.consumer.kind is LOOP_COND for edge in node.edges):
                inputs = map(exact_text, dereferenced(moment.task))
                self._tested[node.op].append(" and ".join(inputs))

    def notes(self) -> list[Note]:
        return [
            f"The loop's condition, {named(test)} at line {test.origin.line}, was given "
            + (
                f"{seen[0]} in every recorded iteration. Nothing in the body changes it."
                if len(set(seen)) == 1
                else f"{seen[0]} at first, and {seen[-1]} in the last recorded iteration."
            )
            for test, seen in self._tested.items()
            if len(seen) >= ITERATIONS_NEEDED
        ]
