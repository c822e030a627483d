"""The steps of a watched NumPy, PyTorch or JAX program: its source, its memory and a sentence."""

import ast
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from minigraph.analysis.live.arrays import NoBuffer
from minigraph.analysis.source_map import clip
from minigraph.pictures.presenters.memory.panel import MemoryPanel, Touch
from minigraph.pictures.view_models.source import ListedLine, SourceTrace
from minigraph.pictures.view_models.trace import Holder, Memory, Run, Shelf, Step
from minigraph.pictures.view_models.words import clip_start
from minigraph.watching.findings import step_of
from minigraph.watching.snapshots import MAX_STEPS, TIMES_SHOWN, Row, Sample, Snapshot
from minigraph.watching.statements import Statement, names_in, prefixes
from minigraph.watching.watcher import Watcher

MAX_ROWS = 8  # on each of the two shelves
MAX_BUFFERS = 6  # on the two together
LONGEST_LABEL = 28
LONGEST_SUBJECT = 48
MAX_NAMED = 3  # in one sentence


class _View:
    """A buffer that the panel can read at any step. `sample` is replaced as the steps go by."""

    def __init__(self, sample: Sample) -> None:
        self.sample, self.shape = sample, sample.shape

    def take(self, places: list[int], /) -> list[object]:
        return self.sample.take(places)


def trace_of_statements(watcher: Watcher) -> SourceTrace:
    snapshots = watcher.snapshots.steps
    openings = [step for x in watcher.mistakes if (step := step_of(x, watcher))]
    involved = {
        name
        for mistake in watcher.mistakes
        for statement in mistake.statements
        for path in statement.paths
        for name in names_in(path)
    }
    for rows, written in (snapshots[step - 1][1:3] for step in openings):
        involved |= {row.name for row in rows if row.buffer in written}

    panel, views = MemoryPanel(expects_long_floats=True), dict[int, _View]()
    steps, before = [Step(0, "Nothing has run yet.", Memory())], list[Row]()
    for snapshot in snapshots:
        touches = list(_touches(snapshot, views))
        memory = panel.finish_step(_shelves(snapshot, involved, panel, views), touches)
        steps.append(_step(snapshot, before, memory))
        before = snapshot.rows
    shared_writes = (n for n, x in enumerate(snapshots, 1) if _is_shared_write(x))
    opening = openings[0] if openings else next(shared_writes, len(snapshots))
    note = ""
    if watcher.snapshots.is_partial:
        note = f"Each line is shown the first {TIMES_SHOWN} times, up to {MAX_STEPS} steps in all."
    runs, listing = (Run("", "", 0),), tuple(_listing(snapshots))
    return SourceTrace((), runs, tuple(steps), opening, note, listing)


def _is_shared_write(snapshot: Snapshot) -> bool:
    holders = Counter(row.buffer for row in snapshot.rows)
    return not snapshot.skipped and any(holders[buffer] > 1 for buffer in snapshot.written)


def _listing(snapshots: list[Snapshot]) -> Iterator[ListedLine]:
    """List each file from the first statement that ran in it to the last."""
    statements = [snapshot.statement for snapshot in snapshots]
    for source in dict.fromkeys(x.source for x in statements):
        own = [x for x in statements if x.source is source]
        first = min(getattr(source.function_of(x.node), "lineno", x.line) for x in own)
        ran = {x.line for x in own}
        for number in range(first, max(x.last_line for x in own) + 1):
            key = f"{source.number}:{number}" if number in ran else ""
            yield ListedLine(key, number, source.lines[number - 1].expandtabs(4))


def _touches(snapshot: Snapshot, views: dict[int, _View]) -> Iterator[Touch]:
    """Move each view on to this step, and yield what has changed in it."""
    for sample in {row.target for row in snapshot.rows if isinstance(row.target, Sample)}:
        view = views.setdefault(sample.number, _View(sample))
        if sample.number in snapshot.written:
            places = sample.differences(view.sample)
            yield Touch(sample.number, "replace" if snapshot.skipped else "write", places)
        view.sample = sample


def _shelves(
    snapshot: Snapshot, involved: set[str], panel: MemoryPanel, views: dict[int, _View]
) -> Iterator[Shelf]:
    holders = Counter(row.buffer for row in snapshot.rows if row.buffer is not None)

    def holder(row: Row) -> Holder:
        label = clip_start(row.path, LONGEST_LABEL)
        if isinstance(row.target, NoBuffer):
            return Holder(row.path, label, None, row.target.reason)
        number = row.target.number
        return panel.holder(row.path, label, number, views[number], row.places)

    def priority(row: Row) -> tuple[bool, bool, int]:
        """Shared buffers come first, with their holders together."""
        if row.buffer is not None and holders[row.buffer] > 1:
            return False, row.buffer not in snapshot.written, row.buffer
        return True, row.buffer not in snapshot.written, 0

    rows = sorted(snapshot.rows, key=lambda row: row.name not in involved)
    for is_involved, group in groupby(rows, lambda row: row.name in involved):
        title = "in the finding" if is_involved else "other names" if involved else "names"
        own = sorted({row.path: row for row in group}.values(), key=priority)
        room = MAX_BUFFERS // 2 if involved else MAX_BUFFERS
        buffers = list(dict.fromkeys(row.buffer for row in own))[:room]
        shown = [row for row in own if row.buffer in buffers][:MAX_ROWS]
        yield Shelf(title, "variable", title, tuple(map(holder, shown)), len(own) - len(shown))


def _step(snapshot: Snapshot, before: list[Row], memory: Memory) -> Step:
    statement = snapshot.statement
    subject = _subject(statement)
    if snapshot.skipped:
        subject, sentence = "", f"Some repeated lines are not shown. Line {statement.line} is next."
    else:
        sentence = f"{subject} {_action(snapshot, before)}."
    key, changes = f"{statement.source.number}:{statement.line}", bool(snapshot.written)
    line = statement.line, statement.text
    return Step(0, sentence, memory, key, subject, *line, changes_state=changes)


def _subject(statement: Statement) -> str:
    return clip(ast.unparse(statement.node).partition("\n")[0].removesuffix(":"), LONGEST_SUBJECT)


def _action(snapshot: Snapshot, before: list[Row]) -> str:
    if snapshot.error:
        return f"raises {snapshot.error}"
    paths: dict[int, list[str]] = {}
    for row in snapshot.rows:
        if row.buffer is not None:
            paths.setdefault(row.buffer, []).append(row.path)
    if snapshot.written:
        most, *others = sorted((paths[x] for x in sorted(snapshot.written)), key=len, reverse=True)
        buffer = f"that {_listed(most)} share" if len(most) > 1 else f"of {most[0]}"
        more = f", and into {len(others)} more" if others else ""
        return f"writes into the buffer {buffer}{more}"
    old = {(row.path, row.buffer) for row in before}
    statement = snapshot.statement
    targets = [target for target, _ in statement.bindings] + statement.written
    targets += [x.func for x in statement.calls if isinstance(x.func, ast.Attribute)]
    bound = {getattr(path, "id", "") for target in targets for path in prefixes(target)}
    new = [x for x in snapshot.rows if x.name in bound and (x.path, x.buffer) not in old]
    for row in new:
        if row.buffer is not None and (rest := [x for x in paths[row.buffer] if x != row.path]):
            return f"copies nothing: {row.path} shares a buffer with {_listed(rest)}"
    if own := [row.path for row in new if row.buffer is not None]:
        return f"gives {_listed(own)} {'a new buffer' if len(own) == 1 else 'new buffers'}"
    return "writes into none of these buffers"


def _listed(paths: list[str]) -> str:
    if len(paths) > MAX_NAMED:
        paths = [*paths[: MAX_NAMED - 1], f"{len(paths) - MAX_NAMED + 1} more"]
    return " and ".join(filter(None, [", ".join(paths[:-1]), paths[-1]]))
