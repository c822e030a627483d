"""map_fn, scan and the folds: each is a while_loop that reads rows from TensorArrays."""

from collections.abc import Callable
from typing import Any, Self, cast

from minigraph.engine.graph.graph import get_default_graph
from minigraph.engine.graph.nodes import Tensor
from minigraph.engine.graph.structure import FunctionalOp, Loop
from minigraph.engine.graph.tracebacks import filter_traceback
from minigraph.engine.values import nest
from minigraph.engine.values.errors import teaching
from minigraph.engine.values.tensor_shape import Dimension, TensorShape
from minigraph.tf._array.shapes import shape as tf_shape
from minigraph.tf._control_flow.tensor_array import TensorArray
from minigraph.tf._control_flow.while_loop import while_loop
from minigraph.tf._core.building import name_scope
from minigraph.tf._core.sources import convert_to_tensor

__all__ = ["foldl", "foldr", "map_fn", "scan"]

Function = Callable[..., Any]


class _Rows:
    """A loop over the rows of a tensor, or of several tensors at once."""

    def __init__(self, fn: Any, elems: Any, back_prop: bool, reverse: bool = False) -> None:
        if not callable(fn):
            raise TypeError(teaching("fn must be callable.", "The function comes first."))
        self._fn, self._graph = fn, get_default_graph()
        self._began, self._built_by_fn = self._graph.version, range(0)
        tensors = [convert_to_tensor(leaf, name="elem") for leaf in nest.flatten(elems)]
        self.known = _row_count(tensors)
        self.count: Any = self.known[0].value or tf_shape(tensors[0])[0]
        self.back_prop, self.reverse = back_prop, reverse
        self.dtypes = nest.pack(elems, [tensor.dtype for tensor in tensors])
        arrays = [TensorArray(tensor.dtype, self.count).unstack(tensor) for tensor in tensors]
        self._arrays = nest.pack(elems, arrays)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        """Record which ops belong to the loop itself, and which to the user's function."""
        if error is None:
            built = self._graph.built_since(self._began)
            own = [op for op in built if op.number not in self._built_by_fn]
            accumulators = [x.merge for x in self._loop.variables if x.current in self._carried]
            self._loop.functional_op = FunctionalOp(self._graph.get_name_scope(), own, accumulators)

    def call(self, *arguments: Any) -> Any:
        before, result = self._graph.version, self._fn(*arguments)
        self._built_by_fn = range(before, self._graph.version)
        return result

    def place(self, turn: Any) -> Any:
        """The index of the row that is read in this iteration."""
        return self.count - 1 - turn if self.reverse else turn

    def read(self, index: Any) -> Any:
        return nest.map_leaves(lambda array: array.read(index), self._arrays)

    def loop(self, step: Function, start: Any, first_turn: int, parallel_iterations: int) -> Any:
        """Build a loop of `state = step(index, state)` over the rows. Return the last state."""

        def body(turn: Tensor, state: Any) -> tuple[Tensor, Any]:
            self._loop = cast(Loop, self._graph.context)
            self._carried = [x.op for x in nest.flatten(state) if isinstance(x, Tensor)]
            state = step(self.place(turn), state)
            return turn + 1, state

        return while_loop(
            lambda turn, _: turn < self.count,
            body,
            (convert_to_tensor(first_turn), start),
            parallel_iterations=parallel_iterations,
            back_prop=self.back_prop,
            maximum_iterations=self.count,
        )[1]

    def collector(self, dtype: Any, infer_shape: bool, shape: Any = None) -> TensorArray:
        return TensorArray(dtype, self.count, infer_shape=infer_shape, element_shape=shape)

    def stack(self, like: Any, arrays: list[TensorArray]) -> Any:
        results = [array.stack() for array in arrays]
        for result in results:
            result.set_shape(self.known.concatenate(result.shape[1:]))
        return nest.pack(like, results)


def _row_count(tensors: list[Tensor]) -> TensorShape:
    count = Dimension(None)
    for tensor in tensors:
        if tensor.spec.shape == ():
            what = "elems must be a 1+ dimensional Tensor, not a scalar"
            if len(tensors) > 1:
                what = "elements in elems must be 1+ dimensional Tensors, not scalars"
            advice = "A Python list means several tensors. For one, write tf.constant([...])."
            raise ValueError(teaching(what, advice))
        count = count.merge_with(tensor.shape[0])
    return TensorShape([count])


def _written(arrays: list[TensorArray], index: Any, values: Any) -> list[TensorArray]:
    return [array.write(index, x) for array, x in zip(arrays, nest.flatten(values), strict=True)]


def _first_accumulator(rows: _Rows, initializer: Any) -> tuple[Any, int]:
    """The initial accumulator, and how many rows were used for it (0 or 1)."""
    if initializer is None:
        return rows.read(rows.place(0)), 1
    return nest.map_leaves(convert_to_tensor, initializer), 0


@filter_traceback
def map_fn(
    fn: Function,
    elems: Any,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    back_prop: bool = True,
    swap_memory: bool = False,
    infer_shape: bool = True,
    name: str | None = None,
) -> Any:
    """Apply `fn` to each row. `fn` is called once, to build a loop whose iterations can overlap."""
    with name_scope(name, "map", elems), _Rows(fn, elems, back_prop) as rows:
        dtypes = rows.dtypes if dtype is None else dtype

        def step(index: Tensor, arrays: list[TensorArray]) -> list[TensorArray]:
            result = rows.call(rows.read(index))
            advice = "map_fn expects results like its elems. Describe any others with dtype=..."
            nest.check_same_structure(dtypes, result, advice)
            return _written(arrays, index, result)

        start = [rows.collector(leaf, infer_shape) for leaf in nest.flatten(dtypes)]
        return rows.stack(dtypes, rows.loop(step, start, 0, parallel_iterations or 10))


@filter_traceback
def scan(
    fn: Function,
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    infer_shape: bool = True,
    reverse: bool = False,
    name: str | None = None,
) -> Any:
    """Fold the rows with `fn`, and return every intermediate accumulator."""
    with name_scope(name, "scan", elems), _Rows(fn, elems, back_prop, reverse) as rows:
        first, used = _first_accumulator(rows, initializer)
        arrays = [
            rows.collector(leaf.dtype, infer_shape, leaf.shape if infer_shape else None)
            for leaf in nest.flatten(first)
        ]
        if used:
            arrays = _written(arrays, rows.place(0), first)

        def step(index: Tensor, state: Any) -> Any:
            result = rows.call(state[0], rows.read(index))
            advice = "The function must give an accumulator like the initializer, or like a row."
            nest.check_same_structure(first, result, advice)
            return result, _written(state[1], index, result)

        return rows.stack(first, rows.loop(step, (first, arrays), used, parallel_iterations)[1])


def _fold(default_name: str, reverse: bool) -> Function:
    @filter_traceback
    def fold(
        fn: Function,
        elems: Any,
        initializer: Any = None,
        parallel_iterations: int = 10,
        back_prop: bool = True,
        swap_memory: bool = False,
        name: str | None = None,
    ) -> Any:
        with name_scope(name, default_name, elems), _Rows(fn, elems, back_prop, reverse) as rows:
            first, used = _first_accumulator(rows, initializer)
            return rows.loop(
                lambda index, so_far: rows.call(so_far, rows.read(index)),
                first,
                used,
                parallel_iterations,
            )

    return fold


foldl = _fold("foldl", reverse=False)
foldr = _fold("foldr", reverse=True)
