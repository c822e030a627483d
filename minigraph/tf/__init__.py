"""TensorFlow 1.15's names, and nothing else. They build nodes; a Session computes."""

from minigraph.engine.values.errors import OpError as OpError
from minigraph.tf._array.broadcasting import *
from minigraph.tf._array.casting import *
from minigraph.tf._array.concat_and_split import *
from minigraph.tf._array.filling import *
from minigraph.tf._array.logic import *
from minigraph.tf._array.shapes import *
from minigraph.tf._array.strings import *
from minigraph.tf._autodiff.backprop import *
from minigraph.tf._autodiff.custom_gradient import *
from minigraph.tf._control_flow.assertions import *
from minigraph.tf._control_flow.callbacks import *
from minigraph.tf._control_flow.case import *
from minigraph.tf._control_flow.cond import *
from minigraph.tf._control_flow.functional_ops import *
from minigraph.tf._control_flow.tensor_array import *
from minigraph.tf._control_flow.while_loop import *
from minigraph.tf._core.control_edges import *
from minigraph.tf._core.dtypes import *
from minigraph.tf._core.graphs import *
from minigraph.tf._core.importing import *
from minigraph.tf._core.logger import *
from minigraph.tf._core.namespaces import lacking as _lacking
from minigraph.tf._core.namespaces import name_functions as _name_functions
from minigraph.tf._core.namespaces import public_names as _public_names
from minigraph.tf._core.passing import *
from minigraph.tf._core.sources import *
from minigraph.tf._indexing.gather_and_scatter import *
from minigraph.tf._indexing.segments import *
from minigraph.tf._indexing.slice_and_pad import *
from minigraph.tf._math.binary import *
from minigraph.tf._math.clipping import *
from minigraph.tf._math.linalg import *
from minigraph.tf._math.random import *
from minigraph.tf._math.reductions import *
from minigraph.tf._math.unary import *
from minigraph.tf._state.assignment import *
from minigraph.tf._state.collections import *
from minigraph.tf._state.function import *
from minigraph.tf._state.get_variable import *
from minigraph.tf._state.initializers import *
from minigraph.tf._state.queues import *
from minigraph.tf._state.variable_scope import *
from minigraph.tf._state.variables import *

__version__ = VERSION = "1.15.5"

_name_functions(__name__)
__dir__ = _public_names(__name__)
__getattr__ = _lacking(__name__)
