"""TensorFlow 1.15's names, and nothing else. They build nodes; a Session computes."""

from minigraph.tf import nn as nn
from minigraph.tf._arithmetic import *
from minigraph.tf._assignment import *
from minigraph.tf._blocks import *
from minigraph.tf._branches import *
from minigraph.tf._broadcasting import *
from minigraph.tf._callbacks import *
from minigraph.tf._cases import *
from minigraph.tf._casting import *
from minigraph.tf._checks import *
from minigraph.tf._clipping import *
from minigraph.tf._filling import *
from minigraph.tf._functions import *
from minigraph.tf._gradients import *
from minigraph.tf._graphs import *
from minigraph.tf._grouping import *
from minigraph.tf._initializers import *
from minigraph.tf._joining import *
from minigraph.tf._lacking import lacking as _lacking
from minigraph.tf._lacking import name_functions as _name_functions
from minigraph.tf._lacking import public_names as _public_names
from minigraph.tf._logging import *
from minigraph.tf._logic import *
from minigraph.tf._loops import *
from minigraph.tf._matrices import *
from minigraph.tf._ordering import *
from minigraph.tf._own_gradients import *
from minigraph.tf._passing import *
from minigraph.tf._picking import *
from minigraph.tf._queues import *
from minigraph.tf._random import *
from minigraph.tf._reductions import *
from minigraph.tf._scopes import *
from minigraph.tf._shapes import *
from minigraph.tf._sharing import *
from minigraph.tf._sources import *
from minigraph.tf._strings import *
from minigraph.tf._sweeps import *
from minigraph.tf._tensor_arrays import *
from minigraph.tf._types import *
from minigraph.tf._variable_sets import *
from minigraph.tf._variables import *
from minigraph.values.errors import OpError as OpError

__version__ = VERSION = "1.15.5"

# These load at their first use. `nn` cannot wait, since its gradient rules are looked up by name.
_LATER = (
    "app", "compat", "debugging", "dtypes", "errors", "initializers", "linalg", "logging", "losses",
    "math", "queue", "random", "strings", "summary", "train",
)  # fmt: skip

_name_functions(__name__)
__dir__ = _public_names(__name__, _LATER)
__getattr__ = _lacking(__name__, _LATER)
