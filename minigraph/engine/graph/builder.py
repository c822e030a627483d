"""Building an op: its arguments (numbers, lists, variables) are converted to input tensors."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.graph.operators import Operand
from minigraph.engine.graph.origin import here
from minigraph.engine.graph.wiring import Wiring
from minigraph.engine.ops.op_def import OpType, Parameter
from minigraph.engine.ops.slicing import PACK
from minigraph.engine.ops.sources import CONST
from minigraph.engine.values import dtypes
from minigraph.engine.values.buffers import Value
from minigraph.engine.values.dtypes import DType
from minigraph.engine.values.errors import teaching
from minigraph.engine.values.literals import literal

_NO_PROMOTION = "Types are never promoted. Use tf.cast, or give both the same type from the start."


class Builder(Wiring):
    """The part of `Graph` that converts an op's arguments to tensors and checks their types."""

    def apply(
        self,
        kind: OpType,
        *arguments: Any,
        name: str | None = None,
        after: Iterable[Operation] = (),
        **attrs: Any,
    ) -> Operation:
        """Build an op of this type. Pass one argument for each parameter in `kind.takes`."""
        with self.name_scope(name or kind.name) as scope:
            try:
                return self.add_op(kind, self.convert_inputs(kind, arguments), scope, attrs, after)
            except (TypeError, ValueError) as error:
                where = f"The op '{scope[:-1]}' ({kind.name}) was being built at {here()}"
                # Raise a new error, so that the traceback omits the engine's frames.
                raise type(error)(f"{error}\n\n{where}") from None

    def constant(self, value: Value, name: str | None = None) -> Tensor:
        """Build a Const op for the value, and make the value read-only."""
        value.flags.writeable = False
        return self.add_op(CONST, [], name or "Const", {"value": value}).outputs[0]

    def convert(
        self,
        data: Any,
        dtype: DType | None = None,
        name: str | None = None,
        prefer: DType | None = None,
    ) -> Tensor:
        """Convert the data to a tensor.

        `dtype` is required: any other type is an error. `prefer` is used only if the data fits it.
        """
        if not holds_operands(data):
            return self.constant(_literal(data, dtype and dtype.base_dtype, prefer), name)
        if isinstance(data, Operand):
            tensor: Tensor = data._as_tensor()
        else:
            tensor = self._pack(data, name or "packed")
        if dtype and dtype.base_dtype is not tensor.dtype.base_dtype:
            what = (
                f"Tensor conversion requested dtype {dtype.name} "
                f"for Tensor with dtype {tensor.dtype.name}: {tensor!r}"
            )
            raise ValueError(teaching(what, _NO_PROMOTION))
        return tensor

    def _pack(self, items: Sequence[Any], name: str) -> Tensor:
        """Stack a list that contains tensors into one tensor."""
        dtype = next(operands_in(items)).dtype.base_dtype
        with self.name_scope(name) as scope:
            parts = [
                self.convert(item, None if holds_operands(item) else dtype, str(number))
                for number, item in enumerate(items)
            ]
            return self.apply(PACK, parts, name=scope, axis=0).outputs[0]

    def convert_inputs(self, kind: OpType, arguments: Sequence[Any]) -> list[Tensor]:
        """Convert the arguments to tensors, and check that those of type T have the same dtype."""
        slots = list(_spread(kind, arguments))
        matched = [(label, data) for parameter, label, data in slots if parameter.type == "T"]
        leader, shared = next(
            ((label, x.dtype.base_dtype) for label, data in matched for x in operands_in(data)),
            ("", None),
        )
        tensors = []
        for parameter, label, data in slots:
            wanted = shared if parameter.type == "T" else _fixed_type(parameter)
            tensor = self._convert_input(kind, parameter, label, data, wanted)
            found = tensor.dtype.base_dtype
            if parameter.type == "T" and shared is None:
                leader, shared = label, found
            elif wanted not in (None, found):
                raise _mismatch(kind, parameter, label, found, wanted, leader)
            _check_allowed(kind, parameter, found)
            tensors.append(tensor)
        return tensors

    def _convert_input(
        self, kind: OpType, parameter: Parameter, label: str, data: Any, wanted: DType | None
    ) -> Tensor:
        if parameter.is_ref:
            if not (isinstance(data, Operand) and data.dtype.is_ref):
                what = f"'{kind.name}' Op requires that input '{label}' be a mutable tensor"
                raise TypeError(teaching(what, "Pass the tf.Variable itself."))
            ref: Tensor = data._as_ref()
            return ref
        if holds_operands(data):
            return self.convert(data, name=label)
        try:
            return self.convert(
                data, wanted, label, dtypes.int32 if parameter.type == "index" else None
            )
        except TypeError as error:
            if wanted is None or not str(error).startswith("Expected"):
                raise
            found = dtypes.as_dtype(literal(data).dtype).name
            what = (
                f"Expected {wanted.name} passed to parameter '{label}' of op '{kind.name}': "
                f"it has type {found} that does not match type {wanted.name}."
            )
            raise TypeError(f"{what} {error}") from None


def operands_in(data: Any) -> Iterator[Operand[Tensor]]:
    """Yield the tensors and variables in the data, which may be a nested list."""
    if isinstance(data, Operand):
        yield data
    elif isinstance(data, list | tuple):
        for item in data:
            yield from operands_in(item)


def holds_operands(data: Any) -> bool:
    return next(operands_in(data), None) is not None


def _literal(data: Any, dtype: DType | None, prefer: DType | None) -> Value:
    if isinstance(data, Operation):
        advice = "An op has no value. To run it before something, use tf.control_dependencies."
        raise TypeError(teaching(f"Can't convert Operation '{data.name}' to Tensor", advice))
    if prefer and not dtype and not hasattr(data, "dtype"):
        with suppress(TypeError, OverflowError):
            return literal(data, prefer)
    return literal(data, dtype)


def _spread(kind: OpType, arguments: Sequence[Any]) -> Iterator[tuple[Parameter, str, Any]]:
    """Yield each input's parameter, name and data. A list parameter has one input per item."""
    for parameter, argument in zip(kind.parameters, arguments, strict=True):
        if not parameter.is_list:
            yield parameter, parameter.name, argument
        elif isinstance(argument, list | tuple):
            for number, item in enumerate(argument):
                yield parameter, f"{parameter.name}_{number}", item
        else:
            what = f"Expected list for '{parameter.name}' argument to '{kind.name}' Op"
            raise TypeError(teaching(f"{what}, not {argument!r}.", "Put the tensors in a list."))


def _fixed_type(parameter: Parameter) -> DType | None:
    return None if parameter.type in ("", "index") else dtypes.as_dtype(parameter.type)


def _mismatch(
    kind: OpType, parameter: Parameter, label: str, found: DType, wanted: Any, leader: str
) -> TypeError:
    what = f"Input '{label}' of '{kind.name}' Op has type {found.name} that does not match"
    if parameter.type != "T":
        what += f" expected type of {wanted.name}."
    elif parameter.is_list:
        what = (
            f"Tensors in list passed to '{parameter.name}' of '{kind.name}' Op "
            f"have types [{wanted.name}, {found.name}] that don't all match."
        )
    else:
        what += f" type {wanted.name} of argument '{leader}'."
    return TypeError(teaching(what, _NO_PROMOTION))


def _check_allowed(kind: OpType, parameter: Parameter, found: DType) -> None:
    allowed = {"T": kind.allows, "index": dtypes.INDICES}.get(parameter.type)
    if allowed and found not in allowed:
        what = (
            f"Value passed to parameter '{parameter.name}' has DataType {found.name} not in list "
            f"of allowed values: {', '.join(dtype.name for dtype in allowed)}"
        )
        if len(allowed) == 1:
            what = (
                f"Input '{parameter.name}' of '{kind.name}' Op has type {found.name} "
                f"that does not match expected type of {allowed[0].name}."
            )
        raise TypeError(teaching(what, "Convert it with tf.cast first."))
