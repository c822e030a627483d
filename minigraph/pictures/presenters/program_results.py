"""Summarizes the search of a whole program: a heading, each result, and what was assumed."""

from collections.abc import Sequence
from itertools import takewhile

from minigraph.analysis.interleavings.results import Result
from minigraph.analysis.interleavings.search import ProgramExploration
from minigraph.analysis.source_map import clip
from minigraph.pictures.presenters.run.sentences import error_in_brief
from minigraph.pictures.view_models.results import ResultRow, Results
from minigraph.pictures.view_models.words import counted

MAX_ROWS = 20
MAX_FOLDED_ROWS = 200
_LINES_ALWAYS_SHOWN = 4
_PYTHON_DATA = (
    "Each op is atomic, and a sleep orders nothing. "
    "Races on plain Python data, such as a list with no lock, are not searched."
)


def results_of_program(found: ProgramExploration) -> Results:
    results = found.outcomes
    texts = _printed_texts(results)
    rows = [
        ResultRow(number, _ending(result, text), False)
        for number, (result, text) in enumerate(zip(results, texts, strict=True))
    ]
    # Errors and deadlocks come last, and must not be among the rows that are hidden.
    shown = rows if len(rows) <= MAX_ROWS else rows[: MAX_ROWS // 2] + rows[-MAX_ROWS // 2 :]
    folded = [row for row in rows if row not in shown][:MAX_FOLDED_ROWS]
    notes = [f"{len(shown)} of them are listed."] if folded else []
    notes.append(" ".join([*([_PYTHON_DATA] if found.has_threads else []), *found.assumptions]))
    if len(results) > 1:
        notes.append("This says what can happen, and nothing about how often.")
    return Results(_heading(found), len(results), shown, folded, None, list(filter(None, notes)))


def _heading(found: ProgramExploration) -> str:
    count = len(found.outcomes)
    if found.complete and count == 1:
        return "Just one result is possible: every order gives the same."
    if found.complete:
        return f"{count:,} different results are possible. The list is complete."
    so_far = f"{counted(count, 'result')} found so far" if count else "No result found"
    heading = f"Incomplete: {found.why_incomplete}. {so_far}; there may be others."
    if found.preemptions is None:
        return heading
    most = f"at most {counted(found.preemptions, 'preemption')}"
    return (
        f"{heading} Every order with {most if found.preemptions else 'no preemption'} was tried. "
        "A preemption is a switch away from a thread that could have gone on."
    )


def _printed_texts(results: Sequence[Result]) -> list[str]:
    """Quote each result's lines. If they are many, leave out those that all begin or end with."""
    printed = [result.stdout.splitlines() for result in results]
    first = last = 0
    if len(printed) > 1 and max(map(len, printed)) > _LINES_ALWAYS_SHOWN:
        first = _lines_in_common(printed)
        last = _lines_in_common([lines[first:][::-1] for lines in printed])
    texts = []
    for lines in printed:
        quoted = [repr(line) for line in lines[first : len(lines) - last]]
        pieces = [*(["…"] if first else []), *quoted, *(["…"] if last else [])]
        texts.append(clip(", ".join(pieces), 400))
    return texts


def _lines_in_common(printed: list[list[str]]) -> int:
    """Return how many lines all of the texts begin with."""
    columns = zip(*printed, strict=False)
    return len(list(takewhile(lambda lines: len(set(lines)) == 1, columns)))


def _ending(result: Result, printed: str) -> str:
    parts = [f"prints {printed}"] if result.stdout else []
    if result.value is not None:
        parts.append(f"returns {clip(' '.join(result.value_text.split()), 160)}")
    for name, error in result.thread_errors.items():
        parts.append(f"{name} raises {error_in_brief(error).removesuffix('.')}")
    if result.error:
        parts.append(f"raises {error_in_brief(result.error).removesuffix('.')}")
    if result.deadlock:
        parts.append(f"deadlock, with {' and '.join(result.waiting)} waiting for ever")
    return "; ".join(parts) or "ends, and prints nothing"
