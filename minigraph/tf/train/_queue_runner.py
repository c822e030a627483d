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


class _ThreadGroup:
    """The threads of one runner in one session."""

    def __init__(self, size: int) -> None:
        self._working = size
        self._lock = threading.Lock()
        self.all_ended = threading.Event()

    def leave(self) -> bool:
        """Count one thread as ended, and return whether it was the last."""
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
        self._groups: WeakKeyDictionary[Session, _ThreadGroup] = WeakKeyDictionary()

    def create_threads(
        self,
        sess: Session,
        coord: Coordinator | None = None,
        daemon: bool = False,
        start: bool = False,
    ) -> list[threading.Thread]:
        """Make a thread for each enqueue op and, with a coordinator, one that closes the queue."""
        if sess in self._groups and not self._groups[sess].all_ended.is_set():
            return []
        group = self._groups[sess] = _ThreadGroup(len(self.enqueue_ops))
        jobs: list[Any] = [
            (op.name, self._fill, (sess, coord, group, op)) for op in self.enqueue_ops
        ]
        if coord:
            jobs.append(("close_on_stop", self._close_on_stop, (sess, coord, group)))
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

    def _fill(
        self, sess: Session, coord: Coordinator | None, group: _ThreadGroup, enqueue: Any
    ) -> None:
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
            if group.leave():
                if has_run_out:
                    _run_if_open(sess, self.close_op)
                group.all_ended.set()

    def _close_on_stop(self, sess: Session, coord: Coordinator, group: _ThreadGroup) -> None:
        """Close the queue on a stop, because a thread that waits on it cannot see the stop flag."""
        coord._wait_for_stop_or([group.all_ended])
        if coord.should_stop():
            _run_if_open(sess, self.cancel_op)

    def __repr__(self) -> str:
        return f"<tf.train.QueueRunner '{self.name}'>"


def _run_if_open(sess: Session, closing: Operation) -> None:
    """Close the queue, unless another thread has already closed it or the session."""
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
