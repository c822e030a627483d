"""A person as a platform names them, and comparing names and ids that are written differently."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple


class Person(NamedTuple):
    name: str
    id: str = ""
    email: str = ""

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.id not in ("", self.name) else self.name


def words_of(text: str) -> list[str]:
    """Split text into words, without case, accents or punctuation."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W_]+", "".join(x for x in letters if not unicodedata.combining(x)))


def spellings(name: str) -> set[str]:
    """Return the name without spaces, in each rotation: "adalovelace" and "lovelaceada".

    "Ada Lovelace", "Lovelace, Ada" and Canvas's "lovelaceada" all share a spelling.
    """
    words = words_of(name)
    return {"".join(words[start:] + words[:start]) for start in range(len(words))}


def same_name(first: str, second: str) -> bool:
    return not spellings(first).isdisjoint(spellings(second))


def is_enrolled(person: Person, enrolled: Iterable[Person]) -> bool:
    """Tell whether someone on the roster has both this id and this name."""
    return any(x.id == person.id and same_name(x.name, person.name) for x in enrolled)


def plain_id(text: str) -> str:
    """Return an id in a form for comparing. A spreadsheet may have turned 007 into 7 or 7.00."""
    text = text.strip().removeprefix("'").casefold()
    number = re.fullmatch(r"0*(\d+)([.,]0{1,2})?", text)
    return number[1] if number else text
