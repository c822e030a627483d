"""The class list or grading sheet that a platform exports: reading it, and filling in a copy."""

import csv
import io
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from minigraph.classroom.grading.people import Person, plain_id, words_of
from minigraph.classroom.refusal import Refusal

MAX_BYTES = 20_000_000
NEW_COLUMN = "minigraph"

# What a column holds, by its heading in lower case, without spaces, accents or punctuation.
_HEADINGS = {
    "name": r"student|(student|full)?name",
    "first name": r"(first|given)name|forename",
    "last name": r"(last|family|sur)name",
    "id": r"identifier|sid|username|login|(student|user|net|login|sisuser|sislogin)?id(number)?"
    r"|student(number|no)",
    "email": r"(student)?e?mail(address|adresse)?",
    "group": r"(group|team)(name)?|grupp?[eoa]|groupe|groep",
    "mark": r"grade|marks?|points|score|total",
}
_NUMBER = r"\d+(?:[.,]\d+)?"
_MOODLE_ID = re.compile(r"\D+(\d+)")  # "Participant 101", in the site's language
_CANVAS_ASSIGNMENT = re.compile(r"(?P<title>.+) \(\d+\)")
# "Homework [Total Pts: 10 Score] |123". A calculated column has "up to 10".
_BLACKBOARD_ASSIGNMENT = re.compile(
    rf"(?P<title>.+) \[[^\]:]+: *(?P<maximum>{_NUMBER})[^\]]*\] *\|\d+"
)
_SAVE_AGAIN = 'In your spreadsheet, save it as "CSV UTF-8"'


@dataclass(eq=False)
class Row:
    line: int
    cells: list[str]


@dataclass(eq=False)
class Member:
    """A student on the roster."""

    row: Row
    person: Person  # with the id that the platform puts in its downloads
    ids: set[str]  # all that the row gives, as `plain_id` writes them
    group: str


class Roster:
    def __init__(self, path: Path, column: str | None = None) -> None:
        """Read the sheet. `column` is the heading of the column that gets the marks."""
        self.path = path
        self._headings, self._rows = _read_table(path)
        self._kinds = [_kind_of(heading) for heading in self._headings]
        self.platform = self._recognize_platform()
        self.members = [member for row in self._rows if (member := self._member(row))]
        self._check_members()
        self._column = self._choose_column(column)

    @property
    def column(self) -> str:
        """The heading of the column that gets the marks."""
        return self._headings[self._column]

    def with_marks(self, points: Mapping[Member, float], possible: float) -> list[list[str]]:
        """Return the sheet's rows, with these members' marks scaled to the column's maximum."""
        cells = {row: list(row.cells) for row in self._rows}
        maximum = self.maximum()
        for member, earned in points.items():
            mark = f"{round(earned * maximum / possible if maximum and possible else earned, 2):g}"
            cells[member.row][self._column] = mark
        if (row := self._canvas_maximums()) and not row.cells[self._column].strip():
            cells[row][self._column] = f"{possible:g}"
        return [self._headings, *cells.values()]

    def maximum(self) -> float | None:
        """Return what the marks' column is out of, if the sheet says."""
        text = ""
        if self.platform == "Moodle" and (column := self._moodle_maximums()):
            text = self.members[0].row.cells[column]
        elif row := self._canvas_maximums():
            text = row.cells[self._column]
        elif found := _BLACKBOARD_ASSIGNMENT.fullmatch(self.column.strip()):
            text = found["maximum"]
        return _number(text) or None

    def _recognize_platform(self) -> str:
        """Return the platform that wrote the sheet, and classify the headings it translated."""
        plain = [_plain(heading) for heading in self._headings]
        if "id" in plain and "section" in plain and plain[0] in ("student", "lastname"):
            return "Canvas"
        has_moodle_ids = all(_MOODLE_ID.fullmatch(row.cells[0].strip()) for row in self._rows)
        if has_moodle_ids and (plain[0] == "identifier" or self._moodle_maximums()):
            self._kinds[0] = "id"
            if "name" not in self._kinds and any("@" in "".join(x.cells) for x in self._rows):
                self._kinds[1] = "name"  # an anonymous sheet has neither names nor addresses
            return "Moodle"
        if plain[:3] == ["lastname", "firstname", "username"]:
            return "Blackboard"
        if any(_BLACKBOARD_ASSIGNMENT.fullmatch(heading.strip()) for heading in self._headings):
            if "username" not in plain:
                self._kinds[:3] = ["last name", "first name", "id"]
            return "Blackboard"
        return ""

    def _moodle_maximums(self) -> int | None:
        """Find the column "Maximum grade". In any language, it repeats a number such as 100.00."""
        for column in reversed(range(3, len(self._headings))):
            values = {row.cells[column].strip() for row in self._rows}
            is_named = _plain(self._headings[column]) == "maximumgrade"
            # A spreadsheet drops the decimals. Three more columns always follow this one.
            is_placed = column < len(self._headings) - 3
            if len(values) == 1 and _number(values.pop()) and (is_named or is_placed):
                return column
        return None

    def _canvas_maximums(self) -> Row | None:
        return next((x for x in self._rows if _plain(x.cells[0]) == "pointspossible"), None)

    def _member(self, row: Row) -> Member | None:
        def values(*kinds: str) -> list[str]:
            pairs = list(zip(self._kinds, row.cells, strict=True))
            return [" ".join(x.split()) for kind in kinds for its, x in pairs if its == kind]

        ids = [text.removeprefix("'") for text in values("id")] or [""]
        if rounded := next((x for x in ids if re.fullmatch(rf"{_NUMBER}E\+\d+", x)), None):
            raise Refusal(
                f"{self.path}, line {row.line}: a spreadsheet has rounded an id to {rounded}. "
                "Export the sheet again, or format that column as text"
            )
        if self.platform == "Moodle":
            ids[0] = _MOODLE_ID.sub(r"\1", ids[0])
        name = next(iter(values("name")), " ".join(values("first name", "last name")).strip())
        email = next(iter(values("email")), "")
        # Canvas has rows of its own above the students.
        if not any(ids) and (self.platform or not (name or email)):
            return None
        person = Person(name or ids[0] or email, ids[0], email)
        return Member(row, person, set(map(plain_id, ids)) - {""}, "".join(values("group")[:1]))

    def _check_members(self) -> None:
        if not self.members:
            raise Refusal(f"{self.path} lists no students")
        lines: dict[str, int] = {}
        for member in self.members:
            own, line = member.person.id, member.row.line
            if own and lines.setdefault(own, line) != line:
                raise Refusal(f"{self.path}: lines {lines[own]} and {line} both have the id {own}")

    def _choose_column(self, wanted: str | None) -> int:
        if self.platform == "Moodle":
            if (maximums := self._moodle_maximums()) is None:
                raise Refusal(f"{self.path} has no maximum grade. In Moodle, grade with points")
            if wanted and _plain(wanted) != _plain(self._headings[maximums - 1]):
                raise Refusal("Moodle's worksheet has only one column for marks: drop --column")
            return maximums - 1
        titles = {column: self._assignment_title(column) for column in range(len(self._headings))}
        if wanted:
            found = [x for x, heading in enumerate(self._headings) if heading.strip() == wanted]
            found = found or [
                column
                for column, heading in enumerate(self._headings)
                if _plain(wanted) == _plain(titles[column] or heading)
            ]
            if any(self._kinds[column] not in (None, "mark") for column in found):
                raise Refusal(f"the column {wanted!r} of {self.path} is not one for marks")
        else:
            found = [column for column, title in titles.items() if title]
        if not found:
            return self._add_column(wanted or NEW_COLUMN)
        has_marks = any(_number(x.row.cells[found[0]]) is not None for x in self.members)
        if len(found) > 1 or (has_marks and not wanted):
            choices = ", ".join(f'"{self._headings[column].strip()}"' for column in found)
            raise Refusal(
                f"say which column of {self.path} gets the marks. "
                f"Add --column with a new heading, or with one of these: {choices}"
            )
        return found[0]

    def _assignment_title(self, column: int) -> str | None:
        heading = self._headings[column].strip()
        found = _BLACKBOARD_ASSIGNMENT.fullmatch(heading)
        if self.platform == "Canvas":
            found = _CANVAS_ASSIGNMENT.fullmatch(heading)
        if found:
            return found["title"]
        return heading if self._kinds[column] == "mark" or heading == NEW_COLUMN else None

    def _add_column(self, heading: str) -> int:
        self._headings.append(heading)
        for row in self._rows:
            row.cells.append("")
        return len(self._headings) - 1


def _read_table(path: Path) -> tuple[list[str], list[Row]]:
    """Return the headings and the rows below them, without empty rows and empty columns."""
    text = _read_text(path)
    try:
        tables = [_split(text, delimiter) for delimiter in ",;\t"]
    except csv.Error as error:
        raise Refusal(f"cannot read {path} as CSV: {error}. {_SAVE_AGAIN}") from None
    # A title may stand above the headings, so take the row that is most like headings.
    candidates = [rows[start:] for rows in tables for start in range(min(len(rows), 20))]
    table = max(candidates, key=_likeness_to_headings, default=[])
    if not table or not _likeness_to_headings(table):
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


def _likeness_to_headings(table: list[Row]) -> int:
    """Count the cells of the first row that we know as headings of a roster."""
    return sum(
        _kind_of(cell) not in (None, "mark", "group")
        or _BLACKBOARD_ASSIGNMENT.fullmatch(cell.strip()) is not None
        for cell in table[0].cells
    )


def _kind_of(heading: str) -> str | None:
    return next((kind for kind, x in _HEADINGS.items() if re.fullmatch(x, _plain(heading))), None)


def _plain(heading: str) -> str:
    return "".join(words_of(heading))


def _number(text: str) -> float | None:
    return float(text.replace(",", ".")) if re.fullmatch(_NUMBER, text.strip()) else None
