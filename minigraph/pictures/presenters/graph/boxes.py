"""The boxes around ops: one for each loop, each branch and each name scope."""

from collections import defaultdict
from collections.abc import Container, Iterable

from minigraph.engine.graph.nodes import Operation
from minigraph.engine.graph.structure import Branch, Context, outward
from minigraph.engine.ops.op_def import Role
from minigraph.pictures.view_models.outline import Box

MAX_NESTING = 24  # deeper boxes take too long to collapse and to lay out
TRAINING = Box("(training)", "training", is_name_scope=True, is_aside=True)


def boxes_around(
    op: Operation, contexts: dict[str, Context], ops: Container[str], aside: bool = False
) -> list[Box]:
    """Return the boxes around an op, outermost first.

    A name scope with the same name as an op holds that op's helper ops, and gets no box. The list
    stops just past `MAX_NESTING`, so that the caller can tell that there are more. With `aside`,
    the ops that an optimizer built go in the box `TRAINING`.
    """
    boxes = [TRAINING] if aside and op.is_training else []
    if boxes and op.kind.role is Role.VARIABLE:  # an optimizer's variable: ignore its scopes
        return boxes
    name = op.name
    if op.context and not name.startswith(f"{op.context.name}/"):
        name = f"{op.context.name}/"
    sides = {c.name: c.side for c in outward(op.context) if isinstance(c, Branch)}

    def enter(key: str, label: str, is_name_scope: bool = False, loop: str = "") -> None:
        outer = boxes[-1].name if boxes else None
        boxes.append(Box(f"{outer}/{key}" if outer else key, label, outer, is_name_scope, loop))

    scope, unboxed = "", ""
    for part in name.split("/")[:-1]:
        if len(boxes) > MAX_NESTING:
            break
        scope, unboxed = f"{scope}/{part}".lstrip("/"), f"{unboxed}/{part}".lstrip("/")
        if isinstance(contexts.get(scope), Branch):
            enter(unboxed, f"{part} (branches)")
        elif scope in contexts:
            enter(unboxed, f"{part} (loop)", loop=scope)
        elif scope in ops:
            continue
        else:
            enter(unboxed, unboxed, is_name_scope=True)
        unboxed = ""
        if scope in sides:
            enter(f"({sides[scope]})", "if true" if sides[scope] else "if false")
    return boxes


def scopes_of_one_call(
    shown: Iterable[Operation], contexts: dict[str, Context], ops: Container[str], aside: bool
) -> dict[str, list[Operation]]:
    """Return the name scopes that one call filled, such as `tf.gradients`, with their ops."""
    members: dict[str, list[Operation]] = defaultdict(list)
    for op in shown:
        for box in boxes_around(op, contexts, ops, aside):
            if box.is_name_scope:
                members[box.name].append(op)
    return {
        scope: inside
        for scope, inside in members.items()
        if scope == TRAINING.name
        or (len({op.origin for op in inside}) == 1 and len({op.kind for op in inside}) > 2)
    }
