"""Optimizers that remember earlier gradients in variables of their own, called slots."""

from typing import Any

from minigraph.engine.graph.indexed_slices import IndexedSlices
from minigraph.engine.graph.nodes import Tensor
from minigraph.engine.ops import optimizers as ops
from minigraph.engine.values import nest
from minigraph.engine.values.errors import teaching
from minigraph.engine.values.literals import literal
from minigraph.tf._array.casting import cast
from minigraph.tf._array.filling import filled
from minigraph.tf._array.shapes import size
from minigraph.tf._core.building import build_op, refuse
from minigraph.tf._core.control_edges import control_dependencies
from minigraph.tf._core.sources import convert_to_tensor
from minigraph.tf._indexing.gather_and_scatter import gather
from minigraph.tf._indexing.segments import unique, unsorted_segment_sum
from minigraph.tf._math.unary import rsqrt, sqrt, square
from minigraph.tf._state.variables import ResourceVariable, Variable
from minigraph.tf.train._optimizer import Optimizer


def companion(variable: Any, name: str, start: Any) -> Variable:
    """Make a non-trainable variable `<variable's name>/<name>`, with the initial value `start`.

    It is a resource variable if `variable` is one. If `start` is a number, it fills `variable`'s
    shape.
    """

    def first_value() -> Tensor:
        return filled(variable.shape, literal(start, variable.dtype.base_dtype), None, "zeros")

    with variable.graph.as_default(), variable.graph.name_scope(None):
        return Variable(
            first_value if isinstance(start, int | float) else start,
            trainable=False,
            name=f"{variable.op.name}/{name}",
            use_resource=isinstance(variable, ResourceVariable),
        )


class _SlotOptimizer(Optimizer):
    def __init__(
        self,
        update: ops.Update,
        learning_rate: Any,
        settings: list[Any],
        name: str,
        **slot_starts: float,
    ) -> None:
        super().__init__(False, name)
        self._learning_rate = learning_rate
        self._kinds, self._settings, self._slot_starts = update, settings, slot_starts
        self._attrs: dict[str, Any] = {}
        self._powers: list[Variable] = []  # Adam's: each beta to the power of the step's number

    def _rate(self) -> Tensor:
        """The learning rate. The other settings are converted here too, once for all variables."""
        self._converted = [convert_to_tensor(x() if callable(x) else x) for x in self._settings]
        return super()._rate()

    def _make_slots(self, variables: list[Variable]) -> None:
        for variable in variables:
            for name, start in self._slot_starts.items():
                slots = self._slots.setdefault(name, {})
                if variable not in slots:
                    slots[variable] = companion(variable, self._name, start)

    def _apply(self, grad: Any, variable: Variable, rate: Tensor) -> list[Any]:
        slots = [self._slots[name][variable] for name in self._slot_starts]
        is_resource = isinstance(variable, ResourceVariable)
        if isinstance(grad, IndexedSlices):
            # Only the rows that were gathered move, and only their slots change.
            kind = self._kinds.sparse_for_resources if is_resource else self._kinds.sparse_for_refs
            rows, places = unique(grad.indices)
            gradient = [unsorted_segment_sum(grad.values, places, size(rows)), rows]
        else:
            kind = self._kinds.for_resources if is_resource else self._kinds.for_refs
            gradient = [convert_to_tensor(grad, variable.dtype)]
        settings = [cast(x, variable.dtype) for x in (*self._converted, *self._powers)]
        storage = [x._storage for x in (variable, *slots)]
        return [build_op(kind, *storage, *gradient, rate, *settings, **self._attrs)]


class MomentumOptimizer(_SlotOptimizer):
    def __init__(
        self,
        learning_rate: Any,
        momentum: Any,
        use_locking: bool = False,
        name: str = "Momentum",
        use_nesterov: bool = False,
    ) -> None:
        super().__init__(ops.MOMENTUM, learning_rate, [momentum], name, momentum=0)
        self._attrs = {"use_nesterov": use_nesterov}


class AdagradOptimizer(_SlotOptimizer):
    def __init__(
        self,
        learning_rate: Any,
        initial_accumulator_value: float = 0.1,
        use_locking: bool = False,
        name: str = "Adagrad",
    ) -> None:
        if initial_accumulator_value <= 0:
            what = f"initial_accumulator_value must be positive: {initial_accumulator_value}"
            raise ValueError(teaching(what, "Each step is divided by its square root."))
        super().__init__(
            ops.ADAGRAD, learning_rate, [], name, accumulator=initial_accumulator_value
        )


class AdadeltaOptimizer(_SlotOptimizer):
    def __init__(
        self,
        learning_rate: Any = 0.001,
        rho: Any = 0.95,
        epsilon: Any = 1e-8,
        use_locking: bool = False,
        name: str = "Adadelta",
    ) -> None:
        super().__init__(ops.ADADELTA, learning_rate, [rho, epsilon], name, accum=0, accum_update=0)


class RMSPropOptimizer(_SlotOptimizer):
    def __init__(
        self,
        learning_rate: Any,
        decay: Any = 0.9,
        momentum: Any = 0.0,
        epsilon: Any = 1e-10,
        use_locking: bool = False,
        centered: bool = False,
        name: str = "RMSProp",
    ) -> None:
        refuse("RMSPropOptimizer", centered=centered)
        super().__init__(
            ops.RMS_PROP, learning_rate, [decay, momentum, epsilon], name, rms=1, momentum=0
        )


class AdamOptimizer(_SlotOptimizer):
    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta1: Any = 0.9,
        beta2: Any = 0.999,
        epsilon: Any = 1e-8,
        use_locking: bool = False,
        name: str = "Adam",
    ) -> None:
        super().__init__(ops.ADAM, learning_rate, [beta1, beta2, epsilon], name, m=0, v=0)
        self._betas = beta1, beta2

    def _make_slots(self, variables: list[Variable]) -> None:
        if not self._powers or self._powers[0].graph is not variables[0].graph:
            is_resource = isinstance(variables[0], ResourceVariable)
            self._powers = [
                Variable(
                    beta, trainable=False, name=f"beta{number}_power", use_resource=is_resource
                )
                for number, beta in enumerate(self._betas, start=1)
            ]
        super()._make_slots(variables)

    def _apply(self, grad: Any, variable: Variable, rate: Tensor) -> list[Any]:
        """Update every row, even one that a sparse gradient leaves out."""
        return super()._apply(convert_to_tensor(grad, variable.dtype), variable, rate)

    def _finish(self, writes: list[Any]) -> list[Any]:
        with control_dependencies(nest.flatten(writes)):
            pairs = zip(self._powers, self._converted, strict=False)
            return [
                *writes,
                *[power.assign(power * cast(beta, power.dtype)) for power, beta in pairs],
            ]

    def _own_variables(self) -> list[Variable]:
        return self._powers + super()._own_variables()
