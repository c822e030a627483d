"""`tf.summary`: graphs and numbers for TensorBoard."""

from minigraph.tf._core.namespaces import lacking as _lacking
from minigraph.tf.summary._summaries import histogram, merge, merge_all, scalar
from minigraph.tf.summary._writer import FileWriter

__getattr__ = _lacking(__name__)
