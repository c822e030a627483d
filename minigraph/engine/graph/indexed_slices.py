"""Some rows of a tensor that is otherwise zero. The gradient of a gather comes in this form."""

from typing import Any, NamedTuple

from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.graph.operators import Operand
from minigraph.engine.ops.segments import SEGMENT_SUM
from minigraph.engine.values.errors import teaching


class IndexedSlicesValue(NamedTuple):
    values: Any
    indices: Any
    dense_shape: Any


class IndexedSlices(Operand[Tensor]):
    """A sparse tensor whose row `indices[i]` is `values[i]`.

    Rows with the same index are added up. Arithmetic first converts it to a dense tensor.
    """

    def __init__(self, values: Any, indices: Any, dense_shape: Any = None) -> None:
        self.values = values
        self.indices = indices
        self.dense_shape = dense_shape
        self.graph = getattr(values, "graph", None)
        self.dtype = getattr(values, "dtype", None)  # type: ignore[assignment]

    @property
    def name(self) -> str:
        return str(self.values.name)

    @property
    def op(self) -> Operation:
        op: Operation = self.values.op
        return op

    def _as_tensor(self) -> Tensor:
        if self.dense_shape is None:
            what = "Tensor conversion requested for IndexedSlices without dense_shape"
            raise ValueError(teaching(what, "Give dense_shape, to say how many rows there are."))
        return self._build(SEGMENT_SUM, None, self.values, self.indices, self.dense_shape[0])

    def parts(self) -> IndexedSlicesValue:
        """The three parts to fetch. A missing shape is replaced by an op, which gives None."""
        whole = self.op if self.dense_shape is None else self.dense_shape
        return IndexedSlicesValue(self.values, self.indices, whole)

    def __str__(self) -> str:
        whole = "" if self.dense_shape is None else f", dense_shape={self.dense_shape}"
        return f"IndexedSlices(indices={self.indices}, values={self.values}{whole})"

    __repr__ = __str__
