"""`tf.contrib.layers`: an older form of `tf.layers`, with other defaults and names."""

from minigraph.tf._core.namespaces import lacking as _lacking
from minigraph.tf.contrib._layers import (
    apply_regularization,
    batch_norm,
    dropout,
    flatten,
    fully_connected,
    l1_regularizer,
    l2_regularizer,
    variance_scaling_initializer,
    xavier_initializer,
)

__getattr__ = _lacking(__name__)
