"""not-shared: the program asked for a variable that exists, and got a new one.

Only `tf.get_variable` finds a variable, and only under the very name that it was made with. So a
`tf.Variable` in a scope that reuses is new, an unnamed layer takes the next free name, and neither
finds a variable that was imported.
"""

import linecache
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any, NamedTuple

from minigraph.analysis.causes.finding import Finding, finding
from minigraph.analysis.recording import Recording
from minigraph.analysis.resources import is_a_source, target_of
from minigraph.engine.graph.graph import Graph
from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.graph.origin import Origin
from minigraph.engine.graph.structure import VariableRequest
from minigraph.engine.graph.traversal import ancestors
from minigraph.engine.ops.op_def import Role


class _Made(NamedTuple):
    """A variable, and how the program asked for it."""

    op: Operation
    request: VariableRequest
    trainable: bool

    @property
    def key(self) -> tuple[Any, ...]:
        """The name, dtype and shape. Variables with the same key may be duplicates."""
        return self.request.name, self.op.attrs["dtype"], self.op.attrs["shape"]


class _Uses(NamedTuple):
    """What the runs did with variables. Initializers and Savers are neither reads nor writes."""

    read: set[Operation]
    written: set[Operation]
    restored: set[Operation]


class _Duplicate(NamedTuple):
    new: Operation
    existing: Operation
    why: str
    advice: str


def not_shared(recording: Recording, first_steps: Mapping[Operation, int]) -> list[Finding]:
    by_line: dict[int, list[_Duplicate]] = defaultdict(list)
    for graph in recording.graphs:
        variables = list(graph.variables.items())
        made = [
            _Made(op, variable.request, variable.trainable)
            for op, variable in variables
            if op.number < recording.ops_after.get(graph, 0)
        ]
        own = [x for x in made if not x.op.is_imported]
        imported = [x for x in made if x.op.is_imported]
        if not imported and not any(x.request.reuses for x in own):
            continue
        uses = _uses(recording)
        for duplicate in [
            *_under_reuse(own, uses),
            *_unnamed_layers(graph, own),
            *_beside_imported(own, imported, uses),
        ]:
            by_line[duplicate.new.origin.line].append(duplicate)
    return [_describe(duplicates, first_steps) for duplicates in by_line.values()]


def _uses(recording: Recording) -> _Uses:
    updates = recording.updates()
    read = recording.ops_behind_results() | ancestors(updates)
    return _Uses(read, set(map(target_of, updates)), recording.restored())


def _under_reuse(variables: list[_Made], uses: _Uses) -> Iterator[_Duplicate]:
    """Find each variable that was made a second time, in a scope that was told to reuse."""
    model_ran = not uses.read.isdisjoint(x.op for x in variables)
    earlier: dict[Any, list[_Made]] = defaultdict(list)
    for new in variables:
        twins = earlier[new.request.scope.name, new.key]
        # Each copy of a model may have untrained state of its own, such as a step counter.
        for old in twins if new.request.reuses and new.trainable else ():
            same_line = new.op.origin.line == old.op.origin.line
            # Within one `with` block, a helper may well make several variables that are alike.
            is_second_pass = new.request.scope is not old.request.scope or not old.request.reuses
            is_spare = model_ran and new.op not in uses.read
            if (new.request.is_named or same_line) and is_second_pass and not is_spare:
                why = "The scope reuses, but only tf.get_variable shares variables."
                advice = (
                    "Make both with `tf.get_variable(name, initializer=first_value)`, and give "
                    "each different variable in the scope a name of its own."
                )
                yield _Duplicate(new.op, old.op, why, advice)
                break
        twins.append(new)


def _unnamed_layers(graph: Graph, variables: list[_Made]) -> Iterator[_Duplicate]:
    """Find each unnamed layer that one line made under AUTO_REUSE for two separate inputs."""
    layers: dict[str, list[_Made]] = defaultdict(list)
    for variable in variables:
        if variable.request.reuses and variable.trainable:
            layers[variable.request.scope.name].append(variable)
    alike: dict[Any, list[list[_Made]]] = defaultdict(list)
    for layer in layers.values():
        # If a later call reused the layer, then `reuse` worked as intended.
        if not any(graph.variables[x.op].was_reused for x in layer):
            alike[layer[0].op.origin.line, *(x.key for x in layer)].append(layer)
    for group in (x for x in alike.values() if len(x) > 1):
        before = {layer[0].op: _ops_before(graph, layer[0].request.scope) for layer in group}
        for old, new in combinations(before, 2):
            old_data, new_data = _data_in(before[old]), _data_in(before[new])
            if old not in before[new] and old_data - new_data and new_data - old_data:
                why = "The scope reuses, but a layer with no name takes the next free name."
                advice = (
                    "Give each layer a `name=` that is the same for all the inputs that should "
                    "share it, and different from the other layers' names."
                )
                yield _Duplicate(new, old, why, advice)


def _ops_before(graph: Graph, scope: Any) -> set[Operation]:
    """Return the ops that a layer's inputs depend on."""
    inside = {op for op in graph.get_operations() if op.name.startswith(scope.original_name_scope)}
    inputs = [x for op in inside if not op.is_training and not op.part for x in op.inputs]
    return ancestors(x for x in inputs if x.op not in inside)


def _data_in(ops: set[Operation]) -> set[Tensor]:
    """Return the tensors through which data enters these ops."""

    def is_data(tensor: Tensor) -> bool:
        role = tensor.op.kind.role
        if role is Role.CONSTANT:
            return tensor.dtype.is_floating and tensor.spec.shape != ()
        return role is Role.PLACEHOLDER or (is_a_source(tensor.op) and role is not Role.RANDOM)

    tensors = [x for op in ops for x in op.inputs]
    tensors += [op.outputs[0] for op in ops if len(op.outputs) == 1]
    return set(filter(is_data, tensors))


def _beside_imported(own: list[_Made], imported: list[_Made], uses: _Uses) -> Iterator[_Duplicate]:
    """Find each variable that is used in place of a restored one with the same name."""
    restored = {x.key: x.op for x in reversed(imported) if x.op in uses.restored}
    # A program that does use the imported model may add layers of its own, and train them.
    is_ignored = uses.read.isdisjoint(x.op for x in imported)
    unrestored = uses.read - uses.restored
    for new in own:
        is_used_instead = new.key in restored and new.op in unrestored
        is_only_read = new.request.is_named and new.op not in uses.written
        if is_used_instead and (is_ignored or is_only_read):
            old = restored[new.key]
            why = "Only the imported one got the value from the checkpoint."
            advice = (
                "Use the imported variable, which is in `tf.global_variables()` under the name "
                f"'{old.name}:0', and do not run its initializer after the restore. Or build "
                "the model without importing it, and restore it with a new `tf.train.Saver()`."
            )
            yield _Duplicate(new.op, old, why, advice)


def _describe(duplicates: list[_Duplicate], first_steps: Mapping[Operation, int]) -> Finding:
    new, existing, why, advice = duplicates[0]
    copies = list(dict.fromkeys(x.new for x in duplicates))
    what = f"'{new.name}' is a new variable, separate from '{existing.name}'. {why}"
    if len(copies) > 1:
        what += f" The same is true of {len(copies) - 1} more from this line."
    calls = [source for op in (new, existing) for source in _calling_line(op)]
    step = first_steps.get(new)
    return finding("not-shared", what, advice, [new, existing], step, *calls, evidence=copies)


def _calling_line(op: Operation) -> list[Origin]:
    """Return the line that called the function in which the op was built, if there is one."""
    origins = []
    for code, instruction in op.origin.callers[:1]:
        line = next(x for start, end, x in code.co_lines() if start <= instruction < end) or 0
        text = linecache.getline(code.co_filename, line).strip()
        origins.append(Origin(code.co_filename, line, text))
    return origins
