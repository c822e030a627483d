"""Arguments that TensorFlow renamed. Old questions use the old names."""

from typing import Any

from minigraph.values.errors import teaching


def either(**spellings: Any) -> Any:
    """The one of these arguments that was given, or None."""
    given = {name: value for name, value in spellings.items() if value is not None}
    if len(given) > 1:
        what = "Cannot specify both '{1}' and '{0}'".format(*given)
        raise ValueError(teaching(what, "They are the old and the new name of one argument."))
    return next(iter(given.values()), None)
