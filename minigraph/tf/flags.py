"""`tf.flags`: a script's options. They are read from the command line when they are first used."""

import argparse as _argparse
import sys as _sys
from typing import Any as _Any

from minigraph.engine.graph.defaults import process as _process
from minigraph.tf._core.namespaces import lacking as _lacking


class _Flags:
    def __call__(self, argv: list[str]) -> list[str]:
        """Parse the flags, and return the remaining arguments."""
        parser = _argparse.ArgumentParser(argv[0], allow_abbrev=False)
        for name, options in _process.flags.items():
            parser.add_argument(f"--{name}", **options)
            if options.get("const"):
                parser.add_argument(f"--no{name}", dest=name, action="store_false")
        values, others = parser.parse_known_args(argv[1:])
        _process.flag_values = vars(values) | _process.flag_values
        return [argv[0], *others]

    def flag_values_dict(self) -> dict[str, _Any]:
        return {name: getattr(self, name) for name in _process.flags}

    def __getattr__(self, name: str) -> _Any:
        if name in _process.flags and name not in _process.flag_values:
            self(_sys.argv)
        if name not in _process.flag_values:
            raise AttributeError(f"No flag named '{name}' has been defined.")
        return _process.flag_values[name]

    def __setattr__(self, name: str, value: _Any) -> None:
        _process.flag_values[name] = value


def _defining(parse: _Any, **more: _Any) -> _Any:
    def define(name: str, default: _Any, help: str = "", **_: _Any) -> None:
        _process.flags[name] = {"type": parse, "default": default, **more}
        _process.flag_values.pop(name, None)

    return define


FLAGS = _Flags()
DEFINE_string, DEFINE_integer, DEFINE_float = map(_defining, (str, int, float))
DEFINE_list = _defining(lambda text: text.split(","))
DEFINE_bool = DEFINE_boolean = _defining(
    lambda text: text.lower() in ("true", "t", "1"), nargs="?", const=True
)

__getattr__ = _lacking(__name__)
