"""Finds the students in a download, and the work that each handed in.

The "layout" is how the download is arranged: with the file names of a learning platform, or
"plain", with one file or folder for each student. An ambiguous layout is refused.
"""

import shutil
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from minigraph.classroom.grading.archives import BadArchive, Scratch
from minigraph.classroom.grading.people import Person, is_enrolled
from minigraph.classroom.grading.platforms import (
    Misfit,
    Upload,
    name_of,
    platform_of,
    read_uploads,
)
from minigraph.classroom.grading.submissions import (
    Lessons,
    Submission,
    copy_folder,
    files_in,
    is_archive,
    is_litter,
    is_notebook,
    read_submission,
)
from minigraph.classroom.refusal import Refusal
from minigraph.pictures.view_models.words import counted

_IF_PLAIN = "--layout plain if each file or folder is a student"


@dataclass(eq=False)
class Student:
    person: Person
    submission: Submission
    is_late: bool = False

    def __str__(self) -> str:
        facts = [f"id {self.person.id}"] if self.person.id else []
        if self.is_late:
            facts.append("late")
        facts.append(counted(len(self.submission.notebooks), "notebook"))
        return f"{self.person.name}: {', '.join(facts)}"


@dataclass
class Download:
    platform: str  # "" for a file or a folder for each student
    students: list[Student]

    def __str__(self) -> str:
        layout = f"as {self.platform} names them" if self.platform else "by file or folder"
        heading = f"Students found, {layout}: {len(self.students)}"
        return "\n  ".join([heading, *map(str, self.students)])


@dataclass
class DownloadReader:
    lessons: Lessons
    scratch: Scratch
    enrolled: Sequence[Person] = ()  # the roster, if there is one
    layout: str | None = None  # "platform" or "plain", if the instructor has said which

    def read(self, download: Path, students_in: Path | None = None) -> Download:
        """Read a zip or a folder. `students_in` is the folder in it that holds the students."""
        top = self._opened(download)
        folder = _unwrapped(top) if students_in is None else top / students_in
        if not folder.is_dir():
            raise Refusal(f"there is no folder {students_in} in {download}")
        if self.layout != "plain" and any(map(platform_of, _entries(folder))):
            return self._from_platform(folder)
        if self.layout == "platform":
            raise Refusal(f"no name in {download} is one that a platform gives")
        if students_in is not None or (self.layout == "plain" and folder == top):
            return Download("", self._plain(folder))
        students = self._plain(top)
        _refuse_if_ambiguous(students, top, folder)
        return Download("", students)

    def _opened(self, download: Path) -> Path:
        if download.is_dir():
            return download
        if not download.is_file():
            raise Refusal(f"there is no folder {download}, and no zip of that name")
        try:
            return self.scratch.unpack(download)
        except BadArchive as why:
            raise Refusal(f"give a folder or a zip. As a zip, {download} {why}") from None

    def _from_platform(self, folder: Path) -> Download:
        platform, paths = _platform_paths(folder)
        try:
            uploads = read_uploads(platform, paths, self.enrolled)
        except Misfit as why:
            raise Refusal(
                f"the layout is ambiguous: the names look like {platform}'s, but {why}. "
                f"Add {_IF_PLAIN}"
            ) from None
        if not (students := self._students(uploads)):
            raise Refusal(f"found no students: {paths[0].name} lists none")
        if platform == "Canvas" and self.layout is None:
            self._refuse_if_merged(students)
        return Download(platform, students)

    def _refuse_if_merged(self, students: list[Student]) -> None:
        """Refuse if reading the file names as Canvas's seems to merge several students into one.

        `hw_3_1001_ada` and `hw_3_1002_bob` fit Canvas's pattern by chance, as one student "hw" with
        the id 3. A real student may also hand in a lesson twice, so that is accepted if most
        students do not.
        """
        names = Counter(student.person.name for student in students)
        mostly_single = 2 * sum(map(_repeats_a_lesson, students)) < len(students)
        for student in students:
            person, notebooks = student.person, student.submission.notebooks
            shares_a_name = names[person.name] > 1 and person.name not in ("anon", "")
            is_alone = len(students) == 1 and len(notebooks) > 1
            if is_enrolled(person, self.enrolled):
                continue
            if is_alone or (_repeats_a_lesson(student) and (shares_a_name or not mostly_single)):
                doubt = f"{notebooks[0].name} and {notebooks[1].name} would both be from {person}"
            elif shares_a_name and len(names) == 1:
                doubt = f"every student would be named {person.name!r}"
            else:
                continue
            raise Refusal(
                f"the layout is ambiguous: if these names are Canvas's, {doubt}. "
                f"Add --layout platform if that is right, or {_IF_PLAIN}"
            )

    def _plain(self, folder: Path) -> list[Student]:
        entries = _entries(folder)
        files = [path for path in entries if not path.is_dir()]
        if folders := [path for path in entries if path.is_dir()]:
            _report_skipped(files, "it is in no student's folder")
            return [Student(Person(name_of(path)), self._read(path)) for path in folders]
        if not (work := list(filter(_is_work, files))):
            raise Refusal("found no students: there is no folder there, and no notebook")
        _report_skipped([path for path in files if path not in work], "it is not a notebook")
        return [
            Student(Person(name_of(Path(path.stem))), self._gathered([(name_of(path), path)]))
            for path in work
        ]

    def _students(self, uploads: list[Upload]) -> list[Student]:
        by_owner = defaultdict(list)
        for upload in uploads:
            by_owner[upload.owner].append(upload)
        submissions = {}  # the members of a group share one, so that it is graded once
        students = []
        for owner, own in by_owner.items():
            files = tuple((upload.name, upload.path) for upload in own if upload.path)
            if files not in submissions:
                submissions[files] = self._gathered(files)
            students.append(Student(owner, submissions[files], any(x.is_late for x in own)))
        return sorted(students, key=lambda student: student.person.name.casefold())

    def _gathered(self, files: Sequence[tuple[str, Path]]) -> Submission:
        """Copy one student's `(name, path)` files to a new folder, and read that folder."""
        folder = self.scratch.new_folder()
        for number, (name, path) in enumerate(files, 1):
            target = folder / name
            if path.is_dir():
                copy_folder(path, target)
                continue
            if is_notebook(name) and is_litter(target.name):
                target = target.with_name(f"_{target.name}")
            if target.exists() or target.is_symlink():
                target = target.with_name(f"({number}) {target.name}")
            target.parent.mkdir(exist_ok=True)
            shutil.copyfile(path, target)
        return self._read(folder)

    def _read(self, folder: Path) -> Submission:
        return read_submission(folder, self.lessons, self.scratch)


def _entries(folder: Path) -> list[Path]:
    """List a folder without hidden files and caches. Moodle names with a leading dot stay."""
    paths = sorted(folder.iterdir())
    return [path for path in paths if not is_litter(path.name) or platform_of(path) == "Moodle"]


def _is_work(path: Path) -> bool:
    files = files_in(path) if path.is_dir() else [path]
    return any(is_notebook(file.name) or is_archive(file.name) for file in files)


def _unwrapped(folder: Path) -> Path:
    """Return the folder, or, while it holds only one other folder, that inner folder."""
    match [x for x in _entries(folder) if x.is_dir() or _is_work(x) or platform_of(x)]:
        case [only] if only.is_dir() and not platform_of(only):
            return _unwrapped(only)
    return folder


def _platform_paths(folder: Path) -> tuple[str, list[Path]]:
    """Return the platform and its files. Refuse if anyone's work does not fit that platform."""
    by_platform = defaultdict(list)
    for path in _entries(folder):
        by_platform[platform_of(path) or ""].append(path)
    others = by_platform.pop("", [])
    if len(by_platform) > 1:
        seen = ", and ".join(f"{x[0].name} looks like {name}'s" for name, x in by_platform.items())
        raise Refusal(
            f"the layout is ambiguous: {seen}. Grade each kind on its own, or add {_IF_PLAIN}"
        )
    ((platform, paths),) = by_platform.items()
    if stray := next(filter(_is_work, others), None):
        raise Refusal(
            f"the layout is ambiguous: {paths[0].name} looks like {platform}'s, but {stray.name} "
            f"does not. Rename or remove {stray.name}, or add {_IF_PLAIN}"
        )
    _report_skipped(others, f"its name is not one of {platform}'s")
    return platform, paths


def _report_skipped(paths: list[Path], why: str) -> None:
    for path in paths:
        print(f"Not graded, because {why}: {path.name}", file=sys.stderr)


def _refuse_if_ambiguous(students: list[Student], top: Path, inner: Path) -> None:
    """Refuse if one "student" may really be a class, or several "students" may really be one."""
    active = [student for student in students if student.submission.notebooks]
    if not any(path.is_dir() for path in _entries(top)):
        if len(active) < 2 or len({frozenset(x.submission.lessons) for x in active}) > 1:
            raise Refusal(
                "the layout is ambiguous: these files may be one student's, or one from each. "
                "Make a folder for each student, or add --students-in . if each file is a student"
            )
    elif len(students) == 1:
        (only,) = students
        folders = {Path(notebook.name).parent for notebook in only.submission.notebooks}
        if len(folders) > 1 or _repeats_a_lesson(only):
            name, place = only.person.name, inner.relative_to(top).as_posix()
            raise Refusal(
                f"the layout is ambiguous: {name} may be one student, or a whole class. "
                f'For a class add --students-in "{name if place == "." else place}",'
                " and for one student add --students-in ."
            )
    elif repeating := list(filter(_repeats_a_lesson, active)):
        classes = [student for student in repeating if _holds_a_download(student)]
        if classes or 2 * len(repeating) > len(active):
            name = (classes or repeating)[0].person.name
            raise Refusal(
                f"the layout is ambiguous: {name} and the folders beside it may be students, or "
                f'classes. For a class add --students-in "{name}", '
                "and for students add --students-in ."
            )


def _repeats_a_lesson(student: Student) -> bool:
    lessons = [lesson for x in student.submission.notebooks for lesson in x.lessons]
    return len(lessons) > len(set(lessons))


def _holds_a_download(student: Student) -> bool:
    parts = {part for x in student.submission.notebooks for part in x.name.split("/")}
    return sum(platform_of(Path(part)) is not None for part in parts) > 1
