"""`tf.app`: how many old scripts call their `main`."""

import sys as _sys
import typing as _typing

from minigraph.tf import flags
from minigraph.tf._core.namespaces import lacking as _lacking


def run(main: _typing.Any = None, argv: list[str] | None = None) -> _typing.NoReturn:
    main = main or _sys.modules["__main__"].main
    _sys.exit(main(flags.FLAGS(_sys.argv if argv is None else argv)))


__getattr__ = _lacking(__name__)
