"""Python's operators on tensors and variables. Each builds ops, and computes nothing."""

from abc import abstractmethod
from typing import Any, Generic, TypeVar, cast

from minigraph.engine.graph.indexing import build_slice
from minigraph.engine.ops import arithmetic
from minigraph.engine.ops.op_def import OpType
from minigraph.engine.values import dtypes
from minigraph.engine.values.dtypes import DType
from minigraph.engine.values.errors import teaching
from minigraph.engine.values.permanent import Permanent

T = TypeVar("T")  # always Tensor, which cannot be imported here: it subclasses Operand


class Operand(Permanent, Generic[T]):  # not an ABC, since that slows isinstance
    """The base class of tensors, and of objects such as variables that convert to tensors."""

    __array_priority__ = 100  # makes `array + tensor` call our __radd__

    graph: Any
    dtype: DType

    @abstractmethod
    def _as_tensor(self) -> T:
        """The tensor to use where a value is needed."""

    def _as_ref(self) -> T:
        """The tensor to use where a variable's storage is needed, as in an assignment."""
        return self._as_tensor()

    def _as_element(self) -> T:
        """The tensor to use when this object is fetched or fed."""
        return self._as_ref()

    def _build(self, kind: OpType, name: str | None, *operands: Any) -> T:
        operands = tuple(self._as_tensor() if x is self else x for x in operands)
        return cast(T, self.graph.apply(kind, *operands, name=name).outputs[0])

    def _add(self, x: Any, y: Any) -> T:
        is_text = self.dtype.base_dtype is dtypes.string
        return self._build(arithmetic.ADD if is_text else arithmetic.ADD_V2, "add", x, y)

    def __add__(self, other: Any) -> T:
        return self._add(self, other)

    def __radd__(self, other: Any) -> T:
        return self._add(other, self)

    def __sub__(self, other: Any) -> T:
        return self._build(arithmetic.SUB, "sub", self, other)

    def __rsub__(self, other: Any) -> T:
        return self._build(arithmetic.SUB, "sub", other, self)

    def __mul__(self, other: Any) -> T:
        return self._build(arithmetic.MUL, "mul", self, other)

    def __rmul__(self, other: Any) -> T:
        return self._build(arithmetic.MUL, "mul", other, self)

    def __truediv__(self, other: Any) -> T:
        return cast(T, true_divide(self.graph, self._as_tensor(), other))

    def __rtruediv__(self, other: Any) -> T:
        return cast(T, true_divide(self.graph, other, self._as_tensor()))

    def __floordiv__(self, other: Any) -> T:
        return self._build(arithmetic.FLOOR_DIV, "floordiv", self, other)

    def __rfloordiv__(self, other: Any) -> T:
        return self._build(arithmetic.FLOOR_DIV, "floordiv", other, self)

    def __mod__(self, other: Any) -> T:
        return self._build(arithmetic.FLOOR_MOD, "mod", self, other)

    def __rmod__(self, other: Any) -> T:
        return self._build(arithmetic.FLOOR_MOD, "mod", other, self)

    def __pow__(self, other: Any) -> T:
        return self._build(arithmetic.POW, "pow", self, other)

    def __rpow__(self, other: Any) -> T:
        return self._build(arithmetic.POW, "pow", other, self)

    def __matmul__(self, other: Any) -> T:
        return self._build(arithmetic.MAT_MUL, "matmul", self, other)

    def __rmatmul__(self, other: Any) -> T:
        return self._build(arithmetic.MAT_MUL, "matmul", other, self)

    def __and__(self, other: Any) -> T:
        return self._build(arithmetic.LOGICAL_AND, "and", self, other)

    def __or__(self, other: Any) -> T:
        return self._build(arithmetic.LOGICAL_OR, "or", self, other)

    def __xor__(self, other: Any) -> T:
        return cast(T, exclusive_or(self.graph, self._as_tensor(), other, "xor"))

    __rand__, __ror__, __rxor__ = __and__, __or__, __xor__

    def __lt__(self, other: Any) -> T:
        return self._build(arithmetic.LESS, None, self, other)

    def __le__(self, other: Any) -> T:
        return self._build(arithmetic.LESS_EQUAL, None, self, other)

    def __gt__(self, other: Any) -> T:
        return self._build(arithmetic.GREATER, None, self, other)

    def __ge__(self, other: Any) -> T:
        return self._build(arithmetic.GREATER_EQUAL, None, self, other)

    def __neg__(self) -> T:
        return self._build(arithmetic.NEG, None, self)

    def __abs__(self) -> T:
        return self._build(arithmetic.ABS, None, self)

    def __invert__(self) -> T:
        return self._build(arithmetic.LOGICAL_NOT, None, self)

    def __getitem__(self, key: Any) -> T:
        return cast(T, build_slice(self._as_tensor(), key))

    def __setitem__(self, key: Any, value: Any) -> None:
        what = f"'{type(self).__name__}' object does not support item assignment"
        raise TypeError(teaching(what, self._instead_of_item_assignment()))

    def _instead_of_item_assignment(self) -> str:
        return "A change has to be an op that a run can ask for: run variable[i].assign(value)."


def true_divide(graph: Any, x: Any, y: Any, name: str | None = None) -> Any:
    """Build `x / y`. Integers are cast to floats first."""
    with graph.name_scope(name or "truediv") as scope:
        try:
            x, y = graph.convert_inputs(arithmetic.REAL_DIV, (x, y))
        except TypeError as error:
            raise TypeError(f"x and y must have the same dtype. {error}") from None
        if x.dtype.is_integer:
            wide = dtypes.float64 if x.dtype.size > 2 else dtypes.float32
            x, y = (graph.apply(arithmetic.CAST, z, dtype=wide).outputs[0] for z in (x, y))
        return graph.apply(arithmetic.REAL_DIV, x, y, name=scope).outputs[0]


def exclusive_or(graph: Any, x: Any, y: Any, name: str) -> Any:
    def build(kind: OpType, *inputs: Any, name: str | None = None) -> Any:
        return graph.apply(kind, *inputs, name=name).outputs[0]

    with graph.name_scope(name) as scope:
        x, y = graph.convert_inputs(arithmetic.LOGICAL_OR, (x, y))
        either, both = build(arithmetic.LOGICAL_OR, x, y), build(arithmetic.LOGICAL_AND, x, y)
        return build(arithmetic.LOGICAL_AND, either, ~both, name=scope)
