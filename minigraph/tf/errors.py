"""`tf.errors`: the classes that a failed run raises."""

from minigraph.engine.values.errors import (
    AbortedError,
    CancelledError,
    DataLossError,
    DeadlineExceededError,
    FailedPreconditionError,
    InternalError,
    InvalidArgumentError,
    NotFoundError,
    OpError,
    OutOfRangeError,
    ResourceExhaustedError,
    UnimplementedError,
    UnknownError,
)
from minigraph.tf._core.namespaces import lacking as _lacking

__getattr__ = _lacking(__name__)
