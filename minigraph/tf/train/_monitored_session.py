"""MonitoredSession: a session that initializes, starts the queue runners, and stops them again."""

from collections.abc import Callable
from typing import Any, Self

from minigraph.engine.runtime.options import ConfigProto
from minigraph.engine.runtime.session import Session
from minigraph.engine.values.errors import OutOfRangeError, teaching
from minigraph.tf._core.building import refuse
from minigraph.tf._core.control_edges import group
from minigraph.tf._core.graphs import GraphKeys, add_to_collection, get_collection
from minigraph.tf._state.collections import (
    global_variables_initializer,
    local_variables_initializer,
    tables_initializer,
)
from minigraph.tf.train._coordinator import Coordinator
from minigraph.tf.train._queue_runner import start_queue_runners


class MonitoredSession:
    """A session that finalizes the graph. Its `with` block ends normally when the input ends."""

    def __init__(
        self,
        session_creator: Any = None,
        hooks: Any = None,
        stop_grace_period_secs: float = 120,
        *,
        config: ConfigProto | None = None,
    ) -> None:
        refuse("MonitoredSession", session_creator=session_creator, hooks=hooks or None)
        self._session = Session(config=config)
        self._coordinator = Coordinator()
        self._grace = stop_grace_period_secs
        self.graph = self._session.graph
        initializers = (
            _initializer(GraphKeys.INIT_OP, global_variables_initializer),
            _initializer(
                "local_init_op", lambda: group(local_variables_initializer(), tables_initializer())
            ),
        )
        self.graph.finalize()
        for initializer in initializers:
            self._session.run(initializer)
        start_queue_runners(self._session, self._coordinator)

    def run(self, fetches: Any, feed_dict: Any = None, options: Any = None) -> Any:
        self._coordinator.raise_requested_exception()
        return self._session.run(fetches, feed_dict, options)

    def should_stop(self) -> bool:
        return self._coordinator.should_stop()

    def close(self) -> None:
        self._coordinator.request_stop()
        try:
            self._coordinator.join(stop_grace_period_secs=self._grace, ignore_live_threads=True)
        finally:
            self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> bool:
        self.close()
        return isinstance(error, OutOfRangeError | StopIteration)

    def __repr__(self) -> str:
        return "<tf.train.MonitoredSession>"


def _initializer(key: str, build: Callable[[], Any]) -> Any:
    """The op in this collection. If there is none, one is built and added for later sessions."""
    if not get_collection(key):
        add_to_collection(key, build())
    first, *others = get_collection(key)
    if others:
        what = f'More than one item in the collection "{key}".'
        raise RuntimeError(teaching(what, "Join them with tf.group, and add only that."))
    return first


def MonitoredTrainingSession(
    master: str = "",
    is_chief: bool = True,
    *,
    config: ConfigProto | None = None,
    stop_grace_period_secs: float = 120,
    **others: Any,
) -> MonitoredSession:
    refuse("MonitoredTrainingSession", master=master or None, is_chief=not is_chief, **others)
    return MonitoredSession(config=config, stop_grace_period_secs=stop_grace_period_secs)
