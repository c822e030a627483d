"""A variable's storage: a slot that holds one value, or nothing yet."""

from collections.abc import Iterator
from typing import Any

from minigraph.engine.values.buffers import Value, allocate
from minigraph.engine.values.errors import FailedPreconditionError
from minigraph.engine.values.resources import Resource

INITIALIZE_IT = (
    "A variable is empty in each new session until its initializer has run there. Run "
    "tf.global_variables_initializer(), built after the last variable. "
    "Local variables need tf.local_variables_initializer()."
)


class Slot(Resource):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.value: Value | None = None

    def read(self) -> Value:
        """Return the value itself, without a copy. Raises if the variable is uninitialized."""
        if self.value is None:
            raise FailedPreconditionError.saying(self._uninitialized_message(), INITIALIZE_IT)
        return self.value

    writable = read  # returns the array that an update should write to

    def held(self) -> Iterator[Value]:
        if self.value is not None:
            yield self.value

    def _uninitialized_message(self) -> str:
        return f"Attempting to use uninitialized value {self.name}"


class RefSlot(Slot):
    """A ref variable's storage. It is written in place, so all views of its buffer change."""

    def fits(self, value: Value) -> bool:
        """Whether the value can be written into the current buffer."""
        return self.value is not None and self.value.size == value.size

    def assign(self, value: Value) -> None:
        """Copy the value into the current buffer, or into a new one if the sizes differ."""
        if not self.fits(value):
            self.value = allocate(value)
            return
        self.value = self.read().reshape(value.shape)
        self.value[...] = value

    def save(self) -> tuple[Any, ...]:
        return () if self.value is None else (self.value, self.value.copy())

    def restore(self, saved: tuple[Any, ...]) -> None:
        self.value = None
        if saved:
            self.value = saved[0]
            saved[0][...] = saved[1]


class ResourceSlot(Slot):
    """A resource variable's storage. Each update gives it a new buffer, so old values stay."""

    def writable(self) -> Value:
        self.value = allocate(self.read())
        return self.value

    def save(self) -> tuple[Any, ...]:
        return (self.value,)

    def restore(self, saved: tuple[Any, ...]) -> None:
        (self.value,) = saved

    def _uninitialized_message(self) -> str:
        return (
            f"Error while reading resource variable {self.name}: "
            "the variable was uninitialized, so its storage does not exist."
        )
