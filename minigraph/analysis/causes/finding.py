"""A finding: what happened, where, and advice on fixing it."""

from dataclasses import dataclass, field
from typing import Any

from minigraph.analysis.source_map import python_name
from minigraph.engine.graph.nodes import Operation
from minigraph.engine.graph.origin import Origin

# For each kind, its headline and the lesson that teaches it.
KINDS = {
    "shared-buffer": ("A kept value changed with its variable", "05-a-queue-of-references"),
    "never-runs": ("An op was built but never ran", "03-only-what-is-needed"),
    "race": ("The result depends on the schedule", "07-edges-are-the-only-order"),
    "built-outside": ("An op was built outside its branch or loop", "10-both-branches"),
    "not-a-variable": ("A write was aimed at a plain tensor", "08-scatter-update-in-a-loop"),
    "uninitialized": ("State was used before it was initialized", "02-variable-or-constant"),
    "blocked": ("A run waited on a queue that nothing served", "04-placeholders-and-queues"),
    "graph-grows": ("The graph grows between runs", "01-build-then-run"),
    "optimizer": ("TensorFlow's optimizer changes the result", "13-the-optimizer"),
    "no-gradient": ("No gradient reaches a variable", "11-gradients-are-more-graph"),
    "taken-again": ("Parts of one element were fetched apart", "04-placeholders-and-queues"),
    "built-too-early": ("An op was built before what it should cover", "02-variable-or-constant"),
    "not-shared": (
        "A new variable was made in place of an existing one",
        "02-variable-or-constant",
    ),
    "both-sides": ("tf.where computes both of its sides", "10-both-branches"),
    "write-before-backward": ("A tensor changed before the backward pass", "18-in-pytorch-and-jax"),
    "gradients-pile-up": ("A gradient was applied more than once", "18-in-pytorch-and-jax"),
    "lost-write": ("A write did not reach the array", "18-in-pytorch-and-jax"),
    "traced-once": ("Python code ran only while JAX traced it", "18-in-pytorch-and-jax"),
    "key-reused": ("One random key served two draws", "18-in-pytorch-and-jax"),
}
LESSON_ON_LOOPS = "09-slices-and-overlapping-iterations"  # for a race between iterations


@dataclass(frozen=True, repr=False)
class Finding:
    kind: str
    what: str
    advice: str  # in general words, and not checked on this program
    ops: tuple[str, ...]
    lines: tuple[tuple[int, str], ...]  # the user's: each its number and its text
    step: int | None  # the step of the recording that shows it, if there is one
    lesson: str
    culprits: tuple[Operation, ...] = field(compare=False)
    evidence: Any = field(compare=False)  # what a repair of this kind needs to know

    @property
    def headline(self) -> str:
        return KINDS[self.kind][0]


Note = str  # worth telling the user, but not a fault


def finding(
    kind: str,
    what: str,
    advice: str,
    ops: list[Operation],
    step: int | None,
    *more: Origin,
    evidence: Any = None,
) -> Finding:
    origins = [*(op.origin for op in ops), *more]
    lines = tuple(dict.fromkeys((origin.line, origin.text) for origin in origins if origin.line))
    names = tuple(dict.fromkeys(op.name for op in ops))
    return Finding(kind, what, advice, names, lines, step, KINDS[kind][1], tuple(ops), evidence)


def named(op: Operation) -> str:
    return f"'{python_name(op)}'"


def resource_named(name: str, like: Operation) -> str:
    """Return the user's name for a variable or a queue, given its name in the session."""
    op = like.graph.original._ops.get(name)
    return named(op) if op else f"'{name}'"
