"""Bringing a student's stored notebook up to date: the site's page/merge.js, run in Node.js."""

import json
import shutil
import subprocess

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from minigraph.classroom.site.publishing import PAGE
from minigraph.classroom.site.versions import with_version

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("node"), reason="needs Node")]

RUN = """
const [notebook, published, firstCopy] = JSON.parse(process.argv[1]);
const mine = withOriginals(notebook, published, firstCopy);
console.log(JSON.stringify([hasWork(mine), merge(mine, published)]));
"""
TASK, SETUP, STARTER, CHECK = "# Task", "x = 1", "def f(): ...", 'mg.check("f")'
FIRST = [TASK, SETUP, STARTER, CHECK]
ANSWER = "def f(): return 1"
UUID = "0b9d6c1e-5f0a-4c57-9a55-3f1c1d2e7a10"


def plain(sources):
    cells = [new_markdown_cell(x) if x.startswith("#") else new_code_cell(x) for x in sources]
    return new_notebook(cells=cells)


def published(sources):
    text, _ = with_version("a.ipynb", {"a.ipynb": nbformat.writes(plain(sources))})
    return nbformat.reads(text, as_version=4)


def updated(mine, sources, first_copy=None):
    """Return whether the notebook has work, and the merged notebook."""
    script = (PAGE / "merge.js").read_text(encoding="utf-8") + RUN
    notebooks = json.dumps([mine, published(sources), first_copy])
    command = ["node", "--input-type=module", "--eval", script, notebooks]
    has_work, merged = json.loads(subprocess.check_output(command))
    merged = nbformat.from_dict(merged)
    nbformat.validate(merged)
    assert len({cell.id for cell in merged.cells}) == len(merged.cells)
    return has_work, merged


def outline(notebook):
    return ["note" if cell.source.startswith("*The") else cell.source for cell in notebook.cells]


def test_an_untouched_notebook_becomes_the_new_version():
    new = ["# Better", "def f(y): ...", CHECK, "z = 3"]
    mine = published(FIRST)
    mine.cells.append(new_code_cell(""))  # as Shift+Enter in the last cell adds
    has_work, merged = updated(mine, new)
    assert not has_work and [source for source in outline(merged) if source] == new


@pytest.mark.parametrize(
    ("edits", "new", "expected"),
    [
        ({2: ANSWER}, ["# New", SETUP, STARTER, CHECK], ["# New", SETUP, ANSWER, CHECK]),
        ({2: "def f(:"}, [STARTER, CHECK, TASK], ["def f(:", CHECK, TASK]),
        ({2: "f2 = 0"}, ["def f(y): ...", CHECK], ["note", "f2 = 0", CHECK]),
        ({2: ANSWER}, [TASK, SETUP], [TASK, SETUP, "note", ANSWER]),
        ({1: "x = 5"}, ["# New", SETUP], ["# New", "x = 5"]),
        ({1: "x = 5"}, [TASK, "x = 2"], [TASK, "note", "x = 5", "x = 2"]),
        ({0: "# Mine"}, ["# New", SETUP], ["note", "# Mine", "# New", SETUP]),
    ],
)
def test_every_edit_is_kept_through_two_updates(edits, new, expected):
    mine = published(FIRST)
    for index, source in edits.items():
        mine.cells[index].source = source
    has_work, merged = updated(mine, new)
    assert has_work and outline(merged) == expected
    has_work, again = updated(merged, [*new, "# More"])
    still_there = [cell.source for cell in merged.cells if "it starts as" not in cell.source]
    assert has_work and [cell.source for cell in again.cells] == [*still_there, "# More"]


def test_added_and_pasted_cells_stay_after_the_cell_that_they_followed():
    mine = published(FIRST)
    pasted = nbformat.from_dict({**mine.cells[1], "id": UUID})
    mine.cells[2:2] = [new_code_cell("print(x)"), pasted]
    has_work, merged = updated(mine, ["# New", "x = 2", STARTER, CHECK])
    assert has_work and outline(merged) == ["# New", "x = 2", "print(x)", SETUP, STARTER, CHECK]


def test_a_deleted_starter_does_not_come_back_to_hide_the_answer():
    mine = published(FIRST)
    mine.cells[2] = new_code_cell(ANSWER)
    assert outline(updated(mine, FIRST)[1]) == [TASK, SETUP, "note", ANSWER, CHECK]


@pytest.mark.parametrize("has_first_copy", [True, False])
def test_a_notebook_of_version_0_1_0_keeps_its_work(has_first_copy):
    first = plain(FIRST)
    mine = nbformat.from_dict(json.loads(json.dumps(first)))
    mine.cells[2].source = ANSWER
    mine.cells.append(new_markdown_cell("# Mine", id=UUID))
    new = ["# New", "x = 2", STARTER, CHECK]
    has_work, merged = updated(mine, new, first if has_first_copy else None)
    assert has_work
    # Without the first copy, old code cannot be told from edited code, so it is kept.
    code = ["x = 2"] if has_first_copy else ["note", SETUP, "x = 2", "note"]
    assert outline(merged) == ["# New", *code, ANSWER, CHECK, "# Mine"]
    assert updated(first, new, first)[0] is False


def test_the_version_follows_the_modules_that_the_notebook_imports():
    files = {"week3.py": "from tools import x", "tools/x.py": "", "week4.py": ""}

    def version(**changed):
        notebook = nbformat.writes(plain(["import week3"]))  # with a new random id each time
        return with_version("a.ipynb", {"a.ipynb": notebook, **files, **changed})[1]

    assert version() == version(**{"week4.py": "1"})
    assert len({version(), version(**{"week3.py": "1"}), version(**{"tools/x.py": "1"})}) == 3
