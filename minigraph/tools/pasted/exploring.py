"""`--explore` for a script or a cell, and the report that `--json` writes."""

import json
import math
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from minigraph.analysis.causes.finding import Finding
from minigraph.analysis.explain import explain
from minigraph.analysis.interleavings.search import MAX_STATES
from minigraph.engine.graph.origin import is_library
from minigraph.tools.pasted.imports import minigraph_as_tensorflow
from minigraph.tools.pasted.program import as_main
from minigraph.tools.pasted.source import compile_pasted
from minigraph.tools.pasted.trials import Program
from minigraph.tools.program_exploration import (
    ShownProgramExploration,
    ShownResult,
    explore_with_progress,
)

RESULTS_EXPLAINED = 6


def explore_pasted(program: Program, echo_last: bool, seconds: float) -> ShownProgramExploration:
    """Search the orders of a program's threads. Raises if the program cannot be compiled."""
    pieces = compile_pasted(program.text, program.filename, echo_last)
    loaded = set(sys.modules)

    @contextmanager
    def prepared(replacements: object) -> Iterator[Callable[[], None]]:
        def run() -> None:
            for piece in pieces:
                exec(piece, vars(main))

        with minigraph_as_tensorflow(), as_main(program.argv, lambda picture: None) as main:
            try:
                yield run
            finally:
                _forget_own_modules(set(sys.modules) - loaded)

    return explore_with_progress(prepared, seconds, MAX_STATES, program.optimize)


def _forget_own_modules(names: Iterable[str]) -> None:
    """Make the next trial import the user's modules again, since they may build the graph."""
    for name in names:
        file = vars(sys.modules[name]).get("__file__") if sys.modules[name] else None
        if file and not is_library(file) and name.partition(".")[0] != "minigraph":
            del sys.modules[name]


def findings_in(found: ShownProgramExploration) -> list[Finding]:
    """Return the different findings in the recordings of an evenly spaced sample of results."""
    by_place: dict[object, Finding] = {}
    stride = max(1, math.ceil(len(found.outcomes) / RESULTS_EXPLAINED))
    for result in found.outcomes[::stride]:
        for finding in explain(result.recording, briefly=True).findings:
            by_place.setdefault((finding.kind, finding.lines[:1]), finding)
    return list(by_place.values())


def report_as_json(findings: Iterable[Finding], found: ShownProgramExploration | None) -> str:
    """Return the findings and the results. With no search, there are no results."""
    report = {
        "complete": bool(found and found.complete),
        "why_incomplete": found.why_incomplete if found else "--explore was not given",
        "preemptions": found.preemptions if found else None,
        "results": list(map(_result_as_json, found.outcomes if found else ())),
        "findings": [
            {"kind": x.kind, "what": x.what, "lines": [number for number, _ in x.lines]}
            for x in findings
        ],
    }
    return json.dumps(report, indent=2) + "\n"


def _result_as_json(result: ShownResult) -> dict[str, Any]:
    error = type(result.error).__name__ if result.error else None
    return {
        "stdout": result.stdout,
        "error": "deadlock" if result.deadlock else error,
        "thread_errors": sorted(type(error).__name__ for error in result.thread_errors.values()),
    }
