"""A finding: what happened, where, and how to mend it."""

import textwrap
from dataclasses import dataclass

from minigraph.graph.nodes import Operation
from minigraph.graph.origin import Origin

# For each kind, its headline and the lesson that teaches it.
KINDS = {
    "shared-buffer": ("A kept value changed with its variable", "05-a-queue-of-references"),
    "never-runs": ("An op was built but never ran", "03-only-what-is-needed"),
    "race": ("The result depends on the schedule", "07-edges-are-the-only-order"),
    "built-outside": ("An op was built outside its branch or loop", "10-both-branches"),
    "not-a-variable": ("A write was aimed at a plain tensor", "08-scatter-update-in-a-loop"),
    "uninitialized": ("A variable was used while empty", "02-variable-or-constant"),
    "blocked": ("A run waited on a queue that nothing served", "04-placeholders-and-queues"),
    "graph-grows": ("The graph grows between runs", "01-build-then-run"),
}
LESSON_ON_LOOPS = "09-slices-and-overlapping-iterations"  # for a race between iterations


@dataclass(frozen=True, repr=False)
class Finding:
    kind: str
    what: str
    fix: str
    ops: tuple[str, ...]
    lines: tuple[tuple[int, str], ...]  # the user's: each its number and its text
    step: int | None  # the step of the recording that shows it, if there is one
    lesson: str

    @property
    def headline(self) -> str:
        return KINDS[self.kind][0]

    def __str__(self) -> str:
        step = f"step {self.step}, and " if self.step else ""
        prose = [self.what, f"Fix: {self.fix}", f"See {step}lesson {self.lesson}."]
        what, *rest = (textwrap.fill(text, 88, break_on_hyphens=False) for text in prose)
        lines = [f"  line {number}: {text}".rstrip(": ") for number, text in self.lines]
        body = textwrap.indent("\n".join([what, *lines, *rest]), "  ")
        return f"{self.kind}: {self.headline}\n{body}"

    __repr__ = __str__


def finding(
    kind: str, what: str, fix: str, ops: list[Operation], step: int | None, *more: Origin
) -> Finding:
    origins = [*(op.origin for op in ops), *more]
    lines = dict.fromkeys((origin.line, origin.text) for origin in origins if origin.line)
    names = dict.fromkeys(op.name for op in ops)
    return Finding(kind, what, fix, tuple(names), tuple(lines), step, lesson=KINDS[kind][1])
