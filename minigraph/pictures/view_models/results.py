"""What a search and an explanation found, ready to be shown."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class ResultRow:
    number: int  # its place among the outcomes
    ending: str
    is_default: bool


@dataclass(frozen=True)
class Spread:
    """The data for a plot of all results. Each of `lines` has the numbers of one result."""

    lines: list[tuple[float, ...]]
    default: tuple[float, ...] | None
    subject: str


@dataclass(frozen=True)
class Results:
    heading: str
    count: int
    rows: list[ResultRow]
    folded: list[ResultRow]  # more rows, which are hidden until the reader opens them
    spread: Spread | None
    notes: list[str]


@dataclass(frozen=True)
class Edit:
    sentence: str
    diff: str
    source: str
    printed: str | None  # None unless the edited text was run


@dataclass(frozen=True)
class Cause:
    kind: str
    headline: str
    what: str
    edits: list[Edit]
    advice: str
    lines: tuple[tuple[int, str], ...]
    step: int | None
    lesson: str
    link: str = ""
    # A race's results, by the number of the picture that shows each.
    results: dict[int, str] = field(default_factory=dict)
