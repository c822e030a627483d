"""An iterator is the state of tf.data. Each run that needs `get_next` advances it."""

from typing import Any

from minigraph import tf
from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.graph.structure import Part
from minigraph.engine.ops import datasets
from minigraph.engine.ops.op_def import Spec
from minigraph.engine.values import nest
from minigraph.engine.values.errors import teaching
from minigraph.tf._core.building import build, build_op


class Elements:
    """The base of datasets and iterators. `element_spec` has a TensorSpec for each component."""

    element_spec: Any

    @property
    def output_types(self) -> Any:
        return nest.map_leaves(lambda spec: spec.dtype, self.element_spec)

    @property
    def output_shapes(self) -> Any:
        return nest.map_leaves(lambda spec: spec.shape, self.element_spec)

    @property
    def output_classes(self) -> Any:
        return nest.map_leaves(lambda _: Tensor, self.element_spec)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} shapes: {self.output_shapes}, types: {self.output_types}>"


def specs_of(types: Any, shapes: Any = None) -> Any:
    dtypes = nest.flatten(types)
    sizes = [None] * len(dtypes) if shapes is None else nest.flatten_up_to(types, shapes)
    return nest.pack(types, map(tf.TensorSpec, sizes, dtypes))


def flat_specs(element_spec: Any) -> list[Spec]:
    return [Spec(x.dtype, x.shape.sizes) for x in nest.flatten(element_spec)]


class Iterator(Elements):
    def __init__(self, handle: Tensor, element_spec: Any) -> None:
        self._handle, self.element_spec = handle, element_spec
        self._resources: list[Tensor] = []
        self._initializer: Operation | None = None

    @staticmethod
    def from_structure(
        output_types: Any,
        output_shapes: Any = None,
        shared_name: Any = None,
        output_classes: Any = None,
    ) -> "Iterator":
        """Return an iterator for any dataset with these types and shapes.

        Choose the dataset with `make_initializer`.
        """
        specs = specs_of(output_types, output_shapes)
        shared = tf.get_collection_ref(("iterator", shared_name)) if shared_name else []
        if not shared:
            with tf.init_scope():
                shared.append(build(datasets.ITERATOR, dataset=None, specs=flat_specs(specs)))
        return Iterator(shared[0], specs)

    @staticmethod
    def from_string_handle(
        string_handle: Any, output_types: Any, output_shapes: Any = None, output_classes: Any = None
    ) -> "Iterator":
        """Return an iterator that reads from whichever iterator's `string_handle` is fed."""
        specs = specs_of(output_types, output_shapes)
        return Iterator(build(datasets.FROM_STRING, string_handle, specs=flat_specs(specs)), specs)

    @property
    def initializer(self) -> Operation:
        if self._initializer is None:
            advice = "A one-shot iterator needs none. For one from_structure, use make_initializer."
            raise ValueError(teaching("Iterator does not have an initializer.", advice))
        return self._initializer

    def make_initializer(self, dataset: Any, name: str | None = None) -> Operation:
        advice = "An iterator reads only datasets with the types and shapes that it was made for."
        nest.check_same_structure(self.element_spec, dataset.element_spec, advice)
        if self.output_types != dataset.output_types:
            what = f"Expected output types {self.output_types} but got dataset with output types"
            raise TypeError(teaching(f"{what} {dataset.output_types}.", advice))
        pairs = zip(
            nest.flatten(self.element_spec), nest.flatten(dataset.element_spec), strict=True
        )
        if not all(ours.is_compatible_with(theirs) for ours, theirs in pairs):
            what = f"Expected output shapes compatible with {self.output_shapes} but got dataset"
            raise TypeError(teaching(f"{what} with output shapes {dataset.output_shapes}.", advice))
        self._resources += dataset._resources
        start = build_op(datasets.START, self._handle, dataset._recipe, name=name)
        start.part = Part.INITIALIZER
        return start

    def get_next(self, name: str | None = None) -> Any:
        """Build an op that takes one element in each run, and return its components."""
        specs = flat_specs(self.element_spec)
        used = list(dict.fromkeys(self._resources))
        op = build_op(datasets.GET_NEXT, self._handle, used, name=name, specs=specs)
        return nest.pack(self.element_spec, op.outputs)

    def string_handle(self, name: str | None = None) -> Tensor:
        return build(datasets.TO_STRING, self._handle, name=name)
