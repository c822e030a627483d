"""`tf.losses`: weighted errors, reduced to one number."""

from minigraph.tf._core.namespaces import lacking as _lacking
from minigraph.tf.losses._losses import (
    Reduction,
    absolute_difference,
    add_loss,
    compute_weighted_loss,
    cosine_distance,
    get_losses,
    get_regularization_loss,
    get_regularization_losses,
    get_total_loss,
    hinge_loss,
    huber_loss,
    log_loss,
    mean_squared_error,
    sigmoid_cross_entropy,
    softmax_cross_entropy,
    sparse_softmax_cross_entropy,
)

__getattr__ = _lacking(__name__)
