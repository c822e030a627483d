"""TensorFlow 1.15's names, and nothing else. They build nodes; a Session computes."""

from minigraph.tf import errors as errors
from minigraph.tf._assignment import *
from minigraph.tf._branches import *
from minigraph.tf._graphs import *
from minigraph.tf._lacking import lacking as _lacking
from minigraph.tf._lacking import public_names as _public_names
from minigraph.tf._loops import *
from minigraph.tf._ordering import *
from minigraph.tf._queues import *
from minigraph.tf._sources import *
from minigraph.tf._types import *
from minigraph.tf._variable_sets import *
from minigraph.tf._variables import *
from minigraph.values.errors import OpError as OpError

__version__ = VERSION = "1.15.5"

__dir__ = _public_names(__name__)
__getattr__ = _lacking(__name__)
