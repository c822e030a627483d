"""The class list or grading sheet that a platform exports: reading it, and filling in a copy."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from minigraph.classroom.grading.people import Person, plain_id, words_of
from minigraph.classroom.grading.tables import Row, read_table
from minigraph.classroom.refusal import Refusal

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
# "Participant 101" in the site's language, but not a student number such as "s101".
_MOODLE_ID = re.compile(r"(?:\D{7,}|[^\x00-\x7f]{2,} ?)(\d+)")
_CANVAS_ASSIGNMENT = re.compile(r"(?P<title>.+) \(\d+\)")
# "Homework [Total Pts: 10 Score] |123". A calculated column has "up to 10".
_BLACKBOARD_ASSIGNMENT = re.compile(
    rf"(?P<title>.+) \[[^\]:]+: *(?P<maximum>{_NUMBER})[^\]]*\] *\|\d+"
)


@dataclass(eq=False)
class Member:
    """A student on the roster."""

    row: Row
    person: Person  # with the id that the platform puts in its downloads
    ids: set[str]  # every id in the row, in the form that `plain_id` returns
    group: str


class Roster:
    def __init__(self, path: Path, column: str | None = None) -> None:
        """Read the sheet. `column` is the heading of the column that gets the marks."""
        self.path = path
        self._headings, self._rows = read_table(path, _likeness_to_headings)
        self._kinds = [_kind_of(heading) for heading in self._headings]
        self.platform, self._id_column = self._recognize_platform()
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
        """Return the highest possible mark in the marks' column, or None if the sheet has none."""
        text = ""
        if self.platform == "Moodle" and (column := self._moodle_maximums(self._rows)) is not None:
            text = self.members[0].row.cells[column]
        elif row := self._canvas_maximums():
            text = row.cells[self._column]
        elif found := _BLACKBOARD_ASSIGNMENT.fullmatch(self.column.strip()):
            text = found["maximum"]
        return _number(text) or None

    def _recognize_platform(self) -> tuple[str, int | None]:
        """Return the platform that wrote the sheet, and the column of ids that its files use."""
        plain = [_plain(heading) for heading in self._headings]
        if {"id", "section"} <= set(plain) and {"student", "lastname"} & set(plain):
            return "Canvas", plain.index("id")
        column = plain.index("identifier") if "identifier" in plain else 0
        students = [row for row in self._rows if _MOODLE_ID.fullmatch(row.cells[column].strip())]
        if students and ("identifier" in plain or self._moodle_maximums(students)):
            self._rows = students  # Moodle would not import any other row
            self._classify_moodle_columns(column)
            return "Moodle", column
        has_assignment = any(_BLACKBOARD_ASSIGNMENT.fullmatch(x.strip()) for x in self._headings)
        if "username" in plain and (has_assignment or {"lastname", "studentid"} <= set(plain)):
            return "Blackboard", plain.index("username")
        if has_assignment and len(plain) > 3:  # in another language
            self._kinds[:3] = ["last name", "first name", "id"]
            return "Blackboard", 2
        return "", self._kinds.index("id") if "id" in self._kinds else None

    def _classify_moodle_columns(self, id_column: int) -> None:
        """Find what Moodle's columns hold by their order and their cells, in any language."""
        self._kinds[id_column] = "id"
        for column, kind in enumerate(self._kinds):
            if kind is None and all("@" in row.cells[column] for row in self._rows):
                self._kinds[column] = "email"
        # An anonymous sheet has neither names nor addresses.
        if "name" not in self._kinds and "email" in self._kinds and self._kinds[1] is None:
            self._kinds[1] = "name"

    def _moodle_maximums(self, students: list[Row]) -> int | None:
        """Find the column "Maximum grade", in any language."""
        plain = [_plain(heading) for heading in self._headings]
        if "maximumgrade" in plain:
            return plain.index("maximumgrade")
        # It repeats one number, comes straight after the marks, and has three columns after it.
        for column in reversed(range(3, len(plain) - 3)):
            values = {row.cells[column].strip() for row in students}
            marks = {row.cells[column - 1].strip() or "0" for row in students}
            if len(values) == 1 and None not in map(_number, values | marks):
                return column
        return None

    def _canvas_maximums(self) -> Row | None:
        return next((x for x in self._rows if "pointspossible" in map(_plain, x.cells)), None)

    def _member(self, row: Row) -> Member | None:
        def values(*kinds: str) -> list[str]:
            pairs = list(zip(self._kinds, row.cells, strict=True))
            return [" ".join(x.split()) for kind in kinds for its, x in pairs if its == kind]

        ids = values("id")
        if rounded := next((x for x in ids if re.fullmatch(rf"{_NUMBER}E\+\d+", x)), None):
            raise Refusal(
                f"{self.path}, line {row.line}: a spreadsheet has rounded an id to {rounded}. "
                "Export the sheet again, or format that column as text"
            )
        own_id = "" if self._id_column is None else row.cells[self._id_column].strip()
        if self.platform == "Moodle":
            own_id = _MOODLE_ID.sub(r"\1", own_id)
        own_id = re.sub(r"^'|[.,]00?$", "", own_id)  # as a spreadsheet may write it
        name = next(iter(values("name")), " ".join(values("first name", "last name")).strip())
        email = next(iter(values("email")), "")
        # Skip rows that are not students, such as Canvas's "Points Possible".
        if not any(ids) and (self.platform or not (words_of(name) or email)):
            return None
        person = Person(name or own_id or email, own_id, email)
        all_ids = {plain_id(each) for each in (own_id, *ids) if each}
        return Member(row, person, all_ids, next(iter(values("group")), ""))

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
            return self._moodle_marks(wanted)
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

    def _moodle_marks(self, wanted: str | None) -> int:
        if (maximums := self._moodle_maximums(self._rows)) is None:
            raise Refusal(f"{self.path} has no maximum grade. In Moodle, grade with points")
        plain = [_plain(heading) for heading in self._headings]
        column = plain.index("grade") if "grade" in plain else maximums - 1
        if wanted and _plain(wanted) != plain[column]:
            raise Refusal("Moodle's worksheet has only one column for marks, so omit --column")
        return column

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


def _likeness_to_headings(table: list[Row]) -> int:
    """Return a score for how much the table's first row looks like a roster's headings."""
    known = sum(
        _kind_of(cell) not in (None, "mark", "group")
        or _BLACKBOARD_ASSIGNMENT.fullmatch(cell.strip()) is not None
        for cell in table[0].cells
    )
    # Moodle translates its headings. They are the row above its first id.
    moodle_ids = [bool(_MOODLE_ID.fullmatch(row.cells[0].strip())) for row in table[:2]]
    return known + 1 if moodle_ids == [False, True] and len(table[0].cells) > 5 else known


def _kind_of(heading: str) -> str | None:
    return next((kind for kind, x in _HEADINGS.items() if re.fullmatch(x, _plain(heading))), None)


def _plain(heading: str) -> str:
    return "".join(words_of(heading))


def _number(text: str) -> float | None:
    return float(text.replace(",", ".")) if re.fullmatch(_NUMBER, text.strip()) else None
