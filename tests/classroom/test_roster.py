"""`--roster`: reading a platform's sheet, matching submissions to it, and filling in a copy."""

import csv
import io

import pytest

from minigraph.classroom.grading.layouts import Download, Student
from minigraph.classroom.grading.matching import match
from minigraph.classroom.grading.people import Person
from minigraph.classroom.grading.roster import Roster
from minigraph.classroom.grading.submissions import Submission
from minigraph.classroom.refusal import Refusal
from tests.classroom.test_downloads import LISTING, WHEN, WORK
from tests.classroom.test_grading import SOLUTIONS, notebook
from tests.classroom.test_reports import grade as grade
from tests.classroom.test_reports import rows_of

HALF = notebook(*SOLUTIONS[:2])
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Homework 3 (77),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,10.00,(read only)
"Lovelace, Ada",101,007,ada,A,,
"Nowak, Łukasz",102,008,lukasz,A,,
"Young, Cy",103,009,cy,A,EX,
"""
MOODLE_ENDING = (
    "Grade,Maximum Grade,Grade can be changed,Last modified (submission),Last modified (grade),"
    "Feedback comments"
)
MOODLE = f"""\
Identifier,Full name,Email address,Status,{MOODLE_ENDING}
Participant 101,Ada O'Brien,ada@example.org,Submitted,1.00,100.00,Yes,-,-,"- Good,
so far"
Participant 102,. Sari,sari@example.org,Submitted,,100.00,Yes,-,-,
Participant 103,Cy Young,cy@example.org,No submission,,100.00,Yes,-,-,
"""
MOODLE_GROUPS = f"""\
Identifier,Full name,Email address,Status,Group,{MOODLE_ENDING}
Participant 7,Cy Young,cy@example.org,Submitted,Larks,,4.00,Yes,-,-,
Participant 8,Ada Lovelace,ada@example.org,Submitted,Owls,,4.00,Yes,-,-,
Participant 9,Bo Lee,bo@example.org,Submitted,Owls,,4.00,Yes,-,-,
"""
MOODLE_GERMAN = """\
ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Änderbar,Abgabe,Bewertet
Teilnehmer/in101,Ada Lovelace,ada@example.org,Abgegeben,,"24,00",Ja,-,-
Teilnehmer/in102,Bo Lee,bo@example.org,Abgegeben,,"24,00",Ja,-,-
"""
MOODLE_FRENCH = """\
Identifiant,Nom complet,Adresse de courriel,Statut,Note,Note maximale,Modifiable,Remis,Noté
Participant101,Ada Lovelace,ada@example.org,Remis,,20,Oui,-,-
"""
MOODLE_ANONYMOUS = f"""\
Identifier,Status,{MOODLE_ENDING}
Participant 101,Submitted,,4.00,Yes,-,-,
Participant 102,Submitted,,4.00,Yes,-,-,
"""
BLACKBOARD = """\
Last Name,First Name,Username,Student ID,Total [Total Pts: up to 8 Score] |1,HW [Total Pts: 8 Score] |2
Lovelace,Ada,s_ada,007,,Needs Grading
Lee,Bo,s_bo,008,,Needs Grading
"""  # noqa: E501
GRADESCOPE = "First Name,Last Name,SID,Email\nAda,King,7,ada@example.org\nZoë,Z,123,\nCy,Y,9,\n"
PLAIN = "Name,ID,Email\nAda Lovelace,1001,al@example.org\nBo Lee,1002,bl@example.org\nCy,3,\n"

# The sheet, the download, the column that gets the marks, and that column afterwards.
CASES = {
    "Canvas": (
        CANVAS,
        {"kingada_LATE_101_9001_w.ipynb": WORK, "nowakukasz_102_9002_w.ipynb": HALF},
        "Homework 3 (77)",
        ["Manual Posting", "10.00", "10", "5", "EX"],
    ),
    "Canvas, with no assignment": (
        "Student,ID,Section\nPoints Possible,,\nAda,101,A\n",
        {"team_1_101_9001_w.ipynb": HALF},
        "minigraph",
        ["4", "2"],
    ),
    "Moodle": (
        MOODLE,
        {
            "Ada OBrien_101_assignsubmission_file/w.ipynb": WORK,
            ". Sari_102_assignsubmission_file/w.ipynb": HALF,
            "Owls_103_assignsubmission_file/w.ipynb": WORK,
        },
        "Grade",
        ["100", "50", ""],
    ),
    "Moodle, groups": (
        MOODLE_GROUPS,
        {
            "Owls_7_assignsubmission_file/w.ipynb": WORK,
            "Larks_8_assignsubmission_file/w.ipynb": HALF,
        },
        "Grade",
        ["2", "4", "4"],
    ),
    "Moodle, in German": (
        MOODLE_GERMAN,
        {"Bo Lee_102_assignsubmission_file/w.ipynb": HALF},
        "Bewertung",
        ["", "12"],
    ),
    "Moodle, in French": (
        MOODLE_FRENCH,
        {"Ada Lovelace_101_assignsubmission_file/w.ipynb": HALF},
        "Note",
        ["10"],
    ),
    "plain, and like Moodle's by chance": (
        "ID,Name,Room,Year,A,B,C\ns101,Ada,12,2026,,,\n",
        {"s101/w.ipynb": HALF},
        "minigraph",
        ["2"],
    ),
    "Moodle, anonymous": (
        MOODLE_ANONYMOUS,
        {"Participant_102_assignsubmission_file/w.ipynb": HALF},
        "Grade",
        ["", "2"],
    ),
    "Blackboard": (
        BLACKBOARD,
        {f"HW_s_ada_{WHEN}_w.ipynb": WORK, f"HW_s_bo_{WHEN}_w.ipynb": HALF},
        "HW [Total Pts: 8 Score] |2",
        ["8", "4"],
    ),
    "Gradescope": (
        GRADESCOPE,
        {"submission_7/w.ipynb": HALF, "submission_metadata.yml": LISTING},
        "minigraph",
        ["2", "2", "0"],
    ),
    "plain": (
        PLAIN,
        {"hw3_1001.ipynb": WORK, "Lee, Bo.ipynb": HALF, "hw_3_zed.ipynb": WORK},
        "minigraph",
        ["4", "2", ""],
    ),
}


def table(text):
    return list(csv.reader(io.StringIO(text)))


def with_roster(sheet, download):
    return {"list.csv": sheet} | {f"class/{name}": text for name, text in download.items()}


@pytest.mark.parametrize("case", CASES)
def test_the_copy_has_the_marks_and_nothing_else_changes(case, grade, tmp_path):
    sheet, download, heading, marks = CASES[case]
    status, printed = grade(with_roster(sheet, download), "--roster", "list.csv")
    assert status == 0, printed
    before, after = table(sheet), rows_of(tmp_path / "r/upload.csv")
    column = after[0].index(heading)
    assert [row[column] for row in after[1:]] == marks
    others = [[row[:column] + row[column + 1 :] for row in rows] for rows in (before, after)]
    assert others[0] == others[1]
    assert (tmp_path / "list.csv").read_text(encoding="utf-8") == sheet


def test_missing_and_unmatched_students_are_listed_and_are_in_the_gradebook(grade, tmp_path):
    download = CASES["Canvas"][1] | {"youngcy_999_9003_w.ipynb": WORK}
    _, printed = grade(with_roster(CANVAS, download), "--roster", "list.csv")
    assert "with no submission: 1\n  Young, Cy (103)" in printed
    assert "no one on the roster: 1\n  youngcy (999)" in printed
    assert "scaled from 4 points to its maximum of 10" in printed
    assert [[*row[:4], row[-2]] for row in rows_of(tmp_path / "r/gradebook.csv")[1:]] == [
        ["Lovelace, Ada", "101", "", "late", "4"],
        ["Nowak, Łukasz", "102", "", "", "2"],
        ["Young, Cy", "103", "", "", "0"],
        ["youngcy", "999", "", "", "4"],
    ]


def test_a_column_in_doubt_is_asked_for_and_the_advice_works(grade, tmp_path):
    sheet = "Student,ID,Section,Quiz (1),Homework (2)\nAda,101,A,7,\n"
    files = with_roster(sheet, {"ada_101_9001_w.ipynb": WORK})
    status, printed = grade(files, "--roster", "list.csv")
    assert status == 2
    assert (
        '--column with a new heading, or with one of these: "Quiz (1)", "Homework (2)"' in printed
    )
    for column, cells in ("Homework (2)", "74"), ("homework", "74"), ("New", ["7", "", "4"]):
        grade({}, "--roster", "list.csv", "--column", column)
        assert rows_of(tmp_path / "r/upload.csv")[1][3:] == list(cells)


def test_the_roster_is_never_overwritten(grade, tmp_path):
    files = with_roster(PLAIN, CASES["plain"][1])
    assert grade(files, "--roster", "list.csv", "--csv", "list.csv")[0] == 2
    assert (tmp_path / "list.csv").read_text() == PLAIN


def test_a_name_is_never_a_formula_in_the_copy(grade, tmp_path):
    files = with_roster("Name,ID\n=1+1,a\n-2+cmd|x,b\n", {"a/w.ipynb": WORK})
    grade(files, "--roster", "list.csv")
    assert [row[0] for row in rows_of(tmp_path / "r/upload.csv")] == ["Name", "'=1+1", "'-2+cmd|x"]


def saved(text, delimiter=",", before="", after="", encoding="utf-8", margin=()):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows([*margin, *x, *margin] for x in table(text))
    return f"{before}{out.getvalue()}{after}".encode(encoding)


@pytest.fixture
def roster(tmp_path):
    def read(contents, column=None):
        (tmp_path / "list.csv").write_bytes(contents)
        return Roster(tmp_path / "list.csv", column)

    return read


@pytest.mark.parametrize("sheet", [CANVAS, MOODLE, MOODLE_GERMAN, BLACKBOARD, PLAIN], ids="cmgbp")
@pytest.mark.parametrize(
    "way",
    [
        {"delimiter": ";", "encoding": "utf-8-sig"},
        {"delimiter": ";", "before": "sep=;\r\n"},
        {"delimiter": "\t", "encoding": "utf-16"},
        {"before": "Student list, spring,,\r\n,,,\r\n", "after": ",,,\r\n\r\n"},
        {"margin": [""]},
    ],
    ids=["semicolons", "separator line", "UTF-16", "title", "empty columns"],
)
def test_a_sheet_reads_the_same_however_it_was_saved(sheet, way, roster):
    def filled(roster):
        return [x.person for x in roster.members], roster.with_marks({roster.members[0]: 1}, 3)

    assert filled(roster(saved(sheet, **way))) == filled(roster(sheet.encode()))


@pytest.mark.parametrize("sheet", [CANVAS, MOODLE, BLACKBOARD], ids="cmb")
def test_columns_may_be_moved_and_a_total_added(sheet, roster):
    def facts(roster):
        return [member.person for member in roster.members], roster.column, roster.maximum()

    out = io.StringIO()
    csv.writer(out).writerows([*(row[::-1] for row in table(sheet)), ["Total"]])
    assert facts(roster(out.getvalue().encode())) == facts(roster(sheet.encode()))


@pytest.mark.parametrize(
    ("contents", "words"),
    [
        ("Name\nZoë".encode("cp1252"), 'save it as "CSV UTF-8"'),
        (b"PK\x03\x04\x14\x00\x06\x00\xb4\xff", 'save it as "CSV UTF-8"'),
        (b"", "no row of headings"),
        (b"Ada,101\nBo,102", "no row of headings"),
        (b"Name,ID\n", "lists no students"),
        (b"Name,ID\nAda,1\nBo,1", "lines 2 and 3 both have the id 1"),
        (b"Name,ID\nAda,1.23E+11", "line 2: a spreadsheet has rounded an id"),
        (b"Name,ID\nLovelace, Ada,1", "line 2: '1' is under no heading"),
        (b"Name,Grade\nAda,7", "--column"),
        (b"Identifier,Full name,Grade,Scale\nParticipant 1,Ada,,Pass", "no maximum grade"),
    ],
)
def test_a_sheet_that_cannot_be_used_gets_its_cause_named(contents, words, roster):
    with pytest.raises(Refusal, match=words):
        roster(contents)


def matched(roster, platform, *people):
    download = Download(platform, [Student(Person(*person), Submission()) for person in people])
    return [member.person.id for member in match(download, roster).matched]


@pytest.mark.parametrize(
    ("platform", "person", "ids"),
    [
        ("", ["1002"], ["1002"]),
        ("", ["BL"], ["1002"]),
        ("", ["hw_3_1002_bo"], ["1002"]),
        ("", ["homework 3 - bo lee (final)"], ["1002"]),
        ("", ["hw_1002_zoe_ng"], []),
        ("", ["Sam Roy"], []),
        ("", ["hw_3"], []),
        ("", ["Zoe Ng"], ["3"]),
        ("Canvas", ["leebo", "55"], ["1002"]),
        ("Canvas", ["other", "3"], []),
        ("Canvas", ["roysam", "5"], ["5"]),
        ("Moodle", ["Owls", "3"], []),
        ("Gradescope", ["B. Lee", "", "BL@example.org"], ["1002"]),
        ("Gradescope", ["Bo Lee", "3"], []),
    ],
)
def test_a_match_is_made_only_if_it_is_certain(platform, person, ids, roster):
    sheet = (
        "Name,ID,Email\nAda,1001,\nBo Lee,1002,bl@example.org\nZoë Ng,3,\nSam Roy,4,\nSam Roy,5,"
    )
    assert matched(roster(sheet.encode()), platform, ["Ada"], person) == ["1001", *ids]


def test_two_submissions_for_one_student_and_a_wrong_roster_are_refused(roster):
    with pytest.raises(Refusal, match="both match Bo Lee"):
        matched(roster(PLAIN.encode()), "", ["1002"], ["Bo Lee"])
    with pytest.raises(Refusal, match="no submission matches"):
        matched(roster(PLAIN.encode()), "", ["Zed"])
