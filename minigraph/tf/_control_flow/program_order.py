"""Makes every op with a side effect in a traced function run, in the order of the source lines.

This is for `tf.function` and for the functions of a dataset. A "chain" is the ops that use one
resource, such as a variable or a queue. A control edge makes each of them wait for the one before.
Ops that print, assert or call Python form one more chain. The function's results wait for the last
op of each chain.

A control edge cannot leave a branch or a loop. So a tensor named "done" waits for the ops inside,
and later ops wait for that tensor. A cond gets one more Merge for it, and a loop one more variable.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from minigraph.engine.graph.graph import Graph, get_default_graph
from minigraph.engine.graph.nodes import Operation
from minigraph.engine.graph.structure import Branch, Context, Loop, outward
from minigraph.engine.ops import datasets, tensor_arrays
from minigraph.engine.ops.op_def import STORES, Effect, Role
from minigraph.engine.ops.passing import CHECK_NUMERICS
from minigraph.engine.values.errors import teaching
from minigraph.tf._control_flow.cond import merge
from minigraph.tf._control_flow.while_loop import close_variable, open_variable
from minigraph.tf._core.graphs import GraphKeys
from minigraph.tf._core.sources import constant, identity

# The latest op of each chain, by the chain's resource. None is the chain that has no resource.
ChainEnds = dict[Operation | None, Operation]

_SHARED_COLLECTIONS = (
    GraphKeys.GLOBAL_VARIABLES,
    GraphKeys.LOCAL_VARIABLES,
    GraphKeys.GLOBAL_STEP,
    GraphKeys.TABLE_INITIALIZERS,
)


@contextmanager
def private_collections(graph: Graph) -> Iterator[None]:
    """Undo the `with` block's additions to collections, but keep variables and tables.

    Those still need to be initialized.
    """
    sizes = {key: len(graph.get_collection_ref(key)) for key in graph.get_all_collection_keys()}
    try:
        yield
    finally:
        for key in set(graph.get_all_collection_keys()).difference(_SHARED_COLLECTIONS):
            del graph.get_collection_ref(key)[sizes.get(key, 0) :]


def order_effects(ops: list[Operation], context: Context | None) -> list[Operation]:
    """Add control edges between a function's side effects. Return the last op of each chain."""
    # Skip ops that are meant for another run, such as initializers. An iterator's does run here.
    own = [op for op in ops if op.part is None or op.kind is datasets.START]
    own = [op for op in own if not context or context.contains(op.context)]
    for op in own:
        if op.kind.effect is Effect.OVERWRITES:
            what = (
                f"In op '{op.type}', input types are not compatible with expected types: "
                "a traced function cannot write to a ref variable."
            )
            advice = f"Make the variable with use_resource=True.\n\n{op.whereabouts}"
            raise TypeError(teaching(what, advice))
        if op.kind is tensor_arrays.CREATE:  # in a function, an element can be read many times
            op.attrs["clear_after_read"] = False
    ends = _chain(list(filter(_has_effect, own)), context, {})
    return list(dict.fromkeys(ends.values()))


def _has_effect(op: Operation) -> bool:
    if op.kind.role in (*STORES, Role.RANDOM):
        return False
    if resource := _resource_of(op):
        # A TensorArray is ordered by its flow. A gradient reads a variable only for its shape.
        is_for_shape = op.forward is not None and not op.kind.effect.writes
        return resource.kind.role is not Role.ARRAY and not is_for_shape
    return op.stateful or op.kind is CHECK_NUMERICS


def _resource_of(op: Operation) -> Operation | None:
    if not op.kind.effect.on_resource:
        return None
    while op.inputs and op.kind.role not in STORES:
        op = op.inputs[0].op
    return op


def _chain(effects: list[Operation], context: Context | None, ends: ChainEnds) -> ChainEnds:
    """Add the effects to the chains, and return the new ends. A cond or a loop is one step."""
    steps: dict[Operation | Context, list[Operation]] = defaultdict(list)
    for op in effects:
        steps[_step_of(op, context)].append(op)
    for step, members in steps.items():
        resources = list(map(_resource_of, members))
        before = {resource: ends[resource] for resource in resources if resource in ends}
        if isinstance(step, Loop):
            done = _chain_loop(step, members, before)
        elif isinstance(step, Branch):
            done = _chain_cond(step, members, before)
        else:
            (done,) = members
            done.control_inputs += [op for op in before.values() if op not in done.sources]
        ends = ends | dict.fromkeys(resources, done)
    return ends


def _step_of(op: Operation, context: Context | None) -> Operation | Context:
    """Return `op` if it is directly in `context`, or else the loop or cond around `op`.

    A cond is represented by its true branch.
    """
    for inner in outward(op.context):
        if inner.outer is context:
            return inner.other if isinstance(inner, Branch) and not inner.side else inner
    return op


def _chain_cond(if_true: Branch, effects: list[Operation], before: ChainEnds) -> Operation:
    graph, done = get_default_graph(), []
    for side in if_true.other, if_true:
        ends = _chain([op for op in effects if side.contains(op.context)], side, before)
        with graph.inside(side, ()), graph.control_dependencies(ends.values()):
            done.append(identity(side.pivot.outputs[0], "done"))
    with graph.inside(if_true.outer, ()):
        return merge(*done).op


def _chain_loop(loop: Loop, effects: list[Operation], before: ChainEnds) -> Operation:
    graph, resources = get_default_graph(), list(map(_resource_of, effects))
    with graph.inside(loop.outer, ()), graph.control_dependencies(before.values()):
        done = open_variable(loop, constant(0, name="done"))
    body_begins = loop.variables[0].switch.number
    in_condition = [op for op in effects if op.number < body_begins]
    ends = _chain(in_condition, loop, dict.fromkeys(resources, done.merge))
    done.switch.control_inputs += [
        op for op in dict.fromkeys(ends.values()) if op is not done.merge
    ]
    ends = _chain(effects[len(in_condition) :], loop, dict.fromkeys(resources, done.current))
    with graph.inside(loop, ()), graph.control_dependencies(ends.values()):
        close_variable(done, identity(done.current.outputs[0], "done"))
    last: Operation = done.exit
    return last
