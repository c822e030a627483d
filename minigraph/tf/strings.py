"""`tf.strings`: the newer names of the ops on text."""

from minigraph.tf._lacking import lacking as _lacking
from minigraph.tf._strings import as_string
from minigraph.tf._strings import string_join as join
from minigraph.tf._strings import string_length as length
from minigraph.tf._strings import string_to_number as to_number

__getattr__ = _lacking(__name__)
