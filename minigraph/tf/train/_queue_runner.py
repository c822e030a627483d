"""Queue runners: real threads, each of which runs one enqueue op over and over."""

import threading
from collections.abc import Iterable
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

from minigraph.engine.graph.defaults import get_default_session
from minigraph.engine.graph.nodes import Operation
from minigraph.engine.runtime.session import Session
from minigraph.engine.values.errors import CancelledError, OpError, OutOfRangeError, teaching
from minigraph.tf._core.building import refuse
from minigraph.tf._core.graphs import GraphKeys, add_to_collection
from minigraph.tf._state.queues import QueueBase
from minigraph.tf.train._coordinator import Coordinator


class _Crew:
    """The threads of one runner in one session."""

    def __init__(self, size: int) -> None:
        self._working = size
        self._lock = threading.Lock()
        self.gone = threading.Event()

    def leave(self) -> bool:
        """True for the last to leave."""
        with self._lock:
            self._working -= 1
            return not self._working


class QueueRunner:
    def __init__(
        self,
        queue: QueueBase | None = None,
        enqueue_ops: Iterable[Any] | None = None,
        close_op: Operation | None = None,
        cancel_op: Operation | None = None,
        queue_closed_exception_types: tuple[type[Exception], ...] | None = None,
        queue_runner_def: Any = None,
    ) -> None:
        refuse("QueueRunner", queue_runner_def=queue_runner_def)
        if queue is None or not isinstance(enqueue_ops, list | tuple) or not enqueue_ops:
            advice = "Pass the queue and a list of enqueue ops, one for each thread: [enqueue] * 2."
            raise ValueError(teaching("Must provide queue and enqueue_ops.", advice))
        ends = (
            (OutOfRangeError,)
            if queue_closed_exception_types is None
            else queue_closed_exception_types
        )
        if not (isinstance(ends, tuple) and ends and all(issubclass(x, OpError) for x in ends)):
            what = "queue_closed_exception_types, when provided, must be a tuple of tf.error types"
            raise TypeError(teaching(what, "Write (tf.errors.OutOfRangeError,)."))
        self.queue = queue
        self.name = queue.name
        self.enqueue_ops = list(enqueue_ops)
        self.close_op = close_op or queue.close()
        self.cancel_op = cancel_op or queue.close(cancel_pending_enqueues=True)
        self.queue_closed_exception_types = ends
        self.exceptions_raised: list[Exception] = []
        self._crews: WeakKeyDictionary[Session, _Crew] = WeakKeyDictionary()

    def create_threads(
        self,
        sess: Session,
        coord: Coordinator | None = None,
        daemon: bool = False,
        start: bool = False,
    ) -> list[threading.Thread]:
        """One for each enqueue op; with a coordinator, one more that closes the queue on a stop."""
        if sess in self._crews and not self._crews[sess].gone.is_set():
            return []
        crew = self._crews[sess] = _Crew(len(self.enqueue_ops))
        jobs: list[Any] = [
            (op.name, self._fill, (sess, coord, crew, op)) for op in self.enqueue_ops
        ]
        if coord:
            jobs.append(("close_on_stop", self._close_on_stop, (sess, coord, crew)))
        threads = [
            threading.Thread(
                None, job, f"QueueRunnerThread-{self.name}-{name}", args, daemon=daemon
            )
            for name, job, args in jobs
        ]
        for thread in threads:
            if coord:
                coord.register_thread(thread)
            if start:
                thread.start()
        return threads

    def _fill(self, sess: Session, coord: Coordinator | None, crew: _Crew, enqueue: Any) -> None:
        has_run_out = False
        try:
            while not (coord and coord.should_stop()):
                sess.run(enqueue)
        except self.queue_closed_exception_types:
            has_run_out = True
        except Exception as error:
            if sess._closed:
                return
            if not coord:
                self.exceptions_raised.append(error)
                raise
            coord.request_stop(error)
        finally:
            if crew.leave():
                if has_run_out:
                    _run_if_open(sess, self.close_op)
                crew.gone.set()

    def _close_on_stop(self, sess: Session, coord: Coordinator, crew: _Crew) -> None:
        """A thread that waits on the queue cannot see the stop flag, so free it."""
        coord._wait_for_stop_or(crew.gone.wait)
        if coord.should_stop():
            _run_if_open(sess, self.cancel_op)

    def __repr__(self) -> str:
        return f"<tf.train.QueueRunner '{self.name}'>"


def _run_if_open(sess: Session, closing: Operation) -> None:
    """Another thread may have closed the queue first, or the whole session."""
    with suppress(CancelledError, RuntimeError):
        sess.run(closing)


def add_queue_runner(qr: QueueRunner, collection: Any = GraphKeys.QUEUE_RUNNERS) -> None:
    add_to_collection(collection, qr)


def start_queue_runners(
    sess: Session | None = None,
    coord: Coordinator | None = None,
    daemon: bool = True,
    start: bool = True,
    collection: Any = GraphKeys.QUEUE_RUNNERS,
) -> list[threading.Thread]:
    """Start the runners that the session's graph has now, and none that are added later."""
    sess = sess or get_default_session()
    if sess is None:
        what = "Cannot start queue runners: No default session is registered."
        raise ValueError(teaching(what, "Pass sess=..., or call it inside `with tf.Session():`."))
    if not isinstance(sess, Session):
        what = f"sess must be a `tf.Session` object. Given class: {type(sess)}"
        raise TypeError(teaching(what, "The session comes first, and the coordinator second."))
    runners = sess.graph.get_collection(collection)
    return [x for runner in runners for x in runner.create_threads(sess, coord, daemon, start)]
