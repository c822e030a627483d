"""Boxes of words: verdicts, hints and progress.

An untrusted notebook drops scripts and style sheets, so a card has neither. Its colours are
see-through and its text inherits the page's, which suits every theme.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from minigraph.views.markup import escape, tag

GREEN, ORANGE, BLUE, GREY = "16,160,96", "240,128,0", "31,124,245", "136,136,136"

# The sign, the words and the colour of each status.
_LOOKS = {
    "passed": ("✓", "Passed", GREEN),
    "failed": ("✗", "Not yet", ORANGE),
    "not started": ("○", "Not started", GREY),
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
    """Text as typed, except that `backticks` mark code."""
    marked = re.sub(r"`([^`\n]+)`", r"<code>\1</code>", escape(words))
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
    heading, tally = f"{sign} {words}: `{name}`", f"{_tally(lesson)} in this lesson."
    lines = [heading, message]
    parts = [paragraph(tag("b", prose(heading))), paragraph(prose(message))]
    if printed:
        lines += ["Your answer printed:", printed.rstrip()]
        parts += [paragraph("Your answer printed:"), tag("pre", escape(printed))]
    if hints and status != "passed":
        lines.append(f'For a hint, run mg.hint("{name}").')
        parts.append(_folded(hints, 1))
    signs = tag("span", *(_LOOKS[each][0] for each in lesson.values()), aria_hidden="true")
    parts.append(paragraph(tag("small", f"{signs} {tally}")))
    return Card("\n".join(filter(None, [*lines, tally])), box(colour, *parts))


def hint_card(name: str, hints: Sequence[str], asked: int) -> Card:
    lines = [f"Hint {n} of {len(hints)}: {hint}" for n, hint in enumerate(hints[:asked], 1)]
    more = asked < len(hints)
    lines.append("Run this again for the next." if more else f"`{name}` has no more hints.")
    return Card("\n".join(lines), box(BLUE, *(paragraph(prose(line)) for line in lines)))


def progress_card(lesson: str, statuses: Mapping[str, str]) -> Card:
    heading = f"{lesson}: {_tally(statuses)}"
    lines = [
        f"{_LOOKS[status][0]} `{name}`: {_LOOKS[status][1].lower()}"
        for name, status in statuses.items()
    ]
    colour = GREEN if set(statuses.values()) == {"passed"} else BLUE
    rows = (paragraph(prose(line)) for line in lines)
    html = box(colour, paragraph(tag("b", escape(heading))), *rows)
    return Card("\n".join([heading, *lines]), html)


def _tally(statuses: Mapping[str, str]) -> str:
    return f"{list(statuses.values()).count('passed')} of {len(statuses)} passed"


def _folded(hints: Sequence[str], number: int) -> str:
    """Each hint is folded inside the one before, so that they open one at a time."""
    if number > len(hints):
        return ""
    summary = tag("summary", f"Hint {number} of {len(hints)}", style="cursor:pointer")
    return tag("details", summary, paragraph(prose(hints[number - 1])), _folded(hints, number + 1))
