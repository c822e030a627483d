"""The base class of optimizers, and gradient descent.

An optimizer builds the gradients, and then the writes that update each variable. The updates of
different variables can run in any order. A "slot" is an extra variable that an optimizer keeps for
a trained variable, such as its momentum.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from minigraph.engine.graph.graph import Graph, get_default_graph
from minigraph.engine.graph.indexed_slices import IndexedSlices
from minigraph.engine.graph.mistakes import refuse_write
from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.values import nest
from minigraph.engine.values.errors import teaching
from minigraph.tf._array.casting import cast
from minigraph.tf._autodiff.backprop import gradients
from minigraph.tf._core import control_edges
from minigraph.tf._core.building import name_scope, refuse
from minigraph.tf._core.control_edges import control_dependencies, group
from minigraph.tf._core.graphs import GraphKeys, add_to_collection
from minigraph.tf._core.sources import convert_to_tensor
from minigraph.tf._state.collections import trainable_variables
from minigraph.tf._state.variables import Variable

# A subclass written for TensorFlow overrides these methods, which minigraph never calls.
_TENSORFLOW_HOOKS = (
    "_prepare", "_create_slots", "_apply_dense", "_apply_sparse",
    "_resource_apply_dense", "_resource_apply_sparse",
)  # fmt: skip


class Optimizer:
    """The steps that all optimizers share. A subclass defines how one variable is updated."""

    # Which gradients wait for each other: none, those of one op's inputs, or all.
    GATE_NONE, GATE_OP, GATE_GRAPH = range(3)

    _learning_rate: Any

    def __init__(self, use_locking: bool, name: str) -> None:
        self._name = name
        self._slots: dict[str, dict[Variable, Variable]] = {}

    def get_name(self) -> str:
        return self._name

    def minimize(
        self,
        loss: Any,
        global_step: Any = None,
        var_list: Any = None,
        gate_gradients: int = GATE_OP,
        aggregation_method: Any = None,
        colocate_gradients_with_ops: bool = False,
        name: str | None = None,
        grad_loss: Any = None,
    ) -> Operation:
        pairs = self.compute_gradients(loss, var_list, gate_gradients, grad_loss=grad_loss)
        return self.apply_gradients(pairs, global_step, name)

    def compute_gradients(
        self,
        loss: Any,
        var_list: Any = None,
        gate_gradients: int = GATE_OP,
        aggregation_method: Any = None,
        colocate_gradients_with_ops: bool = False,
        grad_loss: Any = None,
    ) -> list[tuple[Any, Variable]]:
        """Each variable with its gradient, which is None if the loss does not depend on it."""
        loss = loss() if callable(loss) else loss
        _require_floats(loss)
        with loss.graph.as_default():
            variables = trainable_variables() if var_list is None else nest.flatten(var_list)
        if not variables:
            advice = "Only a trainable tf.Variable can be trained: no constant, and no placeholder."
            raise ValueError(teaching("No variables to optimize.", advice))
        if gate_gradients not in (self.GATE_NONE, self.GATE_OP, self.GATE_GRAPH):
            what = f"gate_gradients must be one of the GATE_ constants. Not {gate_gradients}"
            raise ValueError(teaching(what, "They are GATE_NONE, GATE_OP and GATE_GRAPH."))
        gated = gate_gradients == self.GATE_OP
        with _training(loss.graph):
            grads = gradients(loss, variables, grad_loss, gate_gradients=gated)
            if gate_gradients == self.GATE_GRAPH:
                grads = control_edges.tuple(grads)
        return list(zip(grads, variables, strict=True))

    def apply_gradients(
        self, grads_and_vars: Iterable[Any], global_step: Any = None, name: str | None = None
    ) -> Operation:
        refuse("Optimizer", **{hook: hasattr(self, hook) for hook in _TENSORFLOW_HOOKS})
        pairs = _usable(list(grads_and_vars))
        if isinstance(global_step, list | tuple):
            what = f"Failed to convert object of type {type(global_step)} to Tensor."
            advice = "The second argument is global_step. For variables, write var_list=[...]."
            raise TypeError(teaching(what, advice))
        variables = [variable for _, variable in pairs]
        with variables[0].graph.as_default(), _training(variables[0].graph):
            self._make_slots(variables)
            with name_scope(name, self._name) as scope:
                rate = self._rate()
                writes = self._finish([self._update(*pair, rate) for pair in pairs])
                if global_step is None:
                    step = group(writes, name=scope)
                else:
                    with control_dependencies([group(writes, name="update")]):
                        step = global_step.assign_add(1, name=scope, read_value=False)
            add_to_collection(GraphKeys.TRAIN_OP, step)
            return step

    def _rate(self) -> Tensor:
        given = self._learning_rate
        return convert_to_tensor(given() if callable(given) else given, name="learning_rate")

    def _update(self, grad: Any, variable: Variable, rate: Tensor) -> list[Any]:
        with name_scope(f"update_{variable.op.name}"):
            writes = self._apply(grad, variable, cast(rate, variable.dtype))
            if variable.constraint is None:
                return writes
            if isinstance(grad, IndexedSlices):
                what = "Cannot use a constraint function on a sparse variable."
                raise RuntimeError(teaching(what, "The gradient of a gather is sparse."))
            with control_dependencies(writes):
                return [variable.assign(variable.constraint(variable))]

    def _apply(self, grad: Any, variable: Variable, rate: Tensor) -> list[Any]:
        """Build the writes that update one variable and its slots."""
        raise NotImplementedError

    def _make_slots(self, variables: list[Variable]) -> None:
        """Make the variables in which the optimizer remembers earlier steps."""

    def _finish(self, writes: list[Any]) -> list[Any]:
        """The ops that a training step waits for, given the writes to the trained variables."""
        return writes

    def get_slot(self, var: Variable, name: str) -> Variable | None:
        return self._slots.get(name, {}).get(var)

    def get_slot_names(self) -> list[str]:
        return sorted(self._slots)

    def variables(self) -> list[Variable]:
        """The optimizer's own variables in the default graph, sorted by name."""
        here = [x for x in self._own_variables() if x.graph is get_default_graph()]
        return sorted(here, key=lambda variable: variable.name)

    def _own_variables(self) -> list[Variable]:
        return [slot for named in self._slots.values() for slot in named.values()]


class GradientDescentOptimizer(Optimizer):
    def __init__(
        self, learning_rate: Any, use_locking: bool = False, name: str = "GradientDescent"
    ) -> None:
        super().__init__(use_locking, name)
        self._learning_rate = learning_rate

    def _apply(self, grad: Any, variable: Variable, rate: Tensor) -> list[Any]:
        if isinstance(grad, IndexedSlices):
            return [variable.scatter_sub(IndexedSlices(grad.values * rate, grad.indices)).op]
        return [variable._write("ApplyGradientDescent", rate, grad, name=None).op]


@contextmanager
def _training(graph: Graph) -> Iterator[None]:
    """Mark the ops built in the `with` block as training ops."""
    before = graph.version
    yield
    for op in graph.built_since(before):
        op.is_training = True


def _require_floats(tensor: Any) -> None:
    if not hasattr(tensor, "graph") or not hasattr(tensor, "dtype"):
        what = f"'{type(tensor).__name__}' object has no attribute 'dtype'"
        raise AttributeError(teaching(what, "The loss is a tensor, not the result of running it."))
    if not tensor.dtype.is_floating:
        what = f"Invalid type {tensor.dtype.base_dtype!r} for {tensor.name}, expected: a float."
        raise ValueError(teaching(what, "An integer has no gradient. Write 3.0 for 3."))


def _usable(pairs: list[Any]) -> list[tuple[Any, Variable]]:
    """The pairs whose variable has a gradient."""
    if not pairs:
        advice = "The list is empty. A zip that was already looped over is empty too."
        raise ValueError(teaching("No variables provided.", advice))
    usable = [(grad, variable) for grad, variable in pairs if grad is not None]
    if not usable:
        what = (
            "No gradients provided for any variable, check your graph for ops that do not "
            f"support gradients, between variables {[variable for _, variable in pairs]} and loss."
        )
        advice = "An argmax, a comparison, rounding, an assignment or an integer cuts the path."
        raise ValueError(teaching(what, advice))
    for _, variable in usable:
        if not isinstance(variable, Variable):
            advice = "Each pair is (gradient, tf.Variable)."
            if isinstance(variable, Tensor):
                advice = f"{refuse_write(variable)} {advice}"
            raise NotImplementedError(teaching(f"Trying to update a Tensor {variable!r}", advice))
    return usable
