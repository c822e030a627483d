"""The Graph class: lookup by name, collections, and `with` blocks.

Its base classes do the building: `Names` names an op, `Wiring` adds its edges, and `Builder`
converts its arguments.
"""

import re
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from textwrap import indent
from typing import Any, NoReturn

from minigraph.engine.graph import defaults
from minigraph.engine.graph.builder import Builder
from minigraph.engine.graph.mistakes import OperatorNotAllowedInGraphError
from minigraph.engine.graph.nodes import Element, Operation, Tensor, op_of
from minigraph.engine.graph.operators import Operand
from minigraph.engine.graph.origin import Origin, here
from minigraph.engine.graph.wiring import Block, from_another_graph
from minigraph.engine.values import nest
from minigraph.engine.values.errors import teaching
from minigraph.engine.values.permanent import Permanent


class GraphDef:
    """A snapshot of a graph's ops. Unlike TensorFlow's, it cannot be written as bytes."""

    def __init__(self, ops: Iterable[Operation] = ()) -> None:
        self._ops = list(ops)
        self.node = [op.node_def for op in self._ops]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GraphDef) and self.node == other.node

    def SerializeToString(self) -> NoReturn:
        what = "minigraph cannot write a GraphDef as bytes, nor read one."
        raise NotImplementedError(teaching(what, "Hand the object itself to tf.import_graph_def."))

    def ParseFromString(self, serialized: bytes) -> NoReturn:
        self.SerializeToString()

    def __str__(self) -> str:
        return "".join(f"node {{\n{indent(str(node), '  ')}}}\n" for node in self.node)


class Graph(Builder, Permanent):
    """A set of ops, which only grows. A graph holds no values: those belong to a Session."""

    def __init__(self) -> None:
        super().__init__()
        self.seed: int | None = None
        self.variables: dict[Operation, Any] = {}  # each Variable, by its storage op
        # For each line that read a whole collection: the number of ops when it last did.
        self.readings: dict[tuple[Any, Origin], int] = {}
        # Tensors that cannot be fed, and ops that cannot be fetched.
        self._withheld: set[Element] = set()
        self._collections: dict[Any, list[Any]] = {}

    @property
    def original(self) -> "Graph":
        """The graph that the user built. It differs from `self` only for a rewritten graph."""
        return self

    def as_default(self) -> AbstractContextManager["Graph"]:
        return defaults.pushed(defaults.stacks.graphs, self)

    def __enter__(self) -> NoReturn:
        raise AttributeError(teaching("__enter__", "Write `with graph.as_default():`."))

    def __exit__(self, *_: object) -> None:
        """Do nothing. Python needs this method before it calls `__enter__`."""

    def switch_to_thread_local(self) -> None:
        """Do nothing: name scopes, control blocks and default graphs are already per thread."""

    def finalize(self) -> None:
        self.finalized = True

    def device(self, device_name_or_function: Any) -> AbstractContextManager[None]:
        """Everything runs on one device, so placing an op changes nothing."""
        return nullcontext()

    def colocate_with(self, op: Any, ignore_existing: bool = False) -> AbstractContextManager[None]:
        return nullcontext()

    def control_dependencies(
        self, control_inputs: Iterable[Any] | None
    ) -> AbstractContextManager[None]:
        """Make the ops that are built in the `with` block wait for `control_inputs`.

        With None, the ops are built outside all enclosing blocks, loops and branches.
        """
        if control_inputs is None:
            return self.inside(None, blocks=())
        if isinstance(control_inputs, Operation | Operand):
            advice = "control_dependencies takes a list, even of one: put [ ] around its argument."
            if isinstance(control_inputs, Tensor):
                raise OperatorNotAllowedInGraphError.about("iterating over `tf.Tensor`", advice)
            kind = "Operation" if isinstance(control_inputs, Operation) else "Variable"
            raise TypeError(teaching(f"'{kind}' object is not iterable.", advice))
        block = Block([self.op_behind(thing) for thing in control_inputs], set())
        return self.inside(self.context, (*self._around.blocks, block))

    def op_behind(self, thing: Any) -> Operation:
        """The op that produces a tensor or stores a variable. For an op, that op itself."""
        try:
            element = self.as_graph_element(getattr(thing, "op", thing))
        except TypeError as error:
            advice = "Only ops, tensors and variables can be waited for, in one flat list."
            raise TypeError(teaching(str(error), advice)) from None
        return op_of(element)

    # Looking up

    def get_operations(self) -> list[Operation]:
        return list(self._ops.values())

    def as_graph_def(self, add_shapes: bool = False) -> GraphDef:
        return GraphDef(self.get_operations())

    def get_operation_by_name(self, name: str) -> Operation:
        if ":" in name:
            what = f"Name '{name}' appears to refer to a Tensor, not a Operation."
            raise ValueError(teaching(what, "Leave out the colon and the number."))
        if name not in self._ops:
            what = f"The name '{name}' refers to an Operation not in the graph."
            raise KeyError(f"{what} {_NAMING}")
        return self._ops[name]

    def get_tensor_by_name(self, name: str) -> Tensor:
        op_name, colon, index = name.partition(":")
        if not colon or not index.isdigit():
            looks = "refers to an Operation, not a Tensor"
            if name not in self._ops:
                looks = "looks like an (invalid) Operation name, not a Tensor"
            advice = (
                f'Tensor names must be of the form "<op_name>:<output_index>": try "{op_name}:0".'
            )
            raise ValueError(teaching(f"The name '{name}' {looks}.", advice))
        if op_name not in self._ops or int(index) >= len(self._ops[op_name].outputs):
            raise KeyError(f"The name '{name}' refers to a Tensor which does not exist. {_NAMING}")
        return self._ops[op_name].outputs[int(index)]

    def as_graph_element(
        self, obj: Any, allow_tensor: bool = True, allow_operation: bool = True
    ) -> Element:
        """The tensor or op of this graph that a name, a variable, a tensor or an op stands for."""
        if isinstance(obj, Operand) and allow_tensor:
            element: Element = obj._as_element()
        elif isinstance(obj, Operation) and allow_operation:
            element = obj
        elif isinstance(obj, str):
            is_tensor = allow_tensor and (":" in obj or not allow_operation)
            return self.get_tensor_by_name(obj) if is_tensor else self.get_operation_by_name(obj)
        else:
            allowed = {"Tensor": allow_tensor, "Operation": allow_operation}
            wanted = " or ".join(kind for kind, is_allowed in allowed.items() if is_allowed)
            raise TypeError(f"Can not convert a {type(obj).__name__} into a {wanted}.")
        if element.graph is not self:
            what = f"{type(element).__name__} {element!r} is not an element of this graph."
            advice = (
                "It was built in another graph: before tf.reset_default_graph(), "
                "or on the other side of a `with graph.as_default():` block."
            )
            if element.graph is get_default_graph():
                advice = (
                    "It is in the default graph, and the session is not: the session was made "
                    "before tf.reset_default_graph(), or for another graph. Make a new session."
                )
            raise ValueError(teaching(what, advice + defaults.advice_for_a_thread()))
        return element

    def is_fetchable(self, tensor_or_op: Element) -> bool:
        op = self.op_behind(tensor_or_op)
        return op.context is None and op not in self._withheld and op not in self.private_ops

    def prevent_fetching(self, op: Operation) -> None:
        self._withheld.add(op)

    def is_feedable(self, tensor: Tensor) -> bool:
        return tensor not in self._withheld and not (tensor.op.context and tensor.op.context.loop)

    def prevent_feeding(self, tensor: Tensor) -> None:
        self._withheld.add(tensor)

    # Collections

    @property
    def collections(self) -> list[Any]:
        return list(self._collections)

    def get_all_collection_keys(self) -> list[str]:
        return [key for key in self._collections if isinstance(key, str)]

    def get_collection_ref(self, name: Any) -> list[Any]:
        return self._collections.setdefault(name, [])

    def get_collection(self, name: Any, scope: str | None = None) -> list[Any]:
        """A copy of the collection. With a scope, only the items whose names start with it."""
        items = self._collections.get(name, [])
        if scope is None:
            self.readings[name, here()] = self.version
            return list(items)
        return [item for item in items if hasattr(item, "name") and re.match(scope, item.name)]

    def add_to_collection(self, name: Any, value: Any) -> None:
        self._check_not_finalized()
        self.get_collection_ref(name).append(value)

    def add_to_collections(self, names: Iterable[Any], value: Any) -> None:
        for name in [names] if isinstance(names, str) else dict.fromkeys(names):
            self.add_to_collection(name, value)

    def clear_collection(self, name: Any) -> None:
        self._collections.pop(name, None)

    def __repr__(self) -> str:
        return f"<tf.Graph of {self.version} ops>"


_NAMING = "The graph knows only the names given with name=..., never the names of Python variables."


def get_default_graph() -> Graph:
    graph: Graph | None = (
        defaults.stacks.graphs[-1] if defaults.stacks.graphs else defaults.stacks.graph
    )
    if graph is None:
        graph = defaults.stacks.graph = Graph()
    return graph


def reset_default_graph() -> None:
    if defaults.stacks.graphs:
        what = "Do not use tf.reset_default_graph() to clear nested graphs."
        raise AssertionError(teaching(what, "Leave the graph's or session's `with` block first."))
    defaults.stacks.graph = None


def graph_of(*things: Any) -> Graph:
    """The graph that these tensors, variables and ops belong to, or else the default graph."""
    members = [x for x in nest.flatten(things) if isinstance(x, (Operand, Operation))]
    if not members:
        return get_default_graph()
    for member in members:
        if member.graph is not members[0].graph:
            raise from_another_graph(member, members[0])
    graph: Graph = members[0].graph
    return graph
