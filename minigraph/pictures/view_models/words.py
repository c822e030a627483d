"""Short pieces of text that both presenters and views write."""

import math


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def numeral(number: float) -> str:
    """Write a number exactly if that is short. Otherwise round it and mark it, as in `≈0.3333`."""
    exact, rounded = (7, 7) if abs(number) >= 1000 else (6, 4)  # significant digits
    if 1e5 <= abs(number) < 1e8:  # seven digits would leave no room for the fraction
        exact = 10
    written = f"{number:.{exact}g}"
    return written if float(written) == number or math.isnan(number) else f"≈{number:.{rounded}g}"


def clip_start(name: str, length: int) -> str:
    """Shorten a name by cutting its start, since the end of `a/b/name` matters most."""
    return name if len(name) <= length else "…" + name[1 - length :]
