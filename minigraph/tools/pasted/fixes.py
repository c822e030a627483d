"""`--fixes`: whole repaired scripts, each checked by running it."""

import io
from collections.abc import Iterator, Sequence
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import replace
from itertools import islice

from minigraph.analysis.repairs.search import MAX_EDITS, MAX_REPAIRS, Repair, with_results
from minigraph.engine.ops.op_def import Role
from minigraph.tools.explanation import Findings, explain
from minigraph.tools.pasted.program import Ending, run_program, stop_threads

MAX_TRIES = 24  # runs of the user's script


def whole_repairs(findings: Findings, argv: Sequence[str]) -> list[Repair]:
    """Each runs to its end, and leaves no finding at all."""
    tried: set[str] = set()
    repairs = list(islice(_mended(findings, argv, MAX_EDITS, tried), MAX_REPAIRS))
    return with_results(repairs, findings._recording)


def _mended(
    findings: Findings, argv: Sequence[str], edits_left: int, tried: set[str]
) -> Iterator[Repair]:
    # All are worked out first, since running another text replaces the source that they edit.
    for repair in [repair for found in findings for repair in found._search[0]]:
        if set(repair._files) != {argv[0]} or repair.source in tried or len(tried) >= MAX_TRIES:
            continue
        tried.add(repair.source)
        ending = _quietly(repair.source, argv)
        remaining = explain(ending.recording)
        if remaining and edits_left > 1:
            for rest in islice(_mended(remaining, argv, edits_left - 1, tried), 2):
                files = {argv[0]: (repair._files[argv[0]][0], rest.source)}
                change = f"{repair.change}, and {rest.change}"
                yield replace(rest, purpose=repair.purpose, change=change, _files=files)
        elif not remaining and _ends_as_meant(ending):
            yield repair.checked_by(ending.recording.runs, remaining.unchecked)


def _quietly(text: str, argv: Sequence[str]) -> Ending:
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        ending = run_program(text, argv)
        stop_threads(ending)
    if isinstance(ending.error, KeyboardInterrupt):
        raise ending.error
    return ending


def _ends_as_meant(ending: Ending) -> bool:
    """An Assert that runs at last may be what ends it."""
    op = getattr(ending.error, "op", None)
    return ending.recording.error is None or (op is not None and op.kind.role is Role.CHECK)
