"""`tf.nn.rnn_cell`: layers that take an input and a state, and return an output and a state."""

from minigraph.tf._core.namespaces import lacking as _lacking
from minigraph.tf.nn._cells import (
    BasicLSTMCell,
    BasicRNNCell,
    DropoutWrapper,
    GRUCell,
    LSTMCell,
    LSTMStateTuple,
    MultiRNNCell,
    RNNCell,
)

__getattr__ = _lacking(__name__)
