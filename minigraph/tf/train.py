"""`tf.train`: optimizers, and the threads that fill queues."""

from minigraph.tf import _runners as queue_runner
from minigraph.tf._adaptive import (
    AdagradOptimizer,
    AdamOptimizer,
    MomentumOptimizer,
    RMSPropOptimizer,
)
from minigraph.tf._averages import ExponentialMovingAverage
from minigraph.tf._batching import batch, batch_join, shuffle_batch, shuffle_batch_join
from minigraph.tf._coordinator import Coordinator
from minigraph.tf._lacking import lacking as _lacking
from minigraph.tf._monitored import MonitoredSession, MonitoredTrainingSession
from minigraph.tf._optimizers import GradientDescentOptimizer, Optimizer
from minigraph.tf._producers import (
    input_producer,
    limit_epochs,
    range_input_producer,
    slice_input_producer,
    string_input_producer,
)
from minigraph.tf._runners import QueueRunner, add_queue_runner, start_queue_runners
from minigraph.tf._steps import (
    create_global_step,
    exponential_decay,
    get_global_step,
    get_or_create_global_step,
    global_step,
)

__getattr__ = _lacking(__name__)
