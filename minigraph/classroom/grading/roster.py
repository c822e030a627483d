"""Who is in a download, and what each has handed in. Where that is in doubt, it refuses."""

import shutil
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from minigraph.classroom.grading.archives import BadArchive, Scratch
from minigraph.classroom.grading.platforms import Person, people_behind, upload_at
from minigraph.classroom.grading.submissions import (
    Lessons,
    Notebook,
    Submission,
    files_in,
    is_litter,
    is_notebook,
    read_submission,
)
from minigraph.classroom.refusal import Refusal
from minigraph.pictures.view_models.words import counted


@dataclass(eq=False)
class Student:
    person: Person
    submission: Submission
    is_late: bool = False
    label: str = ""  # her name, with her id if someone else has that name too


@dataclass
class Roster:
    layout: str
    students: list[Student]

    def __post_init__(self) -> None:
        names = Counter(student.person.name for student in self.students)
        for student in self.students:
            name, number, email = student.person
            student.label = name if names[name] == 1 else f"{name} ({number or email})"

    def __str__(self) -> str:
        lines = [f"Students found, {self.layout}: {len(self.students)}"]
        for student in self.students:
            person, count = student.person, len(student.submission.notebooks)
            facts = [person.id and f"id {person.id}", "late" * student.is_late]
            facts.append(counted(count, "notebook"))
            lines.append(f"  {person.name}: {', '.join(filter(None, facts))}")
        return "\n".join(lines)


def read_roster(download: Path, within: Path | None, lessons: Lessons, scratch: Scratch) -> Roster:
    """`within` is the instructor's word on which folder of the download holds the students."""
    top = _opened(download, scratch)
    reader = _Reader(lessons, scratch)
    if within is not None:
        if not (top / within).is_dir():
            raise Refusal(f"there is no folder {within} in {download}")
        return reader.from_platform(top / within, is_sure=True) or reader.plain(top / within)
    inner = _unwrapped(top)
    if roster := reader.from_platform(inner, is_sure=False):
        return roster
    roster = reader.plain(top)
    _refuse_if_ambiguous(roster, top, inner)
    return roster


def _opened(download: Path, scratch: Scratch) -> Path:
    if download.is_dir():
        return download
    if not download.is_file():
        raise Refusal(f"there is no folder {download}, and no zip of that name")
    try:
        return scratch.unpack(download)
    except BadArchive as why:
        raise Refusal(f"give a folder or a zip. As a zip, {download} {why}") from None


def _entries(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not is_litter(path.name))


def _is_work(path: Path) -> bool:
    files = files_in(path) if path.is_dir() else [path]
    return any(is_notebook(file.name) or file.suffix.lower() == ".zip" for file in files)


def _unwrapped(folder: Path) -> Path:
    """Past any folders that hold only another."""
    match [path for path in _entries(folder) if path.is_dir() or _is_work(path)]:
        case [only] if only.is_dir() and not upload_at(only):
            return _unwrapped(only)
    return folder


def _pass_over(paths: list[Path], why: str) -> None:
    for path in filter(_is_work, paths):
        print(f"Not graded, because {why}: {path.name}", file=sys.stderr)


@dataclass
class _Reader:
    lessons: Lessons
    scratch: Scratch

    def from_platform(self, folder: Path, is_sure: bool) -> Roster | None:
        found = {path: upload_at(path) for path in _entries(folder)}
        uploads = [upload for upload in found.values() if upload]
        others = [path for path, upload in found.items() if not upload]
        if not uploads:
            return None
        kinds = {f"{x.platform}'s": x.path for x in uploads}
        if plain := next((path for path in others if path.is_dir() and _is_work(path)), None):
            if is_sure:
                return None
            kinds["a student's own folder"] = plain
        if len(kinds) > 1:
            seen = ", and ".join(f"{path.name} looks like {kind}" for kind, path in kinds.items())
            raise Refusal(f"the layout is ambiguous: {seen}. Grade each kind on its own")
        _pass_over(others, f"its name is not one of {uploads[0].platform}'s")
        by_owner = defaultdict(list)
        for upload in uploads:
            by_owner[upload.owner].append(upload)
        students = []
        for own in by_owner.values():
            submission = self._gathered({x.path: x.name for x in own if x.name != ".txt"})
            is_late = any(upload.is_late for upload in own)
            students += [Student(person, submission, is_late) for person in people_behind(own)]
        students.sort(key=lambda student: student.person.name.casefold())
        return Roster(f"as {uploads[0].platform} names them", students)

    def plain(self, folder: Path) -> Roster:
        entries = _entries(folder)
        if folders := [path for path in entries if path.is_dir()]:
            _pass_over([x for x in entries if x.is_file()], "it is in no student's folder")
            return Roster(
                "a folder for each", [Student(Person(x.name), self._read(x)) for x in folders]
            )
        files = filter(_is_work, entries)
        students = [Student(Person(x.stem), self._gathered({x: x.name})) for x in files]
        if not students:
            raise Refusal("found no students: there is no folder there, and no notebook")
        return Roster("a file for each", students)

    def _read(self, folder: Path) -> Submission:
        return read_submission(folder, self.lessons, self.scratch)

    def _gathered(self, names: dict[Path, str]) -> Submission:
        """In a folder of her own, so that a notebook finds her other files and no one else's."""
        folder = self.scratch.new_folder()
        for number, (path, name) in enumerate(names.items(), 1):
            if path.is_dir():
                shutil.copytree(path, folder, copy_function=shutil.copyfile, dirs_exist_ok=True)
                folder.chmod(0o700)  # the download may be read-only
            else:
                is_taken = (folder / name).exists()  # by an earlier attempt
                shutil.copyfile(path, folder / (f"({number}) {name}" if is_taken else name))
        return self._read(folder)


def _refuse_if_ambiguous(roster: Roster, top: Path, inner: Path) -> None:
    students = [student for student in roster.students if student.submission.notebooks]
    if not any(path.is_dir() for path in _entries(top)):
        if len(students) < 2 or len({frozenset(x.submission.lessons) for x in students}) > 1:
            raise Refusal(
                "the layout is ambiguous: these files may be one student's, or one from each. "
                "Make a folder for each student, or add --students-in . if each file is a student"
            )
    elif len(roster.students) == 1:
        notebooks = roster.students[0].submission.notebooks
        if len({x.path.parent for x in notebooks}) > 1 or _repeats(notebooks):
            name, place = roster.students[0].label, inner.relative_to(top).as_posix()
            raise Refusal(
                f"the layout is ambiguous: {name} may be one student, or a whole class. "
                f'For a class add --students-in "{name if place == "." else place}",'
                " and for one student add --students-in ."
            )
    elif students and all(_repeats(x.submission.notebooks, apart=True) for x in students):
        name = students[0].label
        raise Refusal(
            f"the layout is ambiguous: {name} and the folders beside it may be students, or "
            f'classes. For a class add --students-in "{name}", and for students add --students-in .'
        )


def _repeats(notebooks: list[Notebook], apart: bool = False) -> bool:
    """Is some lesson here twice? With `apart`, only if in two folders."""
    copies = {
        (x.path.parent if apart else x.path, lesson) for x in notebooks for lesson in x.lessons
    }
    return len(copies) > len({lesson for _, lesson in copies})
