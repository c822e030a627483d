"""Reading the names that learning platforms give to the files of a download."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import yaml

from minigraph.classroom.grading.people import Person, is_enrolled
from minigraph.classroom.refusal import Refusal

GRADESCOPE_LISTING = "submission_metadata.yml"

_MOODLE = re.compile(
    r"(?!\.[_~])(?P<name>.+?)(_(?P<id>\d+))?_assignsubmission(_[a-z]+)?(_(?P<file>.*))?"
)
# The word before the date is "attempt", in the course's language.
_BLACKBOARD = re.compile(
    r"(?P<prefix>.+_[^_]+)_(?P<word>[^\d_]+)_(?P<date>\d{4}(-\d\d){5})(_(?P<file>.+)|\.txt)"
)
_GRADESCOPE = re.compile(rf"submission_\d+|{re.escape(GRADESCOPE_LISTING)}")
_CANVAS_QUIZ = re.compile(r"(?P<name>.*?)(?P<id>\d+)_question_\d+_\d+_(?P<file>.+)")
_CANVAS_ENDING = (
    r"(?P<late>_LATE|_late)?_(?P<id>\d+|(?<=anon_)\w{5})"
    r"_((?P<file_id>\d+)_|(?=(text|link)\.html))(?P<file>.+)"
)
_CANVAS = re.compile(rf"(?P<name>.+?){_CANVAS_ENDING}")
_CANVAS_NUMBERED_GROUP = re.compile(rf"(?P<name>((?!_LATE_|_late_|_\d+_).)+_\d+){_CANVAS_ENDING}")
_GROUP_WORD = re.compile(r"\b(team|group|grupp?[eoa]|groupe|groep|[eé]quip[eo])(\b|\d)", re.I)

_MEMBER_OF_A_GROUP = re.compile(r"-[^\W\d]+ \S")  # Moodle 3 writes "Team A-Ada Lovelace"


class Upload(NamedTuple):
    """A file or a folder of the download, and whose it is."""

    owner: Person
    path: Path | None  # None if the platform lists the owner, but gives no file
    name: str = ""  # its path within the owner's work
    is_late: bool = False


class Misfit(Exception):
    """The names look like a platform's, but the platform cannot have written them."""


def name_of(path: Path) -> str:
    """Return the file's name with each accent joined to its letter. macOS keeps them apart."""
    return unicodedata.normalize("NFC", path.name)


def platform_of(path: Path) -> str | None:
    """Return the platform that gives names like this one, if there is one."""
    name = name_of(path)
    if _MOODLE.fullmatch(name):
        return "Moodle"
    if _BLACKBOARD.fullmatch(name):
        return "Blackboard"
    if _GRADESCOPE.fullmatch(name):
        return "Gradescope"
    # Canvas comes last, because the others' names can look like its own.
    if not path.is_dir() and (_CANVAS_QUIZ.fullmatch(name) or _CANVAS.fullmatch(name)):
        return "Canvas"
    return None


def read_uploads(platform: str, paths: list[Path], enrolled: Sequence[Person]) -> list[Upload]:
    """Return the owner of each path. The roster, `enrolled`, is used where a name is ambiguous."""
    return list(_READERS[platform](paths, enrolled))


def _parsed(pattern: re.Pattern[str], paths: list[Path]) -> dict[Path, re.Match[str]]:
    return {path: parts for path in paths if (parts := pattern.fullmatch(name_of(path)))}


def _moodle(paths: list[Path], enrolled: Sequence[Person]) -> Iterator[Upload]:
    """Read Moodle's file names. In a group assignment, the id in a name is the group's id."""
    parsed = _parsed(_MOODLE, paths)
    # A student with one name has "." for the other.
    owners = {
        path: Person(" ".join(word for word in x["name"].split() if word != "."), x["id"] or "")
        for path, x in parsed.items()
    }
    has_group = any(
        _GROUP_WORD.search(owner.name) and not _MEMBER_OF_A_GROUP.search(owner.name)
        for owner in owners.values()
    )
    are_groups = has_group and not any(is_enrolled(owner, enrolled) for owner in owners.values())
    for path, owner in owners.items():
        if are_groups and owner.id:
            owner = owner._replace(id=f"group {owner.id}")
        yield Upload(owner, path, "" if path.is_dir() else parsed[path]["file"] or path.name)


def _blackboard(paths: list[Path], enrolled: Sequence[Person]) -> Iterator[Upload]:
    """Read Blackboard's file names. Each attempt gets a folder, to keep its files separate."""
    parsed = _parsed(_BLACKBOARD, paths)
    if len(words := sorted({parts["word"] for parts in parsed.values()})) > 1:
        raise Misfit(f"one name has {words[0]!r} before its date, and another has {words[1]!r}")
    owners: dict[str, Person] = {}
    for path, parts in parsed.items():
        if not parts["file"] and path.is_file():  # a receipt: "Name: Ada Lovelace (ada)"
            receipt = path.read_text(encoding="utf-8-sig", errors="replace")
            found = re.match(r"[^:\uff1a\n]+[:\uff1a]\s*(.+) \((.+)\)", receipt)
            if found and parts["prefix"].endswith(f"_{found[2]}"):
                owners[parts["prefix"]] = Person(found[1], found[2])
    # A prefix is the title and the username, and either may hold underscores.
    titles = [prefix.removesuffix(owner.id) for prefix, owner in owners.items()]
    prefixes = {parts["prefix"] for parts in parsed.values()}
    shared = os.path.commonprefix([*titles, *prefixes])  # noqa: RUF071 (these are not paths)
    if words != ["attempt"] and not owners and len(prefixes) == 1 < len(parsed):
        raise Misfit("there is no receipt, and every file would be one student's")
    title_length = shared.rfind("_") + 1
    for path, parts in parsed.items():
        prefix = parts["prefix"]
        username = prefix[title_length:]
        longer = [x.id for x in enrolled if f"_{prefix}".endswith(f"_{x.id}") and username in x.id]
        username = max([username, *longer], key=len)
        owner = owners.get(prefix, Person(username, username))
        if parts["file"]:
            yield Upload(owner, path, f"attempt {parts['date']}/{parts['file']}")
        else:
            yield Upload(owner, None)


def _gradescope(paths: list[Path], enrolled: Sequence[Person]) -> Iterator[Upload]:
    """Read Gradescope's folders, and the listing that says who handed in each."""
    folders = {path.name: path for path in paths}
    listing = folders.pop(GRADESCOPE_LISTING, None)
    submitters = _submitters(listing) if listing else {}
    for name in folders | submitters:
        for owner in submitters.get(name) or [Person(name)]:
            if name in submitters and not (owner.id or owner.email):
                owner = owner._replace(id=name)  # two students may have the same name
            yield Upload(owner, folders.get(name), name)


def _submitters(listing: Path) -> dict[str, list[Person]]:
    try:
        entries = yaml.load(listing.read_bytes(), yaml.BaseLoader)  # so that an id stays text
        return {
            folder: [
                Person(x[":name"], x.get(":sid", ""), x.get(":email", ""))
                for x in entry[":submitters"]
            ]
            for folder, entry in entries.items()
        }
    except (yaml.YAMLError, AttributeError, KeyError, TypeError):
        raise Refusal(f"{listing.name} is not as Gradescope writes it. Export it again") from None


def _canvas(paths: list[Path], enrolled: Sequence[Person]) -> Iterator[Upload]:
    """Read Canvas's file names, from an assignment or from a quiz."""
    quiz = _parsed(_CANVAS_QUIZ, paths)
    uploads = [Upload(_quiz_owner(x, enrolled), path, x["file"]) for path, x in quiz.items()]
    for path, parts in _canvas_parts([x for x in paths if x not in quiz], enrolled).items():
        name = parts["name"].removeprefix("LATE_")
        is_late = bool(parts["late"]) or name != parts["name"]
        uploads.append(Upload(Person(name, parts["id"]), path, parts["file"], is_late))
    names_by_id = defaultdict(set)
    for upload in uploads:
        names_by_id[upload.owner.id].add(upload.owner.name)
    for user, names in names_by_id.items():
        if len(names) > 1:
            raise Misfit(f"{' and '.join(sorted(names)[:2])} both have the id {user}")
    yield from uploads
    # Canvas renames helper.py to helper-1.py if it is sent again. The notebook needs the old name.
    taken = {(upload.owner, upload.name) for upload in uploads}
    for upload in reversed(uploads):
        original = re.sub(r"-\d+(\.(?!ipynb|zip)\w+)$", r"\1", upload.name, flags=re.IGNORECASE)
        if (upload.owner, original) not in taken:
            taken.add((upload.owner, original))
            yield upload._replace(name=original)


def _quiz_owner(parts: re.Match[str], enrolled: Sequence[Person]) -> Person:
    """Return the owner of a Canvas quiz file, whose name and id are joined, as in `ada2101`.

    That could be "ada" with id 2101, or "ada2" with id 101. Use the split that is on the roster. If
    there is none, all the digits are the id.
    """
    name, digits = parts["name"], parts["id"]
    readings = [Person(name + digits[:cut], digits[cut:]) for cut in range(len(digits))]
    return next((x for x in readings if is_enrolled(x, enrolled)), readings[0])


def _canvas_parts(paths: list[Path], enrolled: Sequence[Person]) -> dict[Path, re.Match[str]]:
    """Split each Canvas file name into the user's name, the user's id, a file id and the rest.

    Some names can be split in two ways. `team_1_101_9001_w.ipynb` may be from "team" with id 1, or
    from "team_1" with id 101. Use the split whose user is on the roster. If that does not decide,
    use the split whose two ids have as many digits as those in an unambiguous file name.
    """

    def id_lengths(parts: re.Match[str]) -> tuple[int, int]:
        return len(parts["id"]), len(parts["file_id"] or "")

    parsed, alternatives = _parsed(_CANVAS, paths), _parsed(_CANVAS_NUMBERED_GROUP, paths)
    unclear = {x: y for x, y in alternatives.items() if y.span("id") != parsed[x].span("id")}
    usual_lengths = {id_lengths(parts) for path, parts in parsed.items() if path not in unclear}
    known_ids = {person.id for person in enrolled}
    for path, alternative in unclear.items():
        readings = [parsed[path], alternative]
        named = [x for x in readings if is_enrolled(Person(x["name"], x["id"]), enrolled)]
        known = [x for x in readings if x["id"] in known_ids]
        usual = [x for x in readings if id_lengths(x) in usual_lengths]
        decided = next((left for left in (named, known, usual) if len(left) == 1), None)
        if decided is None:
            raise Refusal(
                f"the layout is ambiguous: {path.name} may be from Canvas's user "
                f"{readings[0]['id']} or {readings[1]['id']}. Add --roster with Canvas's "
                "gradebook, or --layout plain if each file is a student"
            )
        parsed[path] = decided[0]
    return parsed


_READERS: dict[str, Callable[[list[Path], Sequence[Person]], Iterator[Upload]]] = {
    "Blackboard": _blackboard,
    "Canvas": _canvas,
    "Gradescope": _gradescope,
    "Moodle": _moodle,
}
