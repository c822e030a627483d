"""OpType, which declares everything about one type of op: its shape rule, kernel and effect."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from minigraph.engine.values.buffers import Value
from minigraph.engine.values.dtypes import DType
from minigraph.engine.values.queues import Queue
from minigraph.engine.values.resources import Resource, State
from minigraph.engine.values.shapes import Shape


class Spec(NamedTuple):
    """What is known about a tensor while the graph is built."""

    dtype: DType
    shape: Shape
    # Its value, if that follows from constants. An unknown element (a "gap") is None.
    constant: Value | None = None

    @property
    def known(self) -> Value | None:
        """The constant value if all of its elements are known, and otherwise None."""
        has_gaps = self.constant is not None and self.constant.dtype != self.dtype.numpy
        return None if has_gaps else self.constant

    def as_shape(self) -> Shape:
        """The tensor's value read as a shape, as far as it is known."""
        if self.constant is not None:
            return tuple(self.constant.ravel().tolist())
        length = self.shape[0] if self.shape else None
        return None if length is None else (None,) * length


class Effect(Enum):
    """What an op does to buffers and to state."""

    ALLOCATES = auto()  # its outputs are on new buffers
    SHARES = auto()  # it passes on a buffer or a resource that already exists
    MAY_SHARE = auto()  # it shares if its output is contiguous in its input, or allocates
    OVERWRITES = auto()  # it writes into the buffer of the ref variable that is its first input
    MUTATES = auto()  # it changes the resource that is its first input, but writes to no buffer
    INSPECTS = auto()  # it reads the resource that is its first input
    CALLS = auto()  # it calls Python, outside the graph

    @cached_property
    def writes(self) -> bool:
        return self in (Effect.OVERWRITES, Effect.MUTATES)

    @cached_property
    def on_resource(self) -> bool:
        return self.writes or self is Effect.INSPECTS


class Role(Enum):
    """What an op is for in a program."""

    COMPUTE = auto()
    CONSTANT = auto()
    PLACEHOLDER = auto()
    VARIABLE = auto()
    QUEUE = auto()
    ARRAY = auto()
    ITERATOR = auto()
    TABLE = auto()
    RANDOM = auto()
    WRITE = auto()  # built for what it stores: an assignment, an enqueue
    CHECK = auto()  # built for the error that it may raise
    MESSAGE = auto()  # built for what it prints or saves
    PLUMBING = auto()  # what loops and branches are made of


STORES = (Role.VARIABLE, Role.QUEUE, Role.ARRAY, Role.ITERATOR, Role.TABLE)


class Flow(Enum):
    """How the executor treats the few ops whose tokens do not simply follow the edges."""

    MERGE = auto()  # fires on its first live input
    ENTER = auto()  # sends into a loop
    NEXT = auto()  # sends to the next iteration
    EXIT = auto()  # sends out of a loop
    FETCH = auto()  # sends to the caller of the run


class Parameter(NamedTuple):
    """One parameter of an op type, parsed from `OpType.takes`."""

    name: str
    type: str  # "T" for all that must match, "index" for int32 or int64, a dtype's name, or ""
    is_ref: bool
    is_list: bool


@dataclass(frozen=True, eq=False, repr=False)
class OpType:
    """The declaration of one type of op, such as Add.

    `infer` and `kernel` take the op's inputs by position and its attributes by name. Each returns a
    single result for one output, or a list or tuple for any number of outputs.
    """

    name: str
    takes: str  # its parameters, as in "&ref:T *values:T axis:index"; & is a ref and * a list
    infer: Callable[..., Spec | Sequence[Spec]]  # the shape rule, on Specs; may raise ValueError
    kernel: Callable[..., Any]  # the computation, on values and resources
    effect: Effect
    sentence: str  # what a firing does, in words; {0}, {1}... are inputs and {out} is the output
    role: Role = Role.COMPUTE
    allows: tuple[DType, ...] | None = None  # the dtypes that T may be
    flow: Flow | None = None
    unread: int = 0  # how many of its first inputs it handles without looking at their elements
    # Gives the positions in its first input that it reads or writes, if it uses only some.
    cells: Callable[..., Any] | None = None
    written: int = 1  # how many of its first inputs are the resources that it works on
    accumulates: bool = False  # it adds its last input to the variable
    rearranges: bool = False  # it only moves elements, so it can work on partly known data
    recheck: bool = False  # NumPy accepts too much, so check the real inputs' shapes first
    needs_context: bool = False  # its kernel takes a KernelContext before its inputs
    opaque: bool = False  # it has a purpose besides its value, so optimizers must keep it
    cancellable: bool = False  # it does not start once its run has failed

    @cached_property
    def parameters(self) -> list[Parameter]:
        words = [word.partition(":") for word in self.takes.split()]
        return [
            Parameter(name.lstrip("&*"), type_, "&" in name, "*" in name)
            for name, _, type_ in words
        ]

    @cached_property
    def stateful(self) -> bool:
        """Whether the op uses state or has a side effect."""
        has_a_role = self.role in (*STORES, Role.RANDOM, Role.CHECK, Role.MESSAGE)
        return has_a_role or self.effect.on_resource or self.effect is Effect.CALLS

    @cached_property
    def pure(self) -> bool:
        """Whether the op only computes, so that equal inputs always give equal outputs."""
        return self.role is Role.COMPUTE and not (self.stateful or self.takes_ref or self.opaque)

    @cached_property
    def takes_ref(self) -> bool:
        return self.takes.startswith("&")

    def parameters_of(self, count: int) -> list[Parameter]:
        """The parameter of each input, for an op with `count` inputs."""
        list_length = count - len(self.parameters) + 1
        return [x for x in self.parameters for _ in range(list_length if x.is_list else 1)]

    def __repr__(self) -> str:
        return f"<OpType {self.name}>"


class KernelContext(Protocol):
    """What a kernel can ask about the run, the iteration and the session in which it fires."""

    @property
    def name(self) -> str:
        """The op's name."""

    @property
    def run(self) -> int:
        """The run's number in its session."""

    @property
    def tag(self) -> tuple[tuple[str, int], ...]:
        """Each enclosing loop, with the number of its iteration."""

    @property
    def ticket(self) -> Hashable:
        """A key that identifies this firing among all those of the session."""

    @property
    def state(self) -> State:
        """The session's resources."""

    def keep_for_run(self, resource: Resource) -> None:
        """Register a resource that lasts only as long as this run."""

    def pick(self, options: int, drawn: int) -> int:
        """Return a number below `options`: the random number `drawn`, or a search's next try."""

    def call(self, function: Callable[..., Any], arguments: Sequence[Value]) -> Any:
        """Call a Python function. A replay returns the recorded result instead.

        The function must not change its arguments, and must return its error rather than raise it.
        """


class MustWait(Exception):
    """Raised by a kernel whose request has to wait at a queue."""

    def __init__(self, queue: Queue) -> None:
        self.queue = queue


def like_first(first: Spec, *_: Spec, **__: Any) -> Spec:
    """The shape rule of an op whose output is a plain value like its first input."""
    return Spec(first.dtype.base_dtype, first.shape)


def no_outputs(*_: Any, **__: Any) -> tuple[()]:
    """The shape rule, or the kernel, of an op that has no outputs."""
    return ()


def first_input(first: Any, *_: Any, **__: Any) -> Any:
    """The kernel of an op that passes on its first input unchanged."""
    return first
