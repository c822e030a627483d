"""`tf.initializers`: the newer names of the initializers."""

from minigraph.tf._initializers import Constant as constant
from minigraph.tf._initializers import GlorotNormal as glorot_normal
from minigraph.tf._initializers import GlorotUniform as glorot_uniform
from minigraph.tf._initializers import Ones as ones
from minigraph.tf._initializers import RandomNormal as random_normal
from minigraph.tf._initializers import RandomUniform as random_uniform
from minigraph.tf._initializers import TruncatedNormal as truncated_normal
from minigraph.tf._initializers import VarianceScaling as variance_scaling
from minigraph.tf._initializers import Zeros as zeros
from minigraph.tf._lacking import lacking as _lacking
from minigraph.tf._variable_sets import global_variables_initializer as global_variables
from minigraph.tf._variable_sets import local_variables_initializer as local_variables
from minigraph.tf._variable_sets import variables_initializer as variables

__getattr__ = _lacking(__name__)
