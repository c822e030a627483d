"""The instructor's guide, against the course that it describes."""

import re
from string import ascii_uppercase

from minigraph.course import catalog, material

DOCS = material.ROOT / "docs"
GUIDE = (DOCS / "teaching.md").read_text(encoding="utf-8")
ENTRIES = catalog.exercises() | catalog.predictions()


def table(heading):
    """The cells of each row of the section's table, below its header."""
    section = GUIDE.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return [row.split("|")[1:-1] for row in re.findall(r"^\|.*", section, re.MULTILINE)[2:]]


def lesson_in(cell):
    return re.search(r"notebooks/(.+)\.ipynb", cell)[1]


def names_in(*cells):
    return re.findall(r"`(\w+)`", " ".join(cells))


def test_every_link_leads_somewhere():
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", GUIDE):
        page = DOCS / (target or "teaching.md")
        assert page.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_every_exercise_and_prediction_that_it_names_exists():
    names = set(names_in(GUIDE)) - {"read", "NameError", "detach", "state_dict", "frameworks"}
    assert names
    assert names <= set(ENTRIES)


def test_the_plan_fills_ninety_minutes():
    spans = [re.findall(r"\d+", row[0]) for row in table("A 90-minute class")]
    starts, ends = zip(*spans, strict=True)
    assert ("0", *ends) == (*starts, "90")


def test_the_plan_asks_what_comes_before_the_place_where_it_stops():
    for _, link, stop, ask, _ in table("A 90-minute class")[:-1]:
        notebook = material.read(material.ROOT / f"notebooks/{lesson_in(link)}.ipynb")
        text = "\n".join(cell.source for cell in notebook.cells) + "\n"
        heading = stop.strip(' "')
        before, after = text.split(f"## {heading}\n")
        covered = before + after.split("\n## ")[0]
        assert all(f'mg.predict("{name}")' in covered for name in names_in(ask))


def test_the_letters_that_it_gives_are_the_right_ones():
    answers = re.findall(r"`(\w+)` \(([A-Z])\)", GUIDE)
    assert answers
    for name, letter in answers:
        prediction = catalog.find_prediction(name)
        assert list(prediction.replies)[ascii_uppercase.index(letter)] == prediction.right, name


def test_the_homework_lists_just_what_its_command_grades():
    listed = {lesson_in(link): names_in(*cells) for link, *cells in table("The homework")}
    graded = [catalog.find_lesson(number) for number in re.findall(r"--lesson (\d+)", GUIDE)]
    assert listed == {each[0].lesson: [exercise.name for exercise in each] for each in graded}


def test_each_lesson_has_a_row_that_names_its_own_predictions():
    rows = table("The lessons")
    assert [lesson_in(row[0]) for row in rows] == [path.stem for path in material.notebook_paths()]
    for link, *_, exposed_by in rows:
        lessons = {catalog.find_prediction(name).lesson for name in names_in(exposed_by)}
        assert lessons == {lesson_in(link)}
