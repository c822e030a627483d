"""The errors that a run can end with, under TensorFlow's names."""

from typing import Any, Self


def teaching(what: str, advice: str) -> str:
    """Make an error's text from the words that people search for, and advice on what to do."""
    return f"{what}\n\n{advice}"


# The errors that a bug in minigraph raises. During a run, a user's mistake is always an OpError.
BUG_ERRORS = (AssertionError, AttributeError, LookupError, RuntimeError, TypeError, ValueError)


class EngineFault(Exception):
    """A bug in minigraph. Its traceback is never filtered, and it is not an OpError."""

    def __str__(self) -> str:
        return f"minigraph has a bug in {self.args[0]}. Please report it, with both tracebacks."


class OpError(Exception):
    """An op failed while it ran. `op` is that op, if it is known."""

    error_code = 2

    def __init__(self, node_def: object, op: Any, message: str) -> None:
        super().__init__(node_def, op, message)
        self._node_def = node_def
        self.op = op
        self.message = message

    @classmethod
    def saying(cls, what: str, advice: str, op: Any = None) -> Self:
        """Make an error of this class from a message and advice."""
        return cls(None, op, teaching(what, advice))

    @property
    def node_def(self) -> object:
        return self._node_def or getattr(self.op, "node_def", None)

    def __str__(self) -> str:
        return self.message if self.op is None else f"{self.message}\n\n{self.op.whereabouts}"


class CancelledError(OpError):
    """The op was cancelled, because its queue or its session was closed."""

    error_code = 1


class UnknownError(OpError):
    """A Python function in the graph raised an error that fits no other class."""


class InvalidArgumentError(OpError):
    """An op was given values that it cannot use."""

    error_code = 3


class DeadlineExceededError(OpError):
    """The run took longer than its timeout."""

    error_code = 4


class DeadlockError(DeadlineExceededError):
    """The run waits on a queue that nothing can serve. TensorFlow would wait forever."""


class NotFoundError(OpError):
    """A resource was used before it was made."""

    error_code = 5


class ResourceExhaustedError(OpError):
    """A tensor would take too much memory."""

    error_code = 8


class FailedPreconditionError(OpError):
    """The session's state is not ready for the op. Usually a variable is uninitialized."""

    error_code = 9


class AbortedError(OpError):
    """The run was interrupted."""

    error_code = 10


class OutOfRangeError(OpError):
    """The input has ended."""

    error_code = 11


class UnimplementedError(OpError):
    """The op does not handle this case."""

    error_code = 12


class InternalError(OpError):
    """An op met something that should be impossible."""

    error_code = 13


class DataLossError(OpError):
    """A file is damaged."""

    error_code = 15
