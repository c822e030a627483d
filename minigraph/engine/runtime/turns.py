"""How a scheduler of threads takes part in a Session's work. Most programs have no scheduler."""

import threading
from collections.abc import Sequence
from types import FrameType
from typing import Any, Protocol

from minigraph.engine.runtime.executor import Execution


class ScheduledThread(Protocol):
    """A thread that runs only when a scheduler lets it."""

    def begin_run(self, session: Any, caller: FrameType) -> None:
        """Called at the start of `Session.run`, with the frame that called it."""

    def drive(self, session: Any, execution: Execution, deadline: float) -> None:
        """Take the steps of a run, and let other threads go between them."""

    def begin_close(self, session: Any) -> None:
        """Called at the start of `Session.close`."""

    def wait_for_either(self, event: threading.Event, others: Sequence[Any]) -> bool:
        """Wait until the event is set, or until the other events are set and threads have ended.

        Return False if the scheduler cannot wait for them, so that the caller has to.
        """


class _Current(threading.local):
    scheduled: ScheduledThread | None = None


current = _Current()
