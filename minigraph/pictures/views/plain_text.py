"""Outlines, traces and memory as text, for terminals, screen readers and notebook tests."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from minigraph.pictures.view_models.outline import Outline
from minigraph.pictures.view_models.source import SourceTrace
from minigraph.pictures.view_models.trace import Holder, Memory, Trace
from minigraph.pictures.view_models.words import counted

MAX_LINES = 24
_EDGE_MARKS = {"data": "", "reference": "ref ", "control": "after "}


def outline_text(outline: Outline) -> str:
    labels = {node.name: node.label.partition(" = ")[0] for node in outline.nodes}
    sources = defaultdict(list)
    for edge in outline.edges:
        sources[edge.head].append(_EDGE_MARKS[edge.kind] + labels[edge.tail])
    lines = []
    for node in outline.nodes:
        line = node.label if node.role == "op" else f"{node.label} ({node.role})"
        if sources[node.name]:
            line += f"  <-  {', '.join(sources[node.name])}"
        lines.append(line if node.needed else f"{line}  (not needed)")
    heading = f"Graph of {counted(len(lines), 'node')}. {outline.note}"
    return "\n".join([heading.strip(), *_listing(lines)])


def trace_text(trace: Trace, step: int) -> str:
    """List the runs, counting repeats, and give the sentence of one step."""
    lines = []
    for line, alike in groupby(f"{run.call} {run.ending}".strip() for run in trace.runs):
        times = len(list(alike))
        lines.append(line if times == 1 else f"{line} ({times} times)")
    size = f"{counted(len(trace.runs), 'run')}, {counted(len(trace.steps) - 1, 'step')}"
    if isinstance(trace, SourceTrace):
        size, lines = counted(len(trace.steps) - 1, "step"), []
    heading = f"Recording of {size}. {trace.note}"
    return "\n".join(
        [heading.strip(), *_listing(lines), f"Step {step}: {trace.steps[step].sentence}"]
    )


def _listing(lines: Sequence[str]) -> list[str]:
    if len(lines) > MAX_LINES:
        left_out = len(lines) - MAX_LINES + 1
        lines = [*lines[: MAX_LINES - 2], f"… {left_out} more …", lines[-1]]
    return [f"  {line}" for line in lines]


def memory_text(memory: Memory) -> str:
    """Write a line for each holder. A buffer's contents are given where it first appears."""
    numbers: dict[int, int] = {}

    def target(holder: Holder) -> str:
        if holder.buffer is None:
            return holder.part
        is_new = holder.buffer not in numbers
        name = f"buffer {numbers.setdefault(holder.buffer, len(numbers) + 1)}"
        contents = memory.buffers[holder.buffer]
        rows = "; ".join(" ".join(row) for row in contents.cells)
        holds = f" holding [{rows}] {contents.caption}".rstrip() if is_new else ""
        return f"-> {holder.part} of {name}{holds}" if holder.part else f"-> {name}{holds}"

    width = max(len(holder.label) for shelf in memory.shelves for holder in shelf.holders)
    lines = []
    for shelf in memory.shelves:
        lines += [f"{holder.label:{width}} {target(holder)}" for holder in shelf.holders]
        lines += [f"and {shelf.more} more {shelf.title}"] if shelf.more else []
    return "\n".join(lines)
