"""Reading a table from a CSV file, as a platform exports it or a spreadsheet saves it."""

import csv
import io
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from minigraph.classroom.refusal import Refusal

MAX_BYTES = 20_000_000
MAX_TITLE_ROWS = 20

_SAVE_AGAIN = 'In your spreadsheet, save it as "CSV UTF-8"'


@dataclass(eq=False)
class Row:
    line: int
    cells: list[str]


def read_table(path: Path, score: Callable[[list[Row]], int]) -> tuple[list[str], list[Row]]:
    """Return the headings and the rows below them, without empty rows and empty columns.

    There may be title rows above the headings. `score(rows)` is higher the more `rows[0]` looks
    like the headings.
    """
    text = _read_text(path)
    try:
        tables = [_split(text, delimiter) for delimiter in ",;\t"]
    except csv.Error as error:
        raise Refusal(f"cannot read {path} as CSV: {error}. {_SAVE_AGAIN}") from None
    candidates = [
        rows[start:] for rows in tables for start in range(min(len(rows), MAX_TITLE_ROWS))
    ]
    table = max(candidates, key=score, default=[])
    if not table or not score(table):
        raise Refusal(f"{path} has no row of headings, such as Name, ID, Username or Email")
    top, *rows = table
    columns = [column for column, heading in enumerate(top.cells) if heading.strip()]
    rows = [row for row in rows if row.cells != top.cells]
    for row in rows:
        if stray := [
            x for column, x in enumerate(row.cells) if x.strip() and column not in columns
        ]:
            raise Refusal(f"{path}, line {row.line}: {stray[0]!r} is under no heading")
        row.cells = [row.cells[x] if x < len(row.cells) else "" for x in columns]
    return [top.cells[column] for column in columns], rows


def _read_text(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise Refusal(f"{path} is larger than {MAX_BYTES / 1e6:g} MB, so it is not a roster")
    contents = path.read_bytes()
    try:
        return contents.decode(json.detect_encoding(contents))  # Blackboard writes UTF-16
    except UnicodeDecodeError:
        raise Refusal(f"{path} is not text in UTF-8 or UTF-16. {_SAVE_AGAIN}") from None


def _split(text: str, delimiter: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
    return [Row(reader.line_num, cells) for cells in reader if "".join(cells).strip()]
