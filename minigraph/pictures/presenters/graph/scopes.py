"""Decides which boxes are closed into one node, and what a click on each would show."""

from collections import Counter, defaultdict, deque
from collections.abc import Collection
from dataclasses import replace

from minigraph.pictures.presenters.graph.boxes import TRAINING
from minigraph.pictures.presenters.graph.shrinking import enclosing, tidied
from minigraph.pictures.view_models.outline import Box, Edge, Outline, OutlineNode, Toggled

COLLAPSE_ABOVE = 40  # nodes
# A page has no Graphviz, so each view that a click can give is laid out in advance.
MAX_TOGGLED_VIEWS = 30
MAX_TOGGLED_NODES = 900  # in all of them together


class Scopes:
    def __init__(self, outline: Outline, always: Collection[str], expand: Collection[str]) -> None:
        """The boxes in `always` start closed even in a small graph, unless they are in `expand`."""
        self._outline, self._around = outline, enclosing(outline)
        sizes = Counter(name for node in outline.nodes for name in self._around[node.box])
        self._boxes = {box.name: box for box in outline.boxes if sizes[box.name] > 1}
        kept_open = {name for scope in expand for name in self._around[self._box_named(scope)]}
        closable = self._boxes.keys() - kept_open
        self._closed = self._until_small(closable & set(always), closable)
        self._is_big = not self._closed <= set(always)

    def at_first(self) -> Outline:
        note = "The graph is big, so its scopes are collapsed." if self._is_big else ""
        return replace(self._close(self._closed), note=note)

    def toggled(self) -> tuple[Toggled, ...]:
        """Return the view after a click on each scope, outer scopes first, up to the limits."""
        first = self._close(self._closed)
        scopes = [node.scope for node in first.nodes if node.scope]
        scopes += [box.name for box in first.boxes if box.is_name_scope and box.name in self._boxes]
        to_do = deque[tuple[str, str | None, set[str]]]((x, None, self._closed) for x in scopes)
        views, room = list[Toggled](), MAX_TOGGLED_NODES
        while to_do and len(views) < MAX_TOGGLED_VIEWS and room > 0:
            scope, within, closed = to_do.popleft()
            inner = {name for name in self._boxes if scope in self._around[name][:-1]}
            closed = self._until_small(closed ^ {scope}, inner)
            outline = self._close(closed)
            views.append(Toggled(scope, within, outline))
            room -= len(outline.nodes)
            to_do += [(node.scope, scope, closed) for node in outline.nodes if node.scope in inner]
        return tuple(views)

    def _box_named(self, scope: str) -> str:
        for name in (scope, f"{TRAINING.name}/{scope}", f"({scope})"):
            if name in self._around:
                return name
        scopes = ", ".join(box.name for box in self._outline.boxes if not box.outer) or "none"
        raise ValueError(f"There is no scope {scope!r} to expand. The outermost: {scopes}.")

    def _until_small(self, closed: set[str], closable: set[str]) -> set[str]:
        """Close more boxes, innermost first, until few enough nodes are left."""
        for depth in sorted({len(self._around[name]) for name in closable}, reverse=True):
            if len(self._groups(closed)) <= COLLAPSE_ABOVE:
                break
            closed = closed | {name for name in closable if len(self._around[name]) == depth}
        return closed

    def _groups(self, closed: set[str]) -> dict[Box | OutlineNode, list[OutlineNode]]:
        groups: dict[Box | OutlineNode, list[OutlineNode]] = defaultdict(list)
        for node in self._outline.nodes:
            boxes = (self._boxes[name] for name in self._around[node.box] if name in closed)
            groups[next(boxes, node)].append(node)
        return groups

    def _close(self, closed: set[str]) -> Outline:
        nodes, home = [], {}
        for group, members in self._groups(closed).items():
            nodes.append(group if isinstance(group, OutlineNode) else _scope_node(group, members))
            if isinstance(group, OutlineNode) or not group.is_aside:
                home.update({member.name: nodes[-1].name for member in members})
        edges: dict[tuple[str, str, str], Edge] = {}
        for edge in self._outline.edges:
            tail, head = home.get(edge.tail), home.get(edge.head)
            if tail and head and tail != head:
                edges.setdefault((tail, head, edge.kind), replace(edge, tail=tail, head=head))
        return tidied(Outline(tuple(nodes), tuple(edges.values()), self._outline.boxes))


def _scope_node(box: Box, members: list[OutlineNode]) -> OutlineNode:
    ops = tuple(op for member in members for op in member.ops)
    needed = any(member.needed for member in members)
    detail = f"{len(members)} nodes"
    return OutlineNode(ops, box.label, detail, "scope", box.name, box.outer, needed, scope=box.name)
