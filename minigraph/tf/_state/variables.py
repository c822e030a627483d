"""A Variable is a Python object that holds three nodes: its storage, an Assign and a read."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NoReturn, cast

from minigraph.engine.graph.defaults import process
from minigraph.engine.graph.graph import graph_of
from minigraph.engine.graph.indexed_slices import IndexedSlices
from minigraph.engine.graph.mistakes import read_only
from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.graph.operators import Operand
from minigraph.engine.graph.structure import Part
from minigraph.engine.graph.tracebacks import filter_traceback
from minigraph.engine.ops import variables as ops
from minigraph.engine.ops.gather_and_scatter import GATHER_ND, RESOURCE_GATHER
from minigraph.engine.ops.op_def import OpType
from minigraph.engine.values import shapes
from minigraph.engine.values.errors import teaching
from minigraph.engine.values.tensor_shape import TensorShape, as_shape
from minigraph.tf._control_flow.cond import cond
from minigraph.tf._core.building import build, build_op, name_scope, refuse
from minigraph.tf._core.graphs import GraphKeys
from minigraph.tf._core.sources import convert_to_tensor, identity
from minigraph.tf._state.initial_values import safe_to_initialize_from
from minigraph.tf._state.variable_scope import get_variable_scope

__all__ = ["Variable"]

_RUN_IT = "Its value lives in a session: session.run(variable) gives the array."


def _scattering(op_type: str) -> Callable[..., Any]:
    """Return a scatter method, which takes its indices and updates as one IndexedSlices."""

    def scatter(
        self: Variable, sparse_delta: Any, use_locking: Any = False, name: str | None = None
    ) -> Any:
        if not isinstance(sparse_delta, IndexedSlices):
            advice = "Wrap it in tf.IndexedSlices(updates, indices), or call the tf function."
            raise TypeError(teaching(f"sparse_delta is not IndexedSlices: {sparse_delta}", advice))
        return self._write(op_type, sparse_delta.indices, sparse_delta.values, name=name)

    return scatter


class Variable(Operand[Tensor]):
    """Makes a RefVariable, or with `use_resource=True` a ResourceVariable."""

    device = ""

    def __new__(cls, *_: Any, use_resource: bool | None = None, **__: Any) -> Any:
        if cls is Variable:
            choices = use_resource, get_variable_scope().use_resource, process.resource_variables
            is_resource = next(choice for choice in choices if choice is not None)
            return super().__new__(ResourceVariable if is_resource else RefVariable)
        return super().__new__(cls)

    @filter_traceback
    def __init__(
        self,
        initial_value: Any = None,
        trainable: bool | None = None,
        collections: Any = None,
        validate_shape: bool = True,
        caching_device: Any = None,
        name: str | None = None,
        variable_def: Any = None,
        dtype: Any = None,
        expected_shape: Any = None,
        import_scope: str | None = None,
        constraint: Any = None,
        *,
        use_resource: bool | None = None,
        shape: Any = None,
    ) -> None:
        refuse("Variable", caching_device=caching_device, variable_def=variable_def)
        if initial_value is None:
            advice = "A variable takes its type and shape from its first value."
            raise ValueError(teaching("initial_value must be specified.", advice))
        if not isinstance(collections, list | tuple | set | None):
            what = "collections argument to Variable constructor must be a list, tuple, or set."
            raise ValueError(teaching(what, "Write collections=[key]."))
        self.graph = graph_of(initial_value)
        self._trainable = trainable is None or bool(trainable)
        self.constraint = constraint
        self.request = get_variable_scope()._request(name)
        self.was_reused = False  # get_variable has found it again
        # A variable is made once, whatever block, loop or branch it is mentioned in.
        with (
            self.graph.control_dependencies(None),
            name_scope(name, "Variable", initial_value) as scope,
        ):
            self.initial_value = self._first_value(initial_value, dtype)
            declared = (
                as_shape(shape) if shape is not None else self._shape_from_start(validate_shape)
            )
            self._build_nodes(scope, declared, validate_shape)
        self.initializer.part = Part.INITIALIZER
        keys = [GraphKeys.GLOBAL_VARIABLES] if collections is None else list(collections)
        if self.trainable:
            keys.append(GraphKeys.TRAINABLE_VARIABLES)
        self.graph.add_to_collections(keys, self)
        self.graph.variables[self.op] = self

    def _first_value(self, initial_value: Any, dtype: Any) -> Tensor:
        if callable(initial_value) or isinstance(self, ResourceVariable):
            with name_scope("Initializer"):
                data = initial_value() if callable(initial_value) else initial_value
                tensor = convert_to_tensor(data, dtype, "initial_value")
        else:
            tensor = convert_to_tensor(initial_value, dtype, "initial_value")
        if tensor.op.context:
            what = (
                f"Initializer for variable {self.graph.get_name_scope()}/ is from inside "
                "a control-flow construct, such as a loop or conditional."
            )
            advice = "Make the variable outside, or give its first value as a lambda."
            raise ValueError(teaching(what, advice))
        return tensor

    def _shape_from_start(self, validate_shape: bool) -> shapes.Shape:
        shape = self.initial_value.spec.shape
        if isinstance(self, ResourceVariable) or (validate_shape and shapes.is_known(shape)):
            return shape
        if validate_shape:
            what = f"initial_value must have a shape specified: {self.initial_value}"
            advice = "A variable's size is fixed when it is built. Or pass validate_shape=False."
            raise ValueError(teaching(what, advice))
        return None

    def _build_nodes(self, scope: str, shape: shapes.Shape, validate_shape: bool) -> None:
        raise NotImplementedError

    def _as_tensor(self) -> Tensor:
        raise NotImplementedError

    # Set by _build_nodes
    _storage: Tensor
    initializer: Operation

    @property
    def op(self) -> Operation:
        return self._storage.op

    @property
    def name(self) -> str:
        return self._storage.name

    @property
    def trainable(self) -> bool:
        return self._trainable

    @trainable.setter
    def trainable(self, _: bool) -> None:
        advice = "Make it with trainable=False, or leave it out of the optimizer's var_list."
        raise read_only("trainable", advice)

    @property
    def shape(self) -> TensorShape:
        return self._as_element().shape

    def get_shape(self) -> TensorShape:
        return self.shape

    # Reading

    def value(self) -> Tensor:
        return self._as_tensor()

    def read_value(self) -> Tensor:
        """Build a new read, which obeys the control dependencies around it. It copies nothing."""
        raise NotImplementedError

    def _is_initialized(self) -> Tensor:
        raise NotImplementedError

    def initialized_value(self) -> Tensor:
        """Build a tensor with the current value, or with the initial value if there is none."""
        with self.graph.control_dependencies(None):
            return cast(
                Tensor, cond(self._is_initialized(), self.read_value, lambda: self.initial_value)
            )

    def eval(self, session: Any = None) -> Any:
        return self._as_element().eval(session=session)

    # Writing. Each method only builds an op, which acts when a run needs it.

    def _write(self, op_type: str, *inputs: Any, name: str | None, **attrs: Any) -> Any:
        raise NotImplementedError

    @filter_traceback
    def assign(
        self, value: Any, use_locking: Any = False, name: str | None = None, read_value: bool = True
    ) -> Any:
        return _result(self._write("Assign", value, name=name), read_value)

    @filter_traceback
    def assign_add(
        self, delta: Any, use_locking: Any = False, name: str | None = None, read_value: bool = True
    ) -> Any:
        return _result(self._write("AssignAdd", delta, name=name), read_value)

    @filter_traceback
    def assign_sub(
        self, delta: Any, use_locking: Any = False, name: str | None = None, read_value: bool = True
    ) -> Any:
        return _result(self._write("AssignSub", delta, name=name), read_value)

    scatter_update = _scattering("ScatterUpdate")
    scatter_add = _scattering("ScatterAdd")
    scatter_sub = _scattering("ScatterSub")
    scatter_mul = _scattering("ScatterMul")
    scatter_div = _scattering("ScatterDiv")
    scatter_min = _scattering("ScatterMin")
    scatter_max = _scattering("ScatterMax")

    def scatter_nd_update(self, indices: Any, updates: Any, name: str | None = None) -> Any:
        return self._write("ScatterNdUpdate", indices, updates, name=name)

    def scatter_nd_add(self, indices: Any, updates: Any, name: str | None = None) -> Any:
        return self._write("ScatterNdAdd", indices, updates, name=name)

    def scatter_nd_sub(self, indices: Any, updates: Any, name: str | None = None) -> Any:
        return self._write("ScatterNdSub", indices, updates, name=name)

    def count_up_to(self, limit: int) -> Tensor:
        """Build an op that gives the value and adds 1 to it, until it reaches the limit."""
        return build(ops.COUNT_UP_TO, self, limit=limit)

    def load(self, value: Any, session: Any = None) -> None:
        """Set the value now, by feeding the initializer. It adds nothing to the graph."""
        self.initializer.run({self.initializer.inputs[1]: value}, session)

    def __getitem__(self, key: Any) -> Tensor:
        part = super().__getitem__(key)
        part.assign_to_slice = partial(self._assign_slice, part.op)
        return part

    @filter_traceback
    def _assign_slice(self, slicing: Operation, val: Any, name: str | None = None) -> Any:
        name = name or f"{slicing.name}/_assign"
        return self._write(
            "StridedSliceAssign", *slicing.inputs[1:], val, name=name, **slicing.attrs
        )

    def __iter__(self) -> Iterator[Tensor]:
        advice = "Index it, or use tf.unstack. If a list was expected here, write [variable]."
        raise TypeError(teaching("'Variable' object is not iterable.", advice))

    def __repr__(self) -> str:
        return f"<tf.Variable '{self.name}' shape={self.shape} dtype={self.dtype.name}>"


class RefVariable(Variable):
    """All arithmetic goes through its one `read` node, which shares the variable's buffer."""

    def _build_nodes(self, scope: str, shape: shapes.Shape, validate_shape: bool) -> None:
        dtype = self.initial_value.dtype.base_dtype
        self._storage = build(ops.VARIABLE, name=scope, dtype=dtype, shape=shape)
        self.dtype = self._storage.dtype
        start = safe_to_initialize_from(self.initial_value, self.op.name)
        self.initializer = build_op(ops.ASSIGN, self._storage, start, validate_shape=validate_shape)
        self._read = self.read_value()
        self._read.op.part = Part.READ

    def _as_tensor(self) -> Tensor:
        return self._read

    def _as_ref(self) -> Tensor:
        return self._storage

    def read_value(self) -> Tensor:
        return identity(self._storage, "read")

    @property
    def numpy(self) -> NoReturn:
        raise AttributeError(teaching("'RefVariable' object has no attribute 'numpy'", _RUN_IT))

    def set_shape(self, shape: Any) -> None:
        self._storage.set_shape(shape)
        self._read.set_shape(shape)

    def _is_initialized(self) -> Tensor:
        return build(ops.IS_VARIABLE_INITIALIZED, self._storage)

    def _write(self, op_type: str, *inputs: Any, name: str | None, **attrs: Any) -> Tensor:
        return write_to_ref(op_type, self._storage, *inputs, name=name, **attrs)


class ResourceVariable(Variable):
    """Each use builds a read of its own, and no write changes what was read before."""

    _update: Operation | None = None  # set on the result of an update, whose reads wait for it

    def _build_nodes(self, scope: str, shape: shapes.Shape, validate_shape: bool) -> None:
        self.dtype = self.initial_value.dtype.base_dtype
        self._storage = self.handle = build(
            ops.VAR_HANDLE, name=scope, dtype=self.dtype, shape=shape
        )
        with name_scope("IsInitialized"):
            self._is_initialized().op.part = Part.INITIALIZED_CHECK
        start = safe_to_initialize_from(self.initial_value, self.op.name)
        self.initializer = build_op(ops.ASSIGN_VARIABLE, self.handle, start, name="Assign")
        with name_scope("Read"):
            self._element = self._as_tensor()
        self._element.op.part = Part.READ

    @property
    def op(self) -> Operation:
        return self._update or self.handle.op

    @property
    def name(self) -> str:
        return self._update.name if self._update else self.handle.name

    def _as_tensor(self) -> Tensor:
        return self._read_with(ops.READ_VARIABLE)

    def _read_with(self, kind: OpType, *inputs: Any, name: str | None = None) -> Tensor:
        with self._after_update():
            return build(kind, self.handle, *inputs, name=name, **self.handle.op.attrs)

    def _after_update(self) -> Any:
        return self.graph.control_dependencies([self._update] if self._update else [])

    def _as_element(self) -> Tensor:
        return self._element

    def read_value(self) -> Tensor:
        with name_scope("Read", values=self):
            read = self._as_tensor()
        return identity(read)

    def sparse_read(self, indices: Any, name: str | None = None) -> Tensor:
        """Read only these rows, so that a write to any other is no race."""
        return identity(self._read_with(RESOURCE_GATHER, indices, name=name or "Gather"))

    def gather_nd(self, indices: Any, name: str | None = None) -> Tensor:
        return identity(build(GATHER_ND, self, indices, name=name))

    def count_up_to(self, limit: int) -> Tensor:
        return build(ops.RESOURCE_COUNT_UP_TO, self.handle, limit=limit, dtype=self.dtype)

    def is_initialized(self, name: str | None = None) -> Tensor:
        return build(ops.VAR_IS_INITIALIZED, self.handle, name=name)

    _is_initialized = is_initialized

    def _write(
        self, op_type: str, *inputs: Any, name: str | None, **attrs: Any
    ) -> ResourceVariable:
        value = self.graph.convert(inputs[-1], self.dtype)
        if op_type == "Assign":
            self.shape.assert_is_compatible_with(value.shape)
        kind = ops.ASSIGN_VARIABLE if op_type == "Assign" else ops.RESOURCE_WRITES[op_type]
        updated = copy.copy(self)
        with self._after_update():
            updated._update = build_op(kind, self.handle, *inputs[:-1], value, name=name, **attrs)
        updated._element = updated._as_tensor()
        return updated

    def numpy(self) -> NoReturn:
        what = "numpy() is only available when eager execution is enabled."
        raise NotImplementedError(teaching(what, _RUN_IT))

    def __bool__(self) -> NoReturn:
        self._element.__bool__()

    def __iadd__(self, other: Any) -> NoReturn:
        raise _no_augmenting("+=", "assign_add")

    def __isub__(self, other: Any) -> NoReturn:
        raise _no_augmenting("-=", "assign_sub")

    def __imul__(self, other: Any) -> NoReturn:
        raise _no_augmenting("*=", "assign")


def write_to_ref(op_type: str, ref: Tensor, *inputs: Any, name: str | None, **attrs: Any) -> Tensor:
    if op_type == "Assign":
        return build(ops.ASSIGN, ref, *inputs, name=name, **({"validate_shape": True} | attrs))
    return build(ops.REF_WRITES[op_type], ref, *inputs, name=name, **attrs)


def _result(written: Any, read_value: bool) -> Any:
    return written if read_value else written.op


def _no_augmenting(operator: str, method: str) -> RuntimeError:
    advice = f"It would only rebind the Python name. To change the variable, run its {method}(...)."
    return RuntimeError(teaching(f"Variable {operator} value not supported.", advice))
