"""`while_loop`. Each loop variable goes round one cycle of nodes:

Enter -> Merge -> Switch -true-> Identity -> the body -> NextIteration -> back to Merge
                         -false-> Exit
"""

from collections.abc import Callable
from typing import Any

from minigraph.engine.graph.graph import get_default_graph
from minigraph.engine.graph.nodes import Tensor
from minigraph.engine.graph.structure import Loop, LoopVariable, Part
from minigraph.engine.graph.tracebacks import filter_traceback
from minigraph.engine.graph.wiring import matching
from minigraph.engine.ops.arithmetic import LOGICAL_AND
from minigraph.engine.ops.control_flow import EXIT, LOOP_COND, MERGE, NEXT_ITERATION, SWITCH
from minigraph.engine.values import nest, shapes
from minigraph.engine.values.errors import teaching
from minigraph.engine.values.tensor_shape import TensorShape
from minigraph.tf._control_flow.carried import rewrap, unwrap
from minigraph.tf._core.building import build, build_op, name_scope
from minigraph.tf._core.control_edges import pass_on
from minigraph.tf._core.sources import constant, convert_to_tensor, identity

__all__ = ["while_loop"]

Function = Callable[..., Any]

SAME_SHAPE = object()  # as a shape invariant: the shape of the first value


@filter_traceback
def while_loop(
    cond: Function,
    body: Function,
    loop_vars: Any,
    shape_invariants: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
    maximum_iterations: Any = None,
    return_same_structure: bool = False,
) -> Any:
    """Build a loop, by calling `cond` and `body` once. Their ops run in each iteration."""
    _check_arguments(cond, body, loop_vars, parallel_iterations)
    with name_scope(name, "while", unwrap(loop_vars)) as scope:
        loop = Loop(scope[:-1], get_default_graph().context, parallel_iterations)
        loop.back_prop = back_prop
        if maximum_iterations is None:
            result = _build_loop(loop, cond, body, loop_vars, shape_invariants)
            return result[0] if len(result) == 1 and not return_same_structure else result
        limit = convert_to_tensor(maximum_iterations, name="maximum_iterations")
        return _build_capped(loop, limit, cond, body, loop_vars, shape_invariants)


def _check_arguments(cond: Any, body: Any, loop_vars: Any, parallel_iterations: int) -> None:
    for role, function in ("cond", cond), ("body", body):
        if not callable(function):
            advice = (
                "Pass a function of the loop variables, so that it can be built inside the loop."
            )
            raise TypeError(teaching(f"{role} must be callable.", advice))
    if not loop_vars:
        raise ValueError(
            teaching("No loop variables provided", "A loop needs one, such as a counter.")
        )
    if not isinstance(loop_vars, list | tuple):
        raise TypeError(teaching("loop_vars must be a list or a tuple.", "Write [x] for just one."))
    if not isinstance(parallel_iterations, int) or parallel_iterations < 1:
        what = "parallel_iterations must be a positive integer."
        raise TypeError(teaching(what, "With 1, iterations run one after another."))


def _build_capped(
    loop: Loop, limit: Tensor, cond: Function, body: Function, loop_vars: Any, invariants: Any
) -> Any:
    """Build a loop with a limit. One more loop variable counts the iterations."""
    single = len(loop_vars) == 1

    def spread(carried: Any) -> Any:
        return [carried] if single else carried

    loop.has_counter = True
    counter = constant(0, limit.dtype, name="iteration_counter")
    return _build_loop(
        loop,
        lambda count, carried: build(LOGICAL_AND, count < limit, cond(*spread(carried))),
        lambda count, carried: (count + 1, body(*spread(carried))),
        (counter, loop_vars[0] if single else loop_vars),
        invariants and (TensorShape([]), invariants[0] if single else invariants),
    )[1]


def _build_loop(loop: Loop, cond: Function, body: Function, loop_vars: Any, invariants: Any) -> Any:
    graph = get_default_graph()
    starts = [graph.capture(graph.convert(leaf), loop.outer) for leaf in unwrap(loop_vars)]
    enters = [graph.enter(start, loop, is_constant=False) for start in starts]
    if invariants is not None:
        _loosen_shapes(enters, loop_vars, invariants)
    with graph.inside(loop):
        # The second input of each Merge stands in for a NextIteration that is not built yet.
        merges = [build(matching(MERGE, x), [x, x], name="Merge") for x in enters]
        for enter, merge in zip(enters, merges, strict=True):
            merge.op.part = Part.LOOP_VARIABLE
            loop.variables.append(LoopVariable(enter.op, merge.op))
        loop.pivot = merges[0].op
        go_on = build(LOOP_COND, graph.convert(cond(*rewrap(loop_vars, merges))))
        switches = [build_op(matching(SWITCH, x), x, go_on, name="Switch") for x in merges]
        for variable, switch in zip(loop.variables, switches, strict=True):
            variable.switch, variable.current = switch, pass_on(switch.outputs[1]).op
        loop.pivot = loop.variables[0].current
        result = body(*rewrap(loop_vars, [x.current.outputs[0] for x in loop.variables]))
        result = result if isinstance(result, list | tuple) else [result]
        advice = "The body must give back one value for each loop variable, in the same order."
        nest.check_same_structure(list(loop_vars), list(result), advice)
        ends = map(graph.convert, unwrap(result))
        for variable, start, end in zip(loop.variables, starts, ends, strict=True):
            variable.next = build_op(matching(NEXT_ITERATION, end), end)
            variable.merge.inputs[1] = variable.next.outputs[0]
            _check_shape_kept(start, variable.merge.outputs[0], end)
        for variable in loop.variables:
            last = variable.switch.outputs[0]
            variable.exit = build_op(matching(EXIT, last), last)
            variable.exit.context = loop.outer
    return rewrap(result, [variable.exit.outputs[0] for variable in loop.variables])


def open_variable(loop: Loop, start: Tensor, shape: Any = SAME_SHAPE) -> LoopVariable:
    """Add a variable to a loop that is already built. `close_variable` completes its cycle."""
    graph = get_default_graph()
    with graph.inside(loop.outer, ()):
        enter = graph.enter(graph.capture(start, loop.outer), loop, is_constant=False)
    if shape is not SAME_SHAPE:
        enter.spec = enter.spec._replace(shape=shape)
    with graph.inside(loop, ()):
        merge = build_op(MERGE, [enter, enter], name="Merge")
        switch = build_op(SWITCH, merge.outputs[0], loop.variables[0].switch.inputs[1])
        current, leaving = identity(switch.outputs[1]).op, build_op(EXIT, switch.outputs[0])
    merge.part, leaving.context = Part.LOOP_VARIABLE, loop.outer
    loop.added.append(LoopVariable(enter.op, merge, switch, current, None, leaving))
    return loop.added[-1]


def close_variable(variable: LoopVariable, end: Tensor) -> None:
    variable.next = build_op(NEXT_ITERATION, end)
    variable.merge.inputs[1] = variable.next.outputs[0]


def _loosen_shapes(enters: list[Tensor], loop_vars: Any, invariants: Any) -> None:
    """Give each loop variable the shape of its invariant, which may be less specific."""
    advice = "shape_invariants holds one tf.TensorShape for each loop variable."
    nest.check_same_structure(list(loop_vars), list(invariants), advice)
    for enter, invariant in zip(enters, nest.flatten(invariants), strict=True):
        if not isinstance(invariant, TensorShape):
            raise ValueError(
                teaching("`shapes` must be a (possibly nested) list of shapes.", advice)
            )
        if not _covers(invariant.sizes, enter.spec.shape):
            what = (
                f"The shape invariant specified for {enter.op.inputs[0].name} is not compatible "
                f"with the initial shape of the loop variable: {invariant} against {enter.shape}."
            )
            raise ValueError(
                teaching(what, "It must hold from the start. Use None for a size that varies.")
            )
        enter.spec = enter.spec._replace(shape=invariant.sizes)


def _check_shape_kept(start: Tensor, merge: Tensor, end: Tensor) -> None:
    if not _covers(merge.spec.shape, end.spec.shape):
        what = (
            f"Input tensor '{start.name}' enters the loop with shape {merge.shape}, "
            f"but has shape {end.shape} after one iteration."
        )
        advice = (
            "A loop variable keeps its static shape. Pass shape_invariants, with None for each "
            "size that varies; or, if the shape was merely forgotten, restore it with set_shape."
        )
        raise ValueError(teaching(what, advice))


def _covers(loose: shapes.Shape, shape: shapes.Shape) -> bool:
    """Whether `loose` is the same as `shape`, or less specific."""
    return shapes.common(loose, shape) == loose
