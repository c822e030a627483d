"""Turning a watcher's mistakes into findings and repairs."""

import ast

from minigraph.analysis.causes.finding import KINDS, Finding
from minigraph.analysis.explain import Explanation
from minigraph.analysis.repairs.editor import CannotEdit, Editor
from minigraph.analysis.repairs.repair import Repair
from minigraph.watching.rule import Edit, Mistake
from minigraph.watching.watcher import Watcher

LESSON = KINDS["lost-write"][1]


def explanation_of(watcher: Watcher) -> Explanation:
    findings = []
    for mistake in watcher.mistakes:
        lines = tuple(sorted({(x.line, x.text) for x in mistake.statements}))
        words = mistake.kind, mistake.what, mistake.advice
        findings.append(Finding(*words, (), lines, step_of(mistake, watcher), LESSON, (), mistake))
    return Explanation(findings, watcher.notes, [], 0)


def step_of(mistake: Mistake, watcher: Watcher) -> int | None:
    """Return the step that shows the mistake best. Step 0 comes before the first snapshot."""
    steps = [
        (number, step)
        for number, step in enumerate(watcher.snapshots.steps, 1)
        if step.statement is mistake.statements[0] and not step.skipped
    ]
    if mistake.kind == "shared-buffer":  # the first write that is seen through most holders
        holders = {n: sum(row.buffer in step.written for row in step.rows) for n, step in steps}
        return max(holders, key=holders.__getitem__, default=None)
    is_the_second_time = mistake.kind in ("gradients-pile-up", "traced-once", "key-reused")
    return steps[: 2 if is_the_second_time else 1][-1][0] if steps else None


def repair_of(mistakes: list[Mistake], file: str) -> Repair | None:
    """Return one untried repair that makes the edits of all these mistakes, if each has one."""
    edits: dict[str, Edit] = {}
    for mistake in mistakes:
        if not mistake.edit or mistake.edit.source.file != file:
            return None
        edits[mistake.edit.change] = mistake.edit
    first = next(iter(edits.values()))
    editor = Editor(first.source.text, first.source.module)
    try:
        for edit in edits.values():
            edit.make(editor)
        text = editor.result()
    except CannotEdit:
        return None
    if ast.dump(ast.parse(text)) == ast.dump(first.source.module):
        return None
    return Repair(first.purpose, ", and ".join(edits), (file,), ((first.source.text, text),))
