"""`tf.compat`: its `v1` has the same names as `tf`."""

import sys as _sys

from minigraph.tf._core.namespaces import lacking as _lacking

v1 = _sys.modules["minigraph.tf"]


def as_bytes(bytes_or_text: bytes | str, encoding: str = "utf-8") -> bytes:
    return bytes_or_text.encode(encoding) if isinstance(bytes_or_text, str) else bytes_or_text


def as_text(bytes_or_text: bytes | str, encoding: str = "utf-8") -> str:
    return bytes_or_text if isinstance(bytes_or_text, str) else bytes_or_text.decode(encoding)


as_str = as_text

__getattr__ = _lacking(__name__)
