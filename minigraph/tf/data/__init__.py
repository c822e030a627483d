"""`tf.data`: datasets, which describe a sequence of elements, and iterators that read them."""

from minigraph.tf._core.namespaces import lacking as _lacking
from minigraph.tf.data import experimental
from minigraph.tf.data._dataset import (
    Dataset,
    get_output_shapes,
    get_output_types,
    make_initializable_iterator,
    make_one_shot_iterator,
)
from minigraph.tf.data._iterator import Iterator

__getattr__ = _lacking(__name__)
