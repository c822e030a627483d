"""`tf.linalg`: the newer names of the ops on matrices."""

from minigraph.tf._clipping import global_norm
from minigraph.tf._lacking import lacking as _lacking
from minigraph.tf._layers import l2_normalize
from minigraph.tf._matrices import diag as tensor_diag
from minigraph.tf._matrices import diag_part as tensor_diag_part
from minigraph.tf._matrices import eye, matmul, matrix_transpose, norm, tensordot, trace
from minigraph.tf._matrices import matrix_determinant as det
from minigraph.tf._matrices import matrix_diag as diag
from minigraph.tf._matrices import matrix_diag_part as diag_part
from minigraph.tf._matrices import matrix_inverse as inv
from minigraph.tf._matrices import matrix_transpose as transpose

__getattr__ = _lacking(__name__)
