"""Operations, and the tensors that join them. Neither holds a value."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from minigraph.engine.graph import mistakes
from minigraph.engine.graph.defaults import session_for
from minigraph.engine.graph.mistakes import OperatorNotAllowedInGraphError
from minigraph.engine.graph.operators import Operand
from minigraph.engine.graph.origin import Origin
from minigraph.engine.graph.structure import Context, Part
from minigraph.engine.ops import evaluation
from minigraph.engine.ops.op_def import OpType, Spec
from minigraph.engine.ops.slicing import STRIDED_SLICE
from minigraph.engine.values import shapes
from minigraph.engine.values.errors import teaching
from minigraph.engine.values.permanent import Permanent
from minigraph.engine.values.tensor_shape import TensorShape


class NodeDef(NamedTuple):
    """An op's name, type and input names. The name of a control input starts with ^."""

    name: str
    op: str
    input: list[str]

    def __str__(self) -> str:
        inputs = "".join(f'input: "{name}"\n' for name in self.input)
        return f'name: "{self.name}"\nop: "{self.op}"\n{inputs}'


class Operation(Permanent):
    """A node of a graph."""

    device = ""

    def __init__(
        self,
        graph: Any,
        kind: OpType,
        name: str,
        inputs: Sequence[Tensor],
        attrs: dict[str, Any],
        specs: Sequence[Spec],
        origin: Origin,
    ) -> None:
        self.graph = graph
        self.kind = kind
        self.type = kind.name
        self.name = name
        self.number: int = graph.version  # how many ops were built before it
        self.inputs = list(inputs)
        self._control_inputs: list[Operation] = []
        self.attrs = attrs
        self.origin = origin
        self.context: Context | None = None  # the loop or branch in which its outputs live
        self.part: Part | None = None
        self.is_training = False  # a training optimizer built it
        self.is_imported = False  # it was copied from a saved graph
        self.forward: Operation | None = None  # the op whose gradient it helps to compute
        self.gradient: Any = None  # a rule, or a rule's name, that replaces its type's own
        self.outputs = [Tensor(self, index, spec) for index, spec in enumerate(specs)]

    @property
    def control_inputs(self) -> list[Operation]:
        """The ops that this op waits for without using their outputs.

        The list is changed in place and never replaced, so a cached plan can see a change.
        """
        return self._control_inputs

    @control_inputs.setter
    def control_inputs(self, ops: list[Operation]) -> None:
        self._control_inputs[:] = ops

    @cached_property
    def compute(self) -> evaluation.Compute:
        """The op's kernel, as a function from a list of inputs to a list of outputs."""
        inputs, outputs = [x.spec for x in self.inputs], [x.spec for x in self.outputs]
        return evaluation.bind(self.kind, inputs, outputs, self.attrs)

    @property
    def stateful(self) -> bool:
        """Whether the op has state or a side effect. A py_func can declare that it has none."""
        return self.kind.stateful and self.attrs.get("stateful", True)

    @property
    def sources(self) -> list[Operation]:
        """The ops that this op waits for, along data edges and control edges."""
        return [tensor.op for tensor in self.inputs] + self._control_inputs

    @property
    def whereabouts(self) -> str:
        """A sentence for error messages that says where the op was built."""
        return f"The op '{self.name}' ({self.type}) was built at {self.origin}"

    @property
    def node_def(self) -> NodeDef:
        data = [tensor.name.removesuffix(":0") for tensor in self.inputs]
        return NodeDef(self.name, self.type, data + [f"^{op.name}" for op in self.control_inputs])

    def values(self) -> tuple[Tensor, ...]:
        return tuple(self.outputs)

    def get_attr(self, name: str) -> Any:
        if name in ("T", "dtype") and name not in self.attrs and self.outputs:
            tensors = self.inputs if name == "T" and self.inputs else self.outputs
            return tensors[0].dtype.base_dtype
        if name not in self.attrs:
            what = f"Operation '{self.name}' has no attr named '{name}'."
            raise ValueError(teaching(what, f"It has {sorted(self.attrs)}."))
        return self.attrs[name]

    def run(self, feed_dict: Any = None, session: Any = None) -> None:
        session_for(self.graph, session, "execute operation using `run()`").run(self, feed_dict)

    @property
    def eval(self) -> NoReturn:
        advice = "An op has no value. Call op.run(), or evaluate one of op.outputs."
        raise AttributeError(teaching("'Operation' object has no attribute 'eval'", advice))

    def __repr__(self) -> str:
        return f"<tf.Operation '{self.name}' type={self.type}>"

    def __str__(self) -> str:
        return str(self.node_def)


class Tensor(Operand["Tensor"]):
    """One output of an op: a name for a value that exists only during a run."""

    device = ""
    # Set on a slice of a Variable, which is the only kind of slice that can be assigned to.
    assign_to_slice: Callable[..., Any] | None = None

    def __init__(self, op: Operation, value_index: int, spec: Spec) -> None:
        self.op = op
        self.value_index = value_index
        self.spec = spec
        self.graph = op.graph
        self.dtype = spec.dtype

    @property
    def name(self) -> str:
        return f"{self.op.name}:{self.value_index}"

    @name.setter
    def name(self, _: str) -> None:
        raise mistakes.read_only("name", "For another name, build tf.identity(x, name=...).")

    @property
    def shape(self) -> TensorShape:
        return TensorShape(self.spec.shape)

    @shape.setter
    def shape(self, _: Any) -> None:
        raise mistakes.read_only(
            "shape", "Use set_shape to declare it, or tf.reshape to change it."
        )

    def get_shape(self) -> TensorShape:
        return self.shape

    def set_shape(self, shape: Any) -> None:
        """Add to what is known about the shape. No run checks it."""
        self.spec = self.spec._replace(
            shape=shapes.merge(self.spec.shape, TensorShape(shape).sizes)
        )

    def consumers(self) -> list[Operation]:
        return [op for op in self.graph.get_operations() for x in op.inputs if x is self]

    def eval(self, feed_dict: Any = None, session: Any = None) -> Any:
        return session_for(self.graph, session, "evaluate tensor using `eval()`").run(
            self, feed_dict
        )

    def _as_tensor(self) -> Tensor:
        return self

    def _refuse_sliced_assignment(self, val: Any, name: str | None = None) -> NoReturn:
        what = "Sliced assignment is only supported for variables"
        raise ValueError(teaching(what, mistakes.refuse_write(self.op.inputs[0])))

    def _instead_of_item_assignment(self) -> str:
        return (
            f"{mistakes.refuse_write(self)} A variable has variable[i].assign(value), "
            "and tf.where builds a tensor with some elements changed."
        )

    if not TYPE_CHECKING:  # or a type checker would let any misspelt attribute pass

        def __getattr__(self, name: str) -> Any:
            if name == "assign" and self.op.kind is STRIDED_SLICE:
                return self.assign_to_slice or self._refuse_sliced_assignment
            raise mistakes.missing_attribute(self, name)

    def __bool__(self) -> NoReturn:
        raise OperatorNotAllowedInGraphError.about(
            "using a `tf.Tensor` as a Python `bool`",
            "Use tf.cond for `if`, tf.logical_and for `and`, and `is not None` to test for None. "
            "To fetch several tensors, put them in one list.",
        )

    def __iter__(self) -> Iterator[Tensor]:
        raise OperatorNotAllowedInGraphError.about(
            "iterating over `tf.Tensor`", "Index it, or use tf.unstack or tf.map_fn."
        )

    def __index__(self) -> NoReturn:
        raise mistakes.not_a_number(
            "'Tensor' object cannot be interpreted as an integer; "
            "list indices must be integers or slices, not Tensor",
            "To pick by a tensor, use tf.gather; to repeat by one, tf.while_loop.",
        )

    def __int__(self) -> NoReturn:
        what = "int() argument must be a string, a bytes-like object or a number, not 'Tensor'"
        raise mistakes.not_a_number(what, "Run it first, or use tf.cast.")

    def __float__(self) -> NoReturn:
        what = "float() argument must be a string or a number, not 'Tensor'"
        raise mistakes.not_a_number(what, "Run it first, or use tf.cast.")

    def __len__(self) -> NoReturn:
        what = f"len is not well defined for symbolic Tensors. ({self.name})"
        raise TypeError(teaching(what, "Use x.shape[0] if it is known, or else tf.shape(x)[0]."))

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        what = f"Cannot convert a symbolic Tensor ({self.name}) to a numpy array."
        advice = "It has no value until a run. Use a tf function, or session.run it first."
        raise NotImplementedError(teaching(what, advice))

    def __repr__(self) -> str:
        return f"<tf.Tensor '{self.name}' shape={self.shape} dtype={self.dtype.name}>"

    def __str__(self) -> str:
        shape = "" if self.spec.shape is None else f", shape={self.shape}"
        return f'Tensor("{self.name}"{shape}, dtype={self.dtype.name})'


Element = Tensor | Operation


def op_of(element: Element) -> Operation:
    return element.op if isinstance(element, Tensor) else element
