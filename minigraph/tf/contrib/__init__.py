"""`tf.contrib`: older names for parts of the other namespaces."""

from minigraph.tf._core.namespaces import lacking as _lacking
from minigraph.tf._core.namespaces import public_names as _public_names

__getattr__ = _lacking(__name__)
__dir__ = _public_names(__name__)
