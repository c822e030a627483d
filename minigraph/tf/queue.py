"""`tf.queue`: the newer names of the queues."""

from minigraph.tf._lacking import lacking as _lacking
from minigraph.tf._queues import (
    FIFOQueue,
    PaddingFIFOQueue,
    PriorityQueue,
    QueueBase,
    RandomShuffleQueue,
)

__getattr__ = _lacking(__name__)
