"""A TensorArray's storage: numbered places, each of which is written once. It lasts one run."""

from collections.abc import Iterator
from typing import Any

from minigraph.engine.values import dtypes, shapes
from minigraph.engine.values.buffers import Value, check_size, zeros
from minigraph.engine.values.dtypes import DType
from minigraph.engine.values.errors import InvalidArgumentError, OpError
from minigraph.engine.values.resources import Resource
from minigraph.engine.values.shapes import Shape, brackets


class ArrayStore(Resource):
    def __init__(
        self,
        name: str,
        size: int,
        dtype: DType,
        element_shape: Shape,
        dynamic_size: bool,
        clear_after_read: bool,
        identical_element_shapes: bool,
    ) -> None:
        super().__init__(name)
        self.size = size
        self.dtype = dtype
        self.element_shape = element_shape
        self.grows = dynamic_size
        self.clears = clear_after_read
        self.learns_shape = identical_element_shapes
        self.is_closed = False
        self.items: dict[int, Value | None] = {}  # None: it was read, and cleared
        self.gradients: dict[tuple[str, int], Value] = {}  # by the call of tf.gradients, and place

    def write(self, index: int, value: Value) -> None:
        """Store the value itself, without a copy."""
        self.check_open()
        self._check_write(index, value)
        self.items[index] = value
        self.size = max(self.size, index + 1)
        if self.learns_shape:
            self.element_shape = value.shape

    def read(self, index: int) -> Value:
        self.check_open()
        if not 0 <= index < self.size:
            what = f"Tried to read from index {index} but array size is: {self.size}"
            raise self._error(what, "Indices run from 0 to size - 1, and never from the end.")
        value = self.items[index] if index in self.items else self._zeros(index)
        if value is None:
            raise self._error(
                f"Could not read index {index} twice because it was cleared after a previous read.",
                "Reading, and stack too, frees the place. Pass clear_after_read=False to keep it.",
            )
        self.items[index] = None if self.clears else value
        return value

    def check_open(self) -> None:
        if self.is_closed:
            what = f"TensorArray {self.name} has already been closed."
            raise InvalidArgumentError.saying(what, "Leave out close(): the run frees the array.")

    def _check_write(self, index: int, value: Value) -> None:
        given = dtypes.as_dtype(value.dtype)
        if given is not self.dtype:
            raise InvalidArgumentError.saying(
                f"TensorArray dtype is {self.dtype.kernel_name} "
                f"but Op is trying to write dtype {given.kernel_name}.",
                "Cast the value. If this is map_fn, tell it the type of the results with dtype=...",
            )
        if index < 0 or (index >= self.size and not self.grows):
            raise self._error(
                f"Tried to write to index {index} but array is not resizeable "
                f"and size is: {self.size}",
                "Indices run from 0 to size - 1. With dynamic_size=True the array grows instead.",
            )
        cannot = f"Could not write to TensorArray index {index} because"
        if not shapes.compatible(self.element_shape, value.shape):
            raise self._error(
                f"{cannot} the value shape is {brackets(value.shape)} which is incompatible with "
                f"the TensorArray's inferred element shape: {brackets(self.element_shape)}.",
                "Elements are alike so that they can be stacked. Pad them, "
                "or pass infer_shape=False and join them with concat.",
            )
        if index in self.items:
            done = "read" if self.items[index] is None else "written to"
            advice = "Each place is written once, before it is read. To overwrite, use a Variable."
            raise self._error(f"{cannot} it has already been {done}.", advice)

    def _zeros(self, index: int) -> Value:
        """The zeros that a read returns for an index that was never written."""
        if not shapes.is_known(self.element_shape):
            raise self._error(
                f"Could not read from TensorArray index {index}: it has not been written to, "
                "and the element shape is not fully defined.",
                "write gives back the array to go on with: `array = array.write(i, x)`. "
                "Only what comes from that result waits for the write.",
            )
        check_size(self.element_shape)
        return zeros(self.element_shape, self.dtype.numpy)

    def _error(self, what: str, advice: str) -> OpError:
        return InvalidArgumentError.saying(f"TensorArray {self.name}: {what}", advice)

    def held(self) -> Iterator[Value]:
        return (value for value in self.items.values() if value is not None)

    def save(self) -> tuple[Any, ...]:
        return (
            self.is_closed,
            self.size,
            self.element_shape,
            tuple(sorted(self.items.items())),
            tuple(sorted(self.gradients.items())),
        )

    def restore(self, saved: tuple[Any, ...]) -> None:
        self.is_closed, self.size, self.element_shape, items, gradients = saved
        self.items, self.gradients = dict(items), dict(gradients)
