"""How learning platforms name what they give for download."""

import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import yaml

from minigraph.classroom.refusal import Refusal

# Canvas comes last, because the others' names can look like its own.
_NAMES = {
    "Moodle": r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)",
    "Blackboard": r"(?P<name>.+_(?P<id>[^_]+))_attempt_\d{4}(-\d\d){5}_?(?P<file>.*)",
    "Gradescope": r"(?P<name>submission_(?P<id>\d+))(?P<file>)",
    "Canvas": r"(?P<name>.+?)(_LATE|_late)?_(?P<id>\d+|(?<=anon_)\w{5})"
    r"_(\d+_|(?=(text|link)\.html))(?P<file>.+)",
}


class Person(NamedTuple):
    name: str
    id: str = ""  # the platform's
    email: str = ""


class Upload(NamedTuple):
    """A file or a folder of the download."""

    path: Path
    platform: str
    owner: Person
    name: str  # that the student gave it
    is_late: bool


def upload_at(path: Path) -> Upload | None:
    """None, unless its name is one that a platform gives."""
    for platform, pattern in _NAMES.items():
        found = re.fullmatch(pattern, path.name)
        if found and not (platform == "Canvas" and path.is_dir()):
            name = found["file"]
            if platform == "Canvas":  # it numbers a file that is sent again, and imports then fail
                name = re.sub(r"-\d+\.py$", ".py", name)
            is_late = (
                platform == "Canvas" and "_late_" in f"_{path.name[: found.start('id')]}".lower()
            )
            owner = Person(found["name"].removeprefix("LATE_"), found["id"])
            return Upload(path, platform, owner, name, is_late)
    return None


def people_behind(uploads: list[Upload]) -> list[Person]:
    """Who handed in these uploads of one owner. Two platforms say so in a file beside them."""
    first = uploads[0]
    if first.platform == "Blackboard":
        for receipt in (x.path for x in uploads if x.name == ".txt"):
            text = receipt.read_text(encoding="utf-8-sig", errors="replace")
            if found := re.match(r"[^:\n]+: *(.+) \((.+)\)", text):
                return [Person(found[1], found[2])]
        return [Person(first.owner.id, first.owner.id)]
    listing = first.path.with_name("submission_metadata.yml")
    if first.platform == "Gradescope" and listing.is_file():
        return _submitters(listing).get(first.path.name) or [first.owner]
    return [first.owner]


@lru_cache(1)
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
