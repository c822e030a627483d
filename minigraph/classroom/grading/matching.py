"""Matches the students of a download to the roster (the class list), but only where certain."""

from dataclasses import dataclass

from minigraph.classroom.grading.layouts import Download, Student
from minigraph.classroom.grading.people import Person, plain_id, same_name, spellings, words_of
from minigraph.classroom.grading.roster import Member, Roster
from minigraph.classroom.grading.submissions import Submission
from minigraph.classroom.refusal import Refusal

SHORTEST_LONE_ID = 4  # characters; a shorter number in a file's name may be a homework number


@dataclass
class Matches:
    matched: dict[Member, Student]
    missing: list[Student]  # on the roster, with no submission
    unmatched: list[Student]  # with a submission, and not found on the roster

    @property
    def students(self) -> list[Student]:
        return [*self.matched.values(), *self.missing, *self.unmatched]

    def __str__(self) -> str:
        lines = [f"Matched to the roster: {len(self.matched)}"]
        for words, students in (
            ("On the roster, with no submission", self.missing),
            ("Submissions that match no one on the roster", self.unmatched),
        ):
            lines.append(f"{words}: {len(students)}")
            lines += [f"  {student.person}" for student in students]
        return "\n".join(lines)


def match(download: Download, roster: Roster) -> Matches:
    """Find each roster member's submission. All members of a group get the group's submission."""
    found: dict[Member, Student] = {}
    unmatched = []
    for student in download.students:
        members = _members_for(student.person, download.platform, roster)
        if not members:
            unmatched.append(student)
        for member in members:
            if found.setdefault(member, student) is not student:
                raise Refusal(
                    f"{found[member].person} and {student.person} both match {member.person}, on "
                    f"line {member.row.line} of {roster.path}. Remove or rename one submission"
                )
    if not found:
        raise Refusal(
            f"no submission matches anyone in {roster.path}: the download has "
            f"{download.students[0].person}, and the roster has {roster.members[0].person}. "
            "Export the sheet of this class and this assignment"
        )
    return Matches(
        {
            member: Student(member.person, found[member].submission, found[member].is_late)
            for member in roster.members
            if member in found
        },
        [Student(member.person, Submission()) for member in roster.members if member not in found],
        unmatched,
    )


def _members_for(person: Person, platform: str, roster: Roster) -> list[Member]:
    members = roster.members
    if group := [x for x in members if x.group and _joined(x.group) == _joined(person.name)]:
        # Punctuation is ignored, so "Team 1.1" and "Team 11" cannot be told apart.
        return group if len({member.group for member in group}) == 1 else []
    if not platform:
        found = _by_file_name(person.name, members)
    elif platform == roster.platform:
        found = [x for x in members if person.id and plain_id(x.person.id) == plain_id(person.id)]
        if platform == "Moodle":  # the number may be a group's, so the name must agree
            found = [x for x in found if _is_anonymous(x) or _is_named_in(person.name, x)]
        elif by_name := [x for x in members if same_name(x.person.name, person.name)]:
            found = [member for member in found if member in by_name]
    else:
        found = _by_details(person, platform, members)
    return found if len(found) == 1 else []


def _by_details(person: Person, platform: str, members: list[Member]) -> list[Member]:
    """Match by email, id and name, for a roster that is not from the download's platform."""
    email = person.email.casefold()
    if by_email := [x for x in members if email and x.person.email.casefold() == email]:
        return by_email
    by_id = [x for x in members if plain_id(person.id) in _keys(x)]
    by_name = [x for x in members if same_name(x.person.name, person.name)]
    if by_id and by_name:
        return [member for member in by_id if member in by_name]
    if platform in ("Canvas", "Moodle"):  # their ids are their own, and may agree by chance
        return by_name or list(filter(_is_anonymous, by_id))
    return by_id or by_name


def _by_file_name(name: str, members: list[Member]) -> list[Member]:
    """Match a file or a folder that is named for its student, as in `hw_3_1001_ada`."""
    exact = [x for x in members if plain_id(name) in _keys(x) or same_name(name, x.person.name)]
    if exact:
        return exact
    words = set(map(plain_id, words_of(name)))
    by_id, by_name = [], []
    for member in members:
        own_words, ids = set(words_of(member.person.name)), words & _keys(member)
        if any(len(each) >= SHORTEST_LONE_ID for each in ids) or (ids and words & own_words):
            by_id.append(member)
        if own_words and own_words <= words:
            by_name.append(member)
    return [x for x in by_id if x in by_name] if by_id and by_name else by_id or by_name


def _keys(member: Member) -> set[str]:
    """Return the member's ids, email address, and the part of that address before the @."""
    email = member.person.email.casefold()
    return (member.ids | {email, email.partition("@")[0]}) - {""}


def _is_anonymous(member: Member) -> bool:
    name = member.person.name
    return name == member.person.id or member.person.id in words_of(name)


def _is_named_in(text: str, member: Member) -> bool:
    return any(spelling in _joined(text) for spelling in spellings(member.person.name))


def _joined(text: str) -> str:
    return "".join(words_of(text))
