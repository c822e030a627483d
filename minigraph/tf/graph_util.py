"""`tf.graph_util`: extracting part of a graph, and turning its variables into constants."""

from minigraph.tf._core.namespaces import lacking as _lacking
from minigraph.tf._state.freezing import convert_variables_to_constants, extract_sub_graph

__getattr__ = _lacking(__name__)
