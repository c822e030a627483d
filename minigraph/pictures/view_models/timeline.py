"""The ticks of a run on several workers, ready to be drawn."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Box:
    label: str
    is_critical: bool


@dataclass(frozen=True)
class Timeline:
    heading: str
    ticks: list[list[Box]]  # in each, one box for each busy worker
