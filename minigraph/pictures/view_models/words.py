"""Phrases that both the analyses and the views write."""

import math


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def numeral(number: float) -> str:
    """The number itself if that is short. Else it is rounded, and marked so: `≈0.3333`."""
    exact, rounded = (7, 7) if abs(number) >= 1000 else (6, 4)  # significant digits
    written = f"{number:.{exact}g}"
    return written if float(written) == number or math.isnan(number) else f"≈{number:.{rounded}g}"


def clip_start(name: str, length: int) -> str:
    """Of a long name with scopes, the end tells the most."""
    return name if len(name) <= length else "…" + name[1 - length :]
