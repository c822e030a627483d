"""The order of the passes: two rounds of folding, arithmetic, loops and dependencies."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from minigraph.engine.graph.rewriting import Change
from minigraph.engine.graph.structure import Part
from minigraph.engine.graph.traversal import producers_first
from minigraph.engine.ops import evaluation
from minigraph.engine.ops.op_def import Role, Spec
from minigraph.engine.ops.sources import PLACEHOLDER
from minigraph.engine.ops.variables import VARIABLE
from minigraph.engine.optimizer import arithmetic, constant_folding, control
from minigraph.engine.optimizer.rewriter import Rewriter, Rule, build_op

ROUNDS = 2
FEWEST_NODES = 4
MAX_SWEEPS = 10

RULES: dict[str, Rule] = {
    rule.__name__: rule
    for rule in [
        *constant_folding.RULES,
        arithmetic.common_subexpression_elimination,
        *arithmetic.RULES,
        *control.LOOP_RULES,
        *control.DEPENDENCY_RULES,
    ]
}


def optimize(graph: Rewriter, turned_off: Collection[str] = ()) -> Iterator[Change]:
    """Edit the graph as a default Session would, pausing after each change."""
    feeds_are_plain = all(
        op.kind is VARIABLE or op.kind.role in (Role.PLACEHOLDER, Role.CONSTANT) for op in graph.fed
    )
    applies = feeds_are_plain and graph.source.version >= FEWEST_NODES
    if applies and "meta_optimizer" not in turned_off:
        _cut_off_feeds(graph)
        for number in range(ROUNDS):
            _infer_shapes(graph)
            graph.has_ref_ops = any(op.kind.takes_ref for op in graph.get_operations())
            if "constant_folding" not in turned_off:
                yield from _until_settled(graph, constant_folding.RULES)
            if "arithmetic_optimization" not in turned_off:
                yield from graph.sweep([arithmetic.common_subexpression_elimination])
                yield from graph.sweep(arithmetic.RULES, consumers_first=True)
            if "loop_optimization" not in turned_off and number == 0:
                yield from graph.sweep(control.LOOP_RULES)
            if "dependency_optimization" not in turned_off:
                yield from graph.sweep(control.DEPENDENCY_RULES, consumers_first=True)
        # An older, smaller optimizer comes last. Where Grappler has not run, it changes no result.
        if "runtime" not in turned_off:
            last = [constant_folding.constant_folding, arithmetic.common_subexpression_elimination]
            yield from _until_settled(graph, last)


def could_matter(change: Change) -> bool:
    """Whether a rewrite could change a result, or make more values share a buffer."""
    if change.rule == "identity_removal":
        return bool(change.op.inputs[0].dtype.is_ref)
    if change.rule == "shape_folding":
        return change.op.type == "Const" and any(op.inputs for op in change.removed)
    if change.rule == "conversion_to_no_op":
        return change.op.forward is None  # a gradient that nobody asked for
    is_exact = change.rule in ("constant_folding", "common_subexpression_elimination")
    return not is_exact and change.became != "Snapshot"


def _until_settled(graph: Rewriter, rules: Sequence[Rule]) -> Iterator[Change]:
    """Apply the rules again and again, until they change nothing or the limit is reached."""
    for _ in range(MAX_SWEEPS):
        before = len(graph.log)
        yield from graph.sweep(rules)
        if len(graph.log) == before:
            return


def _cut_off_feeds(graph: Rewriter) -> None:
    """Turn each fed op into a placeholder of unknown shape and rank."""
    for op in graph.fed:
        sources = op.sources
        with graph.beside(op):
            model = build_op(PLACEHOLDER, dtype=op.outputs[0].dtype, shape=None)
        graph.rewire(op, [], [])
        graph.overwrite(op, model)
        graph.eliminate_dead_code(sources)


def _infer_shapes(graph: Rewriter) -> None:
    """Infer all shapes again, ignoring every set_shape.

    Shapes only become less specific, so those in a loop reach a fixed point.
    """
    order, is_settled = producers_first(graph.get_operations()), False
    has_loops = any(op.part is Part.LOOP_VARIABLE for op in order)
    while not is_settled:
        before = [x.spec.shape for op in order for x in op.outputs]
        for op in order:
            specs = [Spec(x.dtype, None) for x in op.outputs]
            with suppress(ValueError):  # the run will report it
                specs = list(evaluation.infer(op.kind, [x.spec for x in op.inputs], op.attrs))
            for output, spec in zip(op.outputs, specs, strict=True):
                output.spec = spec
            vars(op).pop("compute", None)
        is_settled = not has_loops or before == [x.spec.shape for op in order for x in op.outputs]
