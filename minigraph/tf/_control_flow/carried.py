"""Converts between flat lists of tensors and the values that go through a loop or a branch.

Those values are "nests": lists, tuples or dicts, at any depth, of tensors and TensorArrays.
"""

from collections.abc import Sequence
from typing import Any, Protocol, Self, runtime_checkable

from minigraph.engine.graph.nodes import Tensor
from minigraph.engine.graph.structure import Context, outward
from minigraph.engine.values import nest


@runtime_checkable
class Flowing(Protocol):
    """A TensorArray: only its `flow` tensor goes through the Switches and Merges."""

    @property
    def flow(self) -> Tensor: ...

    def _with_flow(self, flow: Tensor) -> Self: ...


def unwrap(carried: Any) -> list[Any]:
    """Flatten a nest, with each TensorArray replaced by its flow tensor."""
    return [leaf.flow if _flows(leaf) else leaf for leaf in nest.flatten(carried)]


def rewrap(like: Any, tensors: Sequence[Any]) -> Any:
    """Put `tensors` into the structure of `like`. This is the reverse of `unwrap`."""
    pairs = zip(nest.flatten(like), tensors, strict=True)
    return nest.pack(like, [old._with_flow(new) if _flows(old) else new for old, new in pairs])


def originals_in(context: Context | None) -> dict[Tensor, Tensor]:
    """Map each captured tensor in `context`, or in a context around it, to the outside tensor.

    A context is a branch or a loop. It captures an outside tensor through a Switch or an Enter.
    """
    return {
        inside: outside
        for enclosing in outward(context)
        for outside, inside in enclosing.captured.items()
        if inside is not outside
    }


def _flows(leaf: Any) -> bool:
    return not isinstance(leaf, Tensor | int) and isinstance(leaf, Flowing)
