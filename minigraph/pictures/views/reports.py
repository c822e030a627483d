"""The results of a search and the causes in a recording, as cards whose buttons open a stepper."""

import textwrap
from collections.abc import Sequence

from minigraph.pictures.view_models.results import Cause, Edit, ResultRow, Results
from minigraph.pictures.views.cards import BLUE, GREEN, ORANGE, box, paragraph, prose
from minigraph.pictures.views.markup import escape, tag
from minigraph.pictures.views.page import image
from minigraph.pictures.views.spread_picture import draw_spread
from minigraph.pictures.views.still import standalone_svg

_DEFAULT = "the default schedule"
_IT_PRINTED = "The edited program was run, and it printed:"
_PRINTED_LINES = 12
_CELL = "text-align:left;padding:2px 10px;font-size:14px"
_CODE = "margin:6px 0;background-color:transparent;line-height:1.35"
_BUTTON = (
    "font:inherit;font-size:13px;color:inherit;background-color:transparent;cursor:pointer;"
    "border:1px solid #888;border-radius:4px;padding:1px 8px;white-space:nowrap"
)


def results_text(results: Results) -> str:
    width = len(str(results.count))
    rows = [
        f"  {row.number:>{width}}  {row.ending}{f'  <- {_DEFAULT}' if _mark(results, row) else ''}"
        for row in results.rows
    ]
    return "\n".join([results.heading, *rows, *results.notes])


def results_card(results: Results, steppers: int) -> str:
    """Return the card. Its first `steppers` rows get a button that opens a stepper."""
    rows = [
        _row(
            "td",
            str(row.number),
            escape(row.ending),
            _button("Step through it", data_picture=place) if place < steppers else "",
            _mark(results, row),
        )
        for place, row in enumerate([*results.rows, *results.folded])
    ]
    parts = [paragraph(tag("b", escape(results.heading)))]
    if results.spread:
        description = f"A picture of all {results.count:,} results"
        parts.append(image(standalone_svg(draw_spread(results.spread), description), description))
    parts.append(_table(rows[: len(results.rows)]))
    if folded := results.folded:
        rest = results.count - len(results.rows)
        words = f"Show the other {rest:,}" if rest == len(folded) else f"Show {len(folded)} more"
        table = _table(rows[len(results.rows) :])
        parts.append(tag("details", tag("summary", words, style="cursor:pointer"), table))
    parts.append(paragraph(tag("small", escape(" ".join(results.notes)))))
    return box(BLUE, *parts)


def _table(rows: list[str]) -> str:
    heading = _row("th", "Number", "Result")
    return tag("table", heading, *rows, style="margin:6px 0;color:inherit;table-layout:auto")


def _row(kind: str, number: str, result: str, *more: str) -> str:
    style = f"{_CELL};font-family:monospace" if kind == "td" else _CELL
    cells = [tag(kind, number, style=_CELL), tag(kind, result, style=style)]
    return tag(
        "tr",
        *cells,
        *(tag(kind, x, style=_CELL) for x in more),
        style="background-color:transparent",
    )


def _mark(results: Results, row: ResultRow) -> str:
    return _DEFAULT if results.count > 1 and row.is_default else ""


def cause_text(cause: Cause) -> str:
    def filled(words: str) -> str:
        return textwrap.fill(words, 88, break_on_hyphens=False)

    parts = [filled(cause.what), *(f"  line {n}: {text}".rstrip(": ") for n, text in cause.lines)]
    for number, edit in enumerate(cause.edits, 1):
        parts += filled(f"Fix {number}: {edit.sentence}"), textwrap.indent(edit.diff, "  ")
        if edit.printed:
            parts += _IT_PRINTED, textwrap.indent(_excerpt(edit.printed), "  ", lambda _: True)
    if cause.advice:
        parts.append(filled(cause.advice if cause.edits else f"Fix: {cause.advice}"))
    parts.append(f"See {f'step {cause.step}, and ' if cause.step else ''}lesson {cause.lesson}.")
    return f"{cause.kind}: {cause.headline}\n" + textwrap.indent("\n".join(parts), "  ")


def causes_card(causes: Sequence[Cause], remarks: Sequence[str], is_all_clear: bool) -> str:
    cards = list(map(_cause_card, causes))
    if remarks:
        cards.append(box(GREEN if is_all_clear else BLUE, *(paragraph(prose(x)) for x in remarks)))
    return "".join(cards)


def _cause_card(cause: Cause) -> str:
    source = "\n".join(f"{number:>3}  {line}" for number, line in cause.lines)
    is_download = cause.link.startswith("data:")
    lesson = tag(
        "a",
        f"{'Download lesson' if is_download else 'Lesson'} {cause.lesson}",
        href=cause.link,
        **({"download": f"{cause.lesson}.ipynb"} if is_download else {}),
    )
    step = _button(f"Show step {cause.step}", data_step=cause.step) if cause.step else ""
    results = [_button(escape(x), data_picture=picture) for picture, x in cause.results.items()]
    return box(
        ORANGE,
        paragraph(tag("b", escape(cause.headline)), " ", tag("small", f"({cause.kind})")),
        paragraph(prose(cause.what)),
        tag("pre", escape(source), style=_CODE),
        paragraph("Step through a schedule that gives: ", " ".join(results)) if results else "",
        *(_edit(number, edit) for number, edit in enumerate(cause.edits, 1)),
        paragraph(tag("b", "" if cause.edits else "Fix: "), prose(cause.advice))
        if cause.advice
        else "",
        paragraph(step, " ", lesson),
    )


def _edit(number: int, edit: Edit) -> str:
    tints = {"+": f"rgba({GREEN},0.2)", "-": f"rgba({ORANGE},0.2)"}
    rows = [
        tag("div", escape(row), style=f"background-color:{tints.get(row[0], 'transparent')}")
        for row in edit.diff.splitlines()
    ]
    whole = tag("pre", escape(edit.source), style=f"{_CODE};user-select:all")
    summary = tag("summary", "The whole repaired code: click it, and copy", style="cursor:pointer")
    parts = [paragraph(tag("b", f"Fix {number}: "), prose(edit.sentence))]
    parts.append(tag("pre", *rows, style=_CODE))
    if edit.printed:
        output = tag("pre", escape(_excerpt(edit.printed)), style=f"{_CODE};margin-left:1em")
        parts += paragraph(_IT_PRINTED), output
    return "".join([*parts, tag("details", summary, whole)])


def _excerpt(printed: str) -> str:
    """Return the output, or its first and last lines if it is long."""
    lines, half = printed.removesuffix("\n").split("\n"), _PRINTED_LINES // 2
    if len(lines) > _PRINTED_LINES + 1:
        lines[half:-half] = [f"[{len(lines) - _PRINTED_LINES:,} more lines]"]
    return "\n".join(line if len(line) <= 500 else f"{line[:500]} […]" for line in lines)


def _button(words: str, **target: int) -> str:
    return tag("button", words, type="button", style=_BUTTON, **target)
