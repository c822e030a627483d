"""Cards that show text: verdicts, hints and progress.

An untrusted notebook drops scripts and style sheets, so a card has neither. Its colours are
translucent and its text has the page's colour, which suits every theme.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from minigraph.pictures.views.markup import escape, tag

GREEN, ORANGE, BLUE, GREY = "16,160,96", "240,128,0", "31,124,245", "136,136,136"
_CODE = r'<code style="color:inherit">\1</code>'
_PRINTED = "background-color:transparent;margin:0 0 0 1em;white-space:pre-wrap"


class _Look(NamedTuple):
    sign: str
    words: str
    colour: str


_LOOKS = {
    "passed": _Look("✓", "Passed", GREEN),
    "failed": _Look("✗", "Not yet", ORANGE),
    "not started": _Look("○", "Not started", GREY),
    "unchecked": _Look("○", "Not checked", GREY),
    "passed before": _Look("✓", "Passed before the restart, and not checked since", GREY),
}


@dataclass(frozen=True, repr=False)
class Card:
    text: str
    html: str

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return self.html


def box(colour: str, *children: str) -> str:
    style = (
        f"border-left:5px solid rgb({colour});background-color:rgba({colour},0.1);"
        "padding:8px 14px;margin:4px 0;line-height:1.5;font-size:15px"
    )
    # Without these classes, the text between two dollar signs would be set as a formula.
    return tag("div", *children, class_="mg-card tex2jax_ignore mathjax_ignore", style=style)


def prose(words: str) -> str:
    """Return HTML for plain text in which `backticks` mark code."""
    marked = re.sub(r"`([^`\n]+)`", _CODE, escape(words))
    return tag("span", marked, style="white-space:pre-wrap")


def paragraph(*children: str) -> str:
    return tag("div", *children, style="margin:3px 0")


def verdict_card(
    name: str,
    status: str,
    message: str,
    *,
    printed: str,
    hints: Sequence[str],
    lesson: Mapping[str, str],
) -> Card:
    sign, words, colour = _LOOKS[status]
    heading, tally = f"{words}: `{name}`", _tally(lesson, " in this lesson") + "."
    lines = [f"{sign} {heading}", message]
    parts = [paragraph(_sign(status), tag("b", prose(heading)))]
    parts += [paragraph(prose(line)) for line in message.splitlines() if line]
    if printed:
        lines += ["Your answer printed:", printed.rstrip()]
        parts.append(_section("Your answer printed:", tag("pre", escape(printed), style=_PRINTED)))
    if hints and status != "passed":
        lines.append(f'For a hint, run mg.hint("{name}").')
        parts.append(_section(_folded(hints, 1)))
    parts.append(_section(tag("small", *map(_sign, lesson.values()), " ", tally)))
    return Card("\n".join(filter(None, [*lines, tally])), box(colour, *parts))


def hint_card(name: str, hints: Sequence[str], asked: int) -> Card:
    given = {f"Hint {n} of {len(hints)}:": hint for n, hint in enumerate(hints[:asked], 1)}
    more = "Run this again for the next." if asked < len(hints) else f"`{name}` has no more hints."
    lines = [f"{label} {hint}" for label, hint in given.items()]
    rows = [paragraph(tag("b", label), " ", prose(hint)) for label, hint in given.items()]
    return Card("\n".join([*lines, more]), box(BLUE, *rows, paragraph(tag("small", prose(more)))))


def note_card(words: str) -> Card:
    return Card(words, box(BLUE, *(paragraph(prose(line)) for line in words.splitlines())))


def progress_card(lesson: str, statuses: Mapping[str, str]) -> Card:
    waiting = [status for status in statuses.values() if status in ("unchecked", "passed before")]
    nothing = "nothing has been checked since the kernel last started"
    if len(waiting) < len(statuses):
        heading = f"{lesson}: {_tally(statuses)}"
    elif "passed before" in waiting:
        heading = f"{lesson}: {_tally(statuses)}, and {nothing}"
    else:
        heading = f"{lesson}: {nothing}"
    lines, rows = [heading], [paragraph(tag("b", escape(heading)))]
    for name, status in statuses.items():
        line = f"`{name}`: {_LOOKS[status].words.lower()}"
        lines.append(f"{_LOOKS[status].sign} {line}")
        rows.append(paragraph(_sign(status), prose(line)))
    if waiting:
        lines.append("To check every answer, choose Run ▸ Run All Cells.")
        rows.append(_section(escape(lines[-1])))
    colour = GREEN if set(statuses.values()) == {"passed"} else BLUE
    return Card("\n".join(lines), box(colour, *rows))


def _tally(statuses: Mapping[str, str], where: str = "") -> str:
    """Return how many exercises passed, as in "3 of 4 passed (2 before the restart)"."""
    counts = Counter(statuses.values())
    earlier = counts["passed before"]
    tally = f"{counts['passed'] + earlier} of {len(statuses)} passed{where}"
    if not earlier:
        return tally
    if not counts["passed"]:
        return f"{tally} before the restart"
    return f"{tally} ({earlier} before the restart)"


def _sign(status: str) -> str:
    sign, _, colour = _LOOKS[status]
    style = f"color:rgb({colour});display:inline-block;width:1.3em"
    return tag("b", sign, style=style, aria_hidden="true")


def _section(*children: str) -> str:
    return tag("div", *children, style="margin-top:8px")


def _folded(hints: Sequence[str], number: int) -> str:
    """Return the hints, each folded inside the one before, so that they open one at a time."""
    if number > len(hints):
        return ""
    summary = tag("summary", f"Hint {number} of {len(hints)}", style="cursor:pointer")
    hint = tag("div", prose(hints[number - 1]), style="margin:0 0 4px 1em")
    return tag("details", summary, hint, _folded(hints, number + 1))
