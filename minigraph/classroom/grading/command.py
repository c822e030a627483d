"""Runs `minigraph grade`. The options are checked first, because grading is slow."""

import argparse
import math
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from minigraph.classroom.bundles import bundle
from minigraph.classroom.grading import gradebook, reports, whole_class
from minigraph.classroom.grading.archives import Scratch
from minigraph.classroom.grading.confinement import working_confinement
from minigraph.classroom.grading.kernel import compile_modules
from minigraph.classroom.grading.layouts import DownloadReader
from minigraph.classroom.grading.marks import Grades
from minigraph.classroom.grading.matching import match
from minigraph.classroom.grading.notebook_runner import RunSettings
from minigraph.classroom.grading.roster import Roster
from minigraph.classroom.own_exercises import load_files
from minigraph.classroom.refusal import Refusal
from minigraph.course import catalog


def run(options: argparse.Namespace) -> None:
    _require_outputs(options)
    roster = Roster(options.roster, options.column) if options.roster else None
    with tempfile.TemporaryDirectory(prefix="mg-", ignore_cleanup_errors=True) as scratch:
        grades = _grade(options, roster, Scratch(Path(scratch)))
    with ExitStack() as writing:  # grading is slow, so if one file fails the others are written
        if roster:
            writing.callback(gradebook.write_upload, grades, roster, _upload_path(options))
        if options.csv:
            writing.callback(gradebook.write_marks, grades, options.csv)
        if options.reports:
            writing.callback(reports.write_reports, grades, options.reports)
    passes = [mark.passed for marks in grades.marks.values() for mark in marks.values()]
    written = " and ".join(str(path) for path in (options.csv, options.reports) if path)
    tally = f"Answers passed: {sum(passes)} of {len(passes)}."
    print(f"Wrote {written}. Students: {len(grades.marks)}. {tally}")
    if roster:
        print(_describe_upload(grades, roster, _upload_path(options)))


def _grade(options: argparse.Namespace, roster: Roster | None, scratch: Scratch) -> Grades:
    files = load_files(options.exercises)
    known = catalog.exercises_by_lesson()
    wanted = {catalog.find_lesson(lesson)[0].lesson for lesson in options.lesson}
    if wanted:
        for lesson in sorted({x.lesson for file in files for x in file.exercises} - wanted):
            print(f"Not graded, because no --lesson names it: {lesson}", file=sys.stderr)

    enrolled = [member.person for member in roster.members] if roster else []
    reader = DownloadReader(known, scratch, enrolled, options.layout)
    download = reader.read(options.folder, options.students_in)
    print(download, flush=True)
    matches = match(download, roster) if roster else None
    if matches:
        print(matches, flush=True)
    elif download.platform == "Moodle":
        print("In a group assignment, these are groups. Add --roster to mark their members.")
    assigned = whole_class.assigned_lessons(download.students, known, wanted)
    if roster and not wanted:
        whole_class.refuse_stray_lessons(download.students, assigned)

    private = [options.folder, options.csv, options.reports, options.roster, *options.exercises]
    confinement = None
    if not options.unconfined:
        confinement = working_confinement(scratch.root, [scratch.root, *filter(None, private)])
        compile_modules()
    settings = RunSettings(
        bundles=[bundle(file) for file in files],
        confinement=confinement,
        seconds=options.timeout,
        with_steppers=bool(options.reports),
    )
    students = matches.students if matches else download.students
    marks = whole_class.mark_class(students, assigned, settings, math.ceil(options.jobs))
    return Grades([x for exercises in assigned.values() for x in exercises], marks, matches)


def _require_outputs(options: argparse.Namespace) -> None:
    if not options.csv and not options.reports:
        raise Refusal("say where the grades go, with --reports FOLDER or --csv FILE")
    if options.column and not options.roster:
        raise Refusal("--column names a column of the roster, so add --roster FILE")
    sheets = []
    if options.csv:
        gradebook.require_writable(options.csv)
        sheets.append(options.csv)
    if options.reports:
        reports.require_writable(options.reports, options.folder)
        sheets.append(options.reports / reports.GRADEBOOK)
    if options.roster:
        sheets += [_upload_path(options), options.roster]
    places = [sheet.resolve() for sheet in sheets]
    if twice := next((x for x in sheets if places.count(x.resolve()) > 1), None):
        raise Refusal(f"{twice} would be overwritten by another sheet. Rename one of the two")


def _upload_path(options: argparse.Namespace) -> Path:
    """Return the path for the copy of the roster that has the marks filled in."""
    if options.reports:
        return Path(options.reports, reports.UPLOAD)
    return Path(options.csv.with_name(f"{options.csv.stem}-{reports.UPLOAD}"))


def _describe_upload(grades: Grades, roster: Roster, path: Path) -> str:
    assert grades.matches
    scale = f"out of {grades.possible:g}"
    if (maximum := roster.maximum()) not in (None, grades.possible):
        scale = f"scaled from {grades.possible:g} points to its maximum of {maximum:g}"
    return (
        f'To import: {path}. The marks are in the column "{roster.column}", {scale}.\n'
        f"Rows left as they were, for lack of a submission: {len(grades.matches.missing)}. "
        f"Submissions that are not in that file: {len(grades.matches.unmatched)}."
    )
