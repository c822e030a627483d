"""Errors for using a plain tensor as if it were a variable, a number or an array."""

from typing import Any, NamedTuple

from minigraph.engine.graph.events import Event
from minigraph.engine.graph.origin import Origin, here
from minigraph.engine.graph.structure import Part
from minigraph.engine.ops.control_flow import SWITCH
from minigraph.engine.ops.slicing import STRIDED_SLICE
from minigraph.engine.ops.sources import IDENTITY
from minigraph.engine.values.errors import teaching


class RefusedWrite(NamedTuple):
    """An attempt to assign or scatter to a plain tensor."""

    tensor: Any
    origin: Origin
    loop_variable: Any  # the Merge op, if the tensor is a loop variable or a slice of one


class MissingGradient(NamedTuple):
    """A tensor for which `tf.gradients` returned None."""

    source: Any
    ys: list[Any]
    reached: frozenset[Any]  # the tensors that did get a gradient
    origin: Origin


mistake_made = Event[[RefusedWrite | MissingGradient]]()  # also called if no error is raised

_WRITING = ("assign", "scatter_", "_lazy_read")
_PASS_THROUGH = (IDENTITY, STRIDED_SLICE, SWITCH)


def missing_attribute(tensor: Any, name: str) -> AttributeError:
    what = f"'Tensor' object has no attribute '{name}'"
    if name.startswith(_WRITING):
        return AttributeError(teaching(what, refuse_write(tensor)))
    advice = "A tensor stands for a result and holds no data. session.run(tensor) gives the array."
    return AttributeError(what if name.startswith("_") else teaching(what, advice))


def read_only(name: str, advice: str) -> AttributeError:
    return AttributeError(teaching(f"can't set attribute '{name}'", advice))


def not_a_number(what: str, instead: str) -> TypeError:
    advice = f"Python wants a number now, but the tensor has no value until a run. {instead}"
    return TypeError(teaching(what, advice))


def refuse_write(tensor: Any) -> str:
    """Report an attempt to write to this tensor, and return the advice for the error."""
    if loop_variable := _loop_variable_behind(tensor):
        cause = (
            "A loop variable is a value: while_loop hands the body the plain tensor "
            f"'{tensor.name}', even if a Variable was passed in."
        )
        fix = (
            "The body should name the variable itself, "
            "and make its results wait for the write with tf.control_dependencies."
        )
    else:
        cause = f"'{tensor.name}' is a plain tensor, an op's result, with no storage to write to."
        fix = "Aim the write at the tf.Variable itself, or compute a new tensor."
    mistake_made(RefusedWrite(tensor, here(), loop_variable))
    return f"{cause} {fix}"


def _loop_variable_behind(tensor: Any) -> Any:
    """The Merge of the loop variable that the tensor comes from, or None."""
    while tensor.op.part is not Part.LOOP_VARIABLE and tensor.op.kind in _PASS_THROUGH:
        tensor = tensor.op.inputs[0]
    return tensor.op if tensor.op.part is Part.LOOP_VARIABLE else None


class OperatorNotAllowedInGraphError(TypeError):
    """Python asked a tensor for its value while the graph was being built."""

    @classmethod
    def about(cls, what: str, instead: str) -> "OperatorNotAllowedInGraphError":
        advice = f"Python runs this now, but the tensor has no value until a run. {instead}"
        return cls(teaching(f"{what} is not allowed in Graph execution.", advice))
