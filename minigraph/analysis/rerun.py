"""Running a recording's runs again, on other graphs. None of the user's Python is called."""

import copy
from collections.abc import Callable, Sequence
from typing import Any

from minigraph.analysis.exact_text import exact_text
from minigraph.analysis.recording import Recording
from minigraph.analysis.search.rehearsal import Rehearsal, TrialEnvironment
from minigraph.engine.runtime.forking import fork
from minigraph.engine.runtime.recorder import Begin, Run, Snapshot, Tape
from minigraph.engine.runtime.request import Request
from minigraph.engine.values.buffers import Value
from minigraph.engine.values.errors import OpError
from minigraph.engine.values.resources import State


class OtherArguments(OpError):
    """The error of a rerun that calls a Python function with arguments that were not recorded."""


class RecordedAnswers(TrialEnvironment):
    def _first_call(self, op: str, function: Callable[..., Any], arguments: Sequence[Value]) -> Any:
        return OtherArguments(None, None, f"a call of '{op}' with {exact_text(arguments)}")


def rerun(
    recording: Recording,
    instead: Callable[[Run], Request],
    adapt: Callable[[State], None] = lambda state: None,
) -> tuple[Recording, dict[Run, Run]]:
    """Repeat the recording by the default schedule, with `instead(run)` in place of each run.

    `adapt` may change each session's starting state. Return the new recording, and {old run: new
    run}.
    """
    again, made = copy.copy(recording), dict[Run, Run]()
    again.tape = Tape()
    states: dict[int, State] = {}
    for entry in recording.tape.events:
        if isinstance(entry, Snapshot):
            states[entry.session] = fork(entry.state)[0]
            adapt(states[entry.session])
            again.tape.follow(states[entry.session], {}, entry.session)
        elif isinstance(entry, Begin):
            old, request = entry.run, instead(entry.run)
            environment = RecordedAnswers(request, old)
            rehearsal = Rehearsal(request, states[old.session], environment, old.origin, again)
            rehearsal.finish()
            rehearsal.run.graph_size = old.graph_size
            made[old] = rehearsal.run
    again.error = again.runs[-1].error if recording.error and again.runs else None
    return again, made
