"""`tf.train`: optimizers, and the threads that fill queues."""

from minigraph.tf._batching import batch, batch_join, shuffle_batch, shuffle_batch_join
from minigraph.tf._coordinator import Coordinator
from minigraph.tf._lacking import lacking as _lacking
from minigraph.tf._monitored import MonitoredSession, MonitoredTrainingSession
from minigraph.tf._producers import (
    input_producer,
    limit_epochs,
    range_input_producer,
    slice_input_producer,
    string_input_producer,
)
from minigraph.tf._runners import QueueRunner, add_queue_runner, start_queue_runners

__getattr__ = _lacking(__name__)
